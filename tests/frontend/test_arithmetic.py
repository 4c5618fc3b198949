"""Sums, comparisons, `select` and `reveal`, as the evaluator reads them."""

import operator
import re
from itertools import product

import pytest

import maskc
from maskc.frontend.language.modules import StoredSource
from maskc.frontend.load import restore_circuit
from maskc.support.errors import SourceError

OPERATORS = {
    "+": operator.add,
    "-": operator.sub,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}

CONSTANTS = """const K: u8 = 200; field gf = 0x11b; const G: gf = 5;
    fn either<W>(a: u<W>, b: u<W>) -> u<W> { return a | b; }"""


def circuit(body, result="u8", before=""):
    heading = "export fn f(secret a: u8, public b: u8, secret c: u1, secret v: u8[2])"
    return maskc.parse(f"{before} {heading} -> (y: {result}) {{ {body} }}")


def value(body, result="u8", before="", a=0, b=0, c=0, v=(0, 0)):
    inputs = {"a": bytes([a]), "b": bytes([b]), "c": bytes([c]), "v": bytes(v)}
    return int.from_bytes(maskc.evaluate(circuit(body, result, before), inputs)["y"], "little")


@pytest.mark.parametrize("symbol", OPERATORS)
@pytest.mark.parametrize("width", [1, 3])
@pytest.mark.sampled(quick=4)
def test_secret_public_and_constant_operands_agree(symbol, width):
    ones, is_sum = (1 << width) - 1, symbol in "+-"
    for a, b in product(range(ones + 1), repeat=2):
        operands = (
            (f"a[0..{width}]", f"resize({a}, {width})"),
            (f"b[0..{width}]", f"resize({b}, {width})"),
        )
        # A rotation takes a sum of constants as a word, which `resize` alone would leave open.
        results = ", ".join(f"resize(({x} {symbol} {y}) <<< 0, 8)" for x, y in product(*operands))
        expected = OPERATORS[symbol](a, b) & (ones if is_sum else 1)
        assert value(f"y = [{results}];", "u8[4]", a=a, b=b) == expected * 0x01010101


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("y = -a;", 56),
        ("y = a + 100;", 44),
        ("y = 100 - a;", 156),
        ("y = a + -1;", 199),
        ("y = a; y += b; y -= 1;", 43),
        ("y = (v + [a, b])[1];", 102),
        ("y = (-v)[0];", 255),
        ("y = resize(v == [1, 2], 8);", 1),
        ("y = resize(v != [1, 2], 8);", 0),
        ("y = select(c, a, b);", 200),
        ("y = select(~c, a, 7);", 7),
        ("y = select(a > b, v, 0)[1];", 2),
        ("y = select(0, a, b);", 100),
        ("y = reveal(a + b);", 44),
        ("y = reveal(v)[1] + reveal(b);", 102),
    ],
)
def test_values(body, expected):
    assert value(body, a=200, b=100, c=1, v=(1, 2)) == expected


@pytest.mark.parametrize(
    ("body", "result", "expected"),
    [
        ("y = K + 100;", "u8", 44),
        ("let s: u8 = K + K; y = s >> 4;", "u8", 9),
        ("const N: int = K; y = (N + N) >> 4;", "u8", 25),
        ("y = (K + 100) <<< 4;", "u8", 0xC2),
        ("y = resize(K + K, 8) < K;", "u1", 1),
        ("y = K + 100;", "u16", 300),
        ("y = (K + 100) / 3;", "u8", 100),
        ("y = (K + 1) << 8;", "u16", 201 << 8),
        ("y = K + 300;", "u16", 500),
        ("y = resize(a, 16) ^ (K + K);", "u16", 400),
        ("y = 0; for i in 0..K + 100 { y ^= i; }", "u16", 0),
        ("y = (K == 200) * 5 + (K > -1);", "u8", 6),
        ("y = -K;", "u16", 0xFF38),
        ("y = ((K + 100) ^ 1) % 7;", "u8", 301 % 7),
        ("y = resize(a, 16) ^ ((K + 1) & 0x7f);", "u16", 0x49),
        ("y = ~(K + 1);", "u16", 0xFFFF - 201),
        ("y = (K > 1) & 1;", "u16", 1),
        ("let t = [K + K, 5]; y = t[0] / 1;", "u16", 400),
        ("let t: u16[2] = [K + K, K + 1]; y = t[0];", "u16", 400),
        ("let t: u8[2] = [K + K, K + 1]; y = t[0] / 1;", "u16", 144),
        ("let t: u8[2] = [K; 2]; t += t; y = t[1] / 1;", "u16", 144),
        ("const T: u8[2] = -[K; 2]; y = T[0] / 1;", "u16", 56),
        ("y = K - 201 == -1;", "u1", 1),
        ("y = (-[G, G])[1];", "u8", 5),
    ],
)
def test_a_sum_of_constants_wraps_wherever_a_sum_of_inputs_could_stand(body, result, expected):
    assert value(body, result, CONSTANTS) == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("y = (K + 1) >> 1 << 8;", 100 << 8),
        ("y = (K + 1) >> 1;", 100),
        ("let t = K + 1; t += 100; y = t;", 301),
        ("let t = K + 1; t = 300; y = t;", 300),
        ("let t = [K + 1, 0]; t[1] = K + K; y = t[1];", 400),
        ("let t = [K + 1, 0]; t[1] = 300; y = t[0] + t[1];", 501),
        ("let n = 0; n += K; y = n;", 200),
        ("y = [[K + K], [1]][0][0];", 400),
        ("y = [K + K, resize(1, 16)][0];", 400),
        ("y = ([K + 1, K + 1] ^ [1, 256])[1];", 457),
        ("y = either(K + K, resize(1, 16));", 401),
        ("y = linear(resize(1, 16), [K + K; 16]);", 400),
        ("y = lookup(resize(1, 1), [K - 200, K - 199]) << 1 == 0;", 1),
        ("y = lookup(K - 199, [resize(7, 16), 9]);", 9),
        ("let g = linear(G, [K + 1; 8]) + 3 + 1; y = resize(g, 16);", 2),
        ("y = resize(G + (K + 1), 16);", 5 ^ 201),
        ("y = resize(5, 600) + 1;", 6),
    ],
)
def test_a_sum_of_constants_has_the_value_of_the_first_release(body, expected):
    assert value(body, "u16", CONSTANTS) == expected


