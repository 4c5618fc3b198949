"""Every checker that runs during a compile must reject broken work."""

from dataclasses import replace

import pytest

import maskc
from helpers.bench import after, build
from helpers.sources import SIMON, outputs
from maskc.backend import blocks
from maskc.backend.code import Op, Unit
from maskc.backend.halves import HIGH, LOW, PAIR, is_pair
from maskc.backend.targets.neon.instructions import VECTORS
from maskc.backend.targets.neon64.instructions import VECTORS as VECTORS64
from maskc.backend.targets.scalar.select import select
from maskc.backend.targets.thumb import instructions as thumb
from maskc.backend.targets.thumb.instructions import THUMB_2
from maskc.backend.targets.vector.instructions import D, Q
from maskc.checks.allocation import check_allocation
from maskc.checks.packing import check_packing
from maskc.checks.selection import check_selection
from maskc.checks.sharing import check_block
from maskc.hardware.registers import Register
from maskc.ir.shares import Block, Place, Reserve, ShareOp, cursor_place
from maskc.ir.words import WordOp
from maskc.passes.shares import randomness
from maskc.security.composition.check import check_composition

pytestmark = pytest.mark.usefixtures("as_written")


def with_word(program, kind, **changes):
    [(name, function)] = program.functions.items()
    words = list(function.words)
    index = next(i for i, word in enumerate(words) if word.op is kind)
    words[index] = words[index]._replace(**changes)
    return replace(program, functions={name: replace(function, words=tuple(words))})


def test_packing_rejects_a_wrong_rotation():
    program = after("words", SIMON)
    check_packing(program)
    with pytest.raises(maskc.CheckError, match="changed the output"):
        check_packing(with_word(program, WordOp.ROTATE, value=5))


def test_packing_rejects_overlapping_bits():
    program = after("words", SIMON)
    layouts = program.port_layouts | {"key": (0,) * 128}
    with pytest.raises(maskc.CheckError, match="overlap"):
        check_packing(replace(program, port_layouts=layouts))


@pytest.mark.parametrize("policy", ["tight", "typed", "every"])
def test_composition_rejects_a_dropped_refresh(policy):
    program = after("refresh", outputs("x & (x <<< 1)"), refresh=policy)
    check_composition(program)
    with pytest.raises(maskc.CheckError, match=r"circuit\.mc:2"):
        check_composition(with_word(program, WordOp.REFRESH, op=WordOp.FLIP))


def test_typed_composition_rejects_a_dropped_refresh_of_a_result():
    program = after("refresh", outputs("(x & y) ^ x ^ y"), scheme="bbp", shares=3)
    check_composition(program)
    with pytest.raises(maskc.CheckError, match="only NI"):
        check_composition(with_word(program, WordOp.REFRESH, op=WordOp.FLIP))


def first_block(source, **options):
    program = after("select", source, **options)
    block = next(iter(program.selected))
    check_block(block, program.shares.registers, set())
    return block


def with_step(block, index, **changes):
    steps = list(block.steps)
    steps[index] = steps[index]._replace(**changes)
    return replace(block, steps=tuple(steps))


def last(block, op):
    return max(index for index, step in enumerate(block.steps) if step.op is op)


def test_sharing_rejects_a_sum_of_two_shares():
    block = first_block(outputs("x ^ y"))
    index = last(block, ShareOp.XOR)
    with pytest.raises(maskc.CheckError, match="share 0 and share 1"):
        check_block(with_step(block, index, operands=(0, index - 1)), 2, set())


def test_sharing_rejects_a_gadget_s_inner_value_and_crossed_operands():
    block = first_block(outputs("x & y"))
    inner = (last(block, ShareOp.AND),)
    with pytest.raises(maskc.CheckError, match="own value"):
        check_block(with_step(block, last(block, ShareOp.STORE), operands=inner), 2, set())
    [use] = block.gadgets
    crossed = use._replace(operands=(use.operands[0][::-1], use.operands[1]))
    with pytest.raises(maskc.CheckError, match="takes share 1 as share 0"):
        check_block(replace(block, gadgets=(crossed,)), 2, set())


@pytest.mark.parametrize("options", [{"shares": 2}, {"scheme": "gpss", "shares": 4}])
def test_sharing_rejects_random_bits_that_serve_two_gadgets(options):
    block = first_block(outputs("x & y", "y & z"), **options)
    first, second = (
        [
            i
            for i in use.steps
            if any(block.steps[o].op is ShareOp.RANDOM for o in block.steps[i].operands)
        ][-1]
        for use in block.gadgets
    )
    reused = (o for o in block.steps[first].operands if block.steps[o].op is not ShareOp.AND)
    operands = (*reused, block.steps[second].operands[-1])[:2]
    with pytest.raises(maskc.CheckError, match="have been used"):
        check_block(
            with_step(block, second, operands=operands), 1 if block.register.packed else 2, set()
        )


