"""Hardened code for the small cores does not leak in the tests' own models, and other code does."""

import numpy as np
import pytest

from helpers.bench import Bench, build
from helpers.overwrites import Overwrites
from helpers.small_cores import BUILDS, MODELS, Wires
from helpers.sources import outputs
from helpers.targets import only_small

BITS = outputs("(x & y) ^ x", inputs="x y", width=1)
WORDS = outputs("(x & ~(y <<< 3)) ^ (x >> 5)", "(x | (x <<< 1)) ^ (y << 9)", inputs="x y", width=32)
CALLS = 60


@pytest.mark.parametrize("shares", [2, 3])
@pytest.mark.parametrize("scheme", ["isw", "pini"])
@pytest.mark.sampled(quick=2)
@only_small
def test_no_probes_up_to_the_order_learn_anything(target, scheme, shares):
    for harden in ("transitions", "none"):
        built = build(BITS, target=target, scheme=scheme, shares=shares, harden=harden)
        assert Overwrites(built, MODELS[target]).leaks({}) == (harden == "none")


def leaking_storage(built, function="f"):
    """Where the mean distance tells all zeros from all ones, by Welch's test."""
    bench, facts = Bench(built), built.report["exports"]["f"]
    wires, rng = Wires(bench.core, bench.target), bench.rng(1)
    ports = {name: bench.port(name) for name in (*facts["outputs"], *facts["inputs"])}
    sizes = {name: built.report["ports"][name]["bytes"] for name in facts["inputs"]}
    strings = bench.emulator.allocate(bytes(2 * sizes["x"]))
    room, words = bench.emulator.allocate(bytes(4096)), bench.emulator.allocate(bytes(4096))
    classes = [], []
    for call in range(2 * CALLS):
        bench.emulator.write(words, bench.random.randbytes(4096))
        bench.set_unread(rng, words, words + 4096)
        for name, size in sizes.items():
            bench.emulator.write(room, bytes([call % 2 * 255] * size))
            assert bench.call(f"{name}_encode", ports[name], room, rng) == 0
        bench.call("x_to_shares", strings, ports["x"])
        for register in bench.architecture.general:
            bench.core.reg_write(register, 0)
        arguments = {
            "f": (*ports.values(), rng),
            "x_to_shares": (strings, ports["x"]),
            "x_from_shares": (ports["x"], strings),
            "x_refresh": (ports["x"], rng),
        }
        wires.start()
        bench.call(function, *arguments[function])
        changes = [change for step in wires.finish() for change in step]
        classes[call % 2].append([(old ^ new).bit_count() for _, old, new in changes])
    zeros, ones = (np.array(each[1:]) for each in classes)  # the first calls find random outputs
    error = np.sqrt((zeros.var(axis=0) + ones.var(axis=0)) / len(zeros))
    apart = abs(zeros.mean(axis=0) - ones.mean(axis=0)) > 5.5 * error
    return {changes[index][0] for index in np.flatnonzero(apart)}


@pytest.mark.parametrize("scheme", ["isw", "pini", "pool"])
@pytest.mark.parametrize("core", BUILDS)
@pytest.mark.sampled(quick=1, more=3)
def test_words_that_are_shifted_and_rotated(core, scheme):
    options = {"scheme": scheme, **BUILDS[core]}
    assert not leaking_storage(build(WORDS, **options))
    assert leaking_storage(build(WORDS, harden="none", **options))


@pytest.mark.parametrize("core", BUILDS)
@pytest.mark.thorough
def test_the_functions_of_ports(core):
    for function in ("x_to_shares", "x_from_shares", "x_refresh"):
        assert not leaking_storage(build(WORDS, **BUILDS[core]), function)
    assert leaking_storage(build(WORDS, harden="none", **BUILDS[core]), "x_refresh")
