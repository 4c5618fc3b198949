"""The back end's table of what instructions leak, against the verifier's."""

import random
from collections import defaultdict

import capstone
import pytest

from helpers.rows import assemble, size_of
from maskc.backend.code import Content, Form, Op, Unit
from maskc.backend.hardening.contents import UNKNOWN
from maskc.backend.hardening.guard import Guard, after
from maskc.backend.hardening.model import Model
from maskc.backend.targets.cortex_m4.leakage import CORTEX_M
from maskc.backend.targets.thumb import instructions as thumb
from maskc.hardware.registers import Register
from maskc.machine.decoders import cortex_m
from maskc.machine.decoders import thumb as decoder
from maskc.machine.decoders.operands import Disassembled, split
from maskc.machine.objections import NotModelled
from maskc.machine.symbolic.byte_memory import ByteMemory
from maskc.machine.symbolic.core import Core
from maskc.machine.symbolic.graph import SHARE, Graph
from maskc.machine.symbolic.memory import MemoryRegion
from maskc.machine.symbolic.transitions import Transitions
from maskc.security.storage import BRANCH_SHADOW, CROSS, FLAGS, MEMORY, REGISTERS, STORAGE

only_m4 = pytest.mark.parametrize("target", ["cortex-m4"])
TOP, WORDS = 0x7000_0000, 16


def random_op(choose):
    """An instruction on r0 to r3, which start with secrets, and on r4, which is public."""
    d, n, m = choose.randrange(4), *choose.sample(range(5), 2)
    offset = 4 * choose.randrange(WORDS)
    return choose.choice(
        [
            Op(thumb.WITH_REGISTER["eor"], d, (n, m)),
            Op(thumb.WITH_REGISTER["and"], d, (4, 4)),
            Op(thumb.WITH_IMMEDIATE["eor"], d, (n,), 0x55),
            Op(thumb.ADDW, d, (thumb.SP,)),
            Op(thumb.CMP_IMMEDIATE, None, (thumb.SP,)),
            Op(thumb.MVN, d, (n,)),
            Op(thumb.MOV, d, (thumb.SP,)),
            Op(thumb.SHIFT["ror"], d, (n,), 3),
            *(thumb.load_constant(d, value) for value in (1, 0x1234, 0x1234_5678)),
            *(Op(thumb.LDR, d, (thumb.SP,), offset, narrow=narrow) for narrow in (False, True)),
            Op(thumb.STR, None, (n, thumb.SP), offset),
            Op(thumb.LDRB, d, (thumb.SP,), 4 * WORDS + offset),
            Op(thumb.STRB, None, (n, thumb.SP), 8 * WORDS + offset),
        ]
    )


def random_sequence(choose):
    """Avoids `movw` and `movt` on a register just written, where the back end's row is inexact."""
    ops = [random_op(choose) for _ in range(12)]
    pairs = zip([ops[-1], *ops], ops, strict=False)
    kept = [op for last, op in pairs if op.opcode is not thumb.MOV32 or op.result != last.result]
    return kept if len(kept) == len(ops) else random_sequence(choose)


def by_verifier(emulator, number, ops):
    """The pairs of secrets that meet in each kind of storage, and the result of each op."""
    graph = Graph(32, 32)
    transitions = Transitions(graph, set(STORAGE) - {REGISTERS, MEMORY})
    core = Core(graph, memory := ByteMemory(graph, TOP), transitions)
    memory.add_input(MemoryRegion(TOP, TOP + 4 * WORDS, "the bytes to load"), SHARE)
    memory.add_output(MemoryRegion(TOP + 4 * WORDS, TOP + 8 * WORDS, "the bytes to store", True))
    core.sp = core.r[thumb.SP] = TOP - 4 * WORDS
    core.r[:5] = *(graph.leaf(n, SHARE) for n in range(4)), 7
    for word in range(WORDS):
        core.memory.poke(core.sp + 4 * word, 4, graph.leaf(4 + word, SHARE))
    start, at, results = list(core.r[:4]), emulator.symbols[f"f{number}"] - 1, []
    code = emulator.read(at, size_of(emulator, number))
    listing = capstone.Cs(capstone.CS_ARCH_ARM, capstone.CS_MODE_THUMB).disasm_lite(code, at)
    for op in ops:
        for _ in range(op.opcode.instructions):
            address, size, name, text = next(listing)
            found = Disassembled(address, size, name, split(text))
            step = decoder.decode(found.name, found.operands, address, size)
            cortex_m.watched(step, found, None)(core)
        results.append(None if op.result is None else core.r[op.result])
    met = defaultdict(set)
    for kind, terms in transitions.seen:
        if len(set(terms)) > 1:
            met[kind].add(frozenset(terms))
    return met, start, results


