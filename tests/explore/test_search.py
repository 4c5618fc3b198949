import os
import pickle
import sys
from concurrent.futures import Executor, Future
from dataclasses import replace

import pytest

import maskc
from helpers.targets import only_small
from maskc.explore import trial
from maskc.explore.question import Question
from maskc.explore.search import explore, first_candidates
from maskc.ir.calls import chosen_export
from maskc.options import Options
from maskc.support.errors import CheckError, MaskcError, SourceError
from maskc.support.workers import worker_pool

AND = maskc.parse("export fn f(secret a: u16, secret b: u16) -> (c: u16) { c = a & b; }")
XOR = maskc.parse("export fn f(secret a: u16, secret b: u16) -> (c: u16) { c = a ^ b; }")


class Inline(Executor):
    def submit(self, function, *arguments):
        future = Future()
        future.set_result(function(*arguments))
        return future


def explored(circuit=AND, orders=(1,), **question):
    return explore(circuit, Question(orders=orders, **question), Inline())


def tried(found, *fields):
    options = [each for row in found.rows for each in (row.trial.options, *row.same_code)]
    return {tuple(getattr(each, field) for field in fields) for each in options}


def test_every_scheme_comes_with_the_fewest_shares_that_reach_the_order():
    found = explored(orders=(2,), blocks=(1,))
    fewest = {"isw": 3, "pini": 3, "bbp": 3, "bcpz": 4, "ti": 5, "bdf": 4, "gpss": 4}
    assert tried(found, "scheme", "shares") == set(fewest.items())
    assert min(row.trial.security["order"] for row in found.rows) == 2
    # Besides `auto`: a proof for bcpz, and the other AND of gpss.
    others = {pair for pair in tried(found, "scheme", "refresh") if pair[1] != "auto"}
    assert others == {("bcpz", "typed"), ("gpss", "tight")}
    assert (found.refusals, found.out_of_reach, found.unmet()) == ([], {"pool": 1}, {})


def test_a_scheme_that_stops_short_is_named():
    found = explored(orders=(1, 3), schemes=("isw", "ti"), blocks=(1,))
    assert tried(found, "scheme", "shares") == {("isw", 2), ("isw", 4), ("ti", 3)}
    assert found.out_of_reach == {"ti": 2}


def test_blocks_are_one_and_a_full_register():
    assert tried(explored(schemes=("isw", "bdf")), "scheme", "blocks") == {
        *(("isw", 1), ("isw", 2), ("bdf", 1))
    }
    question = Question(orders=(3,), schemes=("gpss",), common=Options(target="neon"))
    assert [options.blocks for options in first_candidates(AND, question)] == [1, 2]


def test_feedback_brings_in_no_claim_with_a_limit():
    source = "export fn f(secret s: u32[2]) -> (s: u32[2]) { s = [s[1] ^ (s[0] & s[1]), s[0]]; }"
    rows = explored(maskc.parse(source), schemes=("isw",)).rows
    assert [row.trial.security["chain_limit"] for row in rows] == [None]


def test_identical_code_appears_once():
    [row] = explored(XOR, schemes=("bcpz", "isw"), blocks=(1,)).rows
    assert (row.trial.options.scheme, row.trial.security["basis"]) == ("isw", "proved")
    assert {options.scheme for options in row.same_code} == {"bcpz"}


def test_auto_is_no_scheme_to_compare():
    with pytest.raises(maskc.MaskcError, match="no scheme to compare"):
        Question(orders=(1,), schemes=("auto",))


def test_a_refusal_is_listed_with_its_reason():
    found = explored(schemes=("isw", "bbp"), blocks=(1,), common=Options(refresh="every"))
    assert tried(found, "scheme", "refresh") == {("isw", "every")}
    [(options, reason)] = found.refusals
    assert options.scheme == "bbp"
    assert "not sound" in reason


