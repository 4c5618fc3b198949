"""`maskc verify FILE.toml` and `maskc leakage FILE.toml`: code that maskc did not write."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from helpers.foreign import AND_ARGUMENTS, assembly, compiled, described, description, dom, judged
from maskc.cli.main import app
from maskc.machine.emulator.toolchain import find_toolchain

ROOT = Path(__file__).parents[2]
A, RETURN = AND_ARGUMENTS[1], "clear; mov.w r2, #0; mov.w r3, #0; bx lr"
M4 = pytest.mark.parametrize("target", ["cortex-m4"])


def maskc(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def and_arguments(shares):
    return [*AND_ARGUMENTS[:3], f'name = "r", kind = "random", bytes = {2 * shares * (shares - 1)}']


@pytest.mark.parametrize(
    ("code", "values", "transitions"),
    [
        (dom(2), "secure", "leaks"),
        (dom(2, "clear"), "secure", "secure"),
        (dom(2, "clear", cross_first=True), "leaks", "leaks"),
    ],
    ids=["plain", "cleared", "cross products first"],
)
def test_the_domain_oriented_and(tmp_path, code, values, transitions):
    path = described(tmp_path, code)
    for against, verdict in (("values", values), ("transitions", transitions)):
        result = judged(path, against)
        assert (result.orders, result.constant_time, result.sharing) == (
            {1: verdict},
            "passed",
            "passed",
        )
        assert result.passed == (verdict == "secure")


def test_a_leak_has_two_instructions_and_a_witness(tmp_path):
    path = described(tmp_path, f"ldr r2, [r0]; nop; clear; ldr r2, [r0, #4]; {RETURN}", [A])
    done = maskc("verify", path, "--json")
    [function] = json.loads(done.stdout)["functions"]
    [finding] = function["findings"]
    assert (done.exit_code, function["status"], finding["check"]) == (1, "failed", "transitions")
    places = [(at["file"], at["line"], at["instruction"]) for at in finding["locations"]]
    assert places == [("code.S", 11, "ldr r2, [r0, #4]"), ("code.S", 6, "ldr r2, [r0]")]
    [[bit]], cases = finding["witness"]["bits"], finding["witness"]["cases"]
    shown = [
        int.from_bytes(bytes.fromhex(case["inputs"]["a"]), "little") >> bit & 1 for case in cases
    ]
    assert shown == [case["chance"] for case in cases] and len(set(shown)) == 2


@pytest.mark.parametrize("shares", [3, pytest.param(4, marks=pytest.mark.thorough)])
def test_higher_orders_are_decided(tmp_path, shares):
    path = described(tmp_path, dom(shares), and_arguments(shares), shares=shares)
    assert judged(path, "values").orders == dict.fromkeys(range(1, shares), "secure")
    assert judged(path).orders[shares - 1] == "leaks"
    reused = re.sub(r"ldr r8, \[r3, #\d+\]", "ldr r8, [r3]", dom(shares))
    path = described(tmp_path, reused, and_arguments(shares), shares=shares)
    assert judged(path, "values").orders[shares - 1] == "leaks"


def test_a_lower_order_may_be_asked_for(tmp_path):
    path = described(
        tmp_path,
        f"ldr r2, [r0]; ldr r2, [r0, #4]; clear; ldr r3, [r0, #8]; {RETURN}",
        [A],
        shares=3,
    )
    assert judged(path).orders == {1: "secure", 2: "leaks"}
    path.write_text(path.read_text() + "order = 1\n")
    assert judged(path).passed


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("cbz r2, 1f; nop; 1:", "a branch depends on a share"),
        ("lsls r2, r2, #1; bcs 1f; nop; 1:", "a branch depends on a share"),
        ("cmp r2, #9; it lo; movlo r3, #1", "whether an instruction runs"),
        ("and r2, r2, #3; ldrb r3, [r0, r2]", "an address depends on a share"),
        ("pld [r2]", "an address depends on a share"),
        ("movs r3, #7; udiv r3, r2, r3", "the time of a division"),
    ],
)
def test_time_must_not_depend_on_a_share(tmp_path, body, message):
    result = judged(described(tmp_path, f"ldr r2, [r0]; {body}; {RETURN}", [A]))
    assert (result.constant_time, result.orders) == ("failed", {1: "unfinished"})
    assert message in result.findings[0].message


def test_flags_that_nothing_reads_and_arithmetic_on_one_share_are_harmless(tmp_path):
    body = "ldr r2, [r0]; adds r3, r2, #5; muls r3, r2; clz r3, r3; cmp r0, #1; beq 1f; nop; 1:"
    assert judged(described(tmp_path, f"{body}; {RETURN}", [A])).passed


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        ("svc #0", "unfinished", "has no model"),
        (".hword 0xee00, 0x2a10", "unfinished", "has no model"),
        ("bl memcpy", "unfinished", "it calls memcpy, which the object file does not have"),
        ("ldr r2, =table; ldr r2, [r2, #300]", "unfinished", "reads table.*does not have"),
        ("mov.w r2, #0x50000000; ldr r2, [r2]", "unfinished", "at 0x50000000"),
        ("cbz r4, 1f; nop; 1:", "unfinished", "memory that is not set"),
        ("ldr r2, [r0, #8]", "failed", "offset 8 of 'a', which has 8 bytes"),
    ],
)
def test_what_cannot_be_followed_is_never_passed(tmp_path, body, status, message):
    path = described(tmp_path, f"{body}; bx lr", [A])
    result, text = judged(path), maskc("verify", path).stdout
    assert (result.status, result.orders) == (status, {1: "unfinished"})
    assert re.search(message, text) and "no security" not in text


def test_an_output_that_is_read_must_be_declared_an_input(tmp_path):
    result = judged(described(tmp_path, "ldm r0, {r1, r2}; eors r1, r2; bx lr"), "values")
    assert result.status == "unfinished" and "set `input = true`" in result.findings[0].message


def test_a_witness_of_two_probes_counts_their_constants(tmp_path):
    body = "ldm r0, {r1-r3}; mvns r2, r2; eors r2, r3; bx lr"
    [finding] = judged(described(tmp_path, body, [A], shares=3), "values").findings
    assert [case["chance"] for case in finding.witness["cases"]] == [1, 0]
    assert finding.witness["cases"][0]["inputs"] == {"a": "00000000"}


def test_a_leak_before_the_run_stops_is_still_shown(tmp_path):
    assert judged(described(tmp_path, "ldm r0, {r2, r3}; svc #0", [A])).orders == {1: "leaks"}


@pytest.mark.parametrize(
    ("layout", "second", "verdict"),
    [
        ("", "ldr r3, [r0, #8]; eors r3, r2", "leaks"),
        ("", "ldr r3, [r0, #4]; eors r3, r2", "secure"),
        (", interleave = 4", "ldr r3, [r0, #4]; eors r3, r2", "leaks"),
        (", interleave = 4", "ldr r3, [r0, #12]; eors r3, r2", "secure"),
        (", interleave = 2", "", "leaks"),
        (", rotate = 8", "ldr r3, [r0, #8]; uxtb r2, r2; uxtb r3, r3; eors r3, r2", "secure"),
        (", rotate = 8", "ldr r3, [r0, #8]; uxtb r2, r2; lsrs r3, r3, #24; eors r3, r2", "leaks"),
    ],
)
def test_layouts_of_shares(tmp_path, layout, second, verdict):
    argument = f'name = "a", kind = "shares", bytes = 8{layout}'
    path = described(tmp_path, f"ldr r2, [r0]; {second}; bx lr", [argument])
    assert judged(path, "values").orders == {1: verdict}


def test_a_byte_load_puts_its_whole_word_on_the_bus(tmp_path):
    path = described(
        tmp_path, f"ldrb r2, [r0]; {RETURN}", ['name = "a", kind = "shares", bytes = 1']
    )
    assert (judged(path, "values").orders, judged(path).orders) == ({1: "secure"}, {1: "leaks"})


def test_a_pointer_for_each_share_and_arguments_on_the_stack(tmp_path):
    numbers = [
        'name = "n", kind = "number", value = 0',
        *(f'name = "m{n}", kind = "number", value = -1' for n in range(2)),
    ]
    arguments = [f"{A}, share = 1", *numbers, f"{A}, share = 0"]
    body = "ldr r3, [sp]; ldr r3, [r3]; ldr r0, [r0]; and r0, r0, {}; eors r0, r3; bx lr"
    for mask, verdict in (("r1", "secure"), ("r2", "leaks")):
        assert judged(described(tmp_path, body.format(mask), arguments), "values").orders == {
            1: verdict
        }


def test_a_public_input_has_every_value_unless_it_is_given(tmp_path):
    body = "ldr r1, [r1]; ldr r2, [r0]; ldr r3, [r0, #4]; ands r2, r1; eors r2, r3; bx lr"
    public = 'name = "p", kind = "public", bytes = 4'
    for given, verdict in (("", "leaks"), (', hex = "00000000"', "secure")):
        assert judged(described(tmp_path, body, [A, public + given]), "values").orders == {
            1: verdict
        }


@pytest.mark.parametrize(("calls", "verdict"), [("bl draw", "secure"), ("", "leaks")])
def test_a_function_that_gives_random_words(tmp_path, calls, verdict):
    body = f"""push {{r4-r6, lr}}; ldr r4, [r0]; ldr r5, [r0, #4]; bl draw; eors r4, r0
        {calls}; eors r5, r0; eors r4, r5; pop {{r4-r6, pc}}"""
    compiled(tmp_path, "code.S", assembly(f=body, g="bl draw"))
    (path := tmp_path / "code.toml").write_text(description({"f": [A]}, top='random = ["draw"]'))
    assert judged(path, "values").orders == {1: verdict}


@pytest.mark.parametrize(
    ("stores", "status"),
    [
        ("str r4, [r0]; str r5, [r0, #4]; str r6, [r0, #8]; str r7, [r0, #12]", "passed"),
        ("str r4, [r0]; str r4, [r0, #4]; str r6, [r0, #8]; str r6, [r0, #12]", "failed"),
        ("str r4, [r0]; str r5, [r0, #4]; str r7, [r0, #8]; str r6, [r0, #12]", "failed"),
        ("str r4, [r0]; str r5, [r0, #4]", "failed"),
        ("str r4, [r0]; str r6, [r0, #4]; str r6, [r0, #8]; str r6, [r0, #12]", "failed"),
        ("lsls r4, #16; lsls r6, #16; stm r0, {r4-r7}", "failed"),
        ("nop", "failed"),
    ],
)
def test_outputs_must_be_a_uniform_sharing(tmp_path, stores, status):
    output, given = (f'name = "{name}", kind = "shares", bytes = 8' for name in "ca")
    body = f"ldm r1, {{r4-r7}}; {stores}; bx lr"
    result = judged(described(tmp_path, body, [f"{output}, output = true", given]), "values")
    assert (result.sharing, result.status) == (status, status)
    assert judged(
        described(tmp_path, body, [f"{output}, output = true, uniform = false", given]), "values"
    ).passed


def in_place(words):
    layout = "interleave = 4, input = true, output = true"
    return f'name = "x", kind = "shares", bytes = {4 * words}, {layout}'


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("chi3", [in_place(3)]),
        ("chi5", [in_place(5), AND_ARGUMENTS[3]]),
        ("rounds", [in_place(3)]),
        ("add", [*AND_ARGUMENTS[:3], 'name = "r", kind = "random", bytes = 8']),
    ],
)
@pytest.mark.sampled(quick=2)
def test_constructions_from_the_literature(tmp_path, name, arguments):
    compiled(tmp_path, "code.c", Path(__file__).with_name("literature.c").read_text(), ["-O2"])
    (path := tmp_path / "code.toml").write_text(description({name: arguments}))
    result = judged(path, "values")
    assert (result.orders, result.findings) == ({1: "secure"}, [])
    assert judged(path).orders == {1: "leaks"}


@M4
@pytest.mark.parametrize(("level", "verdict"), [("-O0", "secure"), ("-O2", "leaks")])
def test_the_optimiser_breaks_the_example(tmp_path, each_toolchain, level, verdict):
    shutil.copytree(ROOT / "examples/masked_c", tmp_path, dirs_exist_ok=True)
    each_toolchain.run(["-g", level, "-c", "masked_and.c", "-o", "masked_and.o"], tmp_path)
    result = judged(tmp_path / "masked_and.toml", "values")
    assert result.orders == {1: verdict}
    assert all(
        f.locations[0].file == "masked_and.c" and f.locations[0].line for f in result.findings
    )


@M4
@pytest.mark.thorough
def test_the_commands_of_the_manual(tmp_path, monkeypatch, gcc):
    shutil.copytree(ROOT / "examples", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path / "masked_c")
    page = (ROOT / "docs/other-code.md").read_text(encoding="utf-8")
    assert (ROOT / "examples/masked_c/masked_and.toml").read_text() in page
    shown = []
    for line in "".join(re.findall(r"```sh\n(.*?)```", page, re.S)).splitlines():
        program, *arguments = shlex.split(line, comments=True)
        if program == "maskc":
            shown.append(done := maskc(*arguments))
            assert done.exit_code == line.endswith("# fails"), done.output
        else:
            gcc.run(arguments, Path.cwd())
    assert re.findall(r"```text\n.*?: (.*?)\n", page)[0] in shown[1].stdout


def test_a_linked_file_with_no_line_numbers(tmp_path):
    toolchain, text = find_toolchain("cortex-m4"), assembly(f="nop; ldm r0, {r2, r3}; bx lr")
    (tmp_path / "other.elf").write_bytes(
        toolchain.link({"code.s": text}, "f", ["-Wl,--strip-debug"])
    )
    (path := tmp_path / "code.toml").write_text(description({"f": [A]}))
    done = maskc("verify", path, "--image", tmp_path / "other.elf")
    assert "other.elf: transitions failed in f" in done.stdout and "(at f+0x2)" in done.stdout


@pytest.mark.parametrize(("between", "status"), [("", 1), ("clear", 0)])
@pytest.mark.thorough
def test_leakage_agrees(tmp_path, between, status):
    path = described(tmp_path, dom(2, between))
    options = "-n", 5000, "-o", tmp_path / "page.html", "--json"
    done = maskc("leakage", path, "b=ffffffff", *options)
    assert done.exit_code == status and json.loads(done.stdout)["control"]["leaks"]
    assert maskc("leakage", path, "--model", "hw", *options).exit_code == 0
    assert "has no input named 'r'" in maskc("leakage", path, "r=00").output
    assert "needs 4 bytes" in maskc("leakage", path, "a=00").output


@pytest.mark.thorough
def test_leakage_computes_arithmetic(tmp_path):
    body = "ldr r2, [r0]; ldr r3, [r0, #4]; mov.w r1, #3; umull r1, r0, r2, r1; {}; bx lr"
    options = "-n", 5000, "--model", "hw", "-o", tmp_path / "page.html"
    for last, status in (("adds r1, r0", 0), ("subs r2, r3", 1)):
        assert (
            maskc("leakage", described(tmp_path, body.format(last), [A]), *options).exit_code
            == status
        )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 1", "format = 2", "'format' cannot be 2"),
        ("format = 1", "", "'format' is missing"),
        ("cortex-m4", "neon", "'target' cannot be 'neon'"),
        ("shares = 2", "shares = 1", "'shares' cannot be 1"),
        ("shares = 2", 'shares = 2\nrandom = ["rand"]', "has no function 'rand'"),
        ("shares = 2", 'shares = 2\nrandom = ["f"]', "take it out of `random`"),
        ("functions.f]", "functions.ff]", "has no function 'ff'.*did you mean 'f'"),
        ("functions.f]", "function.f]", "'functions' is missing"),
        ("code.o", "code.S", "is not an ELF file"),
        ("code.o", "none.o", "cannot read"),
        ('"random"', '"masks"', "in argument 4 of f, 'kind' cannot be 'masks'"),
        ('"random", bytes = 4', '"random"', "in argument 4 of f, 'bytes' is missing"),
        ('"random", bytes = 4', '"random", bytes = 4, rotate = 2', "'rotate' is not for the kind"),
        ('"random", bytes = 4', '"public", bytes = 4, hex = "00"', "not 8 hex digits"),
        ("output = true", "outptu = true", "no key 'outptu'.*did you mean 'output'"),
        ("output = true", "interleave = 3", "'interleave' cannot be 3"),
        ("output = true", "share = 0", "'c' of f do not fit together"),
        ('name = "b"', 'name = "a"', "'a' of f do not fit together"),
        ("arguments = [", "order = 2\narguments = [", "2 shares cannot have order 2"),
        ("arguments = [", 'arguments = ["a",', "must be a list of tables"),
        ('"shares"', '"public"', "has no secret input"),
        ("arguments = [", "arguments = ", "this is not TOML"),
    ],
)
def test_mistakes_in_the_description(tmp_path, old, new, message):
    path = described(tmp_path, "bx lr")
    path.write_text(path.read_text().replace(old, new))
    done = maskc("verify", path)
    assert done.exit_code == 2 and re.search(message, done.output, re.S), done.output


def test_a_file_that_is_cut_short_anywhere_is_refused_or_read(tmp_path):
    path = described(tmp_path, dom(2))
    whole = find_toolchain("cortex-m4").link({"code.o": (tmp_path / "code.o").read_bytes()}, "f")
    for size in range(4, len(whole), len(whole) // 25):
        (tmp_path / "code.o").write_bytes(whole[:size])
        assert "is damaged" in maskc("verify", path).output
