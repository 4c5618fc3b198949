"""Follow each instruction through the secured Ibex (Gigerl et al. 2021, IAIK/coco-ibex).

This is the verifier's table, by encoding; the back end has one of its own. From the RTL:

- ibex_compressed_decoder.sv enables read port A for rs1 and port B for rs2, only if an instruction
  has them, and ibex_register_file_ff.sv gives zero on a port that is not enabled;
- ibex_if_stage.sv does so for the instruction behind a taken branch too;
- the ALU's output follows its inputs at once, and is the address in a load or store;
- what goes back to the registers is that output, or a loaded word;
- ibex_id_stage.sv keeps the first half of a rotation, a product or a quotient until the next.

`cross` is maskc's margin for glitches in the ALU. Buses, registers and memory are recorded where
they change, in `scalars` and `Core.set`.
"""

from __future__ import annotations

from maskc.logic.routing import shift
from maskc.machine.decoders.crossing import read_operands
from maskc.machine.decoders.operands import Disassembled
from maskc.machine.decoders.riscv import read
from maskc.machine.decoders.riscv_encodings import BRANCHES, LOADS, STORES
from maskc.machine.objections import NotModelled
from maskc.machine.symbolic.core import Core, Step
from maskc.machine.symbolic.memory import Held
from maskc.security.storage import LOAD_BUS, RESULT, SHIFTER, WRITE_BACK

_ON_ADDRESSES = (*LOADS.values(), *STORES.values(), *BRANCHES.values(), "jal", "jalr", "fence")
_SEVERAL_CYCLES = ("ro", "mul", "div", "rem")
"""By the beginnings of their names."""


def watched(step: Step, found: Disassembled, following: Disassembled | None) -> Step:
    name, (rd, rs1, rs2, _) = found.name, found.fields
    computes = name not in _ON_ADDRESSES
    shadow = following.fields if following and name in BRANCHES.values() else None

    def watched_step(core: Core) -> int | None:
        if not (transitions := core.transitions):
            return step(core)
        operands = read(core, rs1), read(core, rs2)
        read_operands(transitions, *operands, meet=name not in ("xor", "xnor"))
        target = step(core)
        transitions.latch(RESULT, 0, (read(core, rd) if computes else 0,))
        if name.startswith(_SEVERAL_CYCLES):
            transitions.latch(SHIFTER, 0, (_kept(core, found, *operands),))
        if computes and not rd:
            if any(map(core.graph.taint, operands)):  # its result is on the wires, but not kept
                raise NotModelled
            transitions.latch(WRITE_BACK, 0, (0,))
        elif name in LOADS.values() and not rd:
            transitions.latch(WRITE_BACK, 0, transitions.held((LOAD_BUS, 0)))
        if shadow and target is not None:
            read_operands(transitions, read(core, shadow.rs1), read(core, shadow.rs2), meet=True)
        return target

    return watched_step


def _kept(core: Core, found: Disassembled, first: Held, second: Held) -> Held:
    """A rotation first shifts in its own direction. For the others, the result stands in."""
    distance = second if found.fields.immediate is None else found.fields.immediate
    if found.name.startswith("ro") and isinstance(distance, int) and not isinstance(first, str):
        sign = -1 if found.name == "rol" else 1
        return core.graph.route(first, shift(32, sign * (distance & 31)))
    return read(core, found.fields.rd)
