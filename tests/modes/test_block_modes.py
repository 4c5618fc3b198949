"""The modes of a block cipher, from the command line and from Python."""

import json
import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

import maskc
from helpers.bench import assert_verified, build, xor_all
from helpers.modes import TOY, block_function, ctr, gcm, mode_bench, mode_build
from maskc.cli.main import app
from maskc.machine.emulator.device import Device
from maskc.modes.catalogue import plan_job
from maskc.options import CHOICES

# McGrew and Viega 2005, "The Galois/Counter Mode of Operation": test cases 1, 4, 5, 10 and 16.
_KEY = "feffe9928665731c6d6a8f9467308308"
_MESSAGE = {
    "iv": "cafebabefacedbaddecaf888",
    "aad": "feedfacedeadbeeffeedfacedeadbeefabaddad2",
    "plaintext": "d9313225f88406e5a55909c5aff5269a86a7a9531534f7da2e4c303d8a318a72"
    "1c3c0c95956809532fcf0e2449a6b525b16aedf5aa0de657ba637b39",
}
PUBLISHED = {
    "aes128": [
        ({"key": "00" * 16, "iv": "00" * 12}, "58e2fccefa7e3061367f1d57a4e7455a"),
        (_MESSAGE | {"key": _KEY}, "5bc94fbc3221a5db94fae95ae7121a47"),
        (_MESSAGE | {"key": _KEY, "iv": "cafebabefacedbad"}, "3612d2e79e3b0785561be14aaca2fccb"),
    ],
    "aes192": [(_MESSAGE | {"key": _KEY + _KEY[:16]}, "2519498e80f1478f37ba55bd6d27618c")],
    "aes256": [(_MESSAGE | {"key": 2 * _KEY}, "76fc6ece0f4e1768cddf8853bb2d551b")],
}
KEY, IV, TEXT = bytes(range(16)), bytes(range(16, 32)), b"not a whole number of blocks"


def command(*arguments, **ports):
    given = (f"{name}={value.hex()}" for name, value in ports.items())
    return CliRunner().invoke(app, [*map(str, arguments), *given])


@pytest.fixture
def toy(tmp_path):
    (tmp_path / "toy.mc").write_text(TOY)
    return tmp_path / "toy.mc"


@pytest.mark.parametrize(
    ("name", "target"),
    [
        pytest.param(name, t, marks=() if name == "aes128" and "neon" in t else pytest.mark.slow)
        for name in PUBLISHED
        for t in CHOICES["target"]
    ],
)
@pytest.mark.sampled(quick=0, more=1, small=(0, 0))
def test_published_tags(name, target):
    """A tag covers the ciphertext too."""
    device = Device(mode_build(name, "gcm", target=target))

    def run(inputs):
        return plan_job(("gcm",), device.build.circuit, 1, inputs, None).run(device)

    for given, tag in PUBLISHED[name]:
        inputs = {port: bytes.fromhex(text) for port, text in given.items()}
        sealed = run(inputs)
        assert sealed["tag"].hex() == tag
        plaintext = inputs.pop("plaintext", b"")
        assert run(inputs | sealed) == {"plaintext": plaintext}


@pytest.mark.thorough
def test_run_prints_the_ciphertext_of_ctr(toy):
    result = command("run", toy, "--mode", "ctr", key=KEY, iv=IV, plaintext=TEXT)
    wanted = ctr(block_function(build(TOY), KEY), IV, TEXT)
    assert (result.exit_code, result.stdout) == (0, f"ciphertext={wanted.hex()}\n")


@pytest.mark.thorough
def test_run_prints_a_tag_and_fails_on_a_wrong_one(toy):
    run = "run", toy, "--mode", "gcm", "--target", "neon", "--shares", 1
    ciphertext, tag = gcm(block_function(build(TOY), KEY), IV, b"", TEXT)
    result = command(*run, key=KEY, iv=IV, aad=b"", plaintext=TEXT)
    assert result.stdout.split() == [f"ciphertext={ciphertext.hex()}", f"tag={tag.hex()}"]
    result = command(*run, key=KEY, iv=IV, ciphertext=ciphertext, tag=tag[::-1])
    assert (result.exit_code, result.stdout) == (1, "")
    assert "the tag is wrong" in result.stderr


