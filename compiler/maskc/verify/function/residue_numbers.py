"""Shares of residues as numbers, for the search for a wrong result."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from operator import xor
from random import Random

from maskc.ir.modular import Kind, Operation
from maskc.logic.gf2 import set_bits

Planes = Sequence[Sequence[int]]
"""The shares of each plane."""


def shared(
    planes: Sequence[int], modulus: int, shares: int, used: int, generator: Random
) -> list[list[int]]:
    """A random sharing of the residues in the lanes that `used` has."""
    masks = [[0] * len(planes) for _ in range(shares - 1)]
    for mask in masks:
        for lane in set_bits(used):
            for bit in set_bits(generator.randrange(modulus)):
                mask[bit] |= 1 << lane
        planes = Operation(Kind.SUBTRACT, modulus).of_planes([*planes, *mask], used)
    return [list(plane) for plane in zip(planes, *masks, strict=True)]


def added_up(planes: Planes, modulus: int, ones: int) -> list[int]:
    total = [0] * len(planes)
    for share in zip(*planes, strict=True):
        total = Operation(Kind.ADD, modulus).of_planes([*total, *share], ones)
    return total


def results(
    operation: Operation, operands: Planes, shares: int, ones: int, generator: Random
) -> Planes:
    width, end, modulus = operation.width, operation.residue_planes, operation.modulus
    residues = (added_up(operands[at : at + width], modulus, ones) for at in range(0, end, width))
    words = (reduce(xor, plane) for plane in operands[end:])
    made = operation.of_planes([*(plane for each in residues for plane in each), *words], ones)
    if operation.gives_residues:
        return shared(made, modulus, shares, ones, generator)
    return [[plane] + [0] * (shares - 1) for plane in made]
