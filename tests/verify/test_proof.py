"""The proof that knows no gadget: against exhaustive probing, and on maskc's own builds."""

import random
from itertools import combinations, product

import numpy as np
import pytest

import maskc
from helpers.bench import build
from helpers.edits import Edited
from helpers.foreign import assembly, compiled, described, description, judged
from helpers.mutants import AND, MIXED, edit
from maskc import verify_build
from maskc.machine.foreign.description import read_description
from maskc.security.proof import shortening
from maskc.verify import examine
from maskc.verify.foreign import verify_functions
from maskc.verify.proof.first_order import Walk
from maskc.verify.transitions.verdicts import Judgement, TransitionJudge

OPERATIONS = {
    "eor": lambda a, b: a ^ b,
    "and": lambda a, b: a & b,
    "bic": lambda a, b: a & ~b,
    "orr": lambda a, b: a | b,
    "add": lambda a, b: a + b,
}
SHIFTS = {"": lambda b: b, ", lsl #1": lambda b: b << 1, ", lsr #1": lambda b: b >> 1}
ARGUMENTS = [f'name = "{name}", kind = "shares", bytes = 4' for name in "ab"]
ARGUMENTS.append('name = "r", kind = "random", bytes = 8')


class Program:
    """Shares of two secrets and two random words, of a few bits, and then instructions on them.

    Most steps that would leak are drawn again, so that a leak is seldom a plain one.
    """

    def __init__(self, seed, shares, bits, longest=14):
        choose = random.Random(seed)
        free = 2 * shares
        cases = np.array(list(product(range(1 << bits), repeat=2 + free)), np.uint32).T
        self.secrets = 1 << 2 * bits
        a, b, *masks = cases
        sharings = [masks[: shares - 1], masks[shares - 1 : free - 2]]
        words = [
            w
            for s, m in zip((a, b), sharings, strict=True)
            for w in (np.bitwise_xor.reduce([s, *m]), *m)
        ]
        words += masks[-2:]
        self.registers = {f"r{n}": word for n, word in zip(range(3, 12), words, strict=False)}
        places = [
            f"[r{p}, #{4 * n}]" for p, count in enumerate((shares, shares, 2)) for n in range(count)
        ]
        self.text = "push {r4-r11, lr};" + "".join(
            f"ldr {r}, {at}; and {r}, {r}, #{(1 << bits) - 1}; clear;"
            for r, at in zip(self.registers, places, strict=True)
        )
        self.values, self.changes = list(words), []
        self.latches = [0 * a] * 3
        for _ in range(choose.randint(3, longest)):
            self._add_step(choose, shares - 1, bits, clears=seed % 3 == 0)
        self.text += "clear;" + "".join(f"mov.w r{n}, #0;" for n in range(12)) + "pop {r4-r11, pc}"

    def _add_step(self, choose, order, bits, clears):
        for _ in range(20):
            name = choose.choice(["eor"] * 8 + ["and"] * 4 + ["bic", "orr"] + ["add"] * (bits > 1))
            shift = choose.choice([""] * 4 + list(SHIFTS)) if bits > 1 else ""
            target = choose.choice([*self.registers, "r0", "r1", "r2"])
            first, second = choose.sample(sorted(self.registers), 2)
            a, b = self.registers[first], self.registers[second]
            result = OPERATIONS[name](a, SHIFTS[shift](b))
            others = combinations(self.values, order - 1)
            if choose.random() < 0.12 or not any(self._tell([result, *each]) for each in others):
                break
        self.text += f"{name}.w {target}, {first}, {second}{shift};" + "clear;" * clears
        self.values.append(result)
        old = [*self.latches, self.registers.get(target, 0)]
        self.changes += (x ^ y for x, y in zip(old, (a, b, result, result), strict=True))
        self.latches = [0 * a] * 3 if clears else [a, b, result]
        self.registers[target] = result

    def _tell(self, probes):
        seen = sum(probe.astype(np.uint64) << np.uint64(32 * n) for n, probe in enumerate(probes))
        by_secret = np.sort(seen.reshape(self.secrets, -1))
        return bool((by_secret != by_secret[0]).any())

    def leaks(self, order, against):
        probes = self.values + self.changes * (against == "transitions")
        return any(map(self._tell, combinations(probes, order)))


@pytest.mark.parametrize("against", ["values", "transitions"])
@pytest.mark.parametrize(("shares", "bits", "count"), [(2, 2, 200), (3, 1, 30)])
@pytest.mark.sampled(quick=0, more=2)
def test_it_never_contradicts_exhaustive_probing(tmp_path, against, shares, bits, count):
    compare_with_exhaustive_probing(tmp_path, against, shares, bits, count)


