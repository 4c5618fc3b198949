import json
from pathlib import Path

import pytest

from helpers.modes import TOY
from helpers.projects import GATE, build, configure, table

BOTH = GATE + "export fn copy(secret a: u32) -> (c: u32) { c = a; }"


def breaches(budget, defaults="", **settings):
    configure(table(**settings), "[builds.one.budget]\n", budget, "\n[defaults.budget]\n", defaults)
    Path("both.mc").write_text(BOTH)
    result = build("--json")
    [found] = json.loads(result.stdout)["builds"]
    assert result.exit_code == bool(found["problems"])
    return [problem["message"].removeprefix("budget broken: ") for problem in found["problems"]]


@pytest.mark.parametrize(
    "figure", ["cycles", "instructions", "code_bytes", "stack_bytes", "random_bytes"]
)
def test_a_cost_may_reach_its_limit(figure):
    assert breaches("") == []
    cost = json.loads(Path("out/gate.json").read_text())["exports"]["gate"][figure]
    assert breaches(f"max_{figure} = {cost}") == []
    [message] = breaches(f"max_{figure} = {cost - 1}")
    assert message.endswith(f"1 over max_{figure} = {cost - 1}")
    checked = build("--check")
    assert checked.exit_code == 1
    assert "maskc.toml:5: budget broken: gate takes" in checked.stdout


@pytest.mark.parametrize("figure", ["cost", "cycles", "instructions", "random_bytes"])
@pytest.mark.parametrize("table", ["", "exports.gate."])
def test_a_total_may_reach_its_limit(table, figure):
    assert breaches("", random_cost=50) == []
    total = json.loads(Path("out/gate.json").read_text())["exports"]["gate"]["total"][figure]
    assert breaches(f"{table}max_total_{figure} = {total}", random_cost=50) == []
    [message] = breaches(f"{table}max_total_{figure} = {total - 1}", random_cost=50)
    assert message.startswith(f"gate, from bytes to bytes, takes {total:,} ")
    assert message.endswith(f"1 over max_total_{figure} = {total - 1}")


def test_flash_is_limited_once_for_all_exports():
    assert breaches("", circuit="both.mc") == []
    flash = json.loads(Path("out/both.json").read_text())["flash_bytes"]
    assert breaches(f"max_flash_bytes = {flash}", circuit="both.mc") == []
    [message] = breaches("", f"max_flash_bytes = {flash - 1}", circuit="both.mc")
    assert message.startswith(f"the kernel takes {flash:,} bytes of flash, 1 over")


@pytest.mark.parametrize(
    ("settings", "budget", "words"),
    [
        ({}, "exports.gate.max_flash_bytes = 1", "right under [builds.NAME.budget]"),
        ({"target": "neon64"}, "max_total_cycles = 1", "use max_total_instructions"),
        ({"random_cost": -1}, "", "the nearest is random_cost = 0"),
    ],
)
def test_a_limit_or_a_price_that_means_nothing_is_refused(settings, budget, words):
    configure(table(**settings), f"[builds.one.budget]\n{budget}\n")
    result = build()
    assert result.exit_code == 2 and words in result.stderr


def test_instructions_are_limited_where_there_are_no_cycles():
    [message] = breaches("max_instructions = 1", target="neon64")
    cost = json.loads(Path("out/gate.json").read_text())["exports"]["gate"]["instructions"]
    assert message.startswith(f"gate takes {cost} instructions")


@pytest.mark.parametrize("key", ["max_cycles", "exports.gate.max_cycles"])
@pytest.mark.parametrize("owner", ["builds.one", "defaults"])
def test_a_limit_on_cycles_needs_a_timing_model(owner, key):
    configure(table(target="neon64"), f"[{owner}.budget]\n{key} = 9999\n")
    result = build()
    assert result.exit_code == 2
    for words in ("maskc.toml:6", "neon64 has no timing model", "use max_instructions"):
        assert words in result.stderr
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("budget", "defaults", "exports"),
    [
        ("max_cycles = 1", "", ["gate", "copy"]),
        ("exports.copy.max_cycles = 1", "", ["copy"]),
        ("max_cycles = 1\nexports.copy.max_cycles = 999", "", ["gate"]),
        ("max_code_bytes = 9999", "max_cycles = 1", ["gate", "copy"]),
        ("max_cycles = 999", "max_cycles = 1", []),
        ("exports.copy.max_code_bytes = 9999", "exports.copy.max_cycles = 1", ["copy"]),
    ],
)
def test_which_exports_a_limit_is_for(budget, defaults, exports):
    found = breaches(budget, defaults, circuit="both.mc")
    assert [message.split()[0] for message in found] == exports


