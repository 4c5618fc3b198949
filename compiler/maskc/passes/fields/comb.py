"""Products of secrets with public values in a large field, by tables that public bits index.

It is the comb of López and Dahab (2000), with its teeth in four products and not in four bits of
one. So a table needs no shifts, and one serves all four: `passes.shares.comb_code` has the code.
"""

from __future__ import annotations

from itertools import chain

from maskc.hardware.multipliers import COMB_TEETH, WORD_LIMB
from maskc.ir.circuit import Bits, Gate, interleaved
from maskc.ir.words import Geometry
from maskc.logic.binary_fields import Field
from maskc.passes.fields.gates import Factors, Gates, map_rows, padded, pieces


def has_combs(geometry: Geometry, shares: int) -> bool:
    """Only a scalar core indexes memory by what a register of data holds."""
    return shares > 1 and geometry.slots == geometry.register_bits == WORD_LIMB


def product_by_combs(gates: Gates, field: Field, factors: Factors) -> Bits:
    """Each product has one secret factor."""
    is_secret = gates.rebuilder.is_secret
    ordered = [(a, b) if is_secret(a) else (b, a) for a, b, _ in factors]
    size, result = field.degree + -field.degree % WORD_LIMB, list[int]()
    for start in range(0, len(factors[0][0]), field.degree):
        own = [[padded(x[start : start + field.degree], size) for x in each] for each in ordered]
        total = padded((), 2 * size)
        for first in range(0, len(own), COMB_TEETH):
            total = gates.sum((total, _comb(gates, own[first : first + COMB_TEETH])), 2 * size)
        result += gates.linear(map_rows(field.powers, total, field.degree))
    return tuple(result)


def _comb(gates: Gates, products: list[list[Bits]]) -> Bits:
    """The unreduced sum. Teeth that are left over take the first secret again, times zero."""
    rebuilder, size = gates.rebuilder, len(products[0][0])
    unused = [[products[0][0], padded((), size)]] * (COMB_TEETH - len(products))
    secrets, publics = zip(*products, *unused, strict=True)
    wires = tuple(chain(*secrets, interleaved(publics)))
    operands = list(map(gates.copy, pieces(wires, 2 * size)))
    rebuilder.begin_region("comb")
    total = rebuilder.add(Gate.COMB, operands, gates.span)
    rebuilder.begin_region("comb_sum")
    return total