SCHEDULED = """
export fn prepare(secret key: u8[5]) -> (subkeys: u8[16]) {
    subkeys = concat(key, key, ~key, key[0..1]);
}
export fn encrypt(secret state: u8[16], secret subkeys: u8[16]) -> (state: u8[16]) {
    state = reverse(state) ^ subkeys;
}
"""


@pytest.mark.parametrize(
    ("source", "key", "options"),
    [
        (SCHEDULED, KEY[:5], {"scheme": "bdf", "shares": 4, "blocks": 2}),
        (TOY.replace("secret text", "public text"), KEY, {"scheme": "ti", "shares": 3}),
        pytest.param("fantomas", KEY, {}, marks=pytest.mark.slow),
        pytest.param("gift128", KEY, {}, marks=pytest.mark.slow),
    ],
    ids=["key last", "public block", "fantomas", "gift128"],
)
@pytest.mark.thorough
def test_any_cipher_of_the_right_shape_fits(source, key, options):
    built = build(source, mode="ctr", **options)
    found = maskc.run(built, {"key": key, "iv": IV, "ciphertext": TEXT})
    assert found == {"plaintext": ctr(block_function(built, key), IV, TEXT)}


def extra(export):
    return SCHEDULED + f"export fn {export} {{ subkeys = a; }}"


UNFIT = {
    "has no export 'encrypt'": TOY.replace("encrypt", "seal"),
    "to take a key and a block": TOY.replace("(secret key", "(public tweak: u8, secret key"),
    "blocks of 16 full bytes, but 'text' is a u24[4]": TOY.replace("u32", "u24"),
    "'key' is public": TOY.replace("secret key", "public key"),
    "does not depend on the key": TOY.replace("secret text", "public text").replace(" ^ key", ""),
    "whether 'k' or 'text' is the key": TOY.replace("key", "k"),
    "one key schedule": extra("other(secret a: u8[16]) -> (subkeys: u8[16])"),
    "'prepare' to take only a key": SCHEDULED.replace("u8[5]", "u8[5], public salt: u8"),
    "keeps unfit_gcm_*": TOY + "export fn gcm_init(secret a: u8) -> (b: u8) { b = a; }",
    "keeps unfit_mode_*": TOY + "export fn f(secret mode_x: u8) -> (b: u8) { b = mode_x; }",
}


@pytest.mark.parametrize("reason", UNFIT)
def test_other_circuits_are_refused(reason):
    with pytest.raises(maskc.MaskcError, match=re.escape(reason)):
        maskc.compile(maskc.parse(UNFIT[reason], "unfit"), maskc.Options(mode="gcm"))


@pytest.mark.parametrize(
    ("mode", "ports", "reason"),
    [
        ("ctr", {"iv": IV}, "cannot run from key, iv"),
        ("ctr", {"iv": IV, "plaintext": b"", "ciphertext": b""}, "cannot run from"),
        ("ctr", {"iv": IV[:12], "plaintext": b""}, "'iv' needs 16 bytes, but has 12"),
        ("ctr", {"iv": IV, "plaintext": b"", "aad": b""}, "no input named 'aad'"),
        ("gcm", {"plaintext": b""}, "cannot run from key, plaintext"),
        ("gcm", {"iv": b""}, "'iv' needs 1 to"),
        ("gcm", {"iv": IV, "key": 2 * KEY}, "'key' needs 16 bytes, but has 32"),
        ("gcm", {"iv": IV, "ciphertext": TEXT}, "cannot run from"),
        ("gcm", {"iv": IV, "plaintext": TEXT, "tag": IV}, "cannot run from"),
        ("gcm", {"iv": IV, "tag": IV[:8]}, "'tag' needs 12 to 16 bytes, but has 8"),
    ],
)
def test_bad_inputs_are_refused(toy, mode, ports, reason):
    result = command("run", toy, "--mode", mode, **{"key": KEY} | ports)
    assert (result.exit_code, result.stdout) == (2, "")
    assert reason in result.stderr