def test_sharing_rejects_a_shift_across_lanes():
    block = first_block(outputs("x ^ (y >> 1)", "x ^ y"), scheme="bdf", shares=4)
    index = last(block, ShareOp.ROTATE)
    unmasked = block.steps[block.steps[index].operands[0]].operands[:1]
    for changes in ({"operands": unmasked}, {"value": 2}):
        with pytest.raises(maskc.CheckError, match="lane of another share"):
            check_block(with_step(block, index, **changes), 1, set())


def test_sharing_rejects_a_share_stored_under_another_index():
    block = next(iter(after("select", outputs("x ^ y")).selected))
    check_block(block, 2, set())
    steps = (
        step._replace(place=step.place._replace(offset=0)) if step.op is ShareOp.STORE else step
        for step in block.steps
    )
    with pytest.raises(maskc.CheckError, match="share 1 is stored as share 0"):
        check_block(Block(tuple(steps)), 2, set())


@pytest.mark.parametrize("error", [-1, 1])
def test_a_compile_rejects_a_wrong_reservation(monkeypatch, error):
    monkeypatch.setattr(randomness, "Reserve", lambda words: Reserve(words + error))
    with pytest.raises(maskc.CheckError, match="reserve"):
        build(SIMON)


def test_selection_rejects_a_wrong_shift():
    block, code = next(iter(after("select", SIMON).selected.items()))
    check_selection(block, code)
    next(op for op in code.ops if op.opcode is thumb.WITH_SHIFT["eor", "ror"]).immediate ^= 1
    with pytest.raises(maskc.CheckError):
        check_selection(block, code)


def test_selection_rejects_a_regrouped_sum_with_the_right_result():
    block, code = next(iter(after("select", outputs("(x ^ y) ^ z"), shares=1).selected.items()))
    first, second = (op for op in code.ops if op.opcode.unit is Unit.ALU)
    (x, y), z = first.sources, second.sources[1]
    first.sources, second.sources = (y, z), (first.result, x)
    with pytest.raises(maskc.CheckError, match="a value that its block does not"):
        check_selection(block, code)


def test_selection_rejects_bits_that_pass_through_another_lane():
    source = outputs("(x >> 3) ^ (y >> 1)", "x & y")
    block = first_block(source, scheme="gpss", shares=4)
    unaware = select(THUMB_2, replace(block, register=Register()), 0)
    with pytest.raises(maskc.CheckError, match="a value that its block does not"):
        check_selection(block, unaware)


def allocated(source, export, **options):
    program = after("allocate", source, harden="none", **options)
    block, code = next(iter(program.assigned[export].items()))

    def check(ops, draws=program.spilled[block].draws):
        check_allocation(
            program.selected[block], ops, draws, program.frames[export], program.target
        )

    check(code)
    return code, check


@pytest.mark.thorough
def test_allocation_rejects_every_dropped_or_altered_instruction():
    code, check = allocated(outputs("(x & y) ^ (z <<< 3)", "y & z"), "f", shares=6)
    assert any(op.place and op.place.area == "spill" for op in code)
    for index, op in enumerate(code):
        mutants = [[], [replace(op, immediate=op.immediate + 4)]]
        mutants.append([replace(op, sources=((op.sources[0] + 1) % 13, *op.sources[1:]))])
        if op.result is not None:
            mutants.append([replace(op, result=(op.result + 1) % 13)])
        for mutant in mutants:
            with pytest.raises(maskc.CheckError):
                check([*code[:index], *mutant, *code[index + 1 :]])


def test_allocation_rejects_a_harmless_looking_extra_sum():
    code, check = allocated(outputs("x ^ y"), "f")
    xor = next(op for op in code if op.opcode.unit is Unit.ALU)
    with pytest.raises(maskc.CheckError):
        check([*code, replace(xor, sources=(xor.result, xor.result))])


def test_allocation_rejects_a_random_word_read_twice():
    code, check = allocated(outputs("x & y"), "f", shares=3)
    index = next(i for i, op in enumerate(code) if op.place and op.place.area == "random")
    with pytest.raises(maskc.CheckError):
        check([*code[: index + 1], *code[index:]])
    with pytest.raises(maskc.CheckError):
        check(code, draws={0: 0, 4: 0, 8: 8})


