"""Two ANDs share a register only where one probe on both opens no attack."""

import random
from dataclasses import replace
from functools import reduce
from itertools import combinations, product
from operator import xor

import pytest

import maskc
from helpers.bench import Bench, after, build
from helpers.sources import function, long_simon, outputs
from maskc.ir.words import WordOp
from maskc.passes.pairing import pair_products as pairing
from maskc.passes.pairing.matching import Pair, with_pairs
from maskc.security.composition.check import Composition, check_composition

pytestmark = pytest.mark.usefixtures("as_written")

HALVES = {"target": "neon", "scheme": "gpss", "shares": 4}


def paired(source, **options):
    built = build(source, **HALVES | options)
    [(export, facts)] = built.report["exports"].items()
    Bench(built).check(export)
    return facts["paired_and_gadgets"]


def forced(program, crossed=False):
    """With its first two products paired, whatever the rule says."""
    words = program.functions["f"]
    low, high, *_ = (i for i, word in enumerate(words.words) if word.op is WordOp.PRODUCT)
    return replace(program, functions={"f": with_pairs(words, [Pair(low, high, crossed)])})


@pytest.mark.parametrize("policy", ["tight", "typed", "every", "none"])
def test_independent_ands_are_paired(policy):
    source = outputs("a & b", "c & d", "e & f", inputs="a b c d e f", width=16)
    assert paired(source, refresh=policy) == 2


@pytest.mark.thorough
def test_aes_pairs_all_ands_that_have_a_partner_of_their_depth():
    """The S-box has 9, 1, 2, 7, 5 and 8 at its six depths, and needs no refresh for this."""
    for facts in build("aes128", **HALVES).report["exports"].values():
        assert (facts["paired_and_gadgets"], facts["refreshes"]) == (280, 0)


def test_an_and_is_not_paired_with_one_that_it_feeds():
    assert paired(function("o[0] = (x & y) & z;", width=16)) == 0


@pytest.mark.parametrize("policy", ["tight", "typed"])
def test_a_shared_operand_must_stay_on_one_side(policy):
    """As written, one register would hold x and y, and the other y and z."""
    source = outputs("x & y", "y & z", width=16)
    program = after("refresh", source, refresh=policy, **HALVES)
    assert not program.refreshing.reasons
    check_composition(forced(program, crossed=True))
    with pytest.raises(maskc.CheckError):
        check_composition(forced(program))
    assert paired(source, refresh=policy) == 2


@pytest.mark.parametrize("policy", ["tight", "typed"])
def test_a_pair_that_leaks_either_way_is_refused(policy):
    source = outputs("a & b", "(a ^ b) & c", inputs="a b c", width=16)
    assert paired(source, refresh="none") == 2
    program = after("pairs", source, refresh=policy, **HALVES)
    assert not any(word.paired for word in program.functions["f"].words)


def test_a_flaw_that_shows_only_across_exports_is_refused():
    """Alone, `use` has independent words; `make` gives it one that is the sum of two others."""
    source = """
        export fn make(secret s: u16[3]) -> (k: u16[4]) { k = [s[0], s[1], s[0] ^ s[1], s[2]]; }
        export fn use(secret k: u16[4]) -> (o: u16[2]) { o = [k[0] & k[1], k[2] & k[3]]; }"""
    alone = source[source.index("export fn use") :]
    pairs = [
        build(s, **HALVES).report["exports"]["use"]["paired_and_gadgets"] for s in (alone, source)
    ]
    assert pairs == [2, 0]


def test_the_checker_rejects_refreshes_on_opposite_sides_and_dependent_halves():
    source = outputs("a & b", "c & d", inputs="a b c d", width=16)
    program = after("pairs", source, refresh="every", **HALVES)
    check_composition(program)
    words = list(program.functions["f"].words)

    def check(index, **changes):
        changed = (*words[:index], words[index]._replace(**changes), *words[index + 1 :])
        functions = {"f": replace(program.functions["f"], words=changed)}
        check_composition(replace(program, functions=functions))

    with pytest.raises(maskc.CheckError, match="no refresh of its own"):
        check(len(words) - 1, operands=words[-1].operands[::-1])
    with pytest.raises(maskc.CheckError, match="cannot share"):
        check(len(words) - 1, operands=(len(words) - 2, 0))


def test_the_typed_rule_rejects_an_ni_result_beside_its_operand():
    source = function(
        "let t = a & b; o[0] = t & c; o[1] = (a ^ d) & (e & f);", "a b c d e f", 16, 2
    )
    program = after("refresh", source, refresh="typed", **HALVES | {"scheme": "bdf"})
    words = program.functions["f"]
    assert not program.refreshing.reasons
    _, low, _, high = (i for i, word in enumerate(words.words) if word.op is WordOp.PRODUCT)
    joined = with_pairs(words, [Pair(low, high, False)])
    with pytest.raises(maskc.CheckError, match="only NI"):
        check_composition(replace(program, functions={"f": joined}))


