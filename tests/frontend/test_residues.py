"""`mod<Q>`, as the evaluator reads it, and what the front end refuses."""

import pytest

import maskc
from helpers.residues import compress
from maskc.support.errors import MaskcError, SourceError


def circuit(body, result="mod<7>"):
    heading = "export fn f(secret a: mod<7>, public b: mod<7>, secret w: u8, secret v: mod<7>[2])"
    return maskc.parse(f"{heading} -> (y: {result}) {{ {body} }}")


def value(body, result="mod<7>", a=0, b=0, w=0):
    inputs = {"a": bytes([a]), "b": bytes([b]), "w": bytes([w]), "v": bytes([1, 6])}
    return maskc.evaluate(circuit(body, result), inputs)["y"][0]


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("a + b", lambda a, b: a + b),
        ("b - a", lambda a, b: b - a),
        ("-a", lambda a, _: -a),
        ("a * b", lambda a, b: a * b),
        ("b * b - 100", lambda _, b: b * b - 100),
        ("3 * a + a - v[1]", lambda a, _: 4 * a - 6),
        ("a * resize(3, 4)", lambda a, _: 3 * a),
        ("to_mod<7>(resize(200, 8) + 100)", lambda *_: 44),
        ("to_mod<7>(200 + 100)", lambda *_: 300),
        ("select(a == b, 2, a)", lambda a, b: 2 if a == b else a),
        ("to_mod<7>(compress(a, 2))", lambda a, _: compress(a, 2, 7)),
    ],
)
def test_operators(text, meaning):
    for a, b in [(0, 0), (6, 6), (6, 1), (3, 4), (2, 5)]:
        assert value(f"y = {text};", a=a, b=b) == meaning(a, b) % 7


def test_a_word_is_reduced():
    for w in (0, 6, 7, 48, 49, 255):
        assert value("y = to_mod<7>(w);", w=w) == w % 7


def test_a_function_of_the_user_hides_a_conversion():
    source = """fn to_word(x: u8) -> u8 { return ~x; }
        export fn f(secret to_mod: u8, secret mod: u8) -> (y: u8, z: u1) {
            y = to_word(mod);
            z = to_mod < mod;
        }"""
    given = {"to_mod": b"\0", "mod": b"\1"}
    assert maskc.evaluate(maskc.parse(source), given) == {"y": b"\xfe", "z": b"\1"}


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("y = a * a;", "both factors are secret"),
        ("y = a ^ a;", "not for a mod<Q>"),
        ("y = ~a;", "mod<"),
        ("y = a >> 1;", "not for a mod<Q>"),
        ("y = a + w;", "differ: mod<7> and u8"),
        ("y = a + to_mod<5>(w);", "differ: mod<7> and mod<5>"),
        ("y = w;", "mod<7>"),
        ("y = w[0..3];", "mod<7>"),
        ("let t: u3 = a; y = a;", "mod<7>"),
        ("let t = a[0]; y = a;", "mod<"),
        ("y = a; y[0] = w[0];", "mod<"),
        ("let t = join(v); y = a;", "mod<"),
        ("let t = resize(a, 8); y = a;", "mod<"),
        ("let t = transpose(v); y = a;", "mod<"),
        ("let t = concat(a, a); y = a;", "mod<"),
        ("let t = reverse(a); y = a;", "mod<"),
        ("let t = lookup(a, [0; 8]); y = a;", "mod<"),
        ("let t: mod<7>[2] = [1, 2]; y = a; let z = lookup(w[0], t);", "a table of words"),
        ("let k: mod<7> = 1; y = v[k];", "mod<7>, not a number"),
        ("y = to_mod<7>(a);", "expected words"),
        ("y = to_mod<1>(w);", "no modulus"),
        ("y = to_mod<(1 << 32) + 1>(w);", "no modulus"),
        ("let t = to_word(w); y = a;", "mod<Q>"),
        ("let t = compress(a, 33); y = a;", "cannot give a u33"),
    ],
)
def test_what_is_refused(body, message):
    with pytest.raises(SourceError, match=message):
        circuit(body)


def test_an_input_must_be_below_the_modulus():
    with pytest.raises(MaskcError, match="7"):
        value("y = a;", a=7)
