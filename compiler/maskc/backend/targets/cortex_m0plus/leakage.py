"""What the instructions of hardened code do to the latches and buses of a Cortex-M0+.

scVerif is the model of Barthe et al. (2021), in scverif/scverif, isa/leakyisa-cortex-m0plus.il.
It has rows for `eors`, `ands`, `movs`, `ldr` and `str`; each other row here is that of the
instruction most like it. A and B are the operand registers. Where scVerif lets several values leak
jointly, here only each XOR of two leaks, which assumes less of an attacker.

Three kinds of storage are added to it: the data bus that Shelton et al. (2021) saw loads and stores
share on the Cortex-M0, the result latch, and the flags, which nearly every instruction sets.
"""

from __future__ import annotations

from maskc.backend.code import Form
from maskc.backend.hardening.model import Feed, Glitch, Latch, Row, Table
from maskc.security import storage

_FIRST, _SECOND, _RESULT, _OLD = Feed.FIRST, Feed.SECOND, Feed.RESULT, Feed.OLD
_PUBLIC = Feed.PUBLIC
_A, _B = Latch(storage.OPERAND_A), Latch(storage.OPERAND_B)
_ALU, _DATA_BUS = Latch(storage.RESULT), Latch(storage.DATA_BUS)
_SIGN, _CARRY = Latch(storage.FLAGS, "N and Z"), Latch(storage.FLAGS, "C")
_COMPUTES = {_ALU: _RESULT, _SIGN: _RESULT}
_ALL_PUBLIC = dict.fromkeys((_A, _B, _ALU, _SIGN, _CARRY), _PUBLIC)


def _meets(latch: Latch, feed: Feed) -> Glitch:
    return Glitch(storage.CROSS, latch, feed)


_MOVES = {_A: _OLD, _B: _FIRST}
_MOVE_GLITCHES = _meets(_B, _OLD), _meets(_A, _FIRST)

CORTEX_M0_PLUS: Table = {
    # scVerif's `eors` and `ands`: both operands meet both earlier ones.
    Form.REGISTERS: Row(
        _COMPUTES | {_A: _FIRST, _B: _SECOND}, (_meets(_B, _FIRST), _meets(_A, _SECOND))
    ),
    # Likewise, on public values, as scVerif's gadgets clear with `ands r0, r0`. Two sources fill
    # both operand registers, so a third register that takes the result is assumed not to be read.
    Form.ZEROING: Row(_ALL_PUBLIC),
    # Likewise. No source says that an immediate enters B, so it does not clear that.
    Form.IMMEDIATE: Row({_A: _PUBLIC, _ALU: _PUBLIC}),
    # scVerif's `movs` reads the register that it overwrites.
    Form.MOVE: Row(_COMPUTES | _MOVES, _MOVE_GLITCHES),
    Form.COPY: Row({_ALU: _RESULT} | _MOVES, _MOVE_GLITCHES),
    # `movs` is encoded as a shift by 0.
    Form.SHIFT: Row(_COMPUTES | _MOVES | {_CARRY: Feed.PART_OF_FIRST}, _MOVE_GLITCHES),
    # `movs` of an immediate, and then steps on public values.
    Form.CONSTANT: Row(_COMPUTES | {_A: _OLD}, (_meets(_B, _OLD),)),
    Form.TWO_HALVES: Row(
        _COMPUTES | {_A: _PUBLIC}, (Glitch(storage.OPERAND_A, _A, _OLD), _meets(_B, _OLD))
    ),
    # `movs` of an immediate to r7, and then the row of `eors`.
    Form.COUNTED_SHIFT: Row(
        _COMPUTES | {_A: _FIRST, _B: _PUBLIC, _CARRY: Feed.PART_OF_FIRST},
        (_meets(_B, _FIRST),),
        cleared_first=(_A, _ALU, _SIGN),
    ),
    # scVerif's `ldr`: the word meets the earlier A. B gets the offset, and then the old target.
    Form.LOAD: Row(
        {_A: _PUBLIC, _B: _OLD, Latch(storage.LOAD_BUS): _RESULT, _DATA_BUS: _RESULT},
        (_meets(_A, _RESULT),),
        cleared_first=(_B,),
    ),
    # scVerif's `str`. There B gets the offset first, but not in the M0's model, ELMO.
    Form.STORE: Row(
        {_A: _PUBLIC, _B: _FIRST, Latch(storage.STORE_BUS): _FIRST, _DATA_BUS: _FIRST},
        (_meets(_A, _FIRST),),
    ),
}