@pytest.mark.parametrize(
    ("budget", "settings", "words"),
    [
        ("min_order = 1\nmin_transition_order = 1", {}, None),
        ("min_order = 2", {}, "against values is 1"),
        ("min_order = 1", {"refresh": "none"}, "claims no security"),
        ("min_order = 0", {"shares": 1}, None),
        ("min_transition_order = 1", {"harden": "none"}, "against transitions is 0"),
        ("min_transition_order = 1", {"harden": "none", "shares": 3}, None),
        ("min_transition_order = 1", {"harden": "precharge"}, "data-bus, alu-out is 0"),
        ("min_transition_order = 1\ntransition_model = ['memory']", {"harden": "precharge"}, None),
        ("min_order = 1", {"scheme": "bdf", "shares": 4}, "only within a model"),
        ("min_transition_order = 1", {"scheme": "bdf", "shares": 4}, "only within a model"),
        ("min_order = 3\nmodel = 'bounded-moment'", {"scheme": "bdf", "shares": 4}, None),
        ("model = 'bounded-moment'", {}, "only within a model"),
    ],
)
def test_orders(budget, settings, words):
    expected = [True] if words else []
    assert [words in message for message in breaches(budget, **settings)] == expected


CONJECTURE = {"scheme": "bdf", "shares": 4, "refresh": "every"}


@pytest.mark.parametrize(
    ("key", "harden"),
    [("min_order", "none"), ("min_transition_order", "none"), ("min_transition_order", "strict")],
)
def test_a_conjecture_meets_no_order(key, harden):
    [message] = breaches(f"{key} = 1\nmodel = 'bounded-moment'", harden=harden, **CONJECTURE)
    assert message.endswith(f"only conjectured; {key} = 1 needs allow_conjectured = true")


@pytest.mark.parametrize(
    ("budget", "defaults", "broken"),
    [
        ("min_order = 3\nallow_conjectured = true", "", 0),
        ("min_order = 4\nallow_conjectured = true", "", 1),
        ("min_order = 3", "allow_conjectured = true", 0),
        ("min_order = 3\nallow_conjectured = false", "allow_conjectured = true", 1),
        ("min_order = 0", "", 0),
    ],
)
def test_a_budget_may_allow_a_conjecture(budget, defaults, broken):
    assert len(breaches(f"{budget}\nmodel = 'bounded-moment'", defaults, **CONJECTURE)) == broken


def test_a_string_does_not_allow_a_conjecture():
    configure(table(), "[builds.one.budget]\nallow_conjectured = 'false'\n")
    result = build()
    assert result.exit_code == 2 and "must be true or false" in result.stderr


@pytest.mark.parametrize("key", ["max_cost_per_kib", "modes.cmac.max_random_bytes_per_message"])
@pytest.mark.thorough
def test_a_mode_may_reach_its_limit(key):
    Path("toy.mc").write_text(TOY)
    settings = {"circuit": "toy.mc", "mode": "ctr,cmac"}
    assert breaches("", **settings) == []
    modes = json.loads(Path("out/toy.json").read_text())["modes"]
    figure = modes["cmac"]["per_message"]["random_bytes"]
    if "kib" in key:
        figure = max(each["per_kib"]["cost"] for each in modes.values())
    assert breaches(f"{key} = {figure}", **settings) == []
    [message] = breaches(f"{key} = {figure - 1}", **settings)
    assert f"for each {key.rpartition('_')[2].replace('kib', 'KiB')}, takes" in message


@pytest.mark.parametrize("budget", ["max_cost_per_kib = 5", "modes.gcm.max_cost_per_kib = 5"])
def test_a_limit_on_a_mode_that_is_not_built_is_refused(budget):
    configure(table(), "[builds.one.budget]\n", budget)
    result = build()
    assert (result.exit_code, "has no mode" in result.stderr) == (2, True)