@pytest.mark.thorough
def test_nor_if_it_shortens_its_forms_after_every_level(tmp_path, monkeypatch):
    shorten = Walk._shorten

    def always(walk):
        walk._most_variables = 0
        shorten(walk)

    monkeypatch.setattr(Walk, "_shorten", always)
    monkeypatch.setattr(shortening, "_RECENT", 2)
    compare_with_exhaustive_probing(tmp_path, "transitions", 2, 2, 200)


def compare_with_exhaustive_probing(tmp_path, against, shares, bits, count):
    programs = {f"f{seed}": Program(seed, shares, bits) for seed in range(count)}
    compiled(tmp_path, "code.S", assembly(**{name: each.text for name, each in programs.items()}))
    (path := tmp_path / "code.toml").write_text(
        description(dict.fromkeys(programs, ARGUMENTS), shares)
    )
    verdicts = []
    for result in verify_functions(read_description(path), against):
        for order, verdict in result.orders.items():
            leaks = programs[result.name].leaks(order, against)
            assert verdict != ("secure" if leaks else "leaks"), programs[result.name].text
        verdicts.append(verdict)
    assert verdicts.count("secure") + verdicts.count("leaks") >= 0.9 * count
    assert min(verdicts.count("secure"), verdicts.count("leaks")) >= 0.03 * count


def test_a_share_that_is_first_read_after_its_mask_has_changed(tmp_path):
    steps = """bic.w r4, r8, r7, lsl #1; eor.w r1, r4, r3; eor.w r5, r4, r5
        and.w r7, r3, r1, lsl #1
        eor.w r4, r6, r7; eor.w r3, r4, r5, lsl #1; clear; pop {r4-r11, pc}"""
    loads = Program(0, 2, 2).text.rpartition("#3; clear;")
    assert judged(described(tmp_path, "".join(loads[:2]) + steps, ARGUMENTS)).orders == {1: "leaks"}


SECURE = {"values": "secure", "transitions": "secure"}


@pytest.mark.parametrize("scheme", ["isw", "pini", "bbp", "bcpz", "bdf"])
@pytest.mark.sampled(quick=2, more=2)
def test_it_proves_builds_of_any_scheme(target, scheme):
    [result] = verify_build(build(MIXED, target=target, scheme=scheme))
    assert result.passed
    assert result.first_order["f"] == result.first_order["x_refresh"] == SECURE


@pytest.mark.parametrize(
    "circuit",
    [
        "ascon",
        *(pytest.param(each, marks=pytest.mark.thorough) for each in ("aes128", "speck64_128")),
        *(pytest.param(each, marks=pytest.mark.slow) for each in ("keccak", "sha256")),
    ],
)
@pytest.mark.sampled(quick=0, more=1)
def test_it_proves_the_built_in_circuits(circuit):
    [result] = verify_build(maskc.compile(circuit))
    assert all(verdicts == SECURE for verdicts in result.first_order.values())
    assert len(result.first_order) > 1


def test_it_finds_the_transitions_of_unhardened_code_and_fails_nothing():
    result = edit(MIXED, "cortex-m4").verify()
    assert result.passed
    assert result.first_order["f"] == {"values": "secure", "transitions": "leaks"}


def test_it_fails_a_build_that_all_other_checks_would_pass(monkeypatch):
    monkeypatch.setattr(TransitionJudge, "judge", lambda *_: Judgement({1: "secure"}))
    edited = Edited(build(MIXED))
    for index in edited.find(r"/\* clear"):
        edited.set(index, "")
    finding = edited.finding("transitions", "a secret shows to 1 probe")
    assert len(finding.locations) == 2
    first, second = finding.witness["cases"]
    assert first["inputs"] != second["inputs"] and first["chance"] != second["chance"]
    monkeypatch.setattr(examine, "prove_trace", lambda *_, **__: None)
    assert edited.verify().passed


def test_a_sound_gadget_that_is_not_maskc_s_own_is_unfinished():
    """The domain-oriented AND adds its terms in another order than ISW."""
    edited = edit(AND, "cortex-m4")
    x, y, o, r = (edited.slot(name) for name in ("input x", "input y", "output o", "random"))
    start, end = edited.find(r"enough\d+:")[0] + 1, edited.find("hand back")[0]
    edited.lines[
        start:end
    ] = f"""ldr r0, {x}; ldr r1, {y}; ldr r2, {r}; ldr r3, [r2], #4; str r2, {r}
        ldr r4, [r0]; ldr r5, [r0, #4]; ldr r6, [r1]; ldr r7, [r1, #4]; ldr r0, {o}
        and r8, r4, r7; eor r8, r8, r3; and r9, r4, r6; eor r9, r9, r8; str r9, [r0]
        and r8, r5, r6; eor r8, r8, r3; and r9, r5, r7; eor r9, r9, r8; str r9, [r0, #4]""".split(
        "\n"
    )
    result = edited.verify()
    assert (result.status, result.checks["f"]["masking"]) == ("unfinished", "unfinished")
    assert result.first_order["f"]["values"] == "secure"
