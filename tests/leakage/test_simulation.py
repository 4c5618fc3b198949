"""The simulator, against Unicorn and against what the build's report says."""

from dataclasses import replace
from functools import reduce
from operator import xor

import numpy as np
import pytest

from helpers.bench import Bench, build
from helpers.cortex_m import default_model
from helpers.fields import in_field
from helpers.power import leakage, oscilloscope
from helpers.small_cores import BUILDS, MODELS
from helpers.sources import SIMON, long_simon, outputs
from maskc.leakage.settings import DISTANCE, WEIGHT, Analysis, CodeChoice, Simulation, Window
from maskc.leakage.simulation.export import ChosenExport
from maskc.leakage.simulation.simulate import simulate
from maskc.leakage.simulation.stimulus import Inputs
from maskc.leakage.simulation.tape import Player
from maskc.machine.calls.caller import Caller
from maskc.machine.calls.stream import RNG, Stream
from maskc.machine.symbolic.graph import Draw, PortWord

WHOLE = Analysis(window=Window())
TRACES = 6


@pytest.fixture
def folder(tmp_path):
    def write(source=SIMON, **options):
        build(source, **options).write(tmp_path)
        return tmp_path

    return write


def number(limbs, trace):
    return sum(int(limb[trace]) << 64 * n for n, limb in enumerate(limbs))


def captures(target, given, count):
    """With everything where the verifier's caller puts it, since pointers leak too."""
    build, routine = target.build, target.routine
    register, image = build.geometry.register, target._image
    caller = Caller(build, image, routine, worst_case=False, watch=False)
    stream = Stream(caller.graph, register.alignment, caller.core.architecture.pointer_bytes)
    stream.open(caller.core.memory, routine.random_bytes, 0)
    scope = oscilloscope(image.bytes, build.options.target, register.bits, build.options.extension)
    emulator, arguments = scope.emulator, caller.core.r[: 1 + len(routine.outputs + routine.inputs)]
    top = emulator.stack_top = caller.core.sp
    for start, size in ((top - 0x4000, 0x5000), (RNG, 0x1000), (0xEFFF_0000, 0x1_0000)):
        emulator.core.mem_map(start, size)
    ports = dict(zip(routine.inputs, arguments[len(routine.outputs) :], strict=False))
    for trace in range(count):
        emulator.write(top - 0x4000, bytes(0x4000))
        emulator.write(arguments[0], bytes(build.object_bytes(routine.outputs[0])))
        emulator.write(
            RNG, emulator.architecture.pointers(stream.buffer.start, stream.buffer.stop, 0)
        )
        for leaf, limbs in given.items():
            data = number(limbs, trace).to_bytes(register.bytes, "little")
            if isinstance(leaf, Draw):
                emulator.write(stream.buffer.start + leaf.position, data[: leaf.size])
            else:
                index = leaf.word * build.registers(leaf.port) + leaf.share
                emulator.write(ports[leaf.port] + index * register.bytes, data)
        yield scope.capture(f"{build.name}_{routine.name}", *arguments)


@pytest.mark.parametrize("model", [WEIGHT, DISTANCE])
@pytest.mark.parametrize(
    ("source", "options"),
    [
        (long_simon(3), {"shares": 3, "harden": "none"}),
        (SIMON, {"blocks": 3}),
        (long_simon(2), {"scheme": "bdf", "shares": 4, "harden": "none"}),
        ("aes_sbox", {"scheme": "gpss", "shares": 4, "blocks": 16, "harden": "none"}),
        (long_simon(2), {"scheme": "gpss", "shares": 8, "harden": "precharge"}),
    ],
    ids=["isw", "hardened", "bdf", "gpss-4", "gpss-8"],
)
@pytest.mark.sampled(quick=1, more=2)
def test_every_sample_is_what_unicorn_gives(folder, target, source, options, model):
    compare_with_unicorn(folder, target, source, options, model)


@pytest.mark.parametrize("model", [WEIGHT, DISTANCE])
@pytest.mark.parametrize(
    ("source", "options"),
    [
        (in_field("x * x ** 4 + 3 * x * y").replace("secret y", "public y"), {"harden": "none"}),
        (in_field("x * x ** 2 * y", 0x13), {"shares": 3, "quadratic": "sech"}),
    ],
    ids=["vmull", "vmul"],
)
@pytest.mark.parametrize("target", ["neon", "neon64"])
@pytest.mark.sampled(quick=1, more=2)
def test_so_is_every_sample_of_products_in_fields(folder, target, source, options, model):
    compare_with_unicorn(folder, target, source, options, model)


