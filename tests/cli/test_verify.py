"""`maskc verify`, as a user runs it."""

import contextlib
import json
import os
import subprocess
import sys

import pytest

from helpers.bench import build
from helpers.sources import SIMON

COMMAND = [sys.executable, "-m", "maskc", "verify"]


def verify(*arguments):
    return subprocess.run([*COMMAND, *arguments], capture_output=True, text=True, check=False)


@pytest.fixture
def folder(tmp_path):
    build(SIMON, harden="none").write(tmp_path)
    return tmp_path


@pytest.mark.thorough
def test_a_sound_build_passes_and_its_leaks_are_listed(folder):
    done = verify(folder)
    assert (done.returncode, done.stderr) == (0, "")
    assert "derived: order 1 in the register-probing model (proved)" in done.stdout
    assert "order 1 leaks" in done.stdout and "shares 0 and 1 meet in" in done.stdout
    assert done.stdout.endswith("circuit: verified\n")


@pytest.mark.thorough
def test_a_finding_names_the_line_the_instruction_and_the_source(folder):
    path = folder / "circuit_kernel.S"
    lines = path.read_text().split("\n")
    index = next(n for n, line in enumerate(lines) if "and.w" in line)
    lines[index] = lines[index].replace("and.w", "orr.w")
    path.write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    done = verify(folder)
    assert done.returncode == 1
    assert f"{path}:{index + 1}: masking unfinished in encrypt" in done.stdout
    assert "orr.w" in done.stdout and "(from circuit.mc:7)" in done.stdout
    data = json.loads(verify(folder, "--json").stdout)
    [result] = data["builds"]
    assert (data["passed"], result["status"]) == (False, "failed")
    assert result["findings"][0]["locations"][0]["line"] == index + 1
    assert result["checks"]["key_refresh"]["masking"] == "passed"


@pytest.mark.thorough
def test_bad_input_is_status_2(folder):
    (folder / "empty").mkdir()
    (folder / "circuit.c").unlink()
    for path, message in (("none", "is not a folder"), ("empty", "no build"), ("", "cannot read")):
        done = verify(folder / path)
        assert done.returncode == 2 and message in done.stderr and "Traceback" not in done.stderr


def test_a_build_without_its_hints_does_not_pass_beside_another(folder):
    build(SIMON, name="other").write(folder)
    (folder / "other.hints.json").unlink()
    done = verify(folder)
    assert done.returncode == 2 and "other.hints.json" in done.stderr


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a pseudo-terminal")
@pytest.mark.thorough
def test_a_terminal_gets_a_progress_bar(folder):
    ours, theirs = os.openpty()
    environment, shown = os.environ | {"TERM": "xterm"}, b""
    with subprocess.Popen(
        [*COMMAND, folder], stdout=subprocess.PIPE, stderr=theirs, env=environment
    ):
        os.close(theirs)
        with os.fdopen(ours, "rb", buffering=0) as terminal, contextlib.suppress(OSError):
            while chunk := terminal.read(4096):
                shown += chunk
    assert b"circuit: " in shown and b"100%" in shown
