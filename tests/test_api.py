"""The names that `maskc` exports, and the types of their arguments."""

import re

import pytest

import maskc
from helpers.targets import PACKED, SMALL_CORES

NETLIST = "1 3\n2 1 1\n1 1\n\n2 1 0 1 2 AND\n"


@pytest.mark.parametrize("name", maskc.__all__)
def test_every_public_name_exists(name):
    assert getattr(maskc, name)


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"fill_undefined": "no"}, "fill_undefined is 'no', not True or False"),
        ({"fill_undefined": 1}, "not True or False"),
        ({"top": 0}, "top is 0, not a string"),
        ({"public": True}, "not a list of port names"),
        ({"reverse": [0]}, "a port in reverse is 0"),
        ({"rename": "in0=key"}, "not a dict"),
        ({"rename": {"in0": None}}, "a port in rename is None"),
        ({"define": ["ROUNDS=1"]}, "not a dict"),
    ],
    ids=str,
)
def test_a_keyword_of_the_wrong_type_is_refused(keywords, words):
    with pytest.raises(maskc.MaskcError, match=words):
        maskc.parse(NETLIST, **keywords)
    with pytest.raises(maskc.MaskcError, match=words):
        maskc.load("aes_sbox", **keywords)


def test_the_price_of_a_random_word_reaches_the_report():
    circuit = maskc.parse(NETLIST)
    assert maskc.compile(circuit).report["random_cost"] == 20
    assert maskc.compile(circuit, maskc.Options(random_cost=0)).report["random_cost"] == 0


@pytest.mark.parametrize(
    ("price", "words"),
    [(-1, "out of range"), (10_001, "out of range"), (2.5, "not a whole"), (True, "not a whole")],
)
def test_a_bad_price_is_refused(price, words):
    with pytest.raises(maskc.MaskcError, match=words):
        maskc.Options(random_cost=price)


@pytest.mark.parametrize(
    ("core", "options", "message", "hint"),
    [
        *(
            (core, {"scheme": scheme, "shares": 4}, f"model of {core} does not", "--scheme isw")
            for core in SMALL_CORES
            for scheme in PACKED
        ),
        ("cortex-m0plus", {"harden": "precharge"}, "overwrites an operand", "--harden transitions"),
        ("cortex-m0plus", {"extension": "zbb"}, "has no --extension zbb", "use --target rv32$"),
        ("neon", {"extension": "zbb"}, "has no --extension zbb", "use --target rv32$"),
        ("rv32", {"extension": "crypto"}, "has no --extension crypto", "use --target neon or"),
    ],
    ids=str,
)
def test_what_a_target_lacks_is_refused_with_a_way_out(core, options, message, hint):
    with pytest.raises(maskc.MaskcError, match=message) as refused:
        maskc.Options(target=core, **options)
    assert re.search(hint, refused.value.hint)


def test_a_name_that_is_no_string_is_refused():
    with pytest.raises(maskc.MaskcError, match="name is 3, not a string"):
        maskc.Options(name=3)