ROTATING = outputs(
    "(x & ~(y <<< 3)) ^ (x >> 5)", "(x | y) ^ (y << 9) ^ 0x12345678", inputs="x y", width=32
)


@pytest.mark.parametrize("options", [{}, {"scheme": "pini", "shares": 3}], ids=str)
@pytest.mark.parametrize("harden", ["none", "transitions"])
@pytest.mark.parametrize("core", BUILDS)
@pytest.mark.sampled(quick=2, more=1)
def test_so_is_each_storage_of_a_small_core_alone(tmp_path, core, harden, options):
    build(ROTATING, harden=harden, **BUILDS[core], **options).write(tmp_path)
    model = default_model(BUILDS[core]["target"])
    model = tuple(each for each in model if each != "shifter" or "zbb" in core)
    compare(CodeChoice(folder=tmp_path), DISTANCE, model, *((each,) for each in model))


def compare_with_unicorn(folder, target, source, options, model):
    code = CodeChoice(folder=folder(source, target=target, **options))
    compare(code, model, tuple(default_model(target)) if model == DISTANCE else ())


def compare(code, model, *storages):
    """The first choice of storage must need every input."""
    export, given, captured = ChosenExport(code), {}, None
    # A shift may leave a single bit, which has to vary between the traces.
    count = 4 * TRACES if export.build.options.target in MODELS else TRACES

    def supply(leaf, limb):
        if captured is None:
            given.setdefault(leaf, [np.zeros(count, int)] * 2)[limb] = inputs(leaf, limb)
        return given[leaf][limb]

    for storage in storages:
        traces = simulate(code, Simulation(model=model, storage=storage), WHOLE).traces
        inputs = Inputs(traces.stimulus, np.random.default_rng(1), count, 0)
        found = np.zeros((len(traces.window), count), np.float32)
        Player(traces.tape, traces.window).play(supply, found)
        captured = captured or list(captures(export, given, count))
        assert found.tolist() == leakage(captured, storage), storage