def by_compiler(ops, start, results):
    model = Model(CORTEX_M, STORAGE)
    guard = Guard(model, None, None, Register())
    values = {v: Content() for v in (*start, *results) if isinstance(v, tuple)}
    names = {content: value for value, content in values.items()}
    held, latches, stale = dict(enumerate(map(values.get, (*start, 7)))), guard.clean, {}
    met = defaultdict(set)
    for op, result in zip(ops, results, strict=True):
        op.contents = () if op.result is None else (values.get(result),)
        effect = guard.effect(op, held, stale)
        glitches = {(2 * model.latches.index(g.latch), g.kind) for g in CORTEX_M[op.form].glitches}
        for number, (part, new) in enumerate(effect.meets):
            is_write = number < sum(each is not None for _, each in effect.writes)
            kind = model.latches[part // 2].kind if is_write else dict(glitches)[part]
            if latches[part] not in (None, new):
                met[kind].add(frozenset({names[latches[part]], names[new]}))
        latches, stale = after(latches, effect.writes), {}
        if op.result is not None:
            # `movt` overwrites a public half. The back end errs on the safe side there.
            stale = {op.result: None if op.opcode is thumb.MOV32 else held[op.result]}
            held[op.result] = op.contents[0]
    return met


@only_m4
def test_the_same_values_meet_in_both(each_toolchain, target):
    choose = random.Random(0)
    sequences = [random_sequence(choose) for _ in range(150)]
    emulator, kinds = assemble(each_toolchain, target, sequences), set()
    for number, ops in enumerate(sequences):
        theirs, start, results = by_verifier(emulator, number, ops)
        assert by_compiler(ops, start, results) == theirs, [op.opcode.syntax for op in ops]
        kinds.update(theirs)
    assert kinds == set(STORAGE) - {REGISTERS, MEMORY, BRANCH_SHADOW, FLAGS}
    forms = {op.form for ops in sequences for op in ops}
    assert forms == CORTEX_M.keys() - {Form.BRANCH}


def test_both_keep_secrets_out_of_a_and_b_at_a_branch():
    guard = Guard(Model(CORTEX_M, STORAGE), None, None, Register())
    effect = guard.effect(Op(thumb.B), {}, {})
    assert thumb.B.unit is Unit.BRANCH and not effect.writes
    ours = {guard.model.latches[part // 2] for part, new in effect.meets if new is UNKNOWN}
    glitches = cortex_m.paths(Disassembled(0, 4, "b.w", ["#8"]), None).glitches
    assert ours == {glitch.latch for glitch in glitches if glitch.register is None} != set()


def test_the_operands_of_one_instruction_meet_unless_that_is_its_result():
    def meet(name, *operands):
        return cortex_m.paths(Disassembled(0, 4, name, ["r0", *operands]), None).operands

    assert meet("and.w", "r1", "r2") == meet("eor.w", "r1", "r2", "ror #3") == (1, 2)
    assert meet("eor.w", "r1", "r2") is None


def test_the_verifier_lists_a_latch_for_every_kind_that_has_one():
    without = {REGISTERS, MEMORY, CROSS, BRANCH_SHADOW, FLAGS}  # the last is the M0+'s
    assert {kind for kind, _ in cortex_m.LATCHES} == set(STORAGE) - without


def test_an_instruction_with_no_row_is_not_taken_to_read_nothing():
    assert cortex_m.paths(Disassembled(0, 4, "bne.w", ["#8"]), None).reads == []
    with pytest.raises(NotModelled):
        cortex_m.watched(lambda _: None, Disassembled(0, 4, "vmov", ["s0", "r1"]), None)(None)
