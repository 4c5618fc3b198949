"""What the instructions of hardened code do to the wires of the secured Ibex.

That is the core of Gigerl et al. (2021), IAIK/coco-ibex, with all its gating on, its secure RAM,
and no wait for instructions. Each row names the file in its rtl/ that it was read from. It has
two stages and forwards nothing. A and B are the read ports of the register file.

`cross` and the buses are maskc's margin: for glitches in the ALU, and although that RAM's wires
return to zero. The instruction behind a taken branch drives the ports too, but none there reads a
secret, since no value is live between blocks. Nothing here holds for the stock Ibex, whose register
file mixes registers that no instruction names, or for any other core.
"""

from __future__ import annotations

from maskc.backend.code import Form
from maskc.backend.hardening.model import Feed, Glitch, Latch, Row, Table
from maskc.security import storage

_FIRST, _SECOND, _RESULT, _PUBLIC = Feed.FIRST, Feed.SECOND, Feed.RESULT, Feed.PUBLIC
_A, _B = Latch(storage.OPERAND_A), Latch(storage.OPERAND_B)
_ALU, _WRITE_BACK = Latch(storage.RESULT), Latch(storage.WRITE_BACK)
_COMPUTES = {_ALU: _RESULT, _WRITE_BACK: _RESULT}
_FIRST_MEETS_A, _FIRST_MEETS_B = (Glitch(storage.CROSS, latch, _FIRST) for latch in (_A, _B))
_ALL_PUBLIC = Row(dict.fromkeys((_A, _B, _ALU, _WRITE_BACK), _PUBLIC))

SECURED_IBEX: Table = {
    # ibex_compressed_decoder.sv: rs1 goes to port A, and rs2 to port B.
    Form.REGISTERS: Row(
        _COMPUTES | {_A: _FIRST, _B: _SECOND},
        (_FIRST_MEETS_B, Glitch(storage.CROSS, _A, _SECOND)),
    ),
    # The same file, and ibex_register_file_ff.sv: a port that is not enabled gives zero.
    Form.IMMEDIATE: Row(_COMPUTES | {_A: _FIRST, _B: _PUBLIC}, (_FIRST_MEETS_B,)),
    # ibex_alu.sv, ibex_id_stage.sv: the first of its two shifts stays until the next rotation.
    Form.ROTATION: Row(
        _COMPUTES | {_A: _FIRST, _B: _PUBLIC, Latch(storage.SHIFTER): Feed.PART_OF_FIRST},
        (_FIRST_MEETS_B,),
    ),
    Form.CONSTANT: _ALL_PUBLIC,
    Form.ZEROING: _ALL_PUBLIC,
    # ibex_load_store_unit.sv: the ALU makes the address. The unit keeps no word.
    Form.LOAD: Row({**_ALL_PUBLIC.writes, _WRITE_BACK: _RESULT, Latch(storage.LOAD_BUS): _RESULT}),
    # The same file: port B goes out to the RAM. Nothing is written back.
    Form.STORE: Row(
        {_A: _PUBLIC, _B: _FIRST, _ALU: _PUBLIC, Latch(storage.STORE_BUS): _FIRST},
        (_FIRST_MEETS_A,),
    ),
}
