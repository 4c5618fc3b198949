"""Random programs on residues, each with its own meaning in Python."""

import random

MODULI = [2, 3, 5, 12, 16, 251, 256, 257, 3329, 8192, 65537, 8380417]


def element_bytes(modulus):
    return next(size for size in (1, 2, 4) if modulus <= 256**size)


def to_bytes(numbers, size):
    return b"".join(number.to_bytes(size, "little") for number in numbers)


def to_numbers(data, size):
    return [int.from_bytes(data[at : at + size], "little") for at in range(0, len(data), size)]


def compress(x, bits, modulus):
    return (x * 2**bits + modulus // 2) // modulus % 2**bits


class RandomResidues:
    def __init__(self, seed):
        self._random = generator = random.Random(seed)
        self.modulus = q = generator.choice(MODULI[: generator.choice([8, 8, 12])])
        self.count = n = generator.choice([2, 3, 8, 20, 32, 40, 70])
        self._steps = [self._step() for _ in range(generator.randint(2, 4))]
        lines = "\n".join(text for text, _ in self._steps)
        self.text = f"""const Q = {q};
            export fn f(secret x: mod<Q>[{n}], secret y: mod<Q>[{n}], secret w: u4[{n}],
                        public p: mod<Q>[{n}], public c: u1) -> (x: mod<Q>[{n}], w: u4[{n}]) {{
                {lines}
            }}"""

    def _step(self):
        """A statement, and the same in Python."""
        q, n = self.modulus, self.count
        k, cut = self._random.randrange(min(q, 12)), self._random.randrange(1, n)
        order = self._random.sample(range(n), n)

        steps = {
            "x += y;": "x = [a + b for a, b in zip(x, y)]",
            "x = y - x;": "x = [b - a for a, b in zip(x, y)]",
            f"x = {k} - x + x - x;": f"x = [{k} - a for a in x]",
            f"x = -x * {k};": f"x = [-a * {k} for a in x]",
            "x -= p;": "x = [a - b for a, b in zip(x, p)]",
            f"x += p * {k} - p;": f"x = [a + b * {k} - b for a, b in zip(x, p)]",
            "x += to_mod<Q>(w);": "x = [a + b for a, b in zip(x, w)]",
            "x = to_mod<Q>(to_word(x));": "",
            "x = x * p[0];": "x = [a * p[0] for a in x]",
            f"x = permute(x, {order});": f"x = [x[i] for i in {order}]",
            f"x[0..{cut}] = p[0..{cut}];": f"x[:{cut}] = p[:{cut}]",
            f"x[{cut}] = {k}; x[0] += y[{cut}];": f"x[{cut}] = {k}; x[0] += y[{cut}]",
            "x = select(c, y, x);": "x = y if c else x",
            "x = select(w[0][0], x, y);": "x = x if w[0] & 1 else y",
            "w &= compress(x, 4);": "w = [b & compress(a, 4, q) for a, b in zip(x, w)]",
            "w ^= compress(p, 4);": "w = [b ^ compress(a, 4, q) for a, b in zip(p, w)]",
            "w[1][0] = x[0] == y[0];": "w[1] = w[1] & 14 | (x[0] == y[0])",
            "for i in 0..5 { x = reverse(x) + y; }": (
                "for i in range(5): x = [a + b for a, b in zip(x[::-1], y)]"
            ),
        }
        return self._random.choice(list(steps.items()))

    def run(self, inputs):
        size = element_bytes(self.modulus)
        names = {name: to_numbers(inputs[name], size) for name in "xyp"}
        names |= {"w": list(inputs["w"]), "c": inputs["c"][0], "q": self.modulus}
        names["compress"] = compress
        for _, step in self._steps:
            exec(f"{step}\nx = [a % q for a in x]", names)
        return {"x": to_bytes(names["x"], size), "w": bytes(names["w"])}