@pytest.mark.parametrize(
    "options", [{"shares": 3, "blocks": 3}, {"scheme": "bdf", "shares": 8, "blocks": 2}], ids=str
)
@pytest.mark.sampled(quick=2, more=3)
def test_inputs_decode_to_their_classes(folder, target, options):
    source = outputs("(x & p) & y", inputs="x y p", width=12)
    simulation = Simulation(fixed={"x": "2301", "y": "ff0f", "p": "5a00"}, vary=("x",))
    stimulus = simulate(
        CodeChoice(folder=folder(source, target=target, **options)), simulation, WHOLE
    ).traces.stimulus
    bench, register = Bench(build(source, target=target, **options)), stimulus.register
    inputs = Inputs(stimulus, np.random.default_rng(0), 8, 4)

    def held(port, trace):
        shares = 1 if register.packed or port == "p" else options["shares"]
        leaves = (
            PortWord(port, w, s)
            for w in range(len(stimulus.ports[port].fixed))
            for s in range(shares)
        )
        limbs = ([inputs(leaf, n) for n in range(-(-register.bits // 64))] for leaf in leaves)
        return b"".join(number(each, trace).to_bytes(register.bytes, "little") for each in limbs)

    def decoded(port):
        objects = (bench.emulator.allocate(held(port, trace) + bytes(16)) for trace in range(8))
        return [bench.decode(port, each).hex() for each in objects]

    blocks = options["blocks"]
    assert decoded("x")[:4] == ["2301" * blocks] * 4 and len(set(decoded("x"))) == 5
    assert all(value[:4] != value[4:8] for value in decoded("x")[4:])
    assert (decoded("y"), decoded("p")) == (["ff0f" * blocks] * 8, ["5a00" * blocks] * 8)
    assert len({held("y", trace) for trace in range(8)}) == 8


def test_a_key_is_expanded_for_the_fixed_class(folder):
    source = """
        export fn expand(secret key: u8) -> (keys: u8[2]) { keys = [key, ~key]; }
        export fn f(secret keys: u8[2], secret x: u8) -> (y: u8) { y = (x & keys[0]) ^ keys[1]; }"""
    setup = simulate(
        CodeChoice(folder=folder(source)), Simulation(fixed={"key": "0f"}), WHOLE
    ).setup
    assert (setup["export"], setup["fixed"]) == ("f", {"keys": "0ff0", "x": "00"})


def test_reduced_masks_leave_the_other_lanes_alone(folder):
    code = CodeChoice(
        folder=folder(outputs("x & y", inputs="x y", width=1), scheme="bdf", shares=32)
    )
    campaign = simulate(code, Simulation(random_shares=4), WHOLE)
    inputs = Inputs(campaign.traces.stimulus, np.random.default_rng(0), 200, 200)
    for leaf in (Draw(0, 4), PortWord("x", 0, 0)):
        assert reduce(np.bitwise_or, inputs(leaf, 0)) == 0xF
    assert not reduce(xor, (inputs(PortWord("x", 0, 0), 0) >> n & 1 for n in range(4))).any()
    assert campaign.claimed_order == 3


@pytest.mark.parametrize("average", [1, 4])
def test_noise_has_the_snr_that_was_asked_for(folder, average):
    analysis = Analysis(window=Window(0, 1), snr=0.5, average=average)
    traces = simulate(CodeChoice(folder=folder()), Simulation(model=WEIGHT), analysis).traces
    [batch] = traces.batches(range(8000), range(1))
    signal = batch.bits.sum(axis=0)
    assert signal.var() / (batch.samples[0] - signal).var() == pytest.approx(0.5 * average, rel=0.1)


def test_an_export_that_only_reveals(folder):
    code = folder("export fn f(secret a: u8) -> (z: u8) { z = reveal(a); }")
    assert simulate(CodeChoice(folder=code), Simulation(count=100), Analysis()).traces.count == 100


def test_a_window_is_a_part_of_the_whole(folder):
    code = CodeChoice(folder=folder())
    whole, part = (
        simulate(code, Simulation(masks_off=True), Analysis(window=window))
        for window in (Window(), Window(40, 70))
    )
    quiet = (replace(each.traces, noise=0 * each.traces.noise) for each in (whole, part))
    first, second = (next(each.batches(range(2), range(40, 70))).samples[:, 0] for each in quiet)
    assert first.any() and first.tolist() == second.tolist()
    assert whole.locate(55) == part.locate(55)


@pytest.mark.parametrize(
    "options",
    [
        *(
            {"scheme": scheme, "shares": 4}
            for scheme in ("isw", "pini", "bbp", "bcpz", "bdf", "gpss")
        ),
        {"scheme": "ti", "shares": 3},
        {"shares": 1},
        {"refresh": "every", "rng": "sam4c"},
        {"scheme": "gpss", "shares": 4, "target": "neon"},
        {"scheme": "gpss", "shares": 4, "target": "neon64"},
    ],
    ids=str,
)
@pytest.mark.sampled(quick=1, more=2)
def test_rounds_and_counts_agree_with_the_report(folder, options):
    source = long_simon(24)
    facts, path = build(source, **options).report["exports"]["encrypt"], folder(source, **options)

    def counts(rounds):
        operations = simulate(
            CodeChoice(folder=path, rounds=rounds), Simulation(), Analysis()
        ).operations
        return [sum(each.values()) for each in operations]

    assert counts(24)[1:] == [facts["refreshes"], facts["and_gadgets"]]
    assert [counts(n)[2] for n in (1, 3)] == [n * facts["and_gadgets"] // 24 for n in (1, 3)]


def test_an_operand_that_is_handled_more_often_counts_so(folder):
    def repetitions(*expressions):
        code = CodeChoice(folder=folder(outputs(*expressions, width=32), harden="none"))
        return simulate(code, Simulation(), WHOLE).operations

    assert repetitions("x & y").products == {2: 1}
    assert repetitions("x & y", "x & z", "x ^ y") == ({4: 1}, {}, {4: 2})


def test_averaging_the_repeats_of_a_mask_takes_noise_away(folder):
    code = CodeChoice(folder=folder(long_simon(24), scheme="pool"))

    def noise(average_repeats):
        simulation = Simulation(model=WEIGHT, count=2000, average_repeats=average_repeats)
        campaign = simulate(code, simulation, replace(WHOLE, snr=0.001))
        return next(campaign.traces.batches(range(2000), range(100))).samples.var(axis=1)

    plain, averaged = noise(False), noise(True)
    assert plain.min() > 0.7 * plain.max()
    assert averaged.min() < plain.min() / 10
