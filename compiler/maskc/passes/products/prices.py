"""What operations on words are taken to cost: cycles, and `--random-cost` for each random word.

These are estimates, made before any code exists. Their factors were read off compiled AES.
"""

from __future__ import annotations

from dataclasses import replace

from maskc.ir.words import BilinearMap, Geometry, Word, WordOp, WordProgram
from maskc.options import Options
from maskc.passes.shares.bilinear_code import is_inlined, random_words
from maskc.passes.shares.gadget_code import GadgetCode, gadget_routine
from maskc.passes.shares.unrolling import instructions
from maskc.security.gadgets.catalogue import Gadget
from maskc.security.schemes import UNNEEDED, preferred_design

_LINEAR = 1.5
"""The cycles of an operation on one share, with its part of the loads, stores and clears."""
_CELL, _CELL_CLEARS = 1.2, 10
"""In a cell of a bilinear gadget: the cycles of an operation, and those of all its clears."""
_POOLED_AND, _CORRECTION = 10.5, 2.5
"""Six operations and three tabled words; and one of each, to put a word under another mask."""
_CALLED, _CALLED_A_RESULT = 30, 10
"""What a cell costs more if it is a call."""
_REFRESHED_IN_ADDERS = 0.6


class Prices:
    def __init__(self, geometry: Geometry, options: Options, registers: int) -> None:
        self._design = design = replace(preferred_design(options), register=geometry.register)
        self._registers = registers
        self._random_cost = options.random_cost
        # With two shares, few of a gadget's wires have to be kept apart.
        self._clears = 1.0 if options.harden == "none" else 1.25 if design.shares == 2 else 1.75
        self.linear = _LINEAR if design.is_pooled else _LINEAR * design.registers
        per_share = self.linear / _LINEAR
        self._rotation = self.linear if geometry.register.vector else options.rotation * per_share
        guarded = geometry.register.vector or not geometry.cyclic
        self.packing = self.linear + self._rotation + (self.linear if guarded else 0)
        self.unpacking = self.linear + self._rotation if guarded else self.linear / 2
        """These two are for each operand or result that moves."""
        self.product = _POOLED_AND if design.is_pooled else self._gadget(design.product)
        self.refresh = _CORRECTION if design.is_pooled else self._gadget(design.refresh)
        self._of_ops = {
            WordOp.INPUT: 0,
            WordOp.RESULT: 0,
            WordOp.ROTATE: self._rotation,
            WordOp.PRODUCT: self.product,
            WordOp.REFRESH: self.refresh,
        }

    def _gadget(self, gadget: Gadget) -> float:
        routine = gadget_routine(GadgetCode(self._design, gadget, self._registers))
        return self._clears * instructions(routine) + self._random_cost * routine.random_words

    def in_adders(self) -> tuple[float, float]:
        """What an adder pays for an AND, of which most need a refresh, and for a linear step."""
        if self._design.shares == 1:
            return self.linear, self.linear
        refreshes = 0 if self._design.policy in (UNNEEDED, "none") else _REFRESHED_IN_ADDERS
        return self.product + refreshes * self.refresh, self.linear

    def bilinear(self, found: BilinearMap) -> float:
        shares, results = self._design.shares, len(found.results)
        # Loads of the operands count as operations, as the map's inputs.
        operations = sum(self._rotation > 0 or word.op is not WordOp.ROTATE for word in found.words)
        cell = _CELL * (operations + 3 * results) + _CELL_CLEARS
        if not is_inlined(found, self._design):
            cell += _CALLED + _CALLED_A_RESULT * results
        return shares * shares * cell + self._random_cost * random_words(found, self._design)

    def of(self, program: WordProgram) -> float:
        """One call of each export."""
        return sum(self.word(word) for each in program.functions.values() for word in each.words)

    def word(self, word: Word) -> float:
        if word.map:
            return self.bilinear(word.map)
        return self._of_ops.get(word.op, self.linear) if word.secret else 0