@pytest.mark.parametrize("target", ["cortex-m4", pytest.param("neon", marks=pytest.mark.thorough)])
@pytest.mark.thorough
def test_one_build_has_one_claim_and_its_report_lists_what_is_revealed(tmp_path, target):
    mode_build(TOY, "gcm", target=target, blocks=3).write(tmp_path)
    verdicts = json.loads(command("verify", tmp_path, "--json").stdout)
    found = [(each["name"], each["security"]["order"]) for each in verdicts["builds"]]
    assert (verdicts["passed"], found) == (True, [("circuit", 1)])
    report = json.loads((tmp_path / "circuit.json").read_text())
    assert "tested, and not verified" in report["notes"][-1]
    revealing = {name for name, export in report["exports"].items() if export["reveals"]}
    assert revealing == {"mode_show", "mode_is_zero"}


@pytest.mark.thorough
def test_the_manual_s_duplex():
    page = (Path(__file__).parents[2] / "docs" / "modes.md").read_text(encoding="utf-8")
    [source] = re.findall("```mc\n(.*?)```", page, re.S)
    built = build(source, mode="aead")

    def step(export, **inputs):
        [result] = maskc.evaluate(built.circuit, inputs, export).values()
        return result

    state = step("absorb", state=step("start", key=KEY, nonce=IV), block=b"aad\1" + bytes(12))
    state, ciphertext, text = step("separate", state=state), b"", 3 * TEXT
    for at in range(0, 80, 16):
        ciphertext += xor_all([text[at : at + 16], state[:16]])
        state = step("absorb", state=state, block=text[at : at + 16])
    state = xor_all([state, text[80:] + b"\1"])
    wanted = {"ciphertext": ciphertext + state[:4], "tag": step("finish", state=state, key=KEY)}
    assert maskc.run(built, {"key": KEY, "iv": IV, "aad": b"aad", "plaintext": text}) == wanted
    assert_verified(built)


@pytest.mark.thorough
def test_run_picks_one_of_several_modes(toy):
    run = "run", toy, "--mode", "ctr", "--mode", "cmac", "--shares", 1
    assert "pick one with --entry" in command(*run, key=KEY, message=TEXT).stderr
    result = command(*run, "--entry", "cmac", key=KEY, message=TEXT, size=b"\6")
    assert re.fullmatch("tag=[0-9a-f]{12}\n", result.stdout)
    tag = bytes.fromhex(result.stdout[4:])
    assert command(*run, "--entry", "cmac", key=KEY, message=TEXT, tag=tag).exit_code == 0
    assert command(*run, "--entry", "cmac", key=KEY, message=TEXT, tag=bytes(6)).exit_code == 1


def test_cbc_without_an_inverse_only_encrypts(toy):
    assert "cbc_decrypt" not in mode_build(TOY, "cbc").files["circuit_cbc.h"]
    result = command("run", toy, "--mode", "cbc", key=KEY, iv=IV, ciphertext=IV)
    assert (result.exit_code, "has no export 'decrypt'" in result.stderr) == (2, True)


@pytest.mark.thorough
def test_the_manual_s_example():
    page = (Path(__file__).parents[2] / "docs" / "modes.md").read_text(encoding="utf-8")
    [code] = [c for c in re.findall("```c\n(.*?)```", page, re.S) if "aes128_gcm.h" in c]
    bench = mode_bench(mode_build("aes128", "gcm", target="neon"), code)
    emulator, rng = bench.emulator, bench.rng(words=100_000)
    packet = emulator.allocate(bytes(12 + 16))
    assert emulator.call("set_key", emulator.allocate(bytes(16)), rng) == 0
    assert emulator.call("seal", packet, 0, rng) == 0
    assert emulator.read(packet + 12, 16).hex() == PUBLISHED["aes128"][0][1]
