"""The net of each operation on residues. Inputs and outputs go plane by plane, share by share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from itertools import combinations, count

from maskc.ir.modular import Kind, Operation
from maskc.logic.modular import Logic, is_power_of_two, scale_for, width_of
from maskc.security.modular.net import ONE, ZERO, Literal, Net
from maskc.security.modular.sharings import Sharing, Sharings

Share = Sequence[Literal]
"""The bits of one arithmetic share."""
_Step = Callable[[Logic[Literal], Share, Share, int], list[Literal]]
RETRY_CHANCE = 1 / 16
"""The most with which the random values for one share of a register are all drawn again."""


@cache
def net_of(operation: Operation, shares: int, lanes: int) -> Net:
    """`lanes` is the width of a register."""
    net = Net(operation.name)
    planes = [tuple(map(net.input, range(shares))) for _ in range(operation.secret_planes)]
    public = [net.input(None) for _ in range(operation.public_planes)]
    results = _Definition(net, operation, shares, lanes).results(planes, public)
    net.outputs = [(share, index) for plane in results for index, share in enumerate(plane)]
    return net


class _Definition:
    def __init__(self, net: Net, operation: Operation, shares: int, lanes: int) -> None:
        self._net = net
        self._operation = operation
        self._modulus = operation.modulus
        self._shares = shares
        self._lanes = lanes
        self._masked = Sharings(net, shares)

    def results(self, planes: list[Sharing], public: list[Literal]) -> list[Sharing]:
        kind, width = self._operation.kind, self._operation.width
        a, b = (list(zip(*part, strict=True)) for part in (planes[:width], planes[width:]))
        if kind is Kind.TO_WORD:
            return self._to_boolean(a, 0, self._modulus)
        if kind is Kind.COMPRESS:
            return self._compressed(a)
        shares = self._to_arithmetic(planes) if kind is Kind.TO_MOD else self._local(a, b, public)
        return list(zip(*shares, strict=True))

    def _local(self, a: Sequence[Share], b: Sequence[Share], public: Share) -> list[Share]:
        logic, modulus, shares = self._net.logic, self._modulus, list(a)
        match self._operation.kind:
            case Kind.ADD:
                return [logic.add_mod(x, y, modulus) for x, y in zip(a, b, strict=True)]
            case Kind.SUBTRACT:
                return [logic.subtract_mod(x, y, modulus) for x, y in zip(a, b, strict=True)]
            case Kind.MULTIPLY:
                return [self._times(share, index, public) for index, share in enumerate(a)]
            case Kind.ADD_PUBLIC:
                shares[0] = logic.add_mod(a[0], public, modulus)
            case Kind.REFRESH:
                for i, j in combinations(range(self._shares), 2):
                    r = self._random(i)
                    shares[i] = self._step(Logic.add_mod, i, shares[i], r)
                    shares[j] = self._step(Logic.subtract_mod, j, shares[j], r)
            case Kind.MASK:
                shares = [[ZERO] * self._operation.width]
                for index in range(1, self._shares):
                    shares.append(self._random(index))
                    shares[0] = self._step(Logic.subtract_mod, 0, shares[0], shares[-1])
            case Kind.UNMASK:
                for index in range(1, self._shares):
                    shares[0] = self._step(Logic.add_mod, 0, shares[0], a[index])
                    shares[index] = [ZERO] * self._operation.width
        return shares

    def _to_boolean(self, shares: Sequence[Share], first: int, modulus: int) -> list[Sharing]:
        """A2B. Each half is converted on its own indices, so only the last sum takes them all."""
        masked, half, width = self._masked, len(shares) // 2, width_of(modulus)
        if not half:
            return masked.padded(shares[0], first)
        low = self._to_boolean(shares[:half], first, modulus)
        high = self._to_boolean(shares[half:], first + half, modulus)
        total = masked.add(masked.less_modulus(low, modulus), high, width + 1)
        return masked.made_positive(total, modulus)

    def _compressed(self, shares: Sequence[Share]) -> list[Sharing]:
        bits = self._operation.bits
        scale = scale_for(self._modulus, bits, self._shares)
        scaled = [self._net.logic.scaled(each, scale, n == 0) for n, each in enumerate(shares)]
        return self._to_boolean(scaled, 0, 1 << len(scaled[0]))[-bits:]

    def _to_arithmetic(self, planes: list[Sharing]) -> list[Share]:
        """B2A. All shares but the last are random, and the last is what they leave of the value."""
        masked, last = self._masked, self._shares - 1
        shares = [self._random(index) for index in range(last)]
        rest = masked.resized(planes, self._operation.width)
        if shares:
            total = self._to_boolean(shares, 0, self._modulus)
            rest = masked.subtract_mod(rest, total, self._modulus)
        return [*shares, [masked.unmasked(plane, last) for plane in rest]]

    def _times(self, share: Share, index: int, factor: Share) -> Share:
        total = [self._net.and_(bit, factor[-1]) for bit in share]
        for bit in reversed(factor[:-1]):
            total = self._net.call(_horner_part(self._modulus, index), [*total, *share, bit])
        return total

    def _step(self, step: _Step, index: int, a: Share, b: Share) -> Share:
        """`b` may be of another index: it is random, or the result is given in the clear."""
        b = [self._net.handed(bit, index) for bit in b]
        if self._shares == 2 or min(a) <= ONE:
            return step(self._net.logic, a, b, self._modulus)
        return self._net.call(_step_part(step, self._modulus, index), [*a, *b])

    def _random(self, index: int) -> Share:
        if is_power_of_two(self._modulus):
            return [self._net.random(index) for _ in range(self._operation.width)]
        return self._net.call(_sampler(self._modulus, index, tries(self._modulus, self._lanes)), [])


def tries(modulus: int, lanes: int) -> int:
    """How many candidates each lane gets at a time."""
    rejected = 1 - modulus / 2 ** width_of(modulus)
    return next(each for each in count(1) if lanes * rejected**each <= RETRY_CHANCE)


@cache
def _sampler(modulus: int, index: int, candidates: int) -> Net:
    """Each lane keeps its last candidate below Q. Whether there is one tells nothing of it."""
    net = Net(f"random_{modulus}_share_{index}")
    logic, width = net.logic, width_of(modulus)
    kept: Share = ()
    has_none = ONE
    for _ in range(candidates):
        drawn = [net.random(index) for _ in range(width)]
        is_below = logic.less_modulus(drawn, modulus)[-1]
        has_none = logic.and_(has_none, logic.not_(is_below))
        pairs = zip(kept or drawn, drawn, strict=True)
        kept = [logic.xor(old, logic.and_(is_below, logic.xor(old, new))) for old, new in pairs]
    net.outputs, net.flags = [(bit, index) for bit in kept], [has_none]
    return net


@cache
def _step_part(step: _Step, modulus: int, index: int) -> Net:
    net = Net(f"{step.__name__}_{modulus}_share_{index}")
    a, b = ([net.input(index) for _ in range(width_of(modulus))] for _ in range(2))
    net.outputs = [(bit, index) for bit in step(net.logic, a, b, modulus)]
    return net


@cache
def _horner_part(modulus: int, index: int) -> Net:
    net = Net(f"double_and_add_{modulus}_share_{index}")
    total, a = ([net.input(index) for _ in range(width_of(modulus))] for _ in range(2))
    made = net.logic.double_and_add(total, a, net.input(None), modulus)
    net.outputs = [(bit, index) for bit in made]
    return net
