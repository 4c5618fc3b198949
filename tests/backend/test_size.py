"""`--optimize size`: its bounds, and gadgets that run as loops over tiles."""

from dataclasses import replace

import pytest

import maskc
from helpers.bench import Bench, after, assert_verified, build
from helpers.edits import Edited
from helpers.fields import in_field
from helpers.generators import Board
from helpers.mutants import AND, still_right
from helpers.sources import SIMON, outputs
from maskc.checks.tiling import check_parts
from maskc.ir.shares import Block, Call, Loop, ShareOp, routines_of
from maskc.passes.shares.tiles import FEWEST_SHARES

AES = """import cipher from "aes128";
    export fn encrypt(secret keys: u8[11][16], secret x: u8[16]) -> (y: u8[16]) {
        y = cipher(keys, x);
    }"""
REFRESHED = outputs("x & (x <<< 1)", "y & z")


def small(source, **options):
    return build(source, optimize="size", **options)


def code_bytes(built):
    return sum(export["code_bytes"] for export in built.report["exports"].values())


@pytest.mark.thorough
def test_aes_at_8_shares_takes_8_kib():
    built = small(AES, shares=8, blocks=2, harden="none")
    assert code_bytes(built) <= 8 * 1024
    Bench(built).check("encrypt")


@pytest.mark.parametrize(
    "shares",
    [pytest.param(d, marks=() if d in (11, 31) else pytest.mark.slow) for d in range(1, 33)],
)
@pytest.mark.sampled(quick=0, more=1)
def test_aes_takes_16_kib_at_any_share_count(target, shares):
    """The largest are the last with a whole gadget, and the last with tiles of every shape."""
    built = small(AES, target=target, shares=shares)
    assert code_bytes(built) <= 16 * 1024
    Bench(built).check("encrypt")


@pytest.mark.parametrize("shares", [2, 4, 9])
@pytest.mark.sampled(quick=0)
def test_the_claim_and_the_randomness_stay(shares):
    ours, theirs = small(SIMON, shares=shares), build(SIMON, shares=shares)
    assert code_bytes(ours) <= code_bytes(theirs)
    assert ours.report["security"] == theirs.report["security"]
    assert len({b.report["exports"]["encrypt"]["random_bytes"] for b in (ours, theirs)}) == 1
    assert_verified(ours)


@pytest.mark.parametrize(
    "options",
    [
        {"shares": 12, "harden": "none"},
        {"shares": 13},
        {"shares": 14, "harden": "precharge"},
        {"shares": 15, "scheme": "pini", "refresh": "every"},
    ],
    ids=str,
)
@pytest.mark.sampled(quick=0, more=5)
def test_tiles_are_right_and_verify(target, options):
    built = small(REFRESHED, target=target, **options)
    assert "refresh_4_with_4" in built.files["circuit_kernel.S"]
    Bench(built).check("f")
    assert_verified(built)


@pytest.mark.thorough
def test_tiles_of_products_in_a_field():
    built = small(in_field("x * y"), target="neon", shares=FEWEST_SHARES)
    assert "4_with_4" in built.files["circuit_kernel.S"]
    Bench(built).check("f")
    assert_verified(built)


@pytest.mark.thorough
def test_tiles_that_read_a_generator():
    built = small(REFRESHED, shares=FEWEST_SHARES, rng="stm32f4")
    Board(built).check("f")
    assert_verified(built)


def test_the_verifier_sees_a_tile_that_reuses_a_random_word():
    edited = Edited(small(AND, shares=FEWEST_SHARES, harden="none"))
    start = next(n for n, line in enumerate(edited.lines) if line.endswith("4_with_4:"))
    index = next(
        n
        for n in range(start, len(edited.lines))
        if "#64 " in edited.lines[n] and "add" in edited.lines[n]
    )
    still_right(edited.sub(index, "#64", "#60"))
    assert edited.verify().status == "failed"


def test_the_verifier_sees_a_tile_that_clears_too_little():
    edited = Edited(small(AND, shares=FEWEST_SHARES))
    start = next(n for n, line in enumerate(edited.lines) if line.endswith("4_with_4:"))
    for index in range(start, start + 150):
        if "/* clear */" in edited.lines[index]:
            edited.set(index, "")
    still_right(edited)
    edited.finding("transitions", "meet", "unfinished")


class TestTheCheckOfParts:
    @pytest.fixture
    def routine(self):
        program = after("shares", AND, shares=13, optimize="size")
        [found] = (each for each in routines_of(program.functions["f"].body) if each.whole_gadget)
        check_parts(found, found.whole_gadget)
        return found

    def rejects(self, routine, index, *statements):
        body = (*routine.body[:index], *statements, *routine.body[index + 1 :])
        with pytest.raises(maskc.CheckError):
            check_parts(replace(routine, body=body), routine.whole_gadget)

    def test_any_statement_that_is_dropped_or_runs_twice(self, routine):
        for index, statement in enumerate(routine.body):
            self.rejects(routine, index)
            self.rejects(routine, index, statement, statement)

    def test_a_sum_that_is_regrouped(self, routine):
        """(r + a b) + a' b' becomes (a' b' + a b) + r."""
        index, loop = next((n, s) for n, s in enumerate(routine.body) if n and isinstance(s, Loop))
        [call] = loop.body
        [block] = call.routine.body
        steps = list(block.steps)
        draw = next(n for n, step in enumerate(steps) if step.op is ShareOp.RANDOM)
        inner = [n for n, step in enumerate(steps) if draw in step.operands][1]
        outer = next(n for n, step in enumerate(steps) if inner in step.operands)
        first, second = steps[inner].operands[1], steps[outer].operands[1]
        assert (first, second) == (inner - 1, inner + 1)
        steps[inner : outer + 1] = (
            steps[second],
            steps[inner]._replace(operands=(inner, first)),
            steps[outer]._replace(operands=(second, draw)),
        )
        tile = replace(call.routine, body=(Block(tuple(steps), block.advances),))
        self.rejects(routine, index, replace(loop, body=(Call(tile),)))
