"""Gadgets as blocks and subroutines of their own."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from maskc.hardware.multipliers import Product
from maskc.ir.shares import Block, Origin, Place, Routine, ShareOp, parameter
from maskc.ir.words import Side
from maskc.passes.shares.block_builder import BlockBuilder
from maskc.security.gadgets.catalogue import Gadget
from maskc.security.gadgets.netlist import Edge
from maskc.security.schemes import Design


def gadget_role(gadget: Gadget, product: int = 0) -> str:
    if product:
        return f"{gadget.name} product {Product.from_code(product)}"
    return f"{gadget.name} AND" if gadget.operands == 2 else gadget.name


class GadgetCode(NamedTuple):
    """A gadget from memory to memory, with any refreshes around it."""

    design: Design
    gadget: Gadget
    registers: int
    refreshed: tuple[Side, ...] = ()
    product: int = 0
    hardened: bool = False

    def order(self, gadget: Gadget) -> tuple[Edge, ...]:
        """The order of a gadget's operations that needs few clears, if one is known and wanted."""
        return self.design.transition_probes(gadget).order if self.hardened else ()

    @property
    def role(self) -> str:
        sides = " and ".join(side.name.lower() for side in self.refreshed)
        role = gadget_role(self.gadget, self.product)
        return f"{role} with {sides} refreshed" if sides else role

    def block(self, cursors: Sequence[str]) -> Block:
        """The gadget as a block. The cursors point at the result, and then at the operands."""
        design = self.design
        builder = BlockBuilder(design.shares, design.register)

        def run(gadget: Gadget, operands: list[list[int]], product: int = 0) -> list[int]:
            builder.origin = Origin(None, gadget_role(gadget, product))
            return builder.gadget(
                gadget, operands, self.registers, False, product, self.order(gadget)
            )

        def refresh(shares: list[int], side: Side) -> list[int]:
            return run(design.refresh, [shares]) if side in self.refreshed else shares

        result, *operands = (
            [Place(cursor, design.register.bytes * i, cursor) for i in range(design.registers)]
            for cursor in cursors
        )
        given = [refresh(list(map(builder.load, o)), Side(n)) for n, o in enumerate(operands)]
        made = refresh(run(self.gadget, given, self.product), Side.RESULT)
        for value, place in zip(made, result, strict=True):
            builder.add(ShareOp.STORE, value, place=place)
        return builder.finish()


@cache
def gadget_routine(code: GadgetCode) -> Routine:
    cursors = [parameter(number) for number in range(1 + code.gadget.operands)]
    purpose = f"{code.role}, on {code.design.shares} shares: argument 0 receives the result"
    name = code.role.lower().replace(" ", "_").replace("-", "_")
    return Routine(name, purpose, (code.block(cursors),), len(cursors))
