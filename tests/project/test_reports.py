"""`--verify` and `--junit`."""

import json
import re
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest

from helpers.projects import build, configure, table, tree
from maskc import api


def verdicts():
    suite = ElementTree.parse("reports/junit.xml").find("testsuite")
    cases = {(c.get("classname"), c.get("name")): [each.tag for each in c] for c in suite}
    tags = [tag for each in cases.values() for tag in each]
    counts = [len(cases), tags.count("failure"), tags.count("error")]
    assert [int(suite.get(key)) for key in ("tests", "failures", "errors")] == counts
    return cases


@pytest.mark.thorough
def test_verify_says_what_it_verified():
    configure(table())
    checked = build("--check", "--verify")
    assert checked.exit_code == 1
    assert "verified the fresh build, NOT the differing files in out" in checked.stdout
    [plain] = json.loads(build("--json").stdout)["builds"]
    assert plain["verification"] is None
    checked = build("--check", "--verify")
    assert checked.exit_code == 0
    assert "verified the fresh build, which equals the files in out" in checked.stdout


@pytest.mark.parametrize(
    ("settings", "notes"),
    [
        ({}, []),
        ({"shares": 1}, ["it claims no security. One share is no masking."]),
        ({"refresh": "none"}, ["it claims no security. Without refreshes, nothing is claimed."]),
        ({"scheme": "bdf", "shares": 16}, ["its order of 15 is conjectured; its report says why"]),
    ],
)
def test_a_build_with_a_weak_claim_does_not_pass_in_silence(settings, notes):
    configure(table(**settings))
    result = build()
    assert (result.exit_code, re.findall("note: (.*)", result.stdout)) == (0, notes)


def test_verify_rejects_wrong_code(monkeypatch):
    compile_rightly = api.compile

    def miscompile(*arguments):
        built = compile_rightly(*arguments)
        wrong = re.sub(
            r"(?m)^    and\.w(?!.*clear)", "    orr.w", built.files["gate_kernel.S"], count=1
        )
        return replace(built, files=built.files | {"gate_kernel.S": wrong})

    monkeypatch.setattr(api, "compile", miscompile)
    configure(table("a"), table("b", output="other"))
    result = build("--verify", "--json", "--junit", "reports/junit.xml", "a")
    assert result.exit_code == 1
    assert json.loads(result.stdout)["builds"][0]["verification"][0]["status"] == "failed"
    assert [case for case, tags in verdicts().items() if tags] == [("maskc.a", "verify")]


def test_junit_is_valid_for_any_text():
    name = '"<a&\\"\\u0001\\uffff]]>"'
    configure(table(name), "budget.max_cycles = 1")
    build()
    Path("out/gate.h").write_bytes(b"\x00\x1b\xff<&]]>")
    assert build("--check", "--junit", "reports/junit.xml").exit_code == 1
    group = 'maskc.<a&"\\x01\\uffff]]>'
    assert verdicts() == {
        (group, "up to date"): ["failure"],
        (group, "budget"): ["failure"],
        ("maskc", "stale files and records"): [],
    }
    configure("\x02")
    assert build("--junit", "reports/junit.xml").exit_code == 2
    assert verdicts() == {("maskc", "build"): ["error"]}


@pytest.mark.parametrize("file", ["maskc.toml", "gate.mc", "out/gate.h", "out"])
def test_junit_overwrites_nothing_else(file):
    configure(table())
    build()
    before = tree()
    result = build("--junit", file)
    assert (result.exit_code, tree()) == (2, before)
    assert "choose another file with --junit" in result.stderr
