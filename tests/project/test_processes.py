"""Real processes: the same bytes from each, and whole files however one ends."""

import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import pytest

import maskc
from helpers.projects import (
    FOLDER_LIST,
    MANIFEST,
    build,
    configure,
    problems,
    status_if_stopped,
    table,
    tree,
)
from helpers.sources import SIMON
from maskc.cli.commands.build import build_command
from maskc.project import compiling
from maskc.project.config import read_project
from maskc.project.run import run_project

COMMAND = [sys.executable, "-m", "maskc", "build"]
OLD = table("a") + table("b", output="dropped")
NEW = table("a", shares=3) + table("c", output="added")


@pytest.mark.thorough
def test_the_same_bytes_anywhere(tmp_path):
    runs = {
        "first": ({"PYTHONHASHSEED": "1", "LC_ALL": "C", "PYTHONUTF8": "0", "TZ": "UTC"}, "1"),
        "zwëiter ort/deep": ({"PYTHONHASHSEED": "2", "LC_ALL": "C.UTF-8", "TZ": "XXX-14"}, "3"),
    }
    for name, (environment, jobs) in runs.items():
        folder = tmp_path / name
        (folder / "lib").mkdir(parents=True)
        (folder / "lib/simon.mc").write_text(f"// Grégoire\n{SIMON}", encoding="utf-8")
        simon = table('"sïmon"', circuit="lib/simon.mc", shares=3)
        neon = table("neon", circuit="tet_f", output="n", target="neon", scheme="gpss", shares=4)
        configure(table(), simon, neon, folder=folder)
        where = ["--config", str(folder)] if jobs == "3" else []
        subprocess.run(
            [*COMMAND, "--jobs", jobs, *where],
            cwd=tmp_path if where else folder,
            env=os.environ | environment,
            capture_output=True,
            check=True,
        )
    first, second = (tree(tmp_path / name) for name in runs)
    assert {"out/simon_kernel.S", "n/tet_f_kernel.S", FOLDER_LIST} < first.keys()
    assert first == second
    telltales = tmp_path.name, str(Path(maskc.__file__).parents[2]), time.strftime("%Y-%m")
    assert [f for f, data in first.items() for text in telltales if text.encode() in data] == []


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, file names are always Unicode")
def test_a_path_that_the_locale_cannot_spell():
    configure(table(output="ë"))
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0"}
    done = subprocess.run(COMMAND, env=environment, capture_output=True, text=True)
    assert (done.returncode, "use a UTF-8 locale" in done.stderr) == (2, True)


@pytest.fixture
def compiled_once(monkeypatch):
    """These tests repeat the writing, which is what they are about."""
    compile_build = compiling.compile_build
    made = {}

    def remembered(build, verify):
        if build.options not in made:
            made[build.options] = compile_build(build, verify)
        return made[build.options]

    monkeypatch.setattr(compiling, "compile_build", remembered)


def restore(files):
    for folder in ("out", "dropped", "added"):
        shutil.rmtree(folder, ignore_errors=True)
    for name, data in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_bytes(data)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.sampled(quick=0, more=1)
def test_an_interruption_at_each_step(number, compiled_once):
    configure(OLD)
    build()
    Path("out/mine.h").write_text("mine")
    Path("out/.mine.maskc-draft").write_text("mine")
    old = tree()
    configure(NEW)
    start = tree()
    build()
    new = tree()
    for step in count(1):
        restore(start)
        status = status_if_stopped(
            lambda: build_command(None, [], False, False, None, 1).status, step, number
        )
        if status == 0:
            break
        if number != signal.SIGKILL:
            assert (status, tree()) == (128 + number, new)
            continue
        assert status == -number
        for name, data in tree().items():
            if not name.endswith((MANIFEST, FOLDER_LIST, ".maskc-draft")):
                assert data in (old.get(name), new.get(name))
        # The next run tidies up, whether it is for the same builds or for the earlier ones.
        builds, expected = (OLD, old) if step % 2 else (NEW, new)
        configure(builds)
        assert problems() == []
        assert tree() == expected
    assert step > 30


def test_a_write_that_fails_halfway_changes_nothing():
    configure(OLD)
    build()
    configure(NEW)
    before = tree()
    done = subprocess.run(
        [*COMMAND, "--jobs", "1"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (6000, 6000)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, tree()) == (2, before)
    assert "File too large" in done.stderr


STALLED = """
import os, time
from maskc import api
from maskc.__main__ import main
api.compile = lambda *_: (os.write(1, b"%d\\n" % os.getpid()), time.sleep(100))
if __name__ == "__main__":
    main()
"""


@pytest.mark.parametrize(
    ("victim", "number", "status", "words"),
    [
        ("all", signal.SIGINT, 130, "error: interrupted by SIGINT"),
        ("parent", signal.SIGTERM, 143, "error: interrupted by SIGTERM"),
        ("parent", signal.SIGKILL, -9, ""),
        ("worker", signal.SIGKILL, 2, "error: a worker process died"),
    ],
)
@pytest.mark.sampled(quick=0)
def test_a_signal_while_compiling(victim, number, status, words, tmp_path_factory):
    configure(OLD)
    (script := tmp_path_factory.mktemp("script") / "stalled.py").write_text(STALLED)
    command = [sys.executable, script, "build", "--jobs", "2"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as run:
        workers = [int(run.stdout.readline()) for _ in range(2)]
        victims = {"all": [*workers, run.pid], "parent": [run.pid], "worker": workers[1:]}
        for process in victims[victim]:
            os.kill(process, number)
        _, errors = run.communicate(timeout=30)  # the pipes stay open while a worker lives
    assert (run.returncode, errors.startswith(words), "Traceback" in errors) == (
        status,
        True,
        False,
    )
    assert sorted(tree()) == ["gate.mc", "maskc.toml"]


def test_a_caller_can_bring_an_executor():
    class Counting(ThreadPoolExecutor):
        jobs = 0

        def submit(self, *arguments):
            self.jobs += 1
            return super().submit(*arguments)

    configure(OLD)
    with Counting(1) as executor:
        assert run_project(read_project(Path("maskc.toml")), executor=executor).passed
    assert (executor.jobs, problems("--check")) == (2, [])
