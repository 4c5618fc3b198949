"""Follow each instruction through the secured Ibex (Gigerl et al. 2021, IAIK/coco-ibex).

This is the verifier's table, by encoding; the back end has one of its own. From the RTL:

- ibex_compressed_decoder.sv enables read port A for rs1 and port B for rs2, only if an instruction
  has them, and ibex_register_file_ff.sv gives zero on a port that is not enabled;
- the ALU's output follows its inputs at once, and is the address in a load or store;
- what goes back to the registers is that output, or a loaded word.

`cross` is the authors' rule that shares of one value stay out of successive instructions. Buses,
registers and memory are recorded where they change, in `scalars` and `Core.set`.
"""

from __future__ import annotations

from maskc.machine.decoders.crossing import read_operands
from maskc.machine.decoders.operands import Disassembled
from maskc.machine.decoders.riscv import read
from maskc.machine.decoders.riscv_encodings import BRANCHES, LOADS, STORES
from maskc.machine.objections import NotModelled
from maskc.machine.symbolic.core import Core, Step
from maskc.security.storage import RESULT, WRITE_BACK

_ON_ADDRESSES = (*LOADS.values(), *STORES.values(), *BRANCHES.values(), "jal", "jalr", "fence")


def watched(step: Step, found: Disassembled, _following: Disassembled | None) -> Step:
    rd, rs1, rs2, _ = found.fields
    computes = found.name not in _ON_ADDRESSES

    def watched_step(core: Core) -> int | None:
        if not (transitions := core.transitions):
            return step(core)
        operands = read(core, rs1), read(core, rs2)
        read_operands(transitions, *operands, meet=found.name not in ("xor", "xnor"))
        target = step(core)
        transitions.latch(RESULT, 0, (read(core, rd) if computes else 0,))
        if computes and not rd:
            if any(map(core.graph.taint, operands)):  # its result is on the wires, but not kept
                raise NotModelled
            transitions.latch(WRITE_BACK, 0, (0,))
        return target

    return watched_step
