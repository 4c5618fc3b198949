"""Hardened code, by brute force on the emulator and by the verifier."""

import re
from itertools import pairwise

import pytest

import maskc
from helpers.bench import Bench, assert_verified, build, decoder
from helpers.cortex_m import UNSETTLED, default_model
from helpers.edits import Edited
from helpers.overwrites import Overwrites
from helpers.power import CORE
from helpers.sources import SIMON, outputs
from helpers.targets import only_small
from maskc.backend.hardening import rule as transitions
from maskc.backend.hardening.gadget_contents import GadgetContents
from maskc.backend.hardening.masks import Cover, Share, is_hidden
from maskc.hardware.registers import Register
from maskc.ir.shares import STATE, Place, ShareOp
from maskc.passes.shares.block_builder import BlockBuilder
from maskc.security.schemes import design
from maskc.support.resources import folder
from maskc.verify.transitions import rule as verifiers_rule

CLEARED = ["registers", "memory", "load-bus", "store-bus"]
AND = outputs("(x & y) ^ x", inputs="x y", width=1)
TWO_ANDS = outputs("((x & y) ^ x) & y", "x ^ y", inputs="x y", width=1)
BUILT_IN = sorted(path.stem for path in folder("circuits").glob("*.mc"))
SMALL = ("aes_sbox", "ascon", "fantomas_sbox", "tet", "tet_f")


@pytest.mark.parametrize(
    ("source", "scheme", "shares"),
    [(TWO_ANDS, "isw", 2), (TWO_ANDS, "pini", 2), (AND, "isw", 3), (AND, "ti", 3), (AND, "bbp", 3)],
)
@pytest.mark.usefixtures("as_written")
@pytest.mark.sampled(quick=1, small=(0, 2))
def test_no_probes_on_transitions_reveal_a_secret(target, source, scheme, shares):
    built = build(source, target=target, scheme=scheme, shares=shares)
    claim, model = built.report["security"], default_model(target)
    assert (claim["transition_order"], claim["transition_model"]) == (claim["order"], model)
    assert not Overwrites(built, model).leaks({}, claim["order"])


@pytest.mark.parametrize(("source", "shares"), [(TWO_ANDS, 2), (AND, 3)])
@pytest.mark.usefixtures("as_written")
@pytest.mark.sampled(quick=3, small=(0, 2))
def test_the_same_probes_break_unhardened_code(target, source, shares):
    built = build(source, target=target, shares=shares, harden="none")
    assert built.report["security"]["transition_order"] == (shares - 1) // 2
    assert Overwrites(built, default_model(target)).leaks({}, shares - 1)


@pytest.mark.usefixtures("as_written")
@pytest.mark.not_on("cortex-m0plus")
def test_precharge_covers_what_it_claims(target):
    built = build(TWO_ANDS, target=target, harden="precharge")
    claim = built.report["security"]
    assert (claim["transition_order"], claim["transition_model"]) == (1, CLEARED)
    assert any("latches" in assumption for assumption in claim["assumptions"])
    assert not Overwrites(built, CLEARED).leaks({}, 1)


@pytest.mark.parametrize(
    "options",
    [
        *({"scheme": scheme, "shares": 4} for scheme in ("isw", "pini", "bbp", "bcpz", "gpss")),
        *({"scheme": "pini", "shares": 3}, {"scheme": "ti", "shares": 3}, {"scheme": "bdf"}, {}),
        {"shares": 12, "optimize": "size"},
        {"shares": 6, "optimize": "size", "rng": "sam4c"},
    ],
    ids=str,
)
@pytest.mark.parametrize("harden", ["transitions", "strict"])
@pytest.mark.sampled(quick=3, more=8)
def test_cortex_m_code_is_right_and_keeps_its_order_in_all_that_it_claims(options, harden):
    source = outputs("(x & ~(y <<< 3)) ^ (z >> 1)", "((x & 0x1357) | z) <<< 5", width=16)
    built = build(source, harden=harden, **options)
    model = default_model("cortex-m4") + (UNSETTLED if harden == "strict" else [])
    assert built.report["security"]["transition_model"] == model
    if "rng" not in options:
        Bench(built).check("f")
    [result] = maskc.verify_build(built)
    assert (result.findings, result.leaks) == ([], [])
    assert result.security["transition_model"] == model


