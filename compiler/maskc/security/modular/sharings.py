"""Boolean sharings in a net. One may lie on some of the indices only, with zeros at the others.

Such a sharing is not uniform, so its ANDs must be those of PINI1: ISW's `a[i] & b[j]` would leak.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from itertools import combinations

from maskc.logic.modular import Logic
from maskc.security.modular.net import ONE, ZERO, Literal, Net, Side

Sharing = tuple[Literal, ...]
_FEWEST_CALLED = 4
"""An AND on so many indices is a subroutine."""


class Sharings(Logic[Sharing]):
    def __init__(self, net: Net, shares: int) -> None:
        zero = (ZERO,) * shares
        super().__init__(zero, (ONE, *zero[1:]), self._sum, self._product)
        self._net = net

    def padded(self, literals: Sequence[Literal], index: int) -> list[Sharing]:
        """The bits of one arithmetic share, each as a sharing that has it at its index."""
        zeros = self.zero
        return [_tidy([*zeros[:index], each, *zeros[index + 1 :]]) for each in literals]

    def _sum(self, a: Sharing, b: Sharing) -> Sharing:
        return _tidy(list(map(self._net.xor, a, b)))

    def _product(self, a: Sharing, b: Sharing) -> Sharing:
        indices = tuple(index for index, pair in enumerate(zip(a, b, strict=True)) if any(pair))
        factors = [each[index] for each in (a, b) for index in indices]
        if len(indices) >= _FEWEST_CALLED and all(factors):
            made = self._net.call(_product_part(indices), factors)
        else:
            made = _product(self._net, indices, factors)
        result = dict(zip(indices, made, strict=True))
        return _tidy([result.get(index, ZERO) for index in range(len(a))])

    def unmasked(self, a: Sharing, index: int) -> Literal:
        """Refresh a sharing, and add it up at one index. A random value must still hide it."""
        net, shares = self._net, list(a)
        for pair in combinations(range(len(a)), 2):
            r = net.random(pair[0])
            net.wire(r).views.update(pair)
            for each in pair:
                shares[each] = self._plus(shares[each], r, each)
        total = shares.pop(index)
        for share in shares:
            net.wire(share).views.add(index)
            total = net.xor(total, share)
        return total

    def _plus(self, share: Literal, r: Literal, index: int) -> Literal:
        return self._net.xor(share, r) if share > ONE else self._net.handed(r, index) ^ share


def _tidy(shares: list[Literal]) -> Sharing:
    """Move all inversions to the first share that is a wire, so that no other is a constant 1."""
    result = [share & ~1 for share in shares]
    result[next((n for n, share in enumerate(result) if share), 0)] ^= sum(shares) & 1
    return tuple(result)


def _product(net: Net, indices: Sequence[int], factors: Sequence[Literal]) -> list[Literal]:
    a, b = factors[: len(indices)], factors[len(indices) :]
    totals = list(map(net.logic.and_, a, b))
    for i, j in combinations(range(len(indices)), 2):
        if (a[i] and b[j]) or (a[j] and b[i]):
            sides = (Side(indices[n], a[n], b[n], totals[n]) for n in (i, j))
            totals[i], totals[j] = net.cell(*sides)
    return totals


@cache
def _product_part(indices: tuple[int, ...]) -> Net:
    net = Net(f"and_of_shares_{indices[0]}_to_{indices[-1]}")
    made = _product(net, indices, list(map(net.input, indices * 2)))
    net.outputs = list(zip(made, indices, strict=True))
    return net
