"""`--mode encase` from the command line and from Python."""

import json
from functools import cache

import pytest
from typer.testing import CliRunner

import maskc
from helpers import tet
from helpers.bench import build, built_in
from maskc.cli.main import app
from maskc.modes.table import MODES
from maskc.options import CHOICES, SHARE_COUNTS

V = tet.VECTORS[1]
WHITENING = """
export fn transform(secret k: u8[16], secret state: u8[16]) -> (state: u8[16]) { state ^= k; }
export fn inverse(secret k: u8[16], secret state: u8[16]) -> (state: u8[16]) { state ^= k; }
"""


def command(*arguments):
    return CliRunner().invoke(app, [str(argument) for argument in arguments])


def pick(*names):
    return {name: V[name] for name in names}


def ports(*names):
    return [f"{name}={V[name].hex()}" for name in names]


@cache
def encased():
    return build("tet", mode="encase")


@pytest.mark.thorough
def test_every_mode_is_an_option_and_is_listed():
    assert list(CHOICES["mode"]) == [maskc.Options().mode, "encase", *MODES]
    assert list(json.loads(command("list", "--json").stdout)["options"]["mode"])[2:] == [*MODES]


@pytest.mark.thorough
def test_there_is_no_mode_by_default():
    plain = build("tet")
    assert plain.report["mode"] == "none"
    assert set(plain.files) < set(encased().files)
    assert plain.files["tet_kernel.S"] == encased().files["tet_kernel.S"]


@pytest.mark.thorough
def test_run_encrypts_with_two_keys():
    result = command("run", "tet", "--mode", "encase", *ports("key_e", "key_t", "plaintext"))
    assert (result.exit_code, result.stdout.split()) == (0, ports("ciphertext"))


@pytest.mark.slow
def test_run_decrypts_with_a_master_key():
    result = command("run", "tet", "--mode", "encase", "--json", *ports("master_key", "ciphertext"))
    found = json.loads(result.stdout)
    assert found["outputs"] == {"plaintext": V["plaintext"].hex()}
    assert (found["entry"], found["calls"], found["cycles"]) == (
        "encase_decrypt",
        ["inverse"],
        None,
    )


@pytest.mark.thorough
def test_the_pass_through_is_plain_aes_and_claims_nothing():
    inputs = [f"legacy_key={V['key_e'].hex()}", f"plaintext={V['t'].hex()}"]
    result = command("run", "tet", "--mode", "encase", *inputs)
    assert result.stdout == f"ciphertext={V['aes'].hex()}\n"
    assert result.stderr.startswith("security: none")


@pytest.mark.thorough
def test_python_runs_the_mode_and_the_exports():
    assert maskc.run(encased(), pick("master_key", "ciphertext")) == pick("plaintext")
    inputs = {"key_t": V["key_t"], "x": V["plaintext"]}
    assert maskc.run(encased(), inputs, "transform") == {"y": V["t"]}


@pytest.mark.thorough
def test_compile_warns_and_verify_checks_both_builds(tmp_path):
    summary = command("compile", "tet", "--mode", "encase", "--name", "box", "-o", tmp_path).stdout
    report = json.loads((tmp_path / "box.json").read_text())
    assert report["mode"] == "encase"
    for words in ("reconstructed", "biased", "no substitute", "leaves unmasked"):
        assert words in summary
        assert words in " ".join(report["notes"])
    verdicts = json.loads(command("verify", tmp_path, "--json").stdout)
    found = [(each["name"], each["security"]["order"]) for each in verdicts["builds"]]
    assert (verdicts["passed"], found) == (True, [("box", 1), ("box_aes128", 0)])


@pytest.mark.slow
@pytest.mark.parametrize("blocks", [1, 5])
@pytest.mark.parametrize(
    ("scheme", "shares"), [(s, d) for s, counts in SHARE_COUNTS.items() for d in counts[:2]]
)
def test_every_scheme(target, scheme, shares, blocks):
    built = build("tet", mode="encase", target=target, scheme=scheme, shares=shares, blocks=blocks)
    for given, made in (("plaintext", "ciphertext"), ("ciphertext", "plaintext")):
        assert maskc.run(built, pick("master_key", given)) == {made: blocks * V[made]}


