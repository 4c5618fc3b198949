"""`maskc leakage` on simulated traces, with controls in both directions."""

import json
import re
from pathlib import Path

import pytest

from helpers.bench import build
from helpers.cortex_m import UNSETTLED
from helpers.edits import Edited
from helpers.fields import in_field
from helpers.leakage import AND, NARROW, found, leaking, measurement, run, saved, simulated
from helpers.sources import SIMON, outputs
from maskc.cli.commands.leakage import command


@pytest.mark.usefixtures("no_page")
class TestControls:
    @pytest.mark.sampled(quick=1)
    def test_masks_off_leaks_at_the_first_order(self, target):
        data = simulated(SIMON, "--masks-off", target=target)
        assert (data["verdict"], data["lowest_order"], data["control"]) == ("failed", 1, None)

    @pytest.mark.sampled(quick=1)
    def test_two_shares_leak_their_weights_only_in_pairs(self, target):
        data = simulated(SIMON, "--model", "hw", target=target, blocks=4)
        assert (leaking(data), data["bivariate"]["leaks"]) == ([], True)
        assert (data["verdict"], data["control"]["leaks"]) == ("leaks-above-claim", True)

    @pytest.mark.parametrize("model", ["hw", "hd"])
    @pytest.mark.parametrize("quadratic", ["refresh", "sech"])
    @pytest.mark.parametrize("modulus", [0x13, 0x11B])
    @pytest.mark.sampled(quick=1)
    def test_products_in_fields_leak_only_in_pairs(self, modulus, quadratic, model):
        source = in_field("x * x ** 2 * y", modulus)
        data = simulated(source, "--model", model, target="neon", quadratic=quadratic)
        assert (data["lowest_order"], data["control"]["leaks"]) == (2, True)

    @pytest.mark.parametrize(
        ("options", "model"),
        [({"refresh": "none"}, "hw"), ({"harden": "none"}, "hd")],
        ids=["unrefreshed", "unhardened"],
    )
    def test_products_in_fields_need_their_refreshes_and_hardening(self, options, model):
        source = in_field("x * x ** 2 * y", 0x13)
        data = simulated(source, "--model", model, "--order", "1", target="neon", **options)
        assert data["lowest_order"] == 1

    def test_three_shares_do_not_leak_in_pairs(self):
        assert simulated(SIMON, shares=3)["verdict"] == "none-found"

    def test_three_shares_that_are_added_up_to_be_revealed_are_no_finding(self, monkeypatch):
        source = "export fn f(secret a: u32) -> (z: u32) { z = reveal(a); }"
        assert simulated(source, "--model", "hw", shares=3)["lowest_order"] is None
        monkeypatch.setattr("maskc.leakage.simulation.recording.XOR", None)
        assert simulated(source, "--model", "hw", shares=3)["lowest_order"] == 2

    @pytest.mark.parametrize(
        ("harden", "leaks"), [("none", True), ("transitions", False), ("precharge", False)]
    )
    @pytest.mark.sampled(quick=2)
    def test_transitions_at_two_shares(self, target, harden, leaks):
        data = simulated(SIMON, "--model", "hd", target=target, harden=harden)
        assert (data["orders"]["1"]["leaks"], data["verdict"] == "failed") == (leaks, leaks)

    @pytest.mark.parametrize("harden", ["transitions", "strict"])
    @pytest.mark.thorough
    def test_effects_that_only_strict_covers(self, harden):
        options = "--model", "hd", "--storage", ",".join(UNSETTLED)
        data = simulated("aes_sbox", *options, harden=harden)
        assert (data["verdict"] == "failed") == (harden != "strict")

    @pytest.mark.thorough
    def test_storage_beyond_the_claim(self):
        options = "--model", "hd", "--storage", "operand-latches,result-latch"
        data = simulated("aes_sbox", *options, count=5000, harden="precharge")
        assert (data["lowest_order"], data["verdict"]) == (1, "failed")

    @pytest.mark.parametrize(
        ("options", "model", "order"),
        [
            ({}, "hamming-distance", 1),
            ({"harden": "precharge"}, "hamming-distance", 1),
            ({"harden": "none"}, "hamming-weight", 1),
            ({"harden": "none", "shares": 3}, "hamming-weight", 2),
            ({"refresh": "none"}, "hamming-weight", 1),
            ({"shares": 1}, "hamming-weight", 0),
        ],
        ids=str,
    )
    def test_the_default_model_is_that_of_the_claim(self, options, model, order):
        data = simulated(AND, count=200, **options)
        assert (data["setup"]["model"], data["claimed_order"]) == (model, order)
        if model == "hamming-distance":
            claim = json.loads(Path("out/circuit.json").read_text())["security"]
            assert set(data["setup"]["storage"]) == set(claim["transition_model"])

    def test_a_masked_build_fails_at_the_first_order_whatever_it_claims(self):
        assert simulated(AND, count=2000, harden="none")["headline"].startswith("Passed in part")
        for options in (["--model", "hd"], ["--storage", "result-latch,operand-a,operand-b"]):
            assert found("out", "-n", "2000", *options)["headline"].startswith("Failed")
        waived = found("out", "-n", "2000", "--model", "hd", "--order", "0")
        assert (waived["verdict"], waived["headline"][:11]) == ("leaks-above-claim", "Unprotected")

    def test_a_build_that_passes_says_so_first(self):
        data = simulated(AND, count=5000)
        assert data["lowest_order"] == 2
        assert data["headline"] == "Passed: no leak was found at order 1, as required."

    @pytest.mark.parametrize("scheme", ["gpss", "bdf"])
    @pytest.mark.sampled(quick=0)
    def test_four_packed_shares_leak_at_the_fourth_order_and_not_below(self, scheme):
        data = simulated(NARROW, "--snr", "100", count=600_000, scheme=scheme, shares=4)
        assert (leaking(data), data["bivariate"]["leaks"]) == ([4], False)
        assert data["certification"]["rejected"]["gaussian"] == ["kurtosis"]

    def test_thirty_two_shares_with_two_of_them_random(self):
        source = outputs("x & y", inputs="x y", width=1)
        data = simulated(source, "--random-shares", "2", scheme="bdf", shares=32)
        assert (data["claimed_order"], data["lowest_order"]) == (1, 2)

    def test_averaging_shows_what_noise_hides(self):
        options = "--snr", "0.02", "--pairs", "none"
        assert leaking(simulated(NARROW, *options, scheme="bdf")) == []
        assert leaking(found("out", "-n", "20000", *options, "--average", "200")) == [2]

    def test_a_test_too_weak_for_the_control_is_inconclusive(self):
        assert simulated(AND, "--snr", "1e-6", count=2000)["verdict"] == "inconclusive"

    @pytest.mark.parametrize(("shares", "options"), [(2, ["--masks-off"]), (1, [])])
    def test_finding_nothing_without_masks_is_inconclusive(self, shares, options):
        data = simulated(AND, "--snr", "1e-6", *options, count=100, shares=shares)
        assert data["verdict"] == "inconclusive"
        measured = found("out", *saved(*measurement(200)))
        assert measured["verdict"] == ("inconclusive" if shares == 1 else "none-found")

    def test_finding_nothing_with_a_control_that_leaks_passes(self):
        data = simulated(AND, "--model", "hw", "--max-order", "2", "--pairs", "none", count=2000)
        assert data["verdict"] == "none-found"

    @pytest.mark.parametrize(
        ("scheme", "options", "gap"),
        [
            ("isw", ["--pairs", "none"], "separate shares were tested only up to order 1"),
            ("isw", [], "separate shares were tested only up to order 2"),
            ("bdf", ["--max-order", "2"], "it was tested only up to order 2"),
            ("bdf", ["--max-order", "3"], None),
        ],
    )
    @pytest.mark.sampled(quick=2)
    def test_the_headline_says_how_much_of_the_claim_was_tested(self, scheme, options, gap):
        build(NARROW, scheme=scheme, shares=4).write("out")
        result = run("out", "-n", "2000", *options)
        headline, reason, *_ = result.stdout.splitlines()
        assert result.exit_code == 0 and ("Passed in part" in headline) == bool(gap)
        assert (reason == f"Order 3 must hold, but {gap}.") == bool(gap)

    @pytest.mark.parametrize(
        ("options", "weakened"),
        [
            (["--masks-off"], True),
            (["--random-shares", "2"], True),
            (["--model", "hd"], True),
            (["--random-shares", "4"], False),
            ([], False),
        ],
    )
    def test_the_bounds_of_a_weakened_run_say_what_they_are_for(self, options, weakened):
        data = simulated(NARROW, *options, count=100, scheme="bdf", shares=4, harden="none")
        notes = [note for note in data["notes"] if "for the whole build" in note]
        assert [options[0] in note for note in notes] == ([True] if weakened else [])

    def test_an_edit_that_unmasks_is_found_at_its_line(self):
        edited = Edited(build(AND, harden="none"))
        last = edited.find(r"str.* port o\+")[-1]
        pointer = re.search(r"\[(\w+)", edited.lines[last])[1]
        spare = [f"r{n}" for n in range(8, 11)]
        edited.set(
            last,
            edited.lines[last].split("/*")[0]
            + f"; ldrd {spare[0]}, {spare[1]}, [{pointer}]; eor {spare[2]}, {spare[0]}, {spare[1]}",
        )
        edited.result().write("out")
        data = found("out", "-n", "2000")
        [origin] = data["orders"]["1"]["peaks"][0]["origins"]
        assert (data["verdict"], data["operations"]) == ("failed", None)
        assert (origin["line"], origin["instruction"][:3]) == (last + 1, "eor")
        assert (origin["source"], origin["source_text"]) == ("circuit.mc:2", "o[0] = (x & y) ^ x;")

    @pytest.mark.thorough
    def test_the_seed_decides_and_the_jobs_do_not(self, monkeypatch):
        monkeypatch.setattr(command, "_FEWEST_VALUES_FOR_WORKERS", 0)
        first = simulated(AND, count=3000)
        assert found("out", "-n", "3000", "-j", "2") == first
        assert found("out", "-n", "3000", "--seed", "1")["orders"] != first["orders"]
