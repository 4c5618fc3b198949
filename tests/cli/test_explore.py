import json
import os
import pty
import re
import shlex
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from typer.testing import CliRunner

from maskc.cli.commands.explore import command as explore
from maskc.cli.commands.explore.options import numbers, size
from maskc.cli.main import app

SOURCE = """
const TURN = 1;
export fn f(secret s: u16[2]) -> (s: u16[2]) { s = [s[1] ^ (s[0] & (s[1] <<< TURN)), s[0]]; }
"""
BLIF = ".model m\n.inputs a b p\n.outputs y\n.names a b p y\n111 1\n.end\n"
ONE = ("--order", "1", "--scheme", "isw", "--blocks", "1")


@pytest.fixture(autouse=True)
def in_a_folder_with_circuits(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("step.mc", "-it's a $step.mc", "string.mc"):
        Path(name).write_text(SOURCE)
    Path("gates.blif").write_text(BLIF)
    Path("wrong.mc").write_text(SOURCE.replace("<<< TURN", "<<< TURM"))
    Path("folder.svg").mkdir()
    monkeypatch.setattr(explore, "worker_pool", lambda jobs: ThreadPoolExecutor(1))  # for speed


def maskc(*arguments):
    return CliRunner().invoke(app, list(arguments), catch_exceptions=False)


def explored(*arguments):
    return json.loads(maskc("explore", "--json", *arguments).stdout)


@pytest.mark.parametrize(
    ("circuit", "options", "shown"),
    [
        ("-it's a $step.mc", "--define TURN=3 --harden none --name n", "--define TURN=3"),
        ("step.mc", "--rng stm32f4 --rng-base 0x50070000", "--rng-base 0x50070000"),
        ("step.mc", "--random-cost 0", "--random-cost 0"),
        ("step.mc", "--target neon --extension crypto", "--target neon --extension crypto"),
        ("gates.blif", "--public p --rename a=k --reverse b --top m", "--reverse b --rename a=k"),
    ],
)
@pytest.mark.sampled(quick=2)
def test_each_command_gives_its_row(circuit, options, shown):
    found = explored("--order", "1", "--scheme", "isw,bdf", *options.split(), "--", circuit)
    assert len(found["candidates"]) > 2
    for row in found["candidates"]:
        assert shown in row["command"]
        words = shlex.split(row["command"])
        assert set(options.split()) < set(words)
        report = json.loads(maskc(*words[1:], "--json").stdout)
        figures = report | report["exports"][found["entry"]]
        keys = ("cycles", "random_bytes", "code_bytes", "stack_bytes", "security", "notes")
        for key in (
            *keys,
            "instructions",
            "scheme",
            "shares",
            "blocks",
            "refresh",
            "total",
            "flash_bytes",
        ):
            assert row[key] == figures[key]
        assert row["cycles_per_block"] == (
            figures["cycles"] and figures["cycles"] / figures["blocks"]
        )


def test_waits_are_added_for_each_word():
    for row in explored("step.mc", *ONE[:-1], "2", "--rng-period", "80")["candidates"]:
        assert row["paced_cycles"] == row["cycles"] + 20 * row["random_bytes"] > row["cycles"]
        assert row["cycles_per_block"] == row["paced_cycles"] / 2


def test_a_period_is_the_random_cost():
    default, priced, paced = (
        explored("step.mc", *ONE, *words)
        for words in ((), ("--random-cost", "80"), ("--rng-period", "80"))
    )
    asked = [(found["random_cost"], found["rng_period"]) for found in (default, priced, paced)]
    assert asked == [(20, None), (80, None), (80, 80)]
    for found in (default, priced, paced):
        [row] = found["candidates"]
        waits = found["random_cost"] * row["total"]["random_bytes"] // 4
        assert row["cost_per_block"] == row["total"]["cycles"] + waits
        assert (row["paced_cycles"] == row["cycles"]) == (found is not paced)
    assert priced["candidates"][0]["command"] == paced["candidates"][0]["command"]


def test_instructions_rank_where_there_is_no_timing_model():
    arguments = ("step.mc", "--order", "2", "--scheme", "isw,bbp", "--target", "neon64")
    found = explored(*arguments)
    assert found["ranked_by"] == "instructions"
    assert explored("step.mc", *ONE)["ranked_by"] == "cycles"
    for row in found["candidates"]:
        assert row["cycles"] is row["paced_cycles"] is row["cycles_per_block"] is None
        assert row["instructions_per_block"] == row["instructions"] / row["blocks"]
    counts = [row["cost_per_block"] for row in found["candidates"]]
    assert counts == sorted(counts) != counts[::-1]
    table = maskc("explore", *arguments, "--plot", "cost.svg").stdout
    heading, *_, last = (line.split() for line in table.split("\n\n")[0].splitlines()[1:])
    assert last[1 + heading.index("cost")] == f"{round(counts[-1]):,}"
    plot = Path("cost.svg").read_text()
    assert "instructions a block" in plot
    assert "cycle" not in (table + plot).lower()


def test_a_period_needs_a_timing_model():
    result = maskc("explore", "step.mc", *ONE, "--target", "neon64", "--rng-period", "0")
    assert result.exit_code == 2
    assert "--target neon64 has no timing model" in result.stderr


def test_the_table_says_what_the_reports_say():
    arguments = ("step.mc", "--order", "3", "--scheme", "isw,bbp,bdf,ti", "--harden", "precharge")
    result, rows = maskc("explore", *arguments), explored(*arguments)["candidates"]
    assert (result.exit_code, result.stderr) == (0, "")
    assert {row["pareto"] for row in rows} == {True, False}
    lines = result.stdout.splitlines()
    for number, row in enumerate(rows, 1):
        claim = row["security"]
        label = f"{number}*" if row["pareto"] else str(number)
        cells = [
            *(label, row["scheme"], row["shares"], row["blocks"], row["refresh"]),
            *(
                round(row["total"][key] / row["blocks"])
                for key in ("cost", "cycles", "random_bytes")
            ),
            *(
                row["flash_bytes"],
                row["code_bytes"],
                row["stack_bytes"],
                claim["order"],
                claim["model"],
            ),
            *(claim["basis"], claim["transition_order"], claim["transition_basis"]),
        ]
        assert lines[number + 1].replace(",", "").split() == " ".join(map(str, cells)).split()
        assert f"{label:2}  {row['command']}\n" in result.stdout
    for text in (
        *("holds in registers, memory, load-bus, store-bus.", "does not clear the latches"),
        *("bounded-moment is weaker", "ti stops at order 2"),
    ):
        assert text in result.stdout


def test_nothing_fits():
    rows = explored("step.mc", *ONE)["candidates"]
    least = min(row["code_bytes"] for row in rows)
    assert maskc("explore", "step.mc", *ONE, "--max-flash", str(least)).exit_code == 0
    arguments = ("step.mc", *ONE, "--max-flash", str(least - 1), "--max-stack", "1K")
    result = maskc("explore", *arguments, "--plot", "cost.svg")
    assert result.exit_code == 1
    assert "the nearest is row 1 (isw" in result.stderr
    assert f"needs {least} bytes of flash (1 too many)\n" in result.stderr
    assert " 1! " in result.stdout
    assert "over a limit" in Path("cost.svg").read_text()
    assert explored(*arguments)["unmet"] == [{"order": 1, "nearest": 0}]


def test_a_limit_on_the_whole_build():
    [row] = explored("step.mc", *ONE)["candidates"]
    flash = row["flash_bytes"]
    assert maskc("explore", "step.mc", *ONE, "--max-build-flash", str(flash)).exit_code == 0
    arguments = ("step.mc", *ONE, "--max-build-flash", str(flash - 1))
    result = maskc("explore", *arguments)
    assert result.exit_code == 1
    assert f"needs {flash:,} bytes of build flash (1 too many)\n" in result.stderr
    assert explored(*arguments)["candidates"][0]["over"] == ["build_flash"]


def test_a_conjecture_meets_no_order_unless_it_is_allowed():
    arguments = ("step.mc", "--order", "3", "--scheme", "bdf", "--refresh", "every")
    result = maskc("explore", *arguments, "--blocks", "1")
    assert result.exit_code == 1 and "which needs --allow-conjectured" in result.stderr
    assert " 1? " in result.stdout
    allowed = explored(*arguments, "--blocks", "1", "--allow-conjectured")
    assert (allowed["unmet"], allowed["candidates"][0]["pareto"]) == ([], True)


def test_everything_is_refused():
    arguments = ("--order", "3", "--scheme", "bbp", "--refresh", "tight", "--plot", "cost.svg")
    result = maskc("explore", "step.mc", *arguments)
    assert (result.exit_code, result.stderr) == (1, "every candidate for order 3 was refused\n")
    assert "--refresh tight is not sound for --scheme bbp" in result.stdout
    assert not Path("cost.svg").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("step.mc --order 0", "--order 0 is out of range"),
        ("step.mc --order 30-32", "--order 32 is out of range"),
        ("step.mc --order 4-2", "'4-2' is not a small number or a rising range"),
        ("step.mc --order 1,", "'' is not a small number"),
        ("step.mc --order 3 --scheme ti", "no scheme that --scheme names reaches order 3"),
        ("step.mc --order 1 --scheme isw,iws", "--scheme iws is not supported"),
        ("step.mc --order 1 --blocks 129", "--blocks 129 is out of range"),
        ("step.mc --order 1 --refresh none", "--refresh none has no security claim"),
        ("step.mc --order 1 --rng-period -1", "--rng-period -1 is out of range"),
        ("step.mc --order 1 --random-cost -1", "--random-cost -1 is out of range"),
        ("step.mc --order 1 --random-cost 5 --rng-period 6", "but --random-cost is 5"),
        ("step.mc --order 1 --max-build-flash x", "--max-build-flash: 'x' is not a size"),
        ("step.mc --order 1 --rng sam4c --target neon", "is read only by the Cortex-M4"),
        ("step.mc --order 1 --rng sam4c --target rv32", "is read only by the Cortex-M4"),
        ("step.mc --order 1 --max-flash 32Q", "--max-flash: '32Q' is not a size"),
        ("step.mc --order 1 --max-stack -1", "--max-stack: '-1' is not a size"),
        ("step.mc --order 1 --entry g", "there is no export named 'g'"),
        ("step.mc --order 1 --plot a.gif", "cannot tell the format of the plot"),
        ("step.mc --order 1 --plot step.mc/a.svg", "cannot write to"),
        ("step.mc --order 1 --plot folder.svg", "it is not a regular file"),
        ("string.mc --order 1", "would hide the C library's header"),
        ("wrong.mc --order 1", "TURM"),
    ],
)
def test_bad_input_is_refused_once_and_before_any_compile(arguments, message, monkeypatch):
    monkeypatch.delattr(ThreadPoolExecutor, "submit")
    result = maskc("explore", *arguments.split())
    assert (result.exit_code, result.stdout, result.stderr.count("error:")) == (2, "", 1)
    assert message in result.stderr
    assert message in explored(*arguments.split())["error"]["message"]


def test_lists_and_sizes():
    assert numbers("--order", ["7,1-3", "2"]) == (1, 2, 3, 7)
    texts = ("0", "100", "32K", "32 KiB", "1m", "0x8000")
    assert [size("--max-flash", text) for text in texts] == [0, 100, 32768, 32768, 1 << 20, 32768]


@pytest.mark.thorough
def test_a_terminal_shows_progress_and_ctrl_c_ends_all():
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "maskc", "explore", "step.mc", "--order", "1-31", "--json"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=theirs,
        env=os.environ | {"TERM": "xterm"},
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        os.close(theirs)
        shown = b""
        while not re.search(rb"\d/\d", shown):
            shown += os.read(ours, 4096)
        os.killpg(process.pid, signal.SIGINT)  # as a terminal does
        # Workers hold the pipe open, so it ends only once they have.
        output = process.communicate(timeout=60)[0]
    shown += os.read(ours, 1 << 16)
    os.close(ours)
    assert process.returncode == 130
    assert json.loads(output)["error"]["message"] == "interrupted by SIGINT"
    assert b"compiling" in shown
    assert b"error: interrupted" in shown
    assert b"Traceback" not in shown