def test_a_build_whose_report_claims_too_little_is_no_candidate(monkeypatch):
    def unrefreshed(circuit, options):
        return maskc.compile(circuit, replace(options, refresh="none"))

    monkeypatch.setattr(trial, "compile_circuit", unrefreshed)
    found = explored(schemes=("isw",), blocks=(1,))
    assert (found.rows, found.unmet()) == ([], {1: None})
    assert [refusal.reason for refusal in found.refusals] == ["its report claims order 0, not 1"]


@pytest.mark.parametrize(
    ("error", "text"),
    [
        (SourceError(AND.ports["a"].span, "wrong", "mend it"), "circuit.mc:1:"),
        (CheckError("wrong"), "with --scheme isw --shares 2 --blocks 1: wrong"),
    ],
)
def test_a_mistake_in_the_circuit_or_in_maskc_is_fatal(monkeypatch, error, text):
    def fail(circuit, options):
        raise pickle.loads(pickle.dumps(error))  # as from a worker

    monkeypatch.setattr(trial, "compile_circuit", fail)
    with pytest.raises(type(error), match=text):
        explored()


@pytest.mark.thorough
def test_processes_give_the_same_result_and_progress_is_told():
    question, told = Question(orders=(1,), schemes=("isw", "bcpz", "bdf")), []
    with worker_pool(2) as pool:
        found = explore(AND, question, pool, lambda *counts: told.append(counts))
    assert found == explore(AND, question, Inline())
    assert told[0] == (0, 5)
    assert told == sorted(told)


def test_a_dead_worker_is_an_error_with_a_hint():
    with pytest.raises(MaskcError, match="a worker died") as caught, worker_pool(1) as pool:
        pool.submit(os._exit, 1)
        explore(AND, Question(orders=(1,)), pool)
    assert "--jobs" in caught.value.hint


def test_deeply_nested_scopes_reach_a_worker():
    loops = "for i in 0..1 { for j in 0..1 { for k in 0..1 {"
    steps = (
        f"fn f{n + 1}(x: u8) -> u8 {{ {loops} x = f{n}(x); }}}}}} return x; }}" for n in range(60)
    )
    ends = "fn f0(x: u8) -> u8 { return x & (x <<< 1); }"
    ends += "export fn g(secret x: u8) -> (y: u8) { y = f60(x); }"
    circuit = maskc.parse(ends + "".join(steps))
    if sys.version_info < (3, 12):  # later, Python's recursion limit does not bind `pickle`
        with pytest.raises(RecursionError):
            pickle.dumps(circuit)
    assert pickle.loads(trial.pickled(circuit)).exports["g"].outputs == circuit.exports["g"].outputs


@pytest.mark.parametrize(
    ("signatures", "chosen"),
    [
        (["a(k) r", "b(r, p) c", "c(r, c) p"], "b"),
        (["a(k) r", "b(r, p) c"], "b"),
        (["a(k, p) c", "b(k, c) p"], "a"),
        (["a(s) s", "b(s) s"], "a"),
        (["a(x) y", "b(z) w"], "a"),
    ],
)
def test_the_default_export_is_not_the_key_schedule(signatures, chosen):
    source = ""
    for signature in signatures:
        name, *inputs, output = (c for c in signature if c.isalpha())
        ports = ", ".join(f"secret {port}: u8" for port in inputs)
        source += f"export fn f{name}({ports}) -> ({output}: u8) {{ {output} = ~{inputs[0]}; }}\n"
    circuit = maskc.parse(source)
    assert chosen_export(circuit, None) == f"f{chosen}"
    assert chosen_export(circuit, "fa") == "fa"


def test_a_question_needs_an_order():
    with pytest.raises(MaskcError, match="no order"):
        Question(orders=())


@only_small
def test_a_small_core_leaves_out_the_packed_schemes(target):
    found = explored(blocks=(1,), common=Options(target=target))
    assert tried(found, "scheme") == {(s,) for s in ("isw", "pini", "bbp", "bcpz", "ti", "pool")}