@pytest.mark.parametrize("kind", UNSETTLED)
@pytest.mark.sampled(quick=0, more=2)
def test_the_default_does_not_cover_what_strict_does(kind):
    edited = Edited(build(SIMON, shares=6, optimize="size"))
    assert not edited.claim(transition_model=[kind]).verify().passed


@pytest.mark.parametrize("target", ["cortex-m0plus", "rv32", "neon"])
def test_strict_is_refused_where_it_would_add_nothing(target):
    with pytest.raises(maskc.MaskcError, match="strict is for the Cortex-M4"):
        maskc.Options(target=target, harden="strict")


def test_the_claim_says_whose_model_it_is(target):
    assumptions = " ".join(build(AND, target=target).report["security"]["assumptions"])
    assert ("maskc's alone" in assumptions) == target.startswith("neon")
    assert ("Barthe et al." in assumptions) == (target == "cortex-m0plus")
    assert ("not hold for the stock Ibex" in assumptions) == (target == "rv32")
    assert ("Cortex-M3" in assumptions) == (target == "cortex-m4")


def histories(bench, export):
    """What each register, bus and word of memory holds in turn during a call."""
    found, accesses = {}, []

    def step(*_):
        for number, value in enumerate(bench.vectors() or bench.registers()):
            found.setdefault(number, []).append(value)
        for kind, address, length in accesses:
            value = int.from_bytes(bench.emulator.read(address, length), "little")
            found.setdefault((kind, length, address % 16 // 8 * (length == 8)), []).append(value)
            found.setdefault(address, []).append(value)
        accesses.clear()

    def run():
        found.clear()
        values = {
            name: bench.random_value(name) for name in bench.report["exports"][export]["inputs"]
        }
        for name, port in zip(values, ports[-len(values) :], strict=True):
            bench.emulator.write(port, bench.random.randbytes(bench.object_bytes(name)))
        bench.set_unread(rng, pool, end)
        bench.emulator.write(pool, bench.random.randbytes(size))
        assert bench.call(export, *ports, rng) == 0
        return {key: list(each) for key, each in found.items()}

    _, ports = bench.prepare(export)
    size = bench.report["exports"][export]["random_bytes"]
    rng = bench.rng(size // 4)
    pool, end = bench.unread(rng)
    bench.watch("code", step)
    for kind in ("read", "write"):
        bench.watch(kind, lambda at, size, kind=kind: accesses.append((kind, at, size)))
    return run(), run(), run()


@pytest.mark.parametrize("harden", ["precharge", "transitions"])
@pytest.mark.sampled(quick=2, more=2)
def test_under_precharge_no_secret_overwrites_another_or_a_constant(target, harden):
    """A value is secret if it differs between two runs."""
    _, first, second = histories(Bench(build(SIMON, target=target, harden=harden)), "encrypt")
    direct = [
        key
        for key in first
        for (old, other), (new, another) in pairwise(zip(first[key], second[key], strict=True))
        if new != another and (old, other) not in ((0, 0), (new, another))
    ]
    assert bool(direct) == (harden != "precharge")


def values_read_twice(built, seed):
    bench, seen = Bench(built), []
    bench.random.seed(seed)

    def note(at, size):
        [(*_, name, text)] = decoder("cortex-m4").disasm_lite(bench.emulator.read(at, size), at, 1)
        if name == "and.w" and (found := re.fullmatch(r"\w+, (\w+), \1", text)):
            seen.append(bench.core.reg_read(CORE[found[1]]))

    _, ports = bench.prepare("encrypt")
    bench.watch("code", note)
    assert bench.call("encrypt", *ports, bench.rng()) == 0
    return seen


@pytest.mark.parametrize("harden", ["precharge", "transitions"])
@pytest.mark.parametrize("target", ["cortex-m4", "neon", "neon64"])
def test_nothing_is_cleared_with_a_share_for_an_operand(target, harden):
    built = build(SIMON, target=target, harden=harden)
    text = built.files["circuit_kernel.S"]
    clears = re.findall(r"^ +(\S+) (.*?) +/\* clear \*/", text[: text.index("from_shares")], re.M)
    computed = [operands for name, operands in clears if not re.match("v?(ld|st)", name)]
    assert computed
    public = r"(sp|#0|#0x0|q15, q15|d30, d30|(v31\.\w+), \2)$"
    others = [each for each in computed if not re.search(public, each)]
    # The others read one register twice, which must hold the same in every run.
    assert all(re.fullmatch(r"\w+, (\w+), \1", each) for each in others)
    assert bool(others) == ((target, harden) == ("cortex-m4", "transitions"))
    if others:
        first, second = (values_read_twice(built, seed) for seed in (0, 1))
        assert first == second != []


PUBLIC_CLEARS = {
    "cortex-m0plus": r"(cmp|subs r\d,) r7, r7|mov r\d+, r7|ldr r\d, \[sp, #0\]|strb? r7, .*",
    "rv32": r"nop|li \w+, 0|lw \w+, 0\(sp\)|s[wb] zero, .*",
}


@only_small
@pytest.mark.parametrize("harden", ["precharge", "transitions"])
@pytest.mark.sampled(quick=2)
def test_nor_is_it_on_the_small_cores(target, harden):
    """Their scratch register must hold the same in every run."""
    built = build(SIMON, target=target, harden=harden)
    clears = re.findall(r"^ +(.*?) +/\* clear \*/", built.files["circuit_kernel.S"], re.M)
    assert len(clears) > 10
    assert [each for each in clears if not re.fullmatch(PUBLIC_CLEARS[target], each)] == []
    _, first, second = histories(Bench(built), "encrypt")
    scratch = 14 if target == "rv32" else 7
    assert first[scratch] == second[scratch] and first != second


@pytest.mark.parametrize(("shares", "most"), [(2, 1.3), (4, 1.6)])
@pytest.mark.thorough
def test_choices_spare_most_clearing_instructions(shares, most):
    plain, hardened, precharged = (
        build("aes_sbox", shares=shares, harden=kind).report["exports"]["sbox"]["cycles"]
        for kind in ("none", "transitions", "precharge")
    )
    assert plain < hardened < most * plain < precharged


@pytest.mark.parametrize("harden", ["precharge", "transitions"])
def test_one_share_has_nothing_to_harden(harden):
    plain, hardened = (build(SIMON, shares=1, harden=kind).report for kind in ("none", harden))
    assert plain["exports"] == hardened["exports"]
    assert hardened["security"]["transition_order"] == 0


@pytest.mark.parametrize(
    ("options", "order", "basis"),
    [
        ({"shares": 8}, 7, "checked"),
        ({"shares": 8, "harden": "precharge"}, 7, "proved"),
        ({"shares": 8, "harden": "none"}, 3, "proved"),
        ({"shares": 5, "scheme": "ti"}, 2, "checked"),
        ({"shares": 16, "scheme": "bdf"}, 15, "conjectured"),
        ({"shares": 4, "refresh": "none"}, 0, "none"),
    ],
)
def test_the_claim(options, order, basis):
    claim = build(AND, **options).report["security"]
    assert (claim["transition_order"], claim["transition_basis"]) == (order, basis)


@pytest.mark.parametrize(
    ("scheme", "shares"),
    [("isw", 3), ("pini", 4), ("bbp", 4), ("bcpz", 4), ("ti", 5), ("bdf", 4), ("gpss", 8)],
)
@pytest.mark.sampled(quick=1, more=2)
@pytest.mark.not_on("cortex-m0plus")
def test_precharged_code_is_right_and_verifies(target, scheme, shares):
    source = outputs("(x & (y <<< 3)) ^ (z >> 1)", "(x | z) <<< 5", width=16)
    built = build(source, target=target, scheme=scheme, shares=shares, harden="precharge")
    Bench(built).check("f")
    assert_verified(built)


@pytest.mark.parametrize(
    ("name", "scheme", "shares"),
    [
        *(
            pytest.param(name, "isw", 2, marks=[pytest.mark.slow] * (name not in SMALL))
            for name in BUILT_IN
            if name != "mlkem"  # residues need pini
        ),
        *((name, "ti", 3) for name in SMALL),
    ],
)
@pytest.mark.sampled(quick=0, more=8)
def test_no_built_in_circuit_has_a_first_order_leak(target, name, scheme, shares, monkeypatch):
    # The usual limit stops the test of the rule early on SHA-256 for NEON, and `verify` says so.
    monkeypatch.setattr("maskc.verify.transitions.masked_sums._WORK", 10**9)
    assert is_first_order_secure(build(name, target=target, scheme=scheme, shares=shares))


def is_first_order_secure(built):
    """By the analysis of masks, which must have come to its end."""
    [result] = maskc.verify_build(built)
    verdicts = {each[1] for each in result.transitions.values()}
    return result.passed and verdicts == {"secure"} and not (result.leaks or result.notes)


@pytest.mark.usefixtures("as_written")
@pytest.mark.thorough
def test_neither_of_those_tests_takes_the_word_of_the_rule(monkeypatch):
    """Not even if the compiler and the verifier have the same wrong one."""
    monkeypatch.setattr(
        transitions.Rule, "_is_one_probe", lambda _, *two: all(c.heads for c in two)
    )
    monkeypatch.setattr(verifiers_rule.Rule, "allows", lambda *_: True)
    assert not is_first_order_secure(build("aes_sbox"))
    assert Overwrites(build(TWO_ANDS), default_model("cortex-m4")).leaks({}, 1)


@pytest.mark.parametrize(
    "options", [{"shares": 3}, {"shares": 4}, {"shares": 4, "scheme": "gpss"}], ids=str
)
@pytest.mark.sampled(quick=1)
def test_a_dropped_clearing_instruction_is_named(target, options):
    """Some are there for what another block may have left, and are not missed in this one."""
    built = build(outputs("(x & y) ^ z", "(x ^ z) & y", width=32), target=target, **options)
    clears, missed = Edited(built).find(r"^ +(v?(ld|and|add)|cmp|subs|nop|l[iw]).*/\* clear"), 0
    for index in reversed(clears):
        result = Edited(built).set(index, "").verify()
        if result.checks["f"]["masking"] != "passed":  # a later clear reads what this one wrote
            assert result.findings[0].locations[0].instruction.startswith("and.w")
            continue
        for finding in result.findings:
            assert finding.check == "transitions" and finding.locations[0].line > index
            missed += 1
        if missed > 1:
            break
    assert missed


@pytest.mark.parametrize("target", ["neon", "neon64"])
@pytest.mark.sampled(quick=1)
def test_a_share_left_in_a_vector_latch_is_found(target):
    edited = Edited(build(AND, target=target))
    edited.set(edited.find(r"and (q0|v0.16b), \1, \1", edited.find(r"\.leave:")[0])[0], "")
    edited.finding("safety", "returns with a share in the operand-latches")


@pytest.mark.parametrize(
    ("old", "new", "hidden"),
    [
        (Share(0, {}), Share(1, {}), False),
        (Share(0, {}), Share(1, {7: 1}), True),
        (Share(0, {7: 1}), Share(1, {7: 1}), False),
        (Share(0, {7: 1}), Share(1, {7: 0b10}), False),  # x + rot(x) has lost a bit of the mask
        (Share(0, {7: 1}), Share(1, {7: 0b110}), True),
        (Share(0, {7: None}), Share(1, {}), False),
        (Share(0, {7: 1, 8: 1}), Share(1, {7: 1}), True),
    ],
)
def test_masks_that_a_block_draws(old, new, hidden):
    assert is_hidden(Cover(old), Cover(new)) == hidden
    assert not is_hidden(Cover(old), Cover(support=(old._replace(number=1),)))


def test_rotations_that_add_up_to_a_whole_turn_keep_the_share_index():
    """They were taken for a turn of the lanes, and so let share 1 follow share 0 on the bus."""
    builder = BlockBuilder(2, Register())
    value = builder.load(place := Place(STATE, 4))
    turned = builder.rotate(builder.rotate(value, 21), 11)
    masked = builder.add(ShareOp.AND, turned, builder.constant(0xFF))
    builder.add(ShareOp.STORE, masked, place=place)
    rule = transitions.Rule(design("isw", 2, "tight"), Register())
    contents = GadgetContents(builder.finish(), rule, 2, public=())
    assert contents.dependences[contents._of_step(masked, 0)].added.number == 1
