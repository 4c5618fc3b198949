"""What the ChaCha generators cost on the Cortex-M4.

A generator is partly C, so its instructions are traced in the emulator, and priced by the model
that gives the cycles in maskc's reports. Compiled C also has fetch stalls, which kernels avoid: a
32-bit instruction that straddles two words costs a cycle after a jump, or as the third in a row.
"""

from itertools import pairwise

import capstone
import unicorn

from maskc.backend.code import Op, Opcode, Unit
from maskc.backend.targets.cortex_m4.timing import CortexM4
from maskc.backend.targets.thumb.instructions import BX_LR, PC, POP, PUSH
from maskc.machine.emulator.emulator import Emulator
from maskc.machine.emulator.toolchain import Toolchain
from maskc.support.templating import template

CALLER = """
#include "maskc_chachaN.h"
int start(maskc_chachaN *generator, uint32_t *buffer, size_t words, const uint8_t *seed)
{
    maskc_chachaN_init(generator, buffer, words);
    return maskc_chachaN_seed(generator, seed);
}
int reserve(maskc_chachaN *generator, size_t words)
{
    return maskc_chachaN_reserve(generator, words);
}
"""
STATE_BYTES = 88
ALU, LOAD, STORE, BRANCH = (
    Opcode("", unit) for unit in (Unit.ALU, Unit.LOAD, Unit.STORE, Unit.BRANCH)
)
NUMBERS = {f"r{n}": n for n in range(9)} | {
    name: 9 + n for n, name in enumerate(("sb", "sl", "fp", "ip", "sp", "lr", "pc"))
}


def as_op(instruction: capstone.CsInsn) -> Op:
    """Just what the timing model reads of an instruction."""
    name, operands = instruction.mnemonic, instruction.operands

    def numbers(registers: list[int]) -> tuple[int, ...]:
        return tuple(NUMBERS[instruction.reg_name(register)] for register in registers if register)

    listed = numbers([each.reg for each in operands if each.type == capstone.CS_OP_REG])
    places = [each.mem for each in operands if each.type == capstone.arm.ARM_OP_MEM]
    address = numbers([register for place in places for register in (place.index, place.base)])
    if name.startswith(("ldm", "stm")):
        listed = listed[1:]
    if name.startswith(("pop", "ldm", "ldrd")):
        return Op(POP, sources=listed)
    if name.startswith(("push", "stm", "strd")):
        return Op(PUSH, sources=listed)
    if name.startswith("ldr"):
        return Op(LOAD, listed[0], address)
    if name.startswith("str"):
        return Op(STORE, None, (*listed, *address))
    if name.startswith(("bx", "blx")):
        return Op(BX_LR)
    if instruction.group(capstone.CS_GRP_JUMP):
        return Op(BRANCH)
    written = [instruction.reg_name(register) for register in instruction.regs_access()[1]]
    return Op(ALU, next((NUMBERS[each] for each in written if NUMBERS.get(each, PC) != PC), None))


def link(toolchain: Toolchain, rounds: int) -> bytes:
    files = {
        "maskc.h": template("maskc.h.j2").render(),
        f"maskc_chacha{rounds}.h": template("maskc_chacha.h.j2").render(rounds=rounds),
        "caller.c": CALLER.replace("chachaN", f"chacha{rounds}"),
    }
    return toolchain.link(files, "start", ["-O2"])


def refill_cycles(image: bytes, words: int) -> int:
    """The cycles of one request to an empty generator, whose buffer has just that size."""
    emulator = Emulator(image, "cortex-m4")
    state, buffer = emulator.allocate(bytes(STATE_BYTES)), emulator.allocate(bytes(4 * words))
    assert emulator.call("start", state, buffer, words, emulator.allocate(bytes(range(32)))) == 0
    decoder = capstone.Cs(capstone.CS_ARCH_ARM, capstone.CS_MODE_THUMB)
    decoder.detail = True
    ops, trace = {}, []

    def step(core: unicorn.Uc, address: int, size: int, _: object) -> None:
        if address not in ops:
            ops[address] = as_op(next(decoder.disasm(emulator.read(address, size), address)))
        trace.append((address, size))

    emulator.core.hook_add(unicorn.UC_HOOK_CODE, step)
    emulator.core.ctl_flush_tb()
    assert emulator.call("reserve", state, words) == 0
    return _cycles(trace, ops)


def _cycles(trace: list[tuple[int, int]], ops: dict[int, Op]) -> int:
    """`trace` has the address and the size of each executed instruction."""
    cycles, latest, straddling = 0, None, 0
    for (address, size), (following, _) in pairwise([*trace, (0, 0)]):
        jumped = latest is None
        spent, latest = CortexM4().run(latest, [ops[address]], following != address + size)
        cycles += spent
        straddling = straddling + 1 if size == 4 and address % 4 else 0
        if straddling == 3 or (straddling and jumped):
            cycles += 1
        if spent != 1:  # a slow instruction lets the fetch catch up
            straddling = 0
    return cycles