def test_allocation_rejects_reading_an_input_after_writing_its_twin():
    source = "export fn f(secret s: u32[2]) -> (s: u32[2]) { s = [s[0] ^ s[1], ~s[0]]; }"
    code, check = allocated(source, "f", shares=1)
    base = next(op for op in code if op.place == cursor_place("input s"))
    load = next(op for op in code if op.place == Place("port s", 0, "input s"))
    with pytest.raises(maskc.CheckError):
        check([*code, base, load])


def test_the_allocation_checker_runs_on_every_compile(monkeypatch, target):
    monkeypatch.setattr(blocks, "place_draws", lambda block: replace(block, ops=block.ops[:-1]))
    with pytest.raises(maskc.CheckError):
        build(outputs("x ^ y"), target=target, shares=1)


HALVES = {"target": "neon", "scheme": "gpss", "shares": 4}


def test_sharing_rejects_a_shuffle_across_lanes():
    source = outputs("x ^ reverse(y)", "x ^ y", width=4)
    block = first_block(source, blocks=8, **HALVES)
    index = last(block, ShareOp.SHUFFLE)
    with pytest.raises(maskc.CheckError, match="lane of another share"):
        check_block(with_step(block, index, value=block.steps[index].value ^ 4), 1, set())


def selected(source, **options):
    block, code = next(iter(after("select", source, **options).selected.items()))
    check_selection(block, code)
    return block, code


def test_selection_rejects_a_half_written_beside_an_old_share():
    block, code = selected(outputs("x ^ y", "x ^ reverse(y)"), target="neon")
    code.ops.remove(next(op for op in code.ops if op.opcode is VECTORS.rows.fill[Q]))
    with pytest.raises(maskc.CheckError, match="beside an old one"):
        check_selection(block, code)


def test_selection_rejects_a_shift_through_another_lane_with_the_right_result():
    nibbles = [4 * (bit // 4) + (bit + 1) % 4 for bit in range(16)]
    block, code = selected(outputs("x ^ y", f"x ^ permute(y, {nibbles})", width=16), **HALVES)
    shifts = VECTORS.rows.shift_right
    next(op for op in code.ops if op.opcode is shifts[16][D]).opcode = shifts[64][D]
    with pytest.raises(maskc.CheckError, match="a value that its block does not"):
        check_selection(block, code)


def test_selection_rejects_gadgets_that_share_a_register_unchecked():
    block, code = selected(outputs("x & y", "x & z", width=16), **HALVES)
    apart = tuple(use._replace(paired=False) for use in block.gadgets)
    with pytest.raises(maskc.CheckError, match="a value that its block does not"):
        check_selection(replace(block, gadgets=apart), code)


def test_selection_rejects_one_random_word_for_both_halves():
    block, code = selected(outputs("x & y", "x & z", width=16), **HALVES)
    offset, (low, _) = next(iter(code.draws.items()))
    code.draws[offset] = (low, low)
    with pytest.raises(maskc.CheckError, match="each random word once"):
        check_selection(block, code)


@pytest.mark.parametrize("options", [HALVES, {"target": "neon", "shares": 5}])
def test_allocation_rejects_every_dropped_or_altered_vector_instruction(options):
    source = outputs("(x & y) ^ (z <<< 3)", "(x ^ w) & (z ^ 0x1234)", inputs="w x y z", width=16)
    code, check = allocated(source, "f", **options)
    for index, op in enumerate(code):
        mutants = [[]]
        if "{k" in op.opcode.syntax:
            mutants.append([replace(op, immediate=op.immediate + 8)])
        if op.writeback:
            mutants.append([replace(op, writeback=False)])
        for operand in (op.result, *op.sources[:1]):
            if operand is not None and operand & PAIR:
                other = operand ^ (1 if is_pair(operand) else LOW | HIGH)
                changed = {"result": other} if operand is op.result else {}
                mutants.append([replace(op, **changed or {"sources": (other, *op.sources[1:])})])
        for mutant in mutants:
            with pytest.raises(maskc.CheckError):
                check([*code[:index], *mutant, *code[index + 1 :]])


def test_allocation_rejects_a_misaligned_draw():
    code, check = allocated(outputs("x & y", width=16), "f", **HALVES)
    with pytest.raises(maskc.CheckError):
        check(code, draws={0: 4, 16: 0})


def test_allocation_knows_that_aarch64_zeroes_an_upper_half():
    source = outputs("x & y", "x & z", width=16)
    code, check = allocated(source, "f", **HALVES | {"target": "neon64"})
    index, upper = next(
        (index, source)
        for index, op in enumerate(code)
        for source in op.sources
        if source & PAIR == HIGH
    )
    lower = upper ^ PAIR
    with pytest.raises(maskc.CheckError):
        check([*code[:index], Op(VECTORS64.copy, lower, (lower,)), *code[index:]])
