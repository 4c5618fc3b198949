"""A gadget that runs all pairs of shares, as loops over tiles of pairs.

Its code then hardly grows with the share count. The sums wait in the result's place between tiles.
Each share still meets its partners in rising order, so the wires are those of the definition.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import combinations, product

from maskc.ir.shares import Block, BlockKind, Call, Loop, Origin, Place, Routine, ShareOp, Statement
from maskc.passes.shares.block_builder import BlockBuilder
from maskc.passes.shares.gadget_code import GadgetCode, gadget_routine

FEWEST_SHARES = 12
"""With fewer shares, the tiles and their loops are no shorter than the whole gadget."""
_SIDE = 4
_ROWS, _COLUMNS = range(2)


@cache
def tiled_routine(code: GadgetCode) -> Routine:
    """The gadget as loops over tiles. It takes the same arguments as the whole gadget."""
    whole = gadget_routine(code)
    return replace(whole, body=tuple(_body(code)), cursors=_cursors(code), whole_gadget=whole)


def _cursors(code: GadgetCode) -> tuple[tuple[str, str], ...]:
    """The cursors into the result and each operand: one for a tile's rows, one for its columns."""
    names = ("result", "operand 1", "operand 2")[: 1 + code.gadget.operands]
    return tuple((f"rows of {name}", f"columns of {name}") for name in names)


def _body(code: GadgetCode) -> Iterator[Statement]:
    shares = code.design.shares
    yield Loop(shares, (_block(code, 0, 1, resumes=False),), "the first term of each share")
    yield Block((), _moves(code, _COLUMNS, -shares))
    # The band that may be short comes first, so that all columns are whole.
    rows = (shares - 1) % _SIDE + 1
    for end in range(rows, shares + 1, _SIDE):
        yield Call(_tile(code, 0, rows)) if rows > 1 else Block((), _moves(code, _COLUMNS, 1))
        if left := (shares - end) // _SIDE:
            across = Call(_tile(code, rows, _SIDE))
            purpose = f"shares {end - rows} to {end - 1} with all that follow"
            yield Loop(left, (across,), purpose) if left > 1 else across
            yield Block((), _moves(code, _ROWS, rows) + _moves(code, _COLUMNS, end - shares))
        rows = _SIDE


def _moves(code: GadgetCode, side: int, shares: int) -> tuple[tuple[str, int], ...]:
    distance = shares * code.design.register.bytes
    return tuple((pair[side], distance) for pair in _cursors(code))


@cache
def _tile(code: GadgetCode, rows: int, columns: int) -> Routine:
    """A tile in which each row meets each column. With no rows, the columns meet each other."""
    shape = f"{rows}_with_{columns}" if rows else f"among_{columns}"
    purpose = f"{code.role}: the pairs of {shape.replace('_', ' ')} shares"
    body = (_block(code, rows, columns, resumes=True),)
    return Routine(f"{gadget_routine(code).name}_{shape}", purpose, body)


def _block(code: GadgetCode, rows: int, columns: int, resumes: bool) -> Block:
    register = code.design.register
    builder = BlockBuilder(code.design.shares, register)
    builder.origin = Origin(None, code.role)
    results, *operands = (
        [
            Place(cursor, register.bytes * number, cursor)
            for cursor, count in ((of_rows, rows), (of_columns, columns))
            for number in range(count)
        ]
        for of_rows, of_columns in _cursors(code)
    )
    shares = range(rows + columns)
    # Two rows at a time stay in registers while the columns pass.
    bands = (shares[first : min(first + 2, rows)] for first in range(0, rows, 2))
    across = [(i, j) for band in bands for j, i in product(shares[rows:], band)]
    sums = list(map(builder.load, results)) if resumes else []
    pairs = across or list(combinations(shares, 2))
    given = [list(map(builder.load, places)) for places in operands]
    made = builder.part_of_gadget(code.gadget, given, sums, pairs, code.product)
    for value, place in zip(made, results, strict=True):
        builder.add(ShareOp.STORE, value, place=place)
    return replace(builder.finish(_moves(code, _COLUMNS, columns)), kind=BlockKind.OPAQUE)
