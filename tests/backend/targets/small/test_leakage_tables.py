"""The back end's tables of what the small cores leak, against the verifier's."""

import random
from collections import defaultdict

import pytest

from helpers.rows import assemble, size_of
from helpers.targets import only_small
from maskc.backend.code import Content, Form, Op
from maskc.backend.hardening.guard import Guard, after
from maskc.backend.hardening.model import Model
from maskc.backend.targets.cortex_m0plus import cortex_m0plus_target
from maskc.backend.targets.cortex_m0plus import instructions as m0
from maskc.backend.targets.rv32 import rv32_target
from maskc.hardware.registers import Register
from maskc.logic.routing import mask, shift
from maskc.machine.architectures import SP
from maskc.machine.symbolic.byte_memory import ByteMemory
from maskc.machine.symbolic.core import Core
from maskc.machine.symbolic.graph import SHARE, Graph
from maskc.machine.symbolic.memory import MemoryRegion
from maskc.machine.symbolic.transitions import Transitions
from maskc.machine.targets import TARGETS
from maskc.options import Options
from maskc.security.storage import CROSS, MEMORY, MODELS, REGISTERS

TOP, WORDS = 0x7000_0000, 8
PUBLIC, BYTES, HIGH = 4, 5, 8
"""Registers: one with a number, one that points at bytes, and the M0+'s first for spills."""
SECRET = 0, 1, 2, 3, HIGH
CORES = {
    "cortex-m0plus": cortex_m0plus_target(Options(target="cortex-m0plus")).clock,
    "rv32": rv32_target(Options(target="rv32", extension="zbb")).clock,
}
"""A small core's description is its own clock."""
CAUTIOUS = {"cortex-m0plus": {Form.IMMEDIATE, Form.TWO_HALVES}, "rv32": set()}
"""Forms in which the back end counts on fewer latches being cleared than the verifier sees."""


def random_op(core, choose):
    """Those that read public values alone are used as the back end uses them."""
    rows, convention = core.instructions, core.convention
    d, n, m = choose.randrange(4), *choose.sample(range(PUBLIC + 1), 2)
    index, sp = choose.randrange(WORDS), convention.sp
    ops = [
        *(
            Op(row, d, (d, n if n != d else m) if row.two_address else (n, m))
            for row in rows.logic.values()
        ),
        *(Op(row, d, (d if row.two_address else n,), 3) for row in rows.shift.values()),
        Op(rows.invert, d, (n,)),
        Op(core.copy, d, (n,)),
        Op(core.copy, HIGH, (choose.choice([n, core.public]),)),
        Op(core.copy, d, (HIGH,)),
        Op(rows.add, d, (PUBLIC, PUBLIC)),
        *convention.add_offset(PUBLIC, PUBLIC, choose.choice([4, 4096])),
        *(rows.load_constant(d, value) for value in (1, 0x12000, 0x1234_5678)),
        *(Op(op.opcode, None, op.sources) for op in (core.flush, core.flush_rotation) if op),
        core.zeroing(d),
        Op(rows.load, d, (sp,), 4 * index),
        Op(rows.store, None, (n, sp), 4 * index),
        Op(rows.load_byte, d, (BYTES,), index),
        Op(rows.store_byte, None, (n, BYTES), WORDS + index),
    ]
    steps = (rows.with_immediate(name, 0x555) for name in ("eor", "and"))
    return choose.choice(ops + [Op(step[0], d, (n,), step[1]) for step in steps if step])


class Verifier:
    """Runs one sequence on symbols, as `maskc verify` would."""

    def __init__(self, target, core, kinds):
        self._target, self.graph = TARGETS[target], Graph(32, 32)
        self._names, self._transitions = (
            core.convention.register_names,
            Transitions(self.graph, kinds),
        )
        memory = ByteMemory(self.graph, TOP)
        memory.add_input(MemoryRegion(TOP, TOP + WORDS, "the bytes to load"), SHARE)
        memory.add_output(MemoryRegion(TOP + WORDS, TOP + 2 * WORDS, "the bytes to store", True))
        self._core = Core(self.graph, memory, self._transitions, self._target.architecture)
        self._core.sp = self._core.r[SP] = TOP - 4 * WORDS
        self.start = {register: self.graph.leaf(register, SHARE) for register in SECRET}
        for register, value in (self.start | {PUBLIC: 7, BYTES: TOP, core.scratch: 9}).items():
            self._core.r[self._number(register)] = value
        for word in range(WORDS):
            memory.poke(self._core.sp + 4 * word, 4, self.graph.leaf(16 + word, SHARE))

    def _number(self, register):
        return self._target.architecture.names.index(self._names[register])

    def run(self, emulator, number, ops):
        """The pairs of secrets that meet in each kind of storage, and the result of each op."""
        at, results, met = emulator.symbols[f"f{number}"] & ~1, [], defaultdict(set)
        end = at + size_of(emulator, number)
        for op in ops:
            for _ in range(op.opcode.instructions):
                found = self._target.disassembler(emulator.read(at, 4), at)
                self._target.watched(self._target.decode(found, 32), found, None)(self._core)
                at += found.size
            results.append(None if op.result is None else self._core.r[self._number(op.result)])
        assert at == end
        for kind, terms in self._transitions.seen:
            if len(set(terms)) > 1:
                met[kind].add(frozenset(terms))
        return met, results


