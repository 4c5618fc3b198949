"""Follow the tutorial as a reader does: save its files, make its edits, run its commands."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

TUTORIAL = (Path(__file__).parents[1] / "docs" / "tutorial.md").read_text(encoding="utf-8")
FAILURE = re.compile(r"^FAILED: |: error: ", re.M)


def edited(text, diff):
    old, new = (
        "".join(line[1:] for line in diff.splitlines(keepends=True) if line[0] == sign)
        for sign in "-+"
    )
    assert text.count(old) == 1
    return text.replace(old, new)


def check_session(session, folder):
    command, shown = session.split("\n", 1)
    prompt, program, *arguments = shlex.split(command)
    assert (prompt, program) == ("$", "maskc")
    line = [sys.executable, "-m", "maskc", *arguments]
    result = subprocess.run(line, cwd=folder, capture_output=True, text=True, check=False)
    printed = result.stdout + result.stderr
    pattern = r"(?:.*\n)+".join(map(re.escape, re.split(r"^\.\.\.\n", shown, flags=re.M)))
    assert re.fullmatch(pattern, printed), f"{command} now prints:\n{printed}"
    assert result.returncode == bool(FAILURE.search(shown))


@pytest.mark.thorough
def test_the_tutorial(tmp_path):
    blocks = re.findall(r"^```(\w*) ?(\S*)\n(.*?)^```", TUTORIAL, re.S | re.M)
    assert {kind for kind, _, _ in blocks} == {"mc", "diff", "console"}
    for kind, name, text in blocks:
        file = tmp_path / name
        if kind == "console":
            check_session(text, tmp_path)
        else:
            file.write_text(text if kind == "mc" else edited(file.read_text(), text))
