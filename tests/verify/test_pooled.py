"""Faults in the pass of `--scheme pool`, and edits of its code, must be caught."""

import re

import pytest

from helpers.bench import build
from helpers.edits import Edited
from maskc.backend.hardening.pooled_contents import PooledContents
from maskc.passes.shares.pool.builder import PoolBuilder
from maskc.passes.shares.pool.lowering import Lowering
from maskc.passes.shares.pool.wires import Wires
from maskc.security.proof import pooled
from maskc.support.errors import CheckError

SOURCE = """export fn f(secret x: u32[3], secret k: u32) -> (x: u32[3], twice: u32[2]) {
    for round in 0..3 {
        x[0] ^= x[1] & x[2] ^ k;
        x[1] ^= x[0] & (x[0] <<< 1);
        x[2] ^= x[0] ^ x[1];
    }
    twice = [x[0], x[0]];
}"""


def unjudged(monkeypatch):
    monkeypatch.setattr(PoolBuilder, "are_harmless", lambda *_: True)
    monkeypatch.setattr(Wires, "_may_multiply", lambda *_: True)


def a_product_takes_the_mask_of_its_operand(monkeypatch):
    toffoli = Wires.toffoli

    def changed(self, products, addend, preferred):
        first = self.pooled(products[0][0])
        with monkeypatch.context() as inner:
            factors = [self._factors(a, b) for a, b in products]
            unjudged(inner)
            return toffoli(self, factors, addend, [first.mask])

    monkeypatch.setattr(Wires, "toffoli", changed)


def outputs_share_a_mask(monkeypatch):
    def changed(self, wire, _):
        mask = self.builder.masks.of_pool(0)
        return self.wires.under(wire, mask).step, self.builder.fetch(mask)

    monkeypatch.setattr(Lowering, "_as_shares", changed)


def a_correction_is_left_out(monkeypatch):
    under = Wires.under
    monkeypatch.setattr(
        Wires, "under", lambda self, wire, mask: wire if wire.mask else under(self, wire, mask)
    )


FAULTS = [
    (unjudged, "a secret may show", "a secret (may )?shows? to"),
    (a_product_takes_the_mask_of_its_operand, "a secret may show", "a secret (may )?shows? to"),
    (outputs_share_a_mask, "are related", "is not independent of all others"),
    (a_correction_is_left_out, "no sum of the pool's|do not add up", "do not cancel|work limit"),
]


@pytest.mark.parametrize(("fault", "message", "_"), FAULTS)
def test_the_compiler_writes_nothing(fault, message, _, monkeypatch, compact):
    fault(monkeypatch)
    with pytest.raises(CheckError, match=message):
        build(SOURCE, scheme="pool")


@pytest.mark.parametrize(("fault", "_", "message"), FAULTS)
@pytest.mark.sampled(quick=1)
def test_verify_catches_it_if_the_compiler_does_not(fault, _, message, monkeypatch, compact):
    fault(monkeypatch)
    monkeypatch.setattr(pooled.PooledProgram, "_run", lambda *_: iter(()))
    edited = Edited(build(SOURCE, scheme="pool", harden="none"))
    result = edited.verify()
    assert not result.passed
    assert result.security["order"] == 0
    assert any(re.search(message, each.message) for each in result.findings), result.findings


@pytest.mark.sampled(quick=1)
def test_hardening_that_lets_all_values_meet(monkeypatch, target):
    monkeypatch.setattr(PooledContents, "is_harmless", lambda *_: True)
    built = build(SOURCE, scheme="pool", target=target)
    assert Edited(built).finding("transitions", "a secret shows to 1 probe")


def test_an_output_that_is_not_cleared_may_hold_the_same_mask():
    source = "export fn f(secret s: u32, public p: u32) -> (s: u32) { s ^= p; }"
    edited = Edited(build(source, scheme="pool"))
    edited.set(edited.find(r"str.*clear")[0], "nop")
    assert edited.finding("transitions", "memory", status="unfinished")


def test_an_unhardened_build_is_told_of_its_leaks_and_may_not_claim_more():
    built = build(SOURCE, scheme="pool", harden="none")
    result = Edited(built).verify()
    assert result.passed and result.transitions["f"] == {1: "leaks"}
    claim = build(SOURCE, scheme="pool").report["security"]
    edited = Edited(built).claim(**{key: claim[key] for key in claim if "transition" in key})
    assert not edited.verify().passed


def edited_and():
    source = "export fn f(secret a: u32, secret b: u32) -> (o: u32) { o = a & b; }"
    return Edited(build(source, scheme="pool", harden="none"))


def test_an_or_for_an_and_is_a_wrong_function():
    edited = edited_and()
    edited.sub(edited.find(r"^ +and")[0], "and", "orr").finding("function")


def test_revealing_another_value_than_the_source():
    source = "export fn f(secret a: u32) -> (o: u32) { o = reveal(a) & 0xff; }"
    edited = Edited(build(source, scheme="pool"))
    assert edited.verify().passed
    edited.replace(".hints.json", "reveal(a) & 0xff", "reveal(a & 0xff)")
    edited.finding("masking", "reveals a value that the source does not")


def test_unused_bits_of_a_port_mask_nothing():
    """`from_shares` leaves zeros there. This code hides `b` under the top of the share of `a`."""
    source = "export fn f(secret a: u24, secret b: u32) -> (b: u32) { b = ~b; }"
    for shift, passes in ((0, False), (8, True)):
        edited = Edited(build(source, scheme="pool", harden="none"))
        cursors = (edited.slot(f"input {port}") for port in "ab")
        code = "ldr r0, {}; ldr r1, {}; ldr r0, [r0, #4]; ldr r2, [r1]; ldr r3, [r1, #4]"
        code += f"; eor r0, r0, r2, lsr #{shift}; eor r0, r0, r3, lsr #{shift}"
        edited.before(edited.find(r"ldr.*/\* input b \*/")[-1], code.format(*cursors))
        assert edited.verify().passed == passes