class Compiler:
    """Asks the guard about one sequence. It stands in for the contents of a block, too."""

    gates_are_safe = False

    def __init__(self, table, kinds, graph):
        self._table, self._model, self._graph = table, Model(table, kinds), graph
        self._guard = Guard(self._model, None, self, Register())
        self._guard.allows = lambda old, new: None in (old, new) or old is new
        self._contents, self._values, self._op = {}, {}, None

    def _content(self, value):
        if not self._graph.taint(value):
            return None
        self._values[self._contents.setdefault(value, Content(heads=1))] = value
        return self._contents[value]

    def half(self, content, _):
        """The last bit that the shift in hand moves out, or what the Ibex keeps of a rotation."""
        distance = self._op.immediate
        place = 32 - distance if self._op.opcode is m0.SHIFT["lsl"] else distance - 1
        bit = shift(32, place).then(mask(32, 1))
        part = shift(32, distance) if self._op.form is Form.ROTATION else bit
        return content and self._content(self._graph.route(self._values[content], part))

    def run(self, ops, start, results):
        model, latches, met = self._model, self._guard.clean, defaultdict(set)
        held = {register: self._content(value) for register, value in start.items()}
        for op, result in zip(ops, results, strict=True):
            self._op, op.contents = op, () if op.result is None else (self._content(result),)
            effect, row = self._guard.effect(op, held, {}), self._table[op.form]
            written = [model.latches[part // 2] for part, new in effect.writes if new]
            writes = sum(latch not in row.cleared_first for latch in written)
            for number, (part, new) in enumerate(effect.meets):
                latch = model.latches[part // 2]
                glitches = (glitch.kind for glitch in row.glitches if glitch.latch == latch)
                kind = latch.kind if number < writes else next(glitches)
                if latches[part] not in (None, new):
                    met[kind].add(frozenset(map(self._values.get, (latches[part], new))))
            if not self._guard.may_combine(op, held):
                met[CROSS].add(frozenset(self._values[held[source]] for source in op.sources))
            latches = after(latches, effect.writes)
            held.update(zip([op.result], op.contents, strict=False))
        return met


def meetings(toolchain, target, left_out):
    """For each random sequence: its text, the back end's meetings, and the verifier's."""
    core = CORES[target]
    kinds, choose = set(MODELS[target].default) - {REGISTERS, MEMORY}, random.Random(0)
    sequences = [[random_op(core, choose) for _ in range(12)] for _ in range(200)]
    sequences = [[op for op in ops if op.form not in left_out] for ops in sequences]
    assert {op.form for ops in sequences for op in ops} == core.leakage.keys() - left_out
    emulator, found = assemble(toolchain, target, sequences), []
    for number, ops in enumerate(sequences):
        verifier = Verifier(target, core, kinds)
        theirs, results = verifier.run(emulator, number, ops)
        ours = Compiler(core.leakage, kinds, verifier.graph).run(ops, verifier.start, results)
        found.append(([(op.opcode.syntax, op.result, op.sources) for op in ops], ours, theirs))
    assert {kind for *_, theirs in found for kind in theirs} == kinds
    return found


@only_small
@pytest.mark.sampled(quick=2)
def test_the_same_values_meet_in_both(each_toolchain, target):
    for text, ours, theirs in meetings(each_toolchain, target, CAUTIOUS[target]):
        assert ours == theirs, text


@pytest.mark.parametrize("target", [target for target, forms in CAUTIOUS.items() if forms])
@pytest.mark.thorough
def test_where_they_differ_the_back_end_is_more_cautious(gcc, target):
    found = meetings(gcc, target, set())
    for text, ours, theirs in found:
        assert all(pairs <= ours[kind] for kind, pairs in theirs.items()), text
    assert any(ours != theirs for _, ours, theirs in found)
