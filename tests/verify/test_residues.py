"""Edits of code on residues, and faults in their compilation, must be caught."""

import json
import random
import re

import pytest

from helpers.bench import Bench, build
from helpers.edits import Edited
from helpers.mutants import change_gate, edit, logic_of
from maskc.backend.hardening import modular_contents
from maskc.passes.shares import modular_code as code
from maskc.security.modular import operations
from maskc.security.modular.net import Op

TO_WORD = "export fn f(secret x: mod<5>[20]) -> (w: u3[20]) { w = to_word(x); }"
TO_MOD = "export fn f(secret w: u2[20]) -> (x: mod<5>[20]) { x = to_mod<5>(w); }"
MIXED = """export fn f(secret x: mod<5>[20], secret w: u2[20], public p: mod<5>[20])
    -> (x: mod<5>[20], w: u2[20]) {
    x = x - to_mod<5>(w) + p;
    w ^= compress(x, 2);
}"""


def edited(source, target="cortex-m4", **options):
    return edit(source, target, scheme="auto", **options)


def lines_in(kernel, routine, pattern):
    """Those of a subroutine that match."""
    first = next(n for n, line in enumerate(kernel.lines) if re.match(rf"\S*{routine}\S*:", line))
    last = next(n for n in range(first, len(kernel.lines)) if ".size" in kernel.lines[n])
    return [n for n in range(first, last) if re.search(pattern, kernel.lines[n])]


@pytest.fixture
def uncached():
    """Nets and their code are made once for a process."""

    def forget():
        for function in (operations.net_of, code._operation_routine, code._part_routine):
            function.cache_clear()

    forget()
    yield forget
    forget()


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.sampled(quick=2, more=8)
def test_a_changed_gate_is_caught_or_changes_nothing(target, seed):
    kernel, generator = edited(MIXED, target), random.Random(seed)
    name = generator.choice(["compress_5", "to_mod_5", "subtract_5", "add_public_5", "random_5"])
    index = generator.choice(lines_in(kernel, name, logic_of(target)))
    change_gate(kernel, index)
    if kernel.verify().passed:
        bench = Bench(kernel.result())
        for _ in range(20):
            values, ports = bench.prepare("f")
            assert bench.call("f", *ports, bench.rng()) == 0
            assert bench.results("f", ports) == bench.expected("f", values)


@pytest.mark.parametrize(
    ("old", "new", "port"),
    [("x - to_mod", "x + to_mod", "x"), ("+ p", "- p", "x"), ("w ^=", "w =", "w")],
)
def test_another_function_comes_with_an_input_that_shows_it(old, new, port):
    kernel = edited(MIXED).replace(".hints.json", old, new)
    assert kernel.finding("function", f"it can give {port}=")


@pytest.mark.parametrize("shares", [2, 3])
def test_isw_on_padded_shares(shares, monkeypatch, uncached):
    def cell(net, first, second):
        group = len(net.wires)
        r, totals = net.add(Op.RANDOM, group=group), []
        for own, other in ((first, second), (second, first)):
            term = r
            if own.a and other.b:
                product = net.add(Op.AND, (own.a, other.b), group=group)
                term = net.add(Op.XOR, (product, r), own.share, group)
            op, addend = (Op.XOR, own.total) if own.total else (Op.AND, term)
            totals.append(net.add(op, (term, addend), own.share, group))
        return totals

    with monkeypatch.context() as changed:
        changed.setattr(operations.Net, "cell", cell)
        built = build(TO_WORD, scheme="auto", shares=shares, harden="none")
    uncached()
    Bench(built).check("f")
    assert Edited(built).finding("masking", "combines shares . and . with no random word")


def test_a_draw_that_is_never_rejected():
    kernel = edited(TO_MOD)
    kernel.set(lines_in(kernel, "random_5", r"^ +bne")[-1], "nop")
    assert kernel.finding("masking", "may have no random value below the modulus")


@pytest.mark.sampled(quick=2)
def test_hardening_that_lets_all_wires_meet(monkeypatch, target):
    monkeypatch.setattr(modular_contents.ModularContents, "is_harmless", lambda *_: True)
    result = Edited(build(TO_WORD, scheme="auto", target=target)).verify()
    assert not result.passed
    assert "transitions" in {finding.check for finding in result.findings}


@pytest.mark.thorough
def test_the_xor_of_two_arithmetic_shares():
    kernel = edited(TO_WORD)
    cursor = kernel.slot("input x")
    index = kernel.find(r"ldr.*/\* input x \*/")[-1]
    kernel.before(index, f"ldr r0, {cursor}; ldr r1, [r0, #4]; ldr r0, [r0]; eor r0, r0, r1")
    assert kernel.finding("masking", "shares 0 and 1")


def test_an_encode_with_a_wrong_sum():
    kernel = edited(TO_WORD)
    kernel.sub(lines_in(kernel, "add_public_5", r"^ +eor")[0], "eor", "orr")
    result = kernel.verify()
    assert result.checks["x_encode"]["ports"] != "passed"
    assert result.checks["f"]["function"] == "passed"


def test_an_export_may_not_call_what_decode_does():
    kernel = edited(TO_WORD)
    areas = json.loads(kernel.files["circuit.hints.json"])["operations"]
    name, area = next(each for each in areas.items() if each[1]["kind"] == "unmask")
    operands = "".join(f"str r0, [sp, #{area['secret'] + 4 * n}]; " for n in range(6))
    last = kernel.find("clear the frame and the registers")[0]
    kernel.set(last, f"mov r0, #0; {operands}bl {name}")
    assert kernel.finding("masking", "only for clear values")


def test_unused_slots_of_to_mod_must_be_below_the_modulus():
    source = """export fn f(secret w: u1[32]) -> (x: mod<3>[20]) {
        x = to_mod<3>(w[0..20]); }"""
    kernel = edited(source.replace("0..20]);", "0..32])[0..20];"))
    assert kernel.verify().passed
    kernel.replace(".hints.json", "0..32])[0..20];", "0..20]);")
    assert kernel.finding("masking", "a word that the source does not", "unfinished")


def test_a_limit_on_retries():
    kernel = edited(TO_MOD)
    branch = lines_in(kernel, "random_5", r"^ +bne")[-1]
    [top] = kernel.operands(branch)
    slot = f"[sp, #{spare_slot(kernel)}]"
    kernel.before(kernel.lines.index(f"{top}:"), f"mov r0, #2; str r0, {slot}")
    kernel.set(branch, f"beq 1f; ldr r0, {slot}; subs r0, #1; str r0, {slot}; bne {top}; 1:")
    assert kernel.finding("safety", "as by a count", "unfinished")


def spare_slot(kernel):
    """One of the frame's first words, which only a hardware generator or a table needs."""
    used = {int(n) for line in kernel.lines for n in re.findall(r"\[sp, #(\d+)\]", line)}
    return min(set(range(0, 256, 4)) - used)


def test_a_retry_on_the_same_words():
    kernel = edited(TO_MOD)
    [advance] = lines_in(kernel, "random_5", r"str.*/\* random \*/")
    branch = lines_in(kernel, "random_5", r"^ +bne")[-1]
    value, *slot = kernel.operands(advance)
    spare = f"[sp, #{spare_slot(kernel)}]"
    late = f"ldr r0, {spare}; str r0, {', '.join(slot)}"
    kernel.set(branch, f"{kernel.lines[branch]}; {late}").set(advance, f"str {value}, {spare}")
    assert kernel.finding("safety", "words that it has rejected")
