"""Status 1 is a failed check. Whatever else ends a command gives one line, and 2 or a signal's."""

import json
import os
import resource
import subprocess
import sys
from pathlib import Path

import pytest

import maskc
from helpers.projects import configure, table

PRELUDE = """
import ctypes, os, signal, sys, time
from maskc.__main__ import main

def ctrl_c():
    signal.raise_signal(signal.SIGINT)

def on_import(module, action):
    sys.addaudithook(lambda event, what: event == "import" and what[0] == module and action())

def instead_of_listing(action):
    sys.modules["maskc.cli.commands.catalogue"] = module = type(sys)("catalogue")
    module.list_command = action

def throw(error):
    raise error

class Finalised:
    def __del__(self):
        ctrl_c()

class Converted:
    _as_parameter_ = property(lambda _: ctrl_c())
"""
SOLVING = """
import threading, z3
from maskc.logic.synthesis import solver

# Factors of a prime, which take z3 all the steps that it is given.
problem = '''(declare-const a (_ BitVec 64)) (declare-const b (_ BitVec 64))
(assert (and (bvult a #x0000000100000000) (bvult b #x0000000100000000)))
(assert (= (bvmul a b) #x1fffffffffffffff))'''
solver._problem, check = lambda *_: problem, z3.Solver.check

def interrupted_check(self):
    threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
    answer = check(self)
    time.sleep(1)
    return answer

z3.Solver.check = interrupted_check
instead_of_listing(lambda: solver.solve_factors(0, None, 0, 300_000))
"""


@pytest.fixture(autouse=True)
def in_a_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    configure(table())


def run(line, setup="", limit=None, **streams):
    return subprocess.run(
        [sys.executable, "-c", f"{PRELUDE}\n{setup}\nmain()", *line.split()],
        preexec_fn=limit and (lambda: resource.setrlimit(limit[0], (limit[1], limit[1]))),
        text=True,
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams,
    )


def assert_one_line(done, status, words):
    assert (done.returncode, done.stderr.count("\n")) == (status, 1), done.stderr
    assert done.stderr.startswith("error: ") and words in done.stderr


@pytest.mark.parametrize(
    ("action", "status", "words"),
    [
        ("throw(ValueError('two\\nlines'))", 2, "unexpected ValueError: two lines"),
        ("throw(EOFError())", 2, "EOFError"),
        ("bytes(1 << 60)", 2, "out of memory"),
        ("ctrl_c()", 130, "interrupted by SIGINT"),
        ("signal.raise_signal(signal.SIGTERM)", 143, "interrupted by SIGTERM"),
        ("(Finalised() is None, time.sleep(60), print('went on'))", 130, "SIGINT"),
        ("ctypes.CDLL(None).abs(Converted())", 130, "SIGINT"),
    ],
)
def test_a_command_that_cannot_finish(action, status, words):
    done = run("list --json", f"instead_of_listing(lambda: {action})")
    assert_one_line(done, status, words)
    assert words in json.loads(done.stdout)["error"]["message"]


@pytest.mark.parametrize(
    ("action", "status", "words"),
    [("ctrl_c", 130, "SIGINT"), ("lambda: throw(ImportError('broken'))", 2, "install maskc again")],
)
def test_a_start_that_cannot_finish(action, status, words):
    assert_one_line(run("--version", f"on_import('typer', {action})"), status, words)


def test_the_solver_does_not_swallow_ctrl_c():
    assert_one_line(run("list", SOLVING), 130, "SIGINT")


@pytest.mark.parametrize("line", ["--help", "--version", "gadget isw --json"])
def test_output_that_cannot_be_written(line):
    with Path("full").open("w") as file:
        done = run(line, limit=(resource.RLIMIT_FSIZE, 4), stdout=file)
    assert_one_line(done, 2, "File too large")
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as pipe:
        assert_one_line(run(line, stdout=pipe), 2, "the pipe for the output was closed")
        assert run(line, stdout=pipe, stderr=pipe).returncode == 2


def test_no_room_for_temporary_files():
    done = run("run gate.mc a=01000000 b=01000000", limit=(resource.RLIMIT_FSIZE, 4096))
    assert_one_line(done, 2, "File too large")


def test_a_crash_leaves_no_earlier_junit_report_in_place():
    setup = "from maskc import api; api.compile = lambda *_: 1 / 0"
    assert_one_line(run("build --jobs 1 --junit report.xml", setup), 2, "ZeroDivisionError")
    assert '<error message="unexpected ZeroDivisionError' in Path("report.xml").read_text()


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, the limit is not enforced")
@pytest.mark.parametrize("circuit", ["gate.mc", pytest.param("aes128", marks=pytest.mark.slow)])
def test_verify_with_little_address_space(circuit):
    maskc.compile(circuit).write("out")
    done = run("verify out", limit=(resource.RLIMIT_AS, 1_200_000 << 10))
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, the limit is not enforced")
def test_no_room_for_the_emulator():
    done = run("run gate.mc a=01000000 b=01000000", limit=(resource.RLIMIT_AS, 500_000 << 10))
    assert_one_line(done, 2, "of memory")


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, the limit is not enforced")
def test_no_room_for_numpy():
    assert_one_line(run("leakage out", limit=(resource.RLIMIT_AS, 100_000 << 10)), 2, "of memory")
