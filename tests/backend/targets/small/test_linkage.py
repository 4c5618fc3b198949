"""What lies around the blocks on the small cores, where branches and offsets reach least far."""

import re
from collections import Counter
from functools import cache
from itertools import combinations

import pytest
import unicorn

import maskc
from helpers.bench import Bench, after, assert_verified, build, xor_all
from helpers.conventions import Kept
from helpers.sources import outputs
from helpers.targets import only_small
from maskc.backend.code import Op, Opcode
from maskc.backend.emit.text import assembly_lines
from maskc.backend.listing import Label, lines
from maskc.machine.emulator.emulator import Emulator

EDGES = {"cortex-m0plus": (256, 2048), "rv32": (4096,)}
"""How far back each kind of branch reaches, by the manuals."""
HEADS = {"cortex-m0plus": ".syntax unified\n.thumb\n.thumb_func", "rv32": ".option norvc"}


@only_small
def test_loops_of_every_length_near_a_branch_s_range(each_toolchain, target):
    """An assembler may lengthen a branch that does not reach, which the size would show."""
    program, unit = after("allocate", outputs("x"), target=target), 4 if target == "rv32" else 2
    function, frame = program.shares.functions["f"], program.frames["f"]
    linkage, body = program.target.linkage("f", function, frame), []
    sizes = [size for edge in EDGES[target] for size in range(edge - 48, edge + 8, unit)]
    for size in sizes:
        padding = Op(Opcode(".rept {k}\nnop\n.endr", size=size), immediate=size // unit)
        body += linkage.loop(3, 0, [Label(f"body{size}"), padding])
    procedure = linkage.function(body)
    code = assembly_lines(lines(procedure.items + procedure.cold), program.target.register_names)
    code = [line for line in code if ".cfi" not in line]
    text = "\n".join([".global f", HEADS[target], "f:", *code, "end:\n"])
    emulator = Emulator(each_toolchain.link({"loops.S": text}, "f"), target)
    assert emulator.symbols["end"] - (emulator.symbols["f"] & ~1) == procedure.size
    assert len(set(re.findall(r"(\S+) [^\n]*\.loop\d+$", text, re.M))) == len(EDGES[target]) + 1

    turns = Counter()
    for size in sizes:
        at = emulator.symbols[f"body{size}"]
        emulator.core.hook_add(
            unicorn.UC_HOOK_CODE, lambda *given: turns.update(given[-1:]), size, at, at
        )
    assert emulator.call("f", *(emulator.allocate(bytes(16)) for _ in range(5))) == 0
    assert turns == dict.fromkeys(sizes, 3)


def check_with_the_stack(bench, export="f"):
    """Any instruction may be followed by an interrupt, which overwrites what lies below sp."""
    facts, top = bench.report["exports"][export], bench.emulator.stack_top
    values, ports = bench.prepare(export)
    kept, depths = Kept(bench), set()
    alignment = 16 if bench.target == "rv32" else 4  # the AAPCS asks for more only at calls

    def interrupt(*_):
        depths.add(top - (sp := bench.stack_pointer()))
        bench.emulator.write(sp - 64, b"\xa5" * 64)

    bench.watch("code", interrupt)
    assert bench.call(export, *ports, bench.rng(facts["random_bytes"] // 4)) == 0
    assert (min(depths), max(depths)) == (0, facts["stack_bytes"])
    assert not any(depth % alignment for depth in depths)
    assert kept.changed() == []
    assert bench.results(export, ports) == bench.expected(export, values)


def beyond(reaches):
    return [(target, reach) for target, each in reaches.items() for reach in each]


FRAMES = beyond({"cortex-m0plus": (128, 512, 1024), "rv32": (2048, 4096)})


@cache
def with_frame_beyond(target, reach):
    """Every word of `t` waits in the frame for the sum of all."""
    words = reach // 32 + 4
    source = f"""export fn f(secret x: u32[{words}], secret k: u32) -> (y: u32[{words}]) {{
        let t: u32[{words}];
        let all = k;
        for i in 0..{words} {{ t[i] = x[i] ^ all; all = t[i] <<< 1; }}
        all &= k;
        for i in 0..{words} {{ y[i] = t[{words - 1} - i] ^ all; }}
    }}"""
    built = build(source, target=target, shares=8)
    assert reach < built.report["exports"]["f"]["stack_bytes"] < reach + 384
    return built


@pytest.mark.parametrize(("target", "reach"), FRAMES)
@pytest.mark.sampled(quick=0)
def test_a_frame_beyond_each_reach(target, reach):
    check_with_the_stack(Bench(with_frame_beyond(target, reach)))


@pytest.mark.parametrize(
    ("target", "reach"),
    [pytest.param(*case, marks=[pytest.mark.slow] * (case[1] != 1024)) for case in FRAMES],
)
@pytest.mark.thorough
def test_such_a_frame_verifies(target, reach):
    assert_verified(with_frame_beyond(target, reach))


@pytest.mark.parametrize(
    ("target", "reach"), beyond({"cortex-m0plus": (32, 128, 1024), "rv32": (2048, 4096)})
)
@pytest.mark.sampled(quick=2)
def test_a_port_beyond_each_reach(target, reach):
    """Its string is longer than the reach, and so is each share of its object."""
    last = reach // 4
    source = f"""export fn f(secret x: u32[{last + 1}]) -> (y: u32[2]) {{
        y = [x[0] & x[{last}], x[{last // 2}] ^ x[{last - 1}]];
    }}"""
    bench = Bench(build(source, target=target))
    strings, size = bench.random.randbytes(8 * (last + 1)), 4 * (last + 1)
    for place in (bench.emulator.allocate, bench.unaligned):
        bench.call("x_from_shares", port := bench.port("x"), place(strings))
        assert bench.decode("x", port) == xor_all([strings[:size], strings[size:]])
        bench.call("x_to_shares", back := place(bytes(2 * size)), port)
        assert bench.emulator.read(back, 2 * size) == strings
    check_with_the_stack(bench)


def with_inputs(count, kind="public"):
    ports = ", ".join(f"{kind} p{number}: u32" for number in range(count))
    total = " ^ ".join(f"(p{number} <<< {number % 32})" for number in range(count))
    return f"export fn f(secret x: u32, {ports}) -> (y: u32) {{ y = x & ({total}); }}"


@only_small
@pytest.mark.parametrize("count", [1, 2, 5, 6, 7, 36, 70])
@pytest.mark.sampled(quick=2, more=4)
def test_many_arguments(target, count):
    """With three more. The counts lie around the last in a register, and the M0+'s reach."""
    built = build(with_inputs(count), target=target)
    check_with_the_stack(Bench(built))
    assert_verified(built)


@only_small
@pytest.mark.sampled(quick=0, more=2)
def test_any_two_of_many_secret_inputs_are_refused_as_one_object(target):
    """There are more pairs than one branch can reach past."""
    bench = Bench(build(with_inputs(24, "secret"), target=target))
    _, (output, *inputs) = bench.prepare("f")
    rng = bench.rng()
    assert bench.call("f", output, *inputs, rng) == 0
    for first, second in combinations(range(len(inputs)), 2):
        aliased = [*inputs[:second], inputs[first], *inputs[second + 1 :]]
        assert bench.call("f", output, *aliased, rng) == 1


def test_more_ports_than_the_cortex_m0_plus_reaches_are_refused():
    """An output takes two words of the frame."""
    names = [f"o{number}" for number in range(126)]
    ports, body = ", ".join(f"{n}: u1" for n in names), " ".join(f"{n} = x;" for n in names)
    with pytest.raises(maskc.MaskcError, match="too many ports for this core's loads"):
        build(f"export fn f(secret x: u1) -> ({ports}) {{ {body} }}", target="cortex-m0plus")
