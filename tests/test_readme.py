"""Every command that the README shows is run: here, or by `.ci/run` if it sets up or tests."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
BLOCKS = re.findall(r"```sh\n(.*?)```", (ROOT / "README.md").read_text(encoding="utf-8"), re.S)
COMMANDS = [shlex.split(line, comments=True) for block in BLOCKS for line in block.splitlines()]


def test_ci_runs_those_that_are_not_maskc():
    script = (ROOT / ".ci/run").read_text(encoding="utf-8")
    others = [" ".join(words) for words in COMMANDS if words[0] != "maskc"]
    assert others
    assert [
        each for each in others if not re.search(rf"^(\w+=\w+ )?{each}($| \|)", script, re.M)
    ] == []


@pytest.mark.thorough
def test_the_others_succeed_in_their_order(tmp_path):
    for folder in ("examples", "generated"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for file in ("maskc.toml", "maskc.outputs.json"):
        shutil.copy(ROOT / file, tmp_path)
    printed = {}
    for words in (words for words in COMMANDS if words[0] == "maskc"):
        command = [sys.executable, "-m", *words]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert done.returncode == 0, (words, done.stdout, done.stderr)
        printed.setdefault(words[1], done.stdout)
    assert printed["run"] == "ciphertext=69c4e0d86a7b0430d8cdb78070b4c55a\n"
    assert printed["verify"].endswith("aes128: verified\n")