@pytest.mark.slow
def test_python_verifies_both_builds(target):
    results = maskc.verify_build(build("tet", mode="encase", target=target))
    assert [(each.name, each.passed) for each in results] == [("tet", True), ("tet_aes128", True)]


@pytest.mark.thorough
def test_any_circuit_of_the_right_shape_fits():
    key_e, key_t = tet.derive(V["master_key"])

    def whiten(block):
        return bytes(a ^ b for a, b in zip(block, key_t[:16], strict=True))

    inner = maskc.evaluate(built_in("aes128"), {"key": key_e, "plaintext": whiten(V["plaintext"])})
    built = build(WHITENING, mode="encase", scheme="bdf", shares=4, blocks=2)
    expected = {"ciphertext": 2 * whiten(inner["ciphertext"])}
    assert maskc.run(built, pick("master_key", "plaintext")) == expected
    assert not any("TET" in note for note in built.report["notes"])


def extra_export(name):
    return WHITENING + f"export fn {name}(secret a: u8) -> (b: u8) {{ b = a; }}"


UNFIT = {
    "has no export 'inverse'": WHITENING.replace("inverse", "undo"),
    "to take a key and a block": WHITENING.replace("(secret k", "(public t: u8, secret k"),
    "blocks of 16 full bytes, but 'state' is a u8[8]": WHITENING.replace("16", "8"),
    "blocks of 16 full bytes, but 'state' is a u7[16]": WHITENING.replace("u8", "u7"),
    "'k' is public": WHITENING.replace("secret k", "public k"),
    "'k' is a u8[49]": WHITENING.replace("k: u8[16]", "k: u8[49]").replace("k;", "k[0..16];"),
    "name two": WHITENING.replace("k:", "j:", 1).replace("k;", "j;", 1),
    "to undo 'transform'": WHITENING.replace("^= k", "^= ~k", 1),
    "keeps unfit_encase_*": extra_export("encase_init"),
    "keeps unfit_aes128_*": extra_export("aes128_encrypt"),
}


@pytest.mark.parametrize("reason", UNFIT)
def test_other_circuits_are_refused(tmp_path, reason):
    (tmp_path / "unfit.mc").write_text(UNFIT[reason])
    result = command("compile", tmp_path / "unfit.mc", "--mode", "encase", "-o", tmp_path / "out")
    assert result.exit_code == 2
    assert reason in result.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["tet_f", *ports("master_key", "plaintext")], "use the built-in tet"),
        (["tet", *ports("key_e", "plaintext")], "cannot run from key_e, plaintext"),
        (["tet", *ports("master_key", "key_t", "plaintext")], "cannot run from"),
        (["tet", *ports("master_key", "plaintext", "ciphertext")], "cannot run from"),
        (["tet", *ports("master_key")], "cannot run from"),
        (["tet", *ports("key_t"), "x=00"], "run an export with --entry"),
        (["tet", *ports("master_key"), "plaintxt=00"], "did you mean 'plaintext'?"),
        (["tet", *ports("master_key"), "plaintext=00"], "whole blocks of 16 bytes, but has 1"),
        (["tet", *ports("master_key"), "plaintext="], "whole blocks of 16 bytes, but has 0"),
        (["tet", *ports("plaintext"), "master_key=00"], "at least 16 bytes"),
        (["tet", *ports("key_e", "plaintext"), "key_t=00"], "'key_t' needs 48 bytes"),
        (["tet", "--mode", "ecb"], "use --mode none (or encase"),
    ],
)
def test_bad_inputs_are_refused(arguments, reason):
    result = command("run", "--mode", "encase", *arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert reason in result.stderr


@pytest.mark.parametrize(
    ("text", "reason"),
    [("00" * 16, "not bytes"), (bytes(1 << 21), "at most")],
    ids=["text", "huge"],
)
@pytest.mark.thorough
def test_python_inputs_are_checked(text, reason):
    with pytest.raises(maskc.MaskcError, match=reason):
        maskc.run(encased(), pick("master_key") | {"plaintext": text})
