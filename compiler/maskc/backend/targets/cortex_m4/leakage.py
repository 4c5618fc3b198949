"""What the instructions of hardened code do to the latches and buses of a Cortex-M3 or M4.

MAPS is the simulator of Le Corre, Großschädl and Dinu (2018), which follows the M3's RTL. GOP is
the model that Gao, Oswald and Page (2022) fitted to a chip; it has only 16-bit encodings, so a
32-bit one is taken to give it the registers that it really uses. A and B are the ALU's operand
registers. Where the two models differ, each has a latch of its own, and code has to suit both.

The rows were read in their simulators, cryptolu/maps and sca-research/uELMO. Both give `operand-a`
and `operand-b`; `data-bus` and `alu-out` are GOP's. What a 32-bit `ldr`, `mov`, `movw` or `movt`
puts into B is from MAPS alone, and is inferred for 12-bit offsets. An instruction clears only where
both agree: `push`, `pop`, `ldm`, `stm` and branches clear neither A nor `alu-out`.

Of the effects under `strict`: a read port gets a register's old value if the previous instruction
wrote it, an immediate does not clear the shifter, and any secret may lie behind a jump, since the
linker decides what does. Left out are GOP's XOR of neighbouring registers, and the load that meets
a later store in MIRACLE (scarv/miracle).
"""

from __future__ import annotations

from maskc.backend.code import Form
from maskc.backend.hardening.model import Feed, Glitch, Latch, Row, Table
from maskc.security import storage

_FIRST, _SECOND, _RESULT, _PUBLIC = Feed.FIRST, Feed.SECOND, Feed.RESULT, Feed.PUBLIC

_LEFT, _RIGHT = Latch(storage.OPERANDS, "first"), Latch(storage.OPERANDS, "second")
_A_GOP, _A_MAPS = Latch(storage.OPERAND_A, "GOP"), Latch(storage.OPERAND_A, "MAPS")
_B_GOP, _B_MAPS = Latch(storage.OPERAND_B, "GOP"), Latch(storage.OPERAND_B, "MAPS")
_PORT_A, _PORT_B = Latch(storage.READ_PORTS, "A"), Latch(storage.READ_PORTS, "B")
_PORT_A_WITH_STORES = Latch(storage.READ_PORTS, "A, with stores")
_ALU_OUT, _DATA_BUS = Latch(storage.ALU_OUT), Latch(storage.DATA_BUS)
_WRITE_BACK, _SHIFTER = Latch(storage.WRITE_BACK), Latch(storage.SHIFTER)


def _into_a(feed: Feed, read: Feed) -> dict[Latch, Feed]:
    return {_A_GOP: feed, _A_MAPS: feed, _PORT_A: read, _PORT_A_WITH_STORES: read}


def _into_b(feed: Feed, read: Feed) -> dict[Latch, Feed]:
    return {_B_GOP: feed, _B_MAPS: feed, _PORT_B: read}


_FIRST_INTO_A = _into_a(_FIRST, Feed.STALE_FIRST)
_WITH_IMMEDIATE = _FIRST_INTO_A | {_LEFT: _FIRST, _RIGHT: _PUBLIC}  # an immediate never enters B
_COMPUTES = {Latch(storage.RESULT): _RESULT, _ALU_OUT: _RESULT, _WRITE_BACK: _RESULT}
_FIRST_MEETS_A, _FIRST_MEETS_B = (Glitch(storage.CROSS, each, _FIRST) for each in (_A_GOP, _B_GOP))
_NO_FIRST = {_A_MAPS: _PUBLIC, _PORT_A: _PUBLIC, _PORT_A_WITH_STORES: _PUBLIC}
_MOVES = _COMPUTES | _NO_FIRST | _into_b(_FIRST, Feed.STALE_FIRST) | {_RIGHT: _FIRST}
# In MAPS, `movw`, `movt` and a 32-bit load read the register that they are about to write.
_READS_TARGET = {_B_MAPS: Feed.OLD, _PORT_B: Feed.STALE_OLD}
_LOADS = {Latch(storage.LOAD_BUS): _RESULT, _DATA_BUS: _RESULT, _WRITE_BACK: _RESULT}
_LOADS |= _FIRST_INTO_A | {_ALU_OUT: _PUBLIC}

# fmt: off
CORTEX_M: Table = {
    # Under `strict` no operand is shifted on its way in, so the shifter passes it on as it is.
    Form.REGISTERS: Row(
        _COMPUTES | _FIRST_INTO_A | _into_b(_SECOND, Feed.STALE_SECOND)
        | {_LEFT: _FIRST, _RIGHT: _SECOND, _SHIFTER: _SECOND},
        (_FIRST_MEETS_B, Glitch(storage.CROSS, _A_GOP, _SECOND)),
    ),
    Form.IMMEDIATE: Row(_COMPUTES | _WITH_IMMEDIATE, (_FIRST_MEETS_B,)),
    Form.COMPARISON: Row(
        _WITH_IMMEDIATE | {Latch(storage.RESULT): _PUBLIC, _ALU_OUT: _PUBLIC}, (_FIRST_MEETS_B,)
    ),
    Form.MOVE: Row(_MOVES | {_SHIFTER: _FIRST}, (_FIRST_MEETS_A,)),
    Form.SHIFT: Row(_MOVES | {_SHIFTER: _RESULT}, (_FIRST_MEETS_A,)),
    Form.CONSTANT: Row(_COMPUTES | _NO_FIRST | {_RIGHT: _PUBLIC}),
    Form.HALF_CONSTANT: Row(_COMPUTES | _READS_TARGET | {_RIGHT: _PUBLIC}),
    # `movw` reads the old value of its target into B, and `movt` replaces that at once.
    Form.TWO_HALVES: Row(
        _COMPUTES | {_RIGHT: _PUBLIC, _B_MAPS: _PUBLIC, _PORT_B: Feed.OLD},
        tuple(Glitch(latch.kind, latch, feed) for latch, feed in _READS_TARGET.items()),
    ),
    Form.LOAD: Row(_LOADS | _READS_TARGET),
    Form.SHORT_LOAD: Row(_LOADS),
    Form.STORE: Row(
        _into_b(_FIRST, Feed.STALE_FIRST)
        | {_A_GOP: _PUBLIC, _A_MAPS: _PUBLIC, _PORT_A_WITH_STORES: Feed.STALE_SECOND}
        | {Latch(storage.STORE_BUS): _FIRST, _DATA_BUS: _FIRST, _ALU_OUT: _FIRST}
    ),
    # What lies behind a branch may be decoded, and it may read any register.
    Form.BRANCH: Row(
        {}, tuple(Glitch(storage.BRANCH_SHADOW, each, Feed.ANY) for each in (_A_GOP, _B_GOP))
    ),
}
# fmt: on
