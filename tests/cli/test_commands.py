import json
import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from helpers.modes import TOY
from helpers.sources import SIMON
from maskc import pipeline
from maskc.cli.main import app
from maskc.frontend.load import load_circuit
from maskc.ir import source_tests
from maskc.options import Options
from maskc.support.errors import CheckError

KEY, BLOCK = "key=000102030405060708090a0b0c0d0e0f", "plaintext=0011223344556677"


@pytest.fixture(autouse=True)
def in_a_folder_with_simon(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "simon.mc").write_text(SIMON)


def maskc(*arguments):
    return CliRunner().invoke(app, list(arguments), catch_exceptions=False)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_compile_writes_the_files_and_needs_no_toolchain(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    result = maskc("compile", "simon.mc", "--order", "2", "--scheme", "isw", "-o", "out")
    assert result.exit_code == 0
    assert "order 2 in the register-probing model (proved)" in result.stdout
    assert "refresh at simon.mc:7:23" in result.stdout
    files = contents(tmp_path / "out")
    assert {"simon_kernel.S", "simon.c", "simon.h", "simon.json"} < set(files)
    assert {"maskc.h", "maskc_chacha8.h", "maskc_chacha20.h"} < set(files)
    report = json.loads(files["simon.json"])
    wanted = {"format": 1, "circuit": "simon", "target": "cortex-m4", "scheme": "isw", "shares": 3}
    assert wanted.items() <= report.items()
    as_json = maskc(
        "compile", "simon.mc", "--shares", "3", "--scheme", "isw", "-o", "out", "--json"
    )
    assert json.loads(as_json.stdout) == report


@pytest.mark.parametrize(
    "stage", [step.name for step in pipeline.passes(Options(scheme="isw"), "")]
)
def test_every_stage_prints(stage, tmp_path):
    result = maskc("compile", "simon.mc", "--emit", stage)
    assert result.exit_code == 0
    assert "encrypt" in result.stdout
    assert stage in " ".join(maskc("compile", "--help").stdout.split("--emit")[1].split())
    assert list(contents(tmp_path)) == ["simon.mc"]


def test_run_prints_only_the_outputs_on_stdout():
    result = maskc("run", "simon.mc", "--shares", "3", KEY, BLOCK)
    assert (result.exit_code, result.stdout) == (0, "ciphertext=db2176a68f8fe30d\n")
    assert "cycles" in result.stderr


def test_run_takes_one_block_or_all():
    result = maskc(
        "run",
        "simon.mc",
        "--blocks",
        "2",
        "--json",
        KEY,
        "plaintext=0x0000000000000000 0011223344556677",
    )
    found = json.loads(result.stdout)["outputs"]["ciphertext"]
    assert found[16:] == "db2176a68f8fe30d" != found[:16]


def test_run_without_ports_runs_the_tests(tmp_path):
    assert maskc("run", "simon.mc", "--blocks", "3").stdout.endswith("1 passed, 0 failed\n")
    (tmp_path / "wrong.mc").write_text(SIMON.replace("db21", "0000"))
    result = maskc("run", "wrong.mc")
    assert result.exit_code == 1
    assert "FAILED: encrypt at wrong.mc:21" in result.stdout
    assert "found    ciphertext=db2176a68f8fe30d" in result.stdout


def test_gadget():
    found = json.loads(maskc("gadget", "gpss", "--shares", "4", "--json").stdout)
    assert [found[key] for key in ("ni", "sni", "free_sni", "pini")] == [True, True, False, False]
    assert (found["gadget"], found["cost"]["randoms"], found["order"]) == ("g4", 5, 3)
    text = maskc("gadget", "linear-refresh", "--shares", "3").stdout
    assert "SNI:         no, with 2 probes:\n    a0 + r0\n    c1 = a1 + r0\n" in text
    late = maskc("gadget", "isw", "--shares", "16", "--timeout", "0", "--json")
    assert (late.exit_code, json.loads(late.stdout)["sni"]) == (0, None)


def test_a_usage_error_is_json_too():
    command = [sys.executable, "-m", "maskc", "run", "simon.mc", "--shares", "many", "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 2
    assert "--shares" in json.loads(done.stdout)["error"]["message"]


@pytest.mark.parametrize("command", ["compile", "verify", "gadget"])
def test_a_missing_argument(command):
    result = maskc(command)
    assert (result.exit_code, "Missing argument" in result.stderr) == (2, True)


def test_list():
    assert "g8bad (8): flawed" in (text := maskc("list").stdout)
    assert "encrypt(round_keys: u8[11][16], plaintext: u8[16])" in text
    assert {"aes128", "aes_sbox"} <= set(json.loads(maskc("list", "--json").stdout)["circuits"])


@pytest.mark.thorough
def test_the_catalogue_is_up_to_date():
    """`make generated` writes it again."""
    tool = runpy.run_path(Path(__file__).parents[2] / "tools" / "catalogue.py")
    assert json.loads(maskc("list", "--json").stdout)["circuits"] == tool["catalogue"]()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("compile aes-128 -o out", "did you mean 'aes128'"),
        ("compile simon -o out", "did you mean 'simon.mc'"),
        ("compile missing.mc -o out", "cannot read 'missing.mc'"),
        ("compile . -o out", "cannot read"),
        ("compile simon.mc", "add -o DIR"),
        ("compile simon.mc -o simon.mc", "cannot write"),
        ("compile simon.mc --emit shars", "did you mean 'shares'"),
        ("compile simon.mc -o out --shares 33", "the nearest is --shares 32"),
        ("compile simon.mc -o out --random-cost -1", "the nearest is --random-cost 0"),
        ("run simon.mc --random-cost 10001", "the nearest is --random-cost 10000"),
        ("compile simon.mc -o out --blocks 0", "the nearest is --blocks 1"),
        ("compile simon.mc -o out --shares 3 --order 3", "only one of the two"),
        ("compile simon.mc -o out --scheme nonesuch", "auto (or isw, pini"),
        ("compile simon.mc -o out --name maskc", "reserved"),
        (f"run simon.mc {KEY}", "encrypt takes key, plaintext"),
        (f"run simon.mc {KEY} plaintext=00", "'plaintext' needs 8 bytes"),
        (f"run simon.mc {KEY} plaintext=0", "odd number"),
        (f"run simon.mc {KEY} {KEY}", "given twice"),
        ("compile simon.mc -o out --scheme bbp --refresh tight", "use --refresh typed"),
        ("gadget g4 --shares 8", "the nearest is --shares 4"),
        ("compile simon.mc -o out --scheme gpss", "--shares is not given"),
        ("gadget pool", "each build is proved whole"),
        ("gadget isww", "did you mean 'isw'"),
        ("run simon.mc 0011", "not PORT=HEX"),
        ("run simon.mc --entry decrypt", "no export named 'decrypt'"),
    ],
)
def test_bad_usage(line, message, tmp_path):
    result = maskc(*line.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
    assert list(contents(tmp_path)) == ["simon.mc"]
    assert set(json.loads(maskc(*line.split(), "--json").stdout)["error"]) == {"message", "hint"}


def test_run_without_a_toolchain_says_how_to_get_one(monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("MASKC_TOOLCHAIN", "gcc")
    result = maskc("run", "simon.mc")
    assert result.exit_code == 2
    assert "pip install ziglang" in result.stderr


def test_a_failed_compile_keeps_earlier_files(tmp_path):
    maskc("compile", "simon.mc", "-o", "out")
    before = contents(tmp_path / "out")
    (tmp_path / "simon.mc").write_text(SIMON.replace("<<< 8", "<<< x"))
    result = maskc("compile", "simon.mc", "-o", "out", "--json")
    assert result.exit_code == 2
    assert result.stderr.startswith("simon.mc:7:32: error: ")
    assert json.loads(result.stdout)["error"]["line"] == 7
    assert contents(tmp_path / "out") == before


def test_a_failed_self_check_is_status_1(tmp_path, monkeypatch):
    def reject(_):
        raise CheckError("rejected")

    monkeypatch.setattr(pipeline, "check_sharing", reject)
    result = maskc("compile", "simon.mc", "-o", "out")
    assert (result.exit_code, (tmp_path / "out").exists()) == (1, False)


@pytest.mark.thorough
def test_the_same_input_gives_the_same_bytes(tmp_path):
    for seed, source in (("1", "simon.mc"), ("2", str(tmp_path / "simon.mc"))):
        for circuit in (source, "aes128"):
            command = [sys.executable, "-m", "maskc", "compile", circuit, "-o", seed]
            environment = os.environ | {"PYTHONHASHSEED": seed, "LC_ALL": "C"}
            subprocess.run(command, env=environment, check=True, capture_output=True)
    assert contents(tmp_path / "1") == contents(tmp_path / "2")
    assert not any(b"/circuits" in text for text in contents(tmp_path / "1").values())


def test_help_does_not_load_the_compiler():
    command = [sys.executable, "-X", "importtime", "-m", "maskc", "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "typer" in imports
    assert not any(name in imports for name in ("antlr4", "networkx", "jinja2", "unicorn"))
    assert "maskc.support.documents" not in imports


def test_a_compile_does_not_load_the_reader_of_documents():
    command = [sys.executable, "-X", "importtime", "-m", "maskc", "compile", "simon.mc", "-o", "a"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "maskc.pipeline" in imports
    assert "maskc.support.documents" not in imports


def test_run_times_a_build_against_a_generator():
    def run(*options):
        return json.loads(maskc("run", "simon.mc", KEY, BLOCK, "--json", *options).stdout)

    stream, polled = run("--rng-period", "200"), run("--rng-period", "200", "--rng", "sam4c")
    assert stream["outputs"] == polled["outputs"] == {"ciphertext": "db2176a68f8fe30d"}
    facts = stream["report"]["exports"]["encrypt"]
    assert stream["cycles"] == facts["cycles"] + 50 * facts["random_bytes"]
    assert 50 * facts["random_bytes"] < polled["cycles"] == polled["pace"]["cycles"]["encrypt"]
    assert polled["cycles"] > run("--rng", "sam4c", "--rng-base", "0x40090000")["cycles"]
    told = maskc("run", "simon.mc", "--rng", "sam4c", "--rng-period", "200").stderr
    assert f"every 200: encrypt {polled['cycles']:,}" in told


@pytest.mark.parametrize("command", [("compile", "simon.mc", "-o", "out"), ("run", "simon.mc")])
def test_the_summary_leads_with_bytes_to_bytes(command):
    data = json.loads(maskc(*command, "--random-cost", "35", "--json").stdout)
    report, result = data.get("report", data), maskc(*command, "--random-cost", "35")
    total = report["exports"]["encrypt"]["total"]
    heading, row, price, flash = (result.stderr or result.stdout).splitlines()[1:5]
    figures = [f"{total[key]:,}" for key in ("cost", "cycles", "random_bytes")]
    assert heading.split()[:5] == ["bytes", "to", "bytes", "cost", "cycles"]
    assert row.split() == ["encrypt", *figures, "plaintext", "ciphertext"]
    assert "cycles plus 35 for each random word" in price
    assert f"{report['flash_bytes']:,} bytes of flash" in flash


def test_compile_names_instructions_where_there_is_no_timing_model(tmp_path):
    told = maskc("compile", "simon.mc", "--target", "neon64", "-o", "out").stdout
    cost = json.loads((tmp_path / "out" / "simon.json").read_text())["exports"]["encrypt"]
    heading, row = (line.split() for line in told.splitlines()[5:7])
    assert (heading[2], row[:2]) == ("instructions", ["encrypt", f"{cost['instructions']:,}"])
    assert "cycle" not in told.lower()


@pytest.mark.parametrize(("circuit", "mode"), [("toy.mc", "gcm"), ("tet", "encase")])
@pytest.mark.thorough
def test_an_extension_reaches_the_builds_of_a_mode(tmp_path, circuit, mode):
    (tmp_path / "toy.mc").write_text(TOY)
    options = "--target", "neon", "--extension", "crypto", "--shares", "1", "--mode", mode
    assert ", neon+crypto, " in maskc("compile", circuit, *options, "-o", "out").stdout
    kernels = [path.read_text() for path in (tmp_path / "out").glob("*_kernel.S")]
    assert {"Target neon, extension crypto," in text for text in kernels} == {True}


def test_run_gives_the_costs_of_the_report(target):
    found = json.loads(maskc("run", "simon.mc", KEY, BLOCK, "--target", target, "--json").stdout)
    cost = found["report"]["exports"]["encrypt"]
    assert (found["cycles"], found["instructions"]) == (cost["cycles"], cost["instructions"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--rng-period", "-1"], "--rng-period -1 is out of range"),
        (["--target", "neon64", "--rng-period", "40"], "--target neon64 has no timing model"),
        (["--extension", "crypto"], "use --target neon or --target neon64"),
        (["--target", "neon", "--extension", "sve"], "--extension sve is not supported"),
        (["--rng", "sam4c", "--rng-base", "4000h"], "'4000h' is not a number"),
        (["--define", "ROUNDS"], "'ROUNDS' is not NAME=V"),
        (["-D", "ROUNDS=1", "-D", "ROUNDS=2"], "defined twice"),
        (["-D", "ROUNDS=one"], "'one' is not a number"),
    ],
)
def test_bad_generators_and_definitions(arguments, message):
    result = maskc("run", "simon.mc", *arguments)
    assert result.exit_code == 2 and message in result.stderr


def test_the_source_s_tests_do_not_apply_to_other_constants():
    result = maskc("run", "aes128", "-D", "ROUNDS=1")
    assert result.exit_code == 2 and "do not apply with --define" in result.stderr


MASK = """const K = 1;
export fn f(secret x: u8) -> (y: u8) { y = x ^ K; }
export fn g(secret y: u8) -> (z: u8) { z = ~y; }
test f(x = "00") -> (y = "01");
"""


@pytest.mark.parametrize(
    ("test", "status", "said"),
    [
        ('f(x = "02") -> (y = "02")', 1, "the test of 'f' fails: expected y=02, found 03"),
        ('g(x = "00") -> (z = "ff")', 1, "the test of 'g' fails: expected z=ff, found fe"),
        ('f(x = "00 02") -> (y = "01")', 1, "the test of 'f' fails in block 1"),
        ('f(x = "00 02") -> (y = "01 03 00")', 2, "'x' needs 1 byte, or 3 for all 3 blocks"),
    ],
)
@pytest.mark.parametrize("command", ["compile f.mc -o out", "build", "build --check"])
def test_a_false_test_stops_a_build(tmp_path, monkeypatch, command, test, status, said):
    monkeypatch.setenv("PATH", "")
    (tmp_path / "f.mc").write_text(f"{MASK}test {test};")
    (tmp_path / "maskc.toml").write_text('[builds.f]\ncircuit = "f.mc"\noutput = "out"\n')
    result = maskc(*command.split())
    assert result.exit_code == status
    assert f"f.mc:5:6: error: {said}" in result.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("test", "options"),
    [
        ('f(x = "00 02") -> (y = "01 03")', "-o out"),
        ('f(x = "00") -> (y = "ff")', "-o out --define K=2"),
        ('f(x = "00") -> (y = "ff")', "--emit circuit"),
    ],
)
def test_a_test_that_holds_or_does_not_apply_stops_nothing(tmp_path, test, options):
    (tmp_path / "f.mc").write_text(f"{MASK}test {test};")
    assert maskc("compile", "f.mc", *options.split()).exit_code == 0


def test_the_tests_of_a_built_in_circuit_cost_no_time(monkeypatch):
    monkeypatch.setattr(source_tests, "evaluate_calls", None)
    circuit = load_circuit("aes_sbox")
    assert circuit.tests
    source_tests.check_tests(circuit)