def wide_probe_attack(words, shares=4):
    """Tries all d - 1 probes that each give share i of one register and share j of the other."""
    vectors, gates = [], []
    for index, word in enumerate(words.words):
        operands = [vectors[operand] for operand in word.operands]
        vectors.append(reduce(xor, operands) if word.op is WordOp.XOR else 1 << index)
        if word.op is WordOp.PRODUCT:
            beside = gates.pop() if word.paired else ((), ())
            gates.append(tuple((*old, new) for old, new in zip(beside, operands, strict=True)))
    probes = [(gate, pair) for gate in gates for pair in product(range(shares), repeat=2)]
    for chosen in combinations((p for p in probes if p[1][0] != p[1][1]), shares - 1):
        known = [{0} for _ in range(shares)]
        for gate, indices in chosen:
            for side, share in zip(gate, indices, strict=True):
                for vector in side:
                    known[share] |= {other ^ vector for other in known[share]}
        if set.intersection(*known) != {0}:
            return True
    return False


@pytest.mark.thorough
def test_chosen_pairs_withstand_probes_on_both_halves():
    pairs = flawed = 0
    for seed in range(25):
        choose = random.Random(seed)
        sums = [" ^ ".join(choose.sample("abcde", choose.randint(1, 2))) for _ in range(8)]
        ands = (f"({left}) & ({right})" for left, right in zip(sums[:4], sums[4:], strict=True))
        source = outputs(*ands, inputs="a b c d e", width=1)
        words = after("pairs", source, refresh="tight", **HALVES).functions["f"]
        assert not wide_probe_attack(words), source
        pairs += sum(word.paired for word in words.words)
        unchecked = after("pairs", source, refresh="none", **HALVES).functions["f"]
        plain = after("refresh", source, refresh="none", **HALVES).functions["f"]
        flawed += wide_probe_attack(unchecked) and not wide_probe_attack(plain)
    assert pairs > 10 and flawed > 3


@pytest.mark.parametrize("seed", range(16))
@pytest.mark.sampled(quick=1, more=3)
def test_many_pairs_under_register_pressure(seed):
    choose, names, lines = random.Random(seed), [f"x[{n}]" for n in range(12)], []
    for number in range(choose.randint(20, 90)):
        a, b = choose.choice(names), choose.choice(names[-30:])
        move = choose.choice(["", "", " <<< 3", " >> 5", " << 2", " <<< 4"])
        lines.append(f"let t{number} = {a} {choose.choice('&&^|')} ({b}{move});")
        names.append(f"t{number}")
    scheme, shares, width = choose.choice([("gpss", 4, 16), ("gpss", 8, 8), ("bdf", 2, 32)])
    source = f"""export fn f(secret x: u{width}[12]) -> (o: u{width}[16]) {{
        {" ".join(lines)} o = [{", ".join(names[-16:])}]; }}"""
    refresh = choose.choice(["none", "every", "typed"])
    assert paired(source, scheme=scheme, shares=shares, refresh=refresh) > 0


@pytest.mark.thorough
def test_the_turns_of_a_loop_get_the_same_pairs():
    def cost(rounds):
        source = long_simon(rounds).replace("f(l) ^", "f(l) ^ (r & key[1]) ^")
        built = build(source, target="neon", scheme="bdf", shares=2, refresh="none")
        return built.report["exports"]["encrypt"]

    short, long = cost(40), cost(200)
    assert long["paired_and_gadgets"] == long["and_gadgets"] == 400
    assert long["code_bytes"] - short["code_bytes"] < 8 * 160 + 100


def test_without_a_budget_nothing_is_paired(monkeypatch):
    monkeypatch.setattr(pairing, "WORK_LIMIT", 0)
    source = outputs("x & y", "x & z", width=16)
    assert paired(source) == 0
    assert "work limit" in build(source, **HALVES).report["notes"][0]


@pytest.mark.thorough
def test_flaws_are_not_searched_for_one_by_one(monkeypatch):
    """Every proposal for these leaks, and halving would take two checks for each."""
    checks, flaws = [], pairing._Search._flaws
    monkeypatch.setattr(pairing._Search, "_flaws", lambda *given: checks.append(0) or flaws(*given))
    ands = (f"x[{n}] & y[{n}], (x[{n}] ^ y[{n}]) & z[{n}]" for n in range(40))
    ports = ", ".join(f"secret {name}: u16[40]" for name in "xyz")
    source = f"export fn f({ports}) -> (o: u16[80]) {{ o = [{', '.join(ands)}]; }}"
    assert paired(source, refresh="tight") > 60
    assert len(checks) < 30


def test_under_typed_a_flaw_names_the_pair_whose_results_meet():
    program = after(
        "refresh", function("o[0] = (a & b) & (c & d);", "a b c d", 16), refresh="typed", **HALVES
    )
    joined = forced(program)
    [flaw] = Composition(joined).flaws()
    assert joined.functions["f"].words[4].span in flaw.gadgets


def test_the_report_states_how_halves_are_probed():
    def assumptions(**options):
        return " ".join(
            build(outputs("x & y"), **HALVES | options).report["security"]["assumptions"]
        )

    assert "two D registers" in assumptions()
    assert "two D registers" not in assumptions(blocks=4)
