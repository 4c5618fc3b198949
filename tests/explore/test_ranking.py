"""On made-up figures, so that each rule decides alone."""

import itertools

import pytest

from maskc.explore.question import Question
from maskc.explore.ranking import nearest, rank
from maskc.explore.trial import Trial, code_digest
from maskc.options import Options

CLAIM = {
    "order": 3,
    "model": "register-probing",
    "basis": "proved",
    "chain_limit": None,
    "transition_order": 3,
    "transition_model": ["registers", "memory"],
    "transition_basis": "checked",
}
WEAKER = [
    {"order": 2},
    {"basis": "checked"},
    {"basis": "conjectured"},
    {"transition_order": 1},
    {"transition_model": ["registers"]},
    {"transition_basis": "conjectured"},
]


def trial(scheme, cycles=100, random=100, code=100, stack=100, blocks=1, digest=None, **claim):
    total = {"cost": cycles, "random_bytes": random}
    export = {"total": total, "code_bytes": code, "stack_bytes": stack}
    report = {"exports": {"f": export}, "flash_bytes": 2 * code, "security": CLAIM | claim}
    options = Options(scheme=scheme, shares=2 if scheme == "pool" else 4, blocks=blocks)
    return Trial(options, report, "f", digest or scheme)


def ranked(*trials, **limits):
    return rank(trials, Question(orders=(2,), **limits))


def front(*trials, **limits):
    return {row.trial.options.scheme for row in ranked(*trials, **limits) if row.pareto}


@pytest.mark.parametrize("cost", ["cycles", "random", "code", "stack"])
def test_each_cost_counts(cost):
    assert front(trial("isw"), trial("bbp", **{cost: 99})) == {"bbp"}
    dear = dict.fromkeys(["cycles", "random", "code", "stack"], 200)
    assert front(trial("isw"), trial("bbp", **dear | {cost: 99})) == {"isw", "bbp"}


def test_costs_are_for_a_block():
    assert front(trial("isw"), trial("bbp", cycles=199, random=200, blocks=2)) == {"bbp"}


def test_equals_both_stay():
    assert front(trial("isw"), trial("bbp")) == {"isw", "bbp"}


@pytest.mark.parametrize("weaker", WEAKER, ids=str)
def test_a_weaker_claim_never_pushes_out_a_stronger(weaker):
    cheap = trial("bbp", 1, 1, 1, 1, **weaker)
    assert front(trial("isw"), cheap, allow_conjectured=True) == {"isw", "bbp"}
    assert front(trial("isw"), trial("bbp", **weaker)) == {"isw"}


def test_a_pool_comes_last_and_pushes_out_no_other_scheme():
    trials = trial("pool", 1, 1, 1, 1), trial("isw")
    assert [(row.trial.options.scheme, row.pareto) for row in ranked(*trials)] == [
        ("isw", True),
        ("pool", True),
    ]
    assert front(trial("pool"), trial("isw", cycles=99)) == {"isw"}


def test_models_do_not_compare():
    packed = {"model": "bounded-moment", "order": 7, "transition_order": 7}
    assert front(trial("isw"), trial("bdf", 1, 1, 1, 1, **packed)) == {"isw", "bdf"}
    assert front(trial("isw", 1, 1, 1, 1), trial("bdf", model="bounded-moment")) == {"isw", "bdf"}


def test_a_limit_holds_to_the_byte():
    trials = trial("isw", cycles=1, code=101), trial("bbp", cycles=2, stack=101), trial("pini")
    assert front(*trials, max_flash=101, max_stack=101) == {"isw", "bbp", "pini"}
    assert front(*trials, max_flash=100, max_stack=100) == {"pini"}
    rows = ranked(*trials, max_flash=100, max_stack=100)
    assert [row.over for row in rows] == [{"flash": (101, 100)}, {"stack": (101, 100)}, {}]
    rows = ranked(*trials, max_build_flash=200)
    assert [row.over for row in rows] == [{"build_flash": (202, 200)}, {}, {}]


def test_the_nearest_is_judged_by_its_worse_limit():
    trials = trial("isw", code=1001, stack=30), trial("bbp", code=1500, stack=12)
    assert nearest(ranked(*trials, max_flash=1000, max_stack=10)).trial is trials[1]
    assert nearest(ranked(*trials, max_flash=0)).trial is trials[0]


def test_the_same_code_appears_once_under_its_strongest_claim():
    weak, strong = trial("isw", digest="a", basis="checked"), trial("bcpz", digest="a")
    [row] = ranked(weak, strong)
    assert (row.trial, row.same_code) == (strong, (weak.options,))
    assert len(ranked(weak, trial("bcpz", digest="b"))) == 2
    assert len(ranked(weak, trial("bcpz", digest="a", transition_order=1))) == 2


def test_only_comments_are_left_out_of_the_digest():
    code = "/* isw\n */ eor r0, r1 /* a */\n and r2, r3 /* b */"
    assert code_digest(code) == code_digest("eor r0, r1\nand r2, r3 /* bcpz */")
    assert code_digest(code) != code_digest(code.replace("r3", "r4"))


def test_the_order_of_arrival_does_not_matter():
    trials = trial("isw"), trial("pini"), trial("bcpz", digest="isw"), trial("bbp", cycles=5)
    assert all(ranked(*each) == ranked(*trials) for each in itertools.permutations(trials))
