"""The report, against what the machine code does."""

from itertools import pairwise

import pytest
import unicorn

from helpers.bench import Bench, after, build
from helpers.cycles import Clock, SmallClock
from helpers.sources import SIMON, long_simon
from helpers.targets import only_small
from maskc.backend.code import Op
from maskc.backend.link import link
from maskc.backend.listing import lines
from maskc.backend.targets import target_for
from maskc.backend.targets.neon.timing import CortexA8
from maskc.machine.emulator.device import Device
from maskc.options import Options
from maskc.support import resources
from maskc.support.errors import MaskcError


@pytest.mark.parametrize(
    ("source", "options"),
    [
        (SIMON, {}),
        (long_simon(150), {"shares": 4, "blocks": 3}),
        ("aes_sbox", {"shares": 7}),
        (long_simon(8), {"scheme": "bdf", "shares": 32}),
        (long_simon(1), {"scheme": "bdf", "shares": 32, "harden": "none"}),
        (long_simon(2), {"shares": 14, "optimize": "size"}),
    ],
    ids=["straight", "loops", "calls", "leaves", "bursts", "tiles"],
)
@pytest.mark.sampled(quick=1, more=2)
def test_cycles_are_those_of_the_executed_path(source, options):
    bench = Bench(build(source, **options))
    [(export, facts)] = bench.report["exports"].items()
    _, ports = bench.prepare(export)
    bench.watch("code", (clock := Clock(bench)).step)
    assert bench.call(export, *ports, bench.rng(facts["random_bytes"] // 4)) == 0
    clock.step(0)
    assert clock.cycles == facts["cycles"]


@only_small
@pytest.mark.parametrize(
    ("source", "options"),
    [
        (SIMON, {"harden": "none"}),
        (long_simon(20), {"shares": 3, "blocks": 3}),
        (long_simon(20), {"shares": 6}),
        ("aes_sbox", {"shares": 7}),
        (long_simon(2), {"shares": 14, "optimize": "size"}),
    ],
    ids=["straight", "loops", "long loops", "calls", "tiles"],
)
@pytest.mark.sampled(quick=2, more=2)
def test_a_small_core_s_cycles_are_those_of_the_executed_path(target, source, options):
    bench = Bench(build(source, target=target, **options))
    [(export, facts)] = bench.report["exports"].items()
    (_, ports), name = bench.prepare(export), facts["inputs"][-1]
    port = bench.report["ports"][name]
    string = bench.emulator.allocate(bytes(port["bytes"] * options.get("shares", 2)))
    calls = {export: (facts, ports), f"{name}_refresh": (port["refresh"], ports[-1:])}
    calls |= {f"{name}_{f}": (port[f], [ports[-1], string]) for f in ("encode", "from_shares")}
    calls |= {f"{name}_{f}": (port[f], [string, ports[-1]]) for f in ("decode", "to_shares")}
    bench.watch("code", (clock := SmallClock(bench)).step)
    for function, (cost, arguments) in calls.items():
        clock.cycles = 0
        assert bench.call(function, *arguments, bench.rng(cost["random_bytes"] // 4)) == 0
        clock.step(0)
        assert clock.cycles == cost["cycles"], function


@pytest.mark.parametrize(
    ("source", "options"),
    [
        (long_simon(150), {"shares": 4, "blocks": 9}),
        ("aes_sbox", {"shares": 7}),
        ("aes_sbox", {"scheme": "gpss", "shares": 4}),
    ],
    ids=["loops", "calls", "pairs"],
)
@pytest.mark.sampled(quick=1, more=0)
def test_neon_cycles_are_those_of_the_executed_path(source, options):
    """The report reuses the timing of loops and calls. Here every instruction is timed anew."""
    text = source if " " in source else (resources.folder("circuits") / f"{source}.mc").read_text()
    bench, trace = Bench(build(text, target="neon", **options)), []
    ops = {}
    for procedure in link(
        after("allocate", text, target="neon", **options), "circuit"
    ).procedures():
        at = bench.emulator.symbols[procedure.symbol] & ~1
        for op in (line for line in lines(procedure.items) if isinstance(line, Op)):
            ops[at], at = op, at + op.size
    [(export, facts)] = bench.report["exports"].items()
    _, ports = bench.prepare(export)
    bench.watch("code", lambda at, _: trace.extend([at] * (at in ops)))
    assert bench.call(export, *ports, bench.rng(facts["random_bytes"] // 4)) == 0
    clock, total = CortexA8(), 0
    state = clock.start
    for at, following in pairwise([*trace, 0]):
        cycles, state = clock.run(state, [ops[at]], taken=following != at + ops[at].size)
        total += cycles
    assert total == facts["cycles"]


def executed_instructions(bench, function, *arguments):
    trace = []
    bench.watch("code", lambda at, _: trace.append(at))
    assert bench.call(function, *arguments) == 0
    return len(trace)


@pytest.mark.parametrize(
    ("source", "options"),
    [
        (SIMON, {"harden": "none"}),
        (long_simon(150), {"shares": 4, "blocks": 9}),
        ("aes_sbox", {"shares": 7}),
        ("aes_sbox", {"scheme": "gpss", "shares": 4}),
        (long_simon(8), {"scheme": "bdf", "shares": 32}),
    ],
    ids=["straight", "loops", "calls", "packed", "leaves"],
)
@pytest.mark.sampled(quick=1, more=3)
def test_instructions_are_those_that_are_executed(target, source, options):
    bench = Bench(build(source, target=target, **options))
    [(export, facts)] = bench.report["exports"].items()
    _, ports = bench.prepare(export)
    refreshed = facts["inputs"][-1]
    for function, cost, arguments in (
        (export, facts, ports),
        (f"{refreshed}_refresh", bench.report["ports"][refreshed]["refresh"], ports[-1:]),
    ):
        rng = bench.rng(cost["random_bytes"] // 4)
        assert executed_instructions(bench, function, *arguments, rng) == cost["instructions"]


@pytest.mark.parametrize("rng", ["stm32f4", "sam4c"])
def test_instructions_include_one_poll_for_each_word(rng):
    device, trace = Device(build(SIMON, rng=rng, shares=3)), []
    ports = [device.emulator.allocate(bytes(256)) for _ in range(3)]
    device.emulator.core.hook_add(unicorn.UC_HOOK_CODE, lambda _, at, *__: trace.append(at))
    device.call("encrypt", *ports, 0)
    assert len(trace) == device.build.report["exports"]["encrypt"]["instructions"]


def test_only_a_timing_model_gives_cycles(target):
    built, is_timed = build(SIMON, target=target), target != "neon64"
    assert (target_for(Options(target=target)).clock is not None) == is_timed
    cost = built.report["exports"]["encrypt"]
    for each in (cost, *(port["refresh"] for port in built.report["ports"].values())):
        assert (each["cycles"] is not None) == is_timed
    unit = "cycles" if is_timed else "instructions"
    assert f" * {cost[unit]} {unit}" in built.files["circuit.h"]


def test_nothing_is_called_cycles_without_a_timing_model():
    built = build(SIMON, target="neon64")
    assert [name for name, text in built.files.items() if "cycle" in text] == ["circuit.json"]
    with pytest.raises(MaskcError, match="neon64 has no timing model"):
        built.paced_cycles("encrypt", 0)


def test_the_scheduler_saves_modelled_cycles(monkeypatch):
    def cycles():
        return build("aes_sbox", shares=4, harden="none").report["exports"]["sbox"]["cycles"]

    scheduled = cycles()
    monkeypatch.setattr("maskc.backend.targets.cortex_m4.schedule._WINDOW", 1)
    assert scheduled < 0.95 * cycles()


def test_the_assembly_points_back_at_the_source():
    text = build(SIMON).files["circuit_kernel.S"]
    assert "circuit.mc:7, isw AND: return ((x <<< 1) & (x <<< 8)) ^ (x <<< 2);" in text
    assert "circuit.mc:14, share 1: let t = r ^ f(l) ^ key[i % 4] ^ RC[i];" in text
    assert "circuit.mc:7:23 (left): both operands carry the same secret bits" in text