@pytest.mark.parametrize(
    ("expression", "on_words", "on_integers"),
    [
        ("(K + 100) >> 1", 22, 150),
        ("(-K >> 1) & 0xff", 28, -100),
        ("(K + 1) << 4 >> 4", 9, 201),
        ("(K > 1) << 3 >> 3", 0, 1),
        ("K + K < K", 1, 0),
        ("K - 201 < 0", 0, 1),
        ("K == -56", 1, 0),
        ("resize(K + 100, 16)", 44, 300),
        ("-G", 5, -5),
    ],
)
def test_two_readings_are_refused_but_in_a_build_folder(expression, on_words, on_integers):
    text = f"{CONSTANTS} export fn f(secret x: u16) -> (y: u16) {{ y = x ^ ({expression}); }}"
    with pytest.raises(SourceError, match=f"{on_words} on words, .* {on_integers} on integers"):
        maskc.parse(text)
    stored = restore_circuit("f", [StoredSource("f.mc", text, {})])
    expected = on_integers & (0xFF if "&" in expression else 0xFFFF)
    assert maskc.evaluate(stored, {"x": bytes(2)})["y"] == expected.to_bytes(2, "little")


def test_an_assertion_and_an_override_take_a_sum_as_a_number():
    text = """const K: u8 = 200; const S = K + K;
        fn table(x: u1) -> u16 { return join([x; 16]) & 400; }
        assert table == [K - K, K + K];
        export fn f(secret x: u16) -> (y: u16) { y = x ^ S << 1; }"""
    for number in (200, 300):
        changed = maskc.parse(text, define={"S": number})
        assert maskc.evaluate(changed, {"x": bytes(2)})["y"] == (2 * number).to_bytes(2, "little")
    assert not maskc.parse(text, define={"S": 400}).define


@pytest.mark.parametrize(
    ("body", "expected"),
    [("y = -g;", 200), ("y = select(c, b, g) + b;", 0), ("y = select(c, g, b) + b;", 200 ^ 100)],
)
def test_elements_of_a_field_keep_its_sum(body, expected):
    typed = f"let g: gf = a; let b: gf = b; {body}".replace(
        "select(c, b,", "select(c, resize(b, 8),"
    )
    assert value(typed, before="field gf = 0x11b;", a=200, b=100, c=1) == expected


def test_only_reveal_makes_a_port_public():
    assert circuit("y = a + b;").ports["y"].secret
    assert not circuit("y = reveal(a) + b;").ports["y"].secret


def test_names_of_the_user_hide_the_new_functions():
    own = "fn select(x: u8) -> u8 { return ~x; } const reveal = 3;"
    assert value("y = select(a) ^ reveal;", before=own) == 0xFC


@pytest.mark.parametrize(
    ("body", "message", "hint"),
    [
        ("y = a & c;", "differ: u8 and u1", "select(c, x, 0)"),
        ("y = (c & v)[0];", "differ: u1 and u8[2]", "select(c, x, 0)"),
        ("y = a + c;", "differ: u8 and u1", "resize()"),
        ("y = a; if c { y = b; }", "depends on the secret 'c'", "select(condition, a, b)"),
        ("y = select(a, a, b);", "the condition is a u8", "c != 0"),
        ("y = select(c, a, c);", "the two choices differ", "resize()"),
        ("y = select(c, 1, 2);", "have no width", "resize(5, 32)"),
        ("y = a * 3;", "works on constants", "shift and add"),
        ("y = a % 4;", "works on constants", "slice"),
        ("y = resize(c && c, 8);", "works on constants", "with &"),
        ("y = resize(!c, 8);", "works on constants", "~c"),
        ("y = resize(v < v, 8);", "compares words", "join()"),
        ("y = a + 256;", "does not fit a u8", "9 bits"),
        ("y = resize(a < -1, 8);", "is never below", "unsigned"),
        ("y = (resize(a, 513) + 1)[0..8];", "the limit is 512 bits", "split()"),
        ("y = v[reveal(c)];", "depends on a value that is revealed", "constant"),
        ("y = a ^ c;", "differ: u8 and u1", "join([c; N])"),
        ("y = (v + 1)[0];", "differ: u8[2] and int", "[number; N]"),
    ],
)
def test_diagnostics(body, message, hint):
    with pytest.raises(SourceError, match=re.escape(message)) as caught:
        circuit(body)
    assert hint in caught.value.hint
