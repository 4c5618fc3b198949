"""What users wrote for the first release still works.

format1/project has files of that release and examples from its manual, and must never be edited.
Its build folders are tested in verify/test_format_1.py.
"""

import json
import runpy
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

import maskc
from helpers.bench import Bench, build
from maskc.cli.main import app

PROJECT = Path(__file__).parent / "format1" / "project"
EXAMPLES = PROJECT / "examples"


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.mc")), ids=lambda path: path.stem)
def test_a_circuit_gives_its_known_answers(path):
    circuit = maskc.load(path)
    assert circuit.tests
    for test in circuit.tests:
        assert maskc.evaluate(circuit, test.inputs, test.export) == test.expected


@pytest.mark.thorough
def test_a_project_builds_within_its_budgets_after_its_one_upgrade_step(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(PROJECT, tmp_path / "project"))
    text = Path("maskc.toml").read_text()
    assert text.count("min_order = 31") == 2
    upgraded = text.replace("min_order = 31", "min_order = 31\nallow_conjectured = true")
    Path("maskc.toml").write_text(upgraded)
    done = CliRunner().invoke(app, ["build", "--json"], catch_exceptions=False)
    assert done.exit_code == 0, done.stdout
    assert len(json.loads(done.stdout)["builds"]) == 12


@pytest.mark.thorough
def test_a_c_program_encrypts():
    generator = """
        #include <stdint.h>
        int trng_read(uint32_t *word) { static uint32_t n; *word = n += 0x9e3779b9; return 0; }"""
    extra = {"caller.c": (EXAMPLES / "encrypt_block.c").read_text(), "trng.c": generator}
    emulator = Bench(build("aes128"), extra=extra, flags=["-Wall", "-Werror"]).emulator
    block = emulator.allocate(bytes(range(0, 256, 17)))
    assert emulator.call("set_key", emulator.allocate(bytes(range(16)))) == 0
    assert emulator.call("encrypt_block", block, block) == 0
    assert emulator.read(block, 16).hex() == "69c4e0d86a7b0430d8cdb78070b4c55a"


@pytest.mark.thorough
def test_a_python_program_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(EXAMPLES / "use_the_api.py")
    assert (tmp_path / "out" / "aes128.h").is_file()


def test_stored_shares_load():
    """Shares are d byte strings back to back, whose XOR is the value."""
    bench = Bench(build((EXAMPLES / "simon.mc").read_text(), shares=3))
    [name, *_] = (name for name, port in bench.report["ports"].items() if port["secret"])
    size = bench.report["ports"][name]["bytes"]
    stored = b"\x5a" * size + bytes(range(size)) + b"\x5a" * size
    bench.call(f"{name}_from_shares", port := bench.port(name), bench.unaligned(stored))
    assert bench.decode(name, port) == bytes(range(size))
