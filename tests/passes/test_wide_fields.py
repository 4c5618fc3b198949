"""Large fields on the multiplier of the cryptography extension."""

import random
import re

import pytest

import maskc
from helpers.bench import Bench, assert_verified, build
from helpers.fields import LARGE_MODULI, MODULI, RandomFieldProgram, ghash, in_field, times
from helpers.modes import TOY, block_function, gcm, mode_build
from helpers.mutants import RANDOM, edit, still_right
from maskc.machine.emulator.device import Device
from maskc.modes.catalogue import plan_job
from maskc.support.errors import MaskcError

GCM = 1 << 128 | 0x87
LONG_TAIL = 1 << 128 | 1 << 63 | 0x61
PRODUCT = in_field("x * y", GCM, 1)
WIDE = {"neon": r"vmull\.p64", "neon64": r"pmull2? v\d+\.1q"}
REFLECTED = """field gf = {modulus:#x};
    export fn f(secret x: u8[16], secret y: gf, public z: gf) -> (o: gf, bits: u128) {{
        let turned: gf = join(transpose(reverse(transpose(x))));
        o = turned * y + z * y ** 2 + 3 * y;
        bits = o >> 1;
    }}"""


@pytest.fixture(params=list(WIDE))
def target(request):
    return request.param


def kernel(built):
    return built.files[f"{built.name}_kernel.S"]


@pytest.mark.parametrize("shares", [1, 2, 4, pytest.param(8, marks=pytest.mark.slow)])
@pytest.mark.sampled(quick=0, more=1)
def test_ghash(target, shares):
    built = build("ghash", target=target, shares=shares, extension="crypto")
    device, generator = Device(built), random.Random(shares)
    for draw in (generator.randbytes, generator.randbytes, lambda size: b"\xff" * size):
        h, start, data = draw(16), draw(16), draw(128)
        for export, port, given in (("absorb", "blocks", data), ("absorb_one", "block", data[:16])):
            found = device.run({"h": h, "hash": start, port: given}, export)
            assert found == {"hash": ghash(h, given, start)}
    assert_verified(built)


def test_ghash_takes_a_quarter_of_the_instructions_of_the_multiplier_of_bytes(target):
    wide, narrow = (
        build("ghash", shares=1, **options).report["exports"]["absorb"]
        for options in ({"target": target, "extension": "crypto"}, {"target": "neon"})
    )
    assert 4 * wide["instructions"] <= narrow["instructions"]
    assert wide["cycles"] is None


def test_the_default_runs_on_any_core(target):
    assert not re.search(WIDE[target], kernel(build(PRODUCT, target=target)))
    assert re.search(WIDE[target], kernel(build(PRODUCT, target=target, extension="crypto")))


@pytest.mark.thorough
def test_bits_are_reversed_by_one_instruction_or_not_at_all():
    for target, reversals, first in (("neon64", True, 0), ("neon", False, 127)):
        built = build("ghash", target=target, shares=1, extension="crypto")
        assert ("rbit" in kernel(built)) == reversals
        assert f'"powers":[{first},' in built.files["ghash.hints.json"]


@pytest.mark.parametrize("modulus", [*MODULI[9:], *LARGE_MODULI, LONG_TAIL], ids=hex)
@pytest.mark.sampled(quick=0, more=5)
def test_random_programs(target, modulus):
    program = RandomFieldProgram(modulus + 1, [modulus], [1, 2], 2)
    harden = random.Random(modulus).choice(["transitions", "precharge", "none"])
    options = {"shares": 1 + modulus % 3, "harden": harden, "quadratic": "refresh"}
    bench = Bench(build(program.text, target=target, extension="crypto", **options))
    values, ports = bench.prepare("f")
    assert bench.call("f", *ports, bench.rng()) == 0
    assert bench.results("f", ports) == program.run(values)
    assert_verified(bench.build)


@pytest.mark.parametrize("modulus", [GCM, LONG_TAIL, LARGE_MODULI[-1]], ids=hex)
@pytest.mark.sampled(quick=1, more=2)
def test_reflected_factors(target, modulus):
    built = build(REFLECTED.format(modulus=modulus), target=target, extension="crypto")
    device, generator = Device(built), random.Random(0)
    for draw in (generator.randbytes, generator.randbytes, lambda size: b"\xff" * size):
        given = {name: draw(16) for name in "xyz"}
        x = int(f"{int.from_bytes(given['x']):0128b}"[::-1], 2)
        y, z = (int.from_bytes(given[name], "little") for name in "yz")
        o = times(x ^ times(z, y, modulus) ^ 3, y, modulus)
        expected = {"o": o.to_bytes(16, "little"), "bits": (o >> 1).to_bytes(16, "little")}
        assert device.run(given) == expected
    assert_verified(built)


def test_a_build_may_not_hide_that_it_needs_the_extension(target):
    edited = edit(PRODUCT, target, extension="crypto")
    edited.replace(".json", '"extension": "crypto"', '"extension": "none"')
    edited.finding("safety", "needs the cryptography extension")


def test_randoms_as_wide_as_a_limb_are_too_narrow(target):
    edited = edit(PRODUCT, target, extension="crypto")
    draw = edited.find(RANDOM)[0]
    number = edited.operands(draw)[0].strip("{q}")
    half = {"neon": f"vmov.i8 d{2 * int(number) + 1}, #0", "neon64": f"fmov d{number}, d{number}"}
    still_right(edited.set(draw, f"{edited.lines[draw].split('/*')[0].strip()}; {half[target]}"))
    edited.finding("masking", "all the random bits")


def test_a_product_of_two_shares_of_one_secret_is_found(target):
    edited = edit(in_field("x * x ** 2", GCM, 1), target, extension="crypto", refresh="none")
    edited.replace(".json", '"refresh": "none"', '"refresh": "typed"')
    edited.finding("masking", "a refresh is missing")


def test_a_product_of_the_wrong_half():
    edited = edit(in_field("x * y", 1 << 17 | 9, 1), "neon64", extension="crypto", shares=1)
    index = edited.find(WIDE["neon64"])[0]
    edited.set(index, edited.lines[index].replace("pmull", "pmull2").replace(".1d", ".2d"))
    edited.finding("function", "the source gives")


def test_no_cycles_are_promised():
    built = maskc.compile(maskc.parse(PRODUCT), maskc.Options(target="neon", extension="crypto"))
    with pytest.raises(MaskcError, match="with an extension has no timing model"):
        built.paced_cycles("f", 40)


@pytest.mark.thorough
def test_gcm_takes_the_extension_for_its_hash(target):
    built = mode_build(TOY, "gcm", target=target, extension="crypto")
    assert re.search(WIDE[target], kernel(built))
    key, iv, aad, text = map(random.Random(0).randbytes, (16, 12, 150, 300))
    given = {"key": key, "iv": iv, "aad": aad, "plaintext": text}
    sealed = plan_job(("gcm",), built.circuit, 1, given, None).run(Device(built))
    assert (sealed["ciphertext"], sealed["tag"]) == gcm(block_function(built, key), iv, aad, text)


def test_an_extension_that_gains_nothing_is_noted(target):
    def notes(scheme):
        built = build(in_field("x * y", 0x409, 1), target=target, extension="crypto", scheme=scheme)
        return [note for note in built.report["notes"] if "gains nothing" in note]

    assert (len(notes("isw")), len(notes("pini"))) == (0, 1)
