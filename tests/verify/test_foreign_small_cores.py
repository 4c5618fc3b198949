"""Other people's code for the Cortex-M0+ and RV32."""

import json
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from helpers.foreign import AND_ARGUMENTS, described, judged
from helpers.spelling import spelt
from helpers.targets import SMALL_CORES, only_small
from maskc.cli.main import app

M0, RV = SMALL_CORES
A = AND_ARGUMENTS[1]
CLEAR = "ldr r7, [sp]; str r7, [sp]; cmp r7, r7"
"""The word at sp must be public."""


def dom(target, between="", cross_first=False):
    """The domain-oriented AND on two shares, with `between` after each instruction."""
    steps = []

    def loaded(register, place):
        return [f"subs {register}, r7, r7"] * bool(between) + [f"ldr {register}, {place}"]

    def product(register, i, j):
        return [
            *loaded(register, f"[r1, #{4 * i}]"),
            *loaded("r6", f"[r2, #{4 * j}]"),
            f"ands {register}, r6",
        ]

    for i in (0, 1):
        steps += *product("r4", i, i), *product("r5", i, 1 - i), *loaded("r6", "[r3]")
        steps += ("eors r4, r5", "eors r4, r6") if cross_first else ("eors r5, r6", "eors r4, r5")
        steps.append(f"str r4, [r0, #{4 * i}]")
    body = "".join(f"{step}; {between}; " for step in steps)
    if target == M0:
        return f"push {{r3-r7, lr}}; {body} pop {{r3-r7, pc}}"
    return spelt(target, f"sub sp, #16; str r3, [sp]; {body} add sp, #16; bx lr")


@pytest.mark.parametrize(
    ("how", "values", "transitions"),
    [((), "secure", "leaks"), ((CLEAR,), "secure", "secure"), ((CLEAR, True), "leaks", "leaks")],
    ids=["plain", "cleared", "cross products first"],
)
@only_small
def test_the_domain_oriented_and(tmp_path, target, how, values, transitions):
    path = described(tmp_path, dom(target, *how), target=target)
    for against, verdict in (("values", values), ("transitions", transitions)):
        result = judged(path, against)
        assert (result.orders, result.constant_time) == ({1: verdict}, "passed")
        assert result.passed == (verdict == "secure")


@pytest.mark.parametrize(("between", "status"), [("", 1), (CLEAR, 0)], ids=["plain", "cleared"])
@only_small
@pytest.mark.thorough
def test_leakage_agrees(tmp_path, target, between, status):
    path = described(tmp_path, dom(target, between), target=target)
    arguments = "leakage", path, "b=ffffffff", "-n", 2000, "-j", 1, "-o", tmp_path / "page.html"
    done = CliRunner().invoke(app, [*map(str, arguments), "--json"], catch_exceptions=False)
    assert done.exit_code == status and json.loads(done.stdout)["control"]["leaks"]


@pytest.mark.parametrize(
    ("target", "body", "message"),
    [
        *((t, "cmp r2, #0; beq 1f; nop; 1:", "a branch depends on a share") for t in SMALL_CORES),
        *((t, "ldrb r3, [r2]", "an address depends on a share") for t in SMALL_CORES),
        (M0, "adds r0, #2; ldr r3, [r0]", "no multiple of 4"),
        (M0, ".inst.w 0xea830304", "ARMv6-M does not have"),  # eor.w r3, r3, r4
        (RV, ".insn r 0x33, 5, 1, a3, a2, a0", "the time of a division"),  # divu
        (RV, "jr a2", "the target of a jump depends on a share"),
    ],
)
def test_what_faults_or_takes_a_secret_time(tmp_path, target, body, message):
    code = spelt(target, f"ldr r2, [r0]; {body}; bx lr")
    result = judged(described(tmp_path, code, [A], target))
    assert (result.status, result.orders) == ("failed", {1: "unfinished"})
    assert message in result.findings[0].message


@pytest.mark.parametrize(
    ("target", "body"),
    [
        (M0, "cmp r2, r3"),
        (M0, "cmn r2, r3"),
        (M0, "muls r2, r3"),
        (RV, "sltu a2, a2, a3"),
        (RV, "xor zero, a2, a3"),
    ],
)
def test_a_result_that_is_not_kept_still_counts(tmp_path, target, body):
    code = spelt(target, "ldr r2, [r0]; ldr r3, [r0, #4]") + f"; {body}; " + spelt(target, "bx lr")
    assert not judged(described(tmp_path, code, [A], target), "values").passed


MUL = ".insn r 0x33, 0, 1, {0}, {0}, a1"


@pytest.mark.parametrize(
    ("target", "use", "flush", "clear"),
    [
        (M0, "adds {0}, {0}, {0}", "ands r1, r1", "cmp r1, r1"),
        (RV, MUL, "nop", MUL.format("a1")),
    ],
    ids=["the carry of a sum", "the multiplier's latch"],
)
def test_what_outlasts_other_instructions(tmp_path, target, use, flush, clear):
    """`flush` and a public load clear all else between the two shares."""

    def verdict(between):
        code = "movs r1, #1; movs r2, #0; movs r3, #0; str r1, [sp]; "
        for register, offset in (("r2", 0), ("r3", 4)):
            code += f"ldr {register}, [r0, #{offset}]; {flush}; {use.format(register)}; "
            code += f"{flush}; {between}; ldr r1, [sp]; {flush}; "
        path = described(
            tmp_path, spelt(target, f"sub sp, #16; {code} add sp, #16; bx lr"), [A], target
        )
        return judged(path).orders[1]

    assert (verdict(flush), verdict(clear)) == ("leaks", "secure")


@only_small
@pytest.mark.parametrize(("level", "verdict"), [("-O0", "secure"), ("-O2", "leaks")])
@pytest.mark.sampled(quick=2)
def test_the_optimiser_breaks_the_example(tmp_path, target, each_toolchain, level, verdict):
    shutil.copytree(Path(__file__).parents[2] / "examples/masked_c", tmp_path, dirs_exist_ok=True)
    path = tmp_path / "masked_and.toml"
    path.write_text(path.read_text().replace("cortex-m4", target))
    each_toolchain.run(
        ["-g", level, "-ffreestanding", "-c", "masked_and.c", "-o", "masked_and.o"], tmp_path
    )
    result = judged(path, "values")
    assert result.orders == {1: verdict}
    assert all(f.locations[0].file == "masked_and.c" for f in result.findings)
