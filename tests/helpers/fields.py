"""Binary fields in plain Python, and random circuits in them."""

import random

MODULI = [0x7, 0xB, 0x13, 0x19, 0x25, 0x43, 0x83, 0x11B, 0x1F5, 0x211, 0x1002B, 0x20009]
LARGE_MODULI = [1 << 32 | 0x8D, 1 << 33 | 0x401, 1 << 64 | 0x1B, 1 << 65 | 1 << 18 | 1]
LARGE_MODULI += [1 << 97 | 0x41, 1 << 128 | 0x87, 1 << 128 | 0xC2 << 120 | 1]


def times(a, b, modulus):
    product = 0
    for bit in range(b.bit_length()):
        product ^= a * (b >> bit & 1)
        a = min(a << 1, a << 1 ^ modulus)
    return product


def in_field(expression, modulus=0x11B, count=16, public=""):
    """One export `f` of the secrets x and y, with the output o."""
    kind = f"gf[{count}]"
    inputs = [f"secret {name}: {kind}" for name in "xy"]
    inputs += [f"public {name}: {kind}" for name in public]
    return (
        f"field gf = {modulus:#x};\n"
        f"export fn f({', '.join(inputs)}) -> (o: {kind}) {{\n    o = {expression};\n}}"
    )


def block_times(x, y):
    """Algorithm 1 of SP 800-38D, on blocks as big-endian numbers."""
    product = 0
    for bit in reversed(range(128)):
        product ^= y * (x >> bit & 1)
        y = y >> 1 ^ (0xE1 << 120) * (y & 1)
    return product


def ghash(h, data, start=bytes(16)):
    total = int.from_bytes(start)
    for at in range(0, len(data), 16):
        total = block_times(total ^ int.from_bytes(data[at : at + 16]), int.from_bytes(h))
    return total.to_bytes(16)


class RandomFieldProgram:
    """Statements on three arrays, in a loop, with a function that does the same."""

    def __init__(self, seed, moduli, counts, statements, quadratic=False):
        self._random = choose = random.Random(seed)
        self.modulus, self.count = choose.choice(moduli), choose.choice(counts)
        self.degree, self._turns = self.modulus.bit_length() - 1, choose.choice([1, 1, 2, 3])
        self._steps = [(choose.choice("xy"), *self._statement()) for _ in range(statements)]
        self._steps.append(("x", *self._last(quadratic)))
        body = "".join(f"        {name} = {text};\n" for name, text, _ in self._steps)
        kind = f"gf[{self.count}]"
        self.text = (
            f"field gf = {self.modulus:#x};\n"
            f"export fn f(secret x: {kind}, secret y: {kind}, public p: {kind})\n"
            f"    -> (x: {kind}, o: {kind})\n"
            f"{{\n    for turn in 0..{self._turns} {{\n{body}    }}\n    o = y;\n}}"
        )

    def run(self, inputs):
        size = -(-self.degree // 8)
        values = {
            name: [int.from_bytes(data[n : n + size], "little") for n in range(0, len(data), size)]
            for name, data in inputs.items()
        }
        for name, _, step in self._steps * self._turns:
            values[name] = step(values)
        results = {"x": values["x"], "o": values["y"]}
        return {n: b"".join(e.to_bytes(size, "little") for e in v) for n, v in results.items()}

    def _product(self, a, b):
        return [times(x, y, self.modulus) for x, y in zip(a, b, strict=True)]

    def _sum(self, a, b):
        return [x ^ y for x, y in zip(a, b, strict=True)]

    def _last(self, quadratic):
        """So that no circuit is without a product."""
        if quadratic:
            return "x ** 2 * x", lambda v: self._product(self._product(v["x"], v["x"]), v["x"])
        return "x * y + x", lambda v: self._sum(self._product(v["x"], v["y"]), v["x"])

    def _statement(self):
        choose, product, total = self._random, self._product, self._sum
        a, (b, c, d) = choose.choice("xy"), choose.choices("xyp", k=3)
        k = [choose.getrandbits(self.degree) for _ in range(self.count)]
        images = [choose.getrandbits(self.degree) for _ in range(self.degree)]
        order = choose.choices(range(self.count), k=self.count)
        mask = choose.getrandbits(self.degree)

        def image(x):
            result = 0
            for bit, each in enumerate(images):
                result ^= each * (x >> bit & 1)
            return result

        def square(x):
            return product(x, x)

        cases = [
            (f"{a} * {b}", lambda v: product(v[a], v[b])),
            (f"{a} * {a} ** 2", lambda v: product(v[a], square(v[a]))),
            (f"{a} ** 4 + {b}", lambda v: total(square(square(v[a])), v[b])),
            (f"{a} * {b} + {c} * {d} + {a}",
             lambda v: total(total(product(v[a], v[b]), product(v[c], v[d])), v[a])),
            (f"{k[0]} * {a} + {k}", lambda v: total(product([k[0]] * self.count, v[a]), k)),
            (f"{a} * {k} - {b}", lambda v: total(product(v[a], k), v[b])),
            (f"{a} * {b}[{order[0]}]", lambda v: product(v[a], [v[b][order[0]]] * self.count)),
            (f"permute({a}, {order}) ^ {b}", lambda v: total([v[a][n] for n in order], v[b])),
            (f"{a} & {b} | [{mask}; {self.count}]",
             lambda v: [x & y | mask for x, y in zip(v[a], v[b], strict=True)]),
        ]  # fmt: skip
        if self.degree <= 16:
            cases += [
                (f"linear({a}, {images})", lambda v: list(map(image, v[a]))),
                (f"linear({a}, {images}) * {a}", lambda v: product(map(image, v[a]), v[a])),
            ]
        return choose.choice(cases)
