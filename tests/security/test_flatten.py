"""Refreshes placed for a set of exports must also secure any actual sequence of calls.

A sequence is written out as a single export, in which every encoding is an input of its own, and
so nothing is merged. Public inputs are constants there, so nothing is overestimated either.
"""

import random
from dataclasses import replace

import pytest

from helpers.bench import after, build
from maskc.ir.words import Refreshing, Side
from maskc.security.composition.check import Composition
from maskc.security.composition.tight import TightRule
from maskc.support.budget import Budget

pytestmark = pytest.mark.usefixtures("as_written")

PORTS, TIGHT = "abc", Refreshing("tight")


def random_exports(generator):
    """Each is (its text, inputs, outputs). A port holds two bits."""
    exports = []
    for name in "fg":
        inputs = generator.sample(PORTS, generator.randint(1, 3))
        atoms = [f"{port}[{bit}]" for port in inputs for bit in (0, 1)]

        def term(atoms=atoms):
            # Never p alone: with a constant p, the sequence would lose a gadget that really runs.
            first, *rest = generator.sample(atoms, generator.randint(1, 2))
            return " ^ ".join(
                [first, *(f"({a} & p)" if generator.random() < 0.3 else a for a in rest)]
            )

        lines = [f"let t{n} = ({term()}) & ~({term()});" for n in range(2)]
        atoms += generator.sample(["t0", "t1"], generator.randint(0, 2))
        outputs = generator.sample(PORTS, generator.randint(0, 2))
        values = [*(f"[{term()}, {term()}]" for _ in outputs), "[t0, t1]"]
        parameters = "".join(f"secret {port}: u1[2], " for port in inputs)
        results = ", ".join(f"{port}: u1[2]" for port in (*outputs, "sink"))
        heading = f"export fn {name}({parameters}public p: u1) -> ({results}) {{"
        exports.append(
            ("\n".join([heading, *lines, f"return ({', '.join(values)}); }}"]), inputs, outputs)
        )
    return exports


def refreshed_outputs(refreshing):
    """Pairs of an export's index and a port."""
    return {
        (int(site.span.line > 1), port)
        for site, reason in refreshing.reasons.items()
        if site.side is Side.OUTPUT
        for port in PORTS
        if f"'{port}'" in reason
    }


def random_sequence(generator, exports, renewed, calls=4):
    """An output that is refreshed is written as another encoding."""
    available, encodings, lines = {port: [] for port in PORTS}, [], []
    for call in range(calls):
        index = generator.randrange(2)
        _, inputs, outputs = exports[index]
        for port in inputs:
            if not available[port] or generator.random() < 0.3:
                encodings.append(f"e{len(encodings)}")
                available[port].append(encodings[-1])
        arguments = "".join(f"{generator.choice(available[port][-2:])}, " for port in inputs)
        public = generator.getrandbits(1)
        names = ", ".join(f"{port}{call}" for port in (*outputs, "sink"))
        lines.append(
            f"let {f'({names})' if outputs else names} = {'fg'[index]}({arguments}{public});"
        )
        lines.append(f"o[{call}] = sink{call};")
        for port in outputs:
            if (index, port) in renewed:
                encodings.append(f"e{len(encodings)}")
            available[port].append(encodings[-1] if (index, port) in renewed else f"{port}{call}")
    parameters = "".join(f"secret {name}: u1[2], " for name in encodings)
    heading = f"export fn all({parameters}) -> (o: u1[{calls}][2])"
    return f"{heading} {{ {' '.join(lines)} }}"


@pytest.mark.parametrize("batch", range(4))
@pytest.mark.thorough
def test_no_sequence_of_calls_has_an_attack(batch):
    policy = "typed" if batch == 3 else "tight"
    attacked_without_refreshes = 0
    for seed in range(15 * batch, 15 * (batch + 1)):
        generator = random.Random(seed)
        exports = random_exports(generator)
        source = "\n".join(text for text, _, _ in exports)
        refreshing = after("refresh", source, refresh=policy).refreshing
        refreshed = {site.span[1:3] for site in refreshing.reasons}
        renewed = refreshed_outputs(refreshing)
        plain = source.replace("export ", "").replace("secret ", "").replace("public ", "")
        for _ in range(6):
            sequence = f"{plain}\n{random_sequence(generator, exports, renewed)}"
            parts = Composition(replace(after("words", sequence), refreshing=TIGHT)).flattened.parts
            rule = TightRule(parts, Budget(10**9))
            attacked_without_refreshes += bool(rule.attacks())
            sites = (site for part in parts for site in part.sites)
            assert not rule.attacks({site for site in sites if site.span[1:3] in refreshed}), seed
    assert attacked_without_refreshes > 10


@pytest.mark.parametrize(
    "source",
    [
        """export fn expand(secret key: u32) -> (rk: u32[2]) { rk = [key, key ^ 0x1b]; }
        export fn use(secret rk: u32[2], secret key: u32) -> (y: u32) {
            y = (rk[0] ^ key) & (rk[1] ^ key);
        }""",
        """export fn use(secret s: u32[2], secret k: u32) -> (s: u32[2], y: u32) {
            y = (s[0] ^ k) & (s[1] ^ k);
            s = [k, ~k];
        }""",
        """export fn copy(secret k: u8) -> (j: u8) { j = k; }
        export fn add(secret j: u8, secret k: u8) -> (s: u8[2]) { s = [j ^ k, ~j ^ k]; }
        export fn use(secret s: u8[2]) -> (y: u8) { y = s[0] & s[1]; }""",
        """export fn one(secret k: u8) -> (a: u8[2]) { a = [k, k]; }
        export fn two(secret k: u8) -> (b: u8[2]) { b = [k, k]; }
        export fn add(secret a: u8[2], secret b: u8[2]) -> (s: u8[2]) { s = a ^ b; }
        export fn use(secret s: u8[2]) -> (y: u8) { y = s[0] & s[1]; }""",
    ],
    ids=["two exports", "feedback", "a call later", "a whole port vanishes"],
)
def test_two_encodings_of_one_port_do_not_cancel(source):
    assert build(source, refresh="tight").report["exports"]["use"]["refreshes"] == 1


def test_related_inputs_need_no_refresh_where_nothing_cancels():
    source = """
        export fn expand(secret k: u8[2]) -> (a: u8, b: u8) { a = k[0]; b = k[0] ^ k[1]; }
        export fn use(secret a: u8, secret b: u8) -> (y: u8) { y = a & b; }"""
    assert build(source, refresh="tight").report["exports"]["use"]["refreshes"] == 0


def test_too_many_ways_to_call_fall_back_to_the_typed_rule():
    names = [f"a{n}" for n in range(12)]
    source = "export fn f({}) -> ({}) {{ a0 ^= a1 & a2; {} }}".format(
        ", ".join(f"secret {name}: u8" for name in names),
        ", ".join(f"{name}: u8" for name in names),
        " ".join(f"a{n + 1} ^= a{n};" for n in range(11)),
    )
    assert build(source).report["refresh"] == "typed"
