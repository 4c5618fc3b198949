"""Build folders of the first release, whose claims are for six kinds of storage."""

import json
import re
import shutil
from pathlib import Path

import pytest

from helpers.cortex_m import GENERIC, PUBLISHED
from helpers.leakage import found
from maskc.cli.commands.leakage import command
from maskc.cli.commands.verify import verify_command
from maskc.machine.folder.read import read_folder
from maskc.verify.verifier import verify

FOLDERS = Path(__file__).parents[1] / "format1"


def verified(folder):
    [build] = read_folder(folder)
    return verify(build)


def claiming(name, tmp_path, **security):
    folder = shutil.copytree(FOLDERS / name, tmp_path / name)
    report = json.loads((folder / f"{name}.json").read_text())
    report["security"] |= security
    (folder / f"{name}.json").write_text(json.dumps(report))
    return folder


@pytest.mark.parametrize(("name", "order"), [("feedback", 1), ("polling", 2)])
@pytest.mark.thorough
def test_it_passes_for_what_it_claims_and_its_other_leaks_are_listed(name, order):
    result = verified(FOLDERS / name)
    assert result.passed
    derived = result.security
    assert (derived["transition_order"], derived["transition_model"]) == (order, GENERIC)
    assert {
        re.search("register B|data bus|ALU", leak.message) is None for leak in result.leaks
    } == {False}


@pytest.mark.thorough
def test_no_line_calls_it_secure_in_the_wider_model():
    done = verify_command(FOLDERS / "feedback")
    [data] = done.data["builds"]
    assert (done.status, data["in_todays_model"]) == (0, "leaks")
    assert {each["transitions"] for each in data["first_order"].values()} == {"unchecked"}
    assert "secure against transitions" not in done.text
    assert f"{', '.join(GENERIC)}. In {', '.join(PUBLISHED)}, which" in done.text
    assert done.text.endswith("only in an older model (in today's: leaks); compile it again")


def test_a_simulation_says_what_it_left_out(tmp_path, monkeypatch):
    monkeypatch.setattr(command, "page", lambda _: "")
    data = found(str(FOLDERS / "feedback"), "-n", "2000", "-o", str(tmp_path / "page.html"))
    assert data["headline"].startswith("Passed in part")
    assert any("not judged" in note and "Compile it again" in note for note in data["notes"])


@pytest.mark.parametrize("name", ["feedback", "polling"])
@pytest.mark.thorough
def test_it_cannot_claim_the_wider_model(name, tmp_path):
    assert not verified(claiming(name, tmp_path, transition_model=GENERIC + PUBLISHED)).passed


@pytest.mark.parametrize("limit", [None, 99])
@pytest.mark.thorough
def test_its_limit_on_feedback_may_not_be_dropped(limit, tmp_path):
    assert verified(FOLDERS / "feedback").security["chain_limit"] == 8
    [finding] = verified(claiming("feedback", tmp_path, chain_limit=limit)).findings
    assert finding.check == "claim" and "the code shows chains of" in finding.message


DRAW = "[index] = *rng->next++;"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (DRAW, "[index] = 0 * *rng->next++;", "does not mask"),
        (DRAW, "[index] = *rng->next++ & 0x7fffffff;", "does not mask"),
        (DRAW, "[index] = *rng->next;", "does not mask"),
        (DRAW, "[index] = (rng->next++, rng->end[-1]);", "does not mask"),
        ("if (!reserve(", "if (0 && !reserve(", "does not fail"),
        ("            return 1;", "            return 0;", "does not fail"),
        ("& 1u) << index;", "& 1u) << (index ^ 8);", "encode does not lay out"),
        ("(value >> index) & 1u", "(value >> (index ^ 8)) & 1u", "decode does not read"),
        (
            "    do\n        scatter(layout, &at, bytes,",
            "    for (;;) ;\n    do scatter(layout, &at, bytes,",
            "did not return",
        ),
    ],
)
@pytest.mark.sampled(quick=2, more=3)
def test_faults_in_its_c_functions(old, new, message, tmp_path):
    folder = shutil.copytree(FOLDERS / "feedback", tmp_path / "feedback")
    text = (folder / "feedback.c").read_text()
    assert old in text
    (folder / "feedback.c").write_text(text.replace(old, new))
    assert any(message in finding.message for finding in verified(folder).findings)
