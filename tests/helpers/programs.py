"""Random circuits, each with an oracle in plain Python that shares no code with the compiler."""

import operator
import random

WIDTHS = (1, 3, 4, 8, 8, 12, 16, 16, 24, 32, 32, 48, 64, 72)


class RandomProgram:
    """An expression is (text, function of the variables); a statement is (lines, action)."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.width = self.random.choice(WIDTHS)
        self.ones = (1 << self.width) - 1
        self.size = self.random.randint(1, 5)
        self.table = [self.random.choice([0, self._word(), self._word()]) for _ in range(12)]
        self._arrays, self._counters, self._helper = ["a"], [], None
        self._helper = self._expression(3)
        self._arrays = ["state", "key", "tweak", "extra"]
        statements = [self._statement(2) for _ in range(self.random.randint(1, 4))]
        self._actions = [action for _, action in statements]
        array = f"u{self.width}[{self.size}]"
        self.text = "\n".join(
            [
                f"const C: u{self.width}[12] = {self.table};",
                f"fn helper<W, N>(a: u<W>[N]) -> u<W> {{ return {self._helper[0]}; }}",
                f"export fn f(secret state: {array}, secret key: {array}, public tweak: {array})",
                f"    -> (state: {array}, extra: {array}) {{",
                f"extra = {self.random.choice(['tweak', 'key'])};",
                *(line for lines, _ in statements for line in lines),
                "}",
            ]
        )

    def run(self, inputs):
        size = -(-self.width // 8)
        env = {
            name: [int.from_bytes(data[i : i + size], "little") for i in range(0, len(data), size)]
            for name, data in inputs.items()
        }
        env["extra"] = list(env["tweak" if "extra = tweak;" in self.text.split("\n")[4] else "key"])
        for action in self._actions:
            action(env)
        return {
            name: b"".join(word.to_bytes(size, "little") for word in env[name])
            for name in ("state", "extra")
        }

    def _word(self):
        return self.random.getrandbits(self.width)

    def _number(self, below):
        start = self.random.randrange(below)
        if not self._counters or self.random.random() < 0.5:
            return str(start), lambda env: start
        counter = self.random.choice(self._counters)
        return f"({counter} + {start}) % {below}", lambda env: (env[counter] + start) % below

    def _statement(self, depth):
        kind = self.random.choice(
            ["set", "xor", "xor", "rotate", "bit", "if"] + ["loop"] * 3 * depth
        )
        if kind == "loop":
            return self._loop(depth)
        if kind == "if" and self._counters:
            (text, number), (lines, action) = self._number(3), self._statement(0)
            return [f"if {text} != 1 {{", *lines, "}"], lambda env: number(env) != 1 and action(env)
        array = self.random.choice(["state", "state", "state", "key", "tweak", "extra"])
        if kind == "rotate":
            order = [*range(1, self.size), 0]
            line = f"{array} = permute({array}, {order});"
            return [line], lambda env: env.update({array: [env[array][i] for i in order]})
        (index_text, index), (text, value) = self._number(self.size), self._expression(3)
        bit = self.random.randrange(self.width)
        line, update = {
            "set": (f" = {text}", lambda old, new: new),
            "bit": (
                f"[{bit}] = ({text})[0]",
                lambda old, new: old & ~(1 << bit) | (new & 1) << bit,
            ),
        }.get(kind, (f" ^= {text}", lambda old, new: old ^ new))

        def assign(env):
            env[array][index(env)] = update(env[array][index(env)], value(env))

        return [f"{array}[{index_text}]{line};"], assign

    def _loop(self, depth):
        counter, turns = f"i{len(self._counters)}", self.random.randint(1, 3 if depth < 2 else 9)
        self._counters.append(counter)
        body = [self._statement(depth - 1) for _ in range(self.random.randint(1, 3))]
        self._counters.pop()

        def loop(env):
            for env[counter] in range(turns):
                for _, action in body:
                    action(env)

        return [
            f"for {counter} in 0..{turns} {{",
            *(x for lines, _ in body for x in lines),
            "}",
        ], loop

    def _expression(self, depth):
        if depth == 0 or self.random.random() < 0.15:
            if self.random.random() < 0.15:
                text, index = self._number(12)
                return f"C[{text}]", lambda env: self.table[index(env)]
            array, (text, index) = self.random.choice(self._arrays), self._number(self.size)
            return f"{array}[{text}]", lambda env: env[array][index(env)]
        kinds = ["^", "^", "^", "&", "&", "|", "~", "<<<", ">>>", "<<", ">>", "wire", "call"]
        kind = self.random.choice(kinds)
        if kind == "call" and self._helper:
            array = self.random.choice(self._arrays)
            return f"helper({array})", lambda env: self._helper[1]({"a": env[array]})
        text, a = self._expression(depth - 1)
        if kind in ("^", "&", "|"):
            other, b = self._expression(depth - 1)
            function = {"^": int.__xor__, "&": int.__and__, "|": int.__or__}[kind]
            return f"({text} {kind} {other})", lambda env: function(a(env), b(env))
        if kind in ("~", "call"):
            return f"(~{text})", lambda env: a(env) ^ self.ones
        if kind == "wire":
            return self._wiring(text, a)
        width, (amount_text, amount) = self.width, self._number(self.width)
        function = {
            "<<": lambda x, k: x << k,
            ">>": lambda x, k: x >> k,
            "<<<": lambda x, k: x << k | x >> width - k,
            ">>>": lambda x, k: x >> k | x << width - k,
        }[kind]
        return f"({text} {kind} {amount_text})", lambda e: function(a(e), amount(e)) & self.ones

    def _wiring(self, text, a):
        width, kind = self.width, self.random.choice(["permute", "linear", "narrow"])
        if kind == "narrow":
            other, b = self._expression(1)
            size = self.random.randint(1, width)
            low = self.random.randint(0, width - size)
            text = f"resize(({text})[{low}..{low + size}] & ({other})[0..{size}], {width})"
            return text, lambda env: a(env) >> low & b(env) & (1 << size) - 1
        if kind == "permute":
            order = self.random.sample(range(width), width)
            images, text = [1 << order.index(i) for i in range(width)], f"permute({text}, {order})"
        else:
            images = [self._word() & self._word() & self._word() for _ in range(width)]
            text = f"linear({text}, {images})"

        def apply(env):
            value, total = a(env), 0
            for bit, image in enumerate(images):
                total ^= image * (value >> bit & 1)
            return total

        return text, apply


_ON_WORDS = {"+": operator.add, "-": operator.sub}
_COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class RandomArithmetic(RandomProgram):
    """With sums, comparisons, choices and reveals too."""

    def _expression(self, depth):
        kind = self.random.choice(["+", "+", "+", "-", "negate", "select", "reveal", *["old"] * 4])
        if depth == 0 or kind == "old":
            return super()._expression(depth)
        text, a = self._expression(depth - 1)
        if kind == "negate":
            return f"(-{text})", lambda env: -a(env) & self.ones
        if kind == "reveal":
            return f"reveal({text})", a
        other, b = self._expression(depth - 1)
        if kind in _ON_WORDS:
            return f"({text} {kind} {other})", lambda e: _ON_WORDS[kind](a(e), b(e)) & self.ones
        symbol = self.random.choice(list(_COMPARISONS))
        (left, x), (right, y) = self._expression(0), self._expression(0)
        return (
            f"select({left} {symbol} {right}, {text}, {other})",
            lambda env: a(env) if _COMPARISONS[symbol](x(env), y(env)) else b(env),
        )

    def _loop(self, depth):
        return super()._loop(min(depth, 1))
