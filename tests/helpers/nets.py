"""Run the net of an operation on residues, with one case in each bit of an integer."""

from maskc.security.modular.net import Op


def values_of(net, inputs, draw, ones):
    """A function that gives the value of a literal. The net must be flattened."""
    values, given = [0], iter(inputs)

    def read(literal):
        return values[literal >> 1] ^ (ones if literal & 1 else 0)

    for wire in net.wires[1:]:
        if wire.op in (Op.INPUT, Op.RANDOM):
            values.append(next(given) if wire.op is Op.INPUT else draw())
        else:
            a, b = map(read, wire.operands)
            values.append(a ^ b if wire.op is Op.XOR else a & b)
    return read


def planes_of(numbers, width):
    return [int("".join(str(n >> bit & 1) for n in reversed(numbers)), 2) for bit in range(width)]


def numbers_of(planes, count):
    rows = [format(plane, f"0{count}b")[::-1] for plane in reversed(planes)]
    return [int("".join(column), 2) for column in zip(*rows, strict=True)]


def arithmetic_shares(value, modulus, shares, generator):
    """Half the shares are 0 or Q - 1, where carries run furthest and errors are largest."""
    choices = (0, modulus - 1, None, None)
    rest = [generator.choice(choices) for _ in range(shares - 1)]
    rest = [generator.randrange(modulus) if each is None else each for each in rest]
    return [(value - sum(rest)) % modulus, *rest]
