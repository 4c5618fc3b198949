"""Products with public values in large fields, by tables; and what the checkers say of those."""

import re

import pytest

from helpers.bench import Bench, assert_verified, build
from helpers.edits import Edited
from helpers.fields import LARGE_MODULI, times
from maskc.backend.targets.scalar import select
from maskc.support.errors import CheckError

INDEXING = r"add\.w \w+, sp, r\d+"


def sum_of_products(modulus, count, secret_too=False):
    terms = [f"x[{n}] * p[{n}]" for n in range(count)] + ["x[0] * y"] * secret_too
    return f"""field gf = {modulus:#x};
        export fn f(secret x: gf[{count}], secret y: gf, public p: gf[{count}]) -> (y: gf) {{
            y += {" + ".join(terms)};
        }}"""


SMALLEST = sum_of_products(0x20009, 4)


@pytest.mark.parametrize(
    ("modulus", "count", "options"),
    [
        (0x20009, 1, {}),
        (LARGE_MODULI[1], 5, {"shares": 3}),
        (LARGE_MODULI[2], 3, {"harden": "strict"}),
        (LARGE_MODULI[0], 2, {"harden": "precharge", "blocks": 2}),
        (LARGE_MODULI[3], 2, {"shares": 5, "reserve": "r9"}),
        (LARGE_MODULI[-1], 4, {"scheme": "pini", "harden": "none"}),
    ],
)
@pytest.mark.sampled(quick=0, more=3)
def test_a_sum_of_products_is_right_and_verified(modulus, count, options):
    built = build(sum_of_products(modulus, count, secret_too=count == 3), **options)
    assert re.search(INDEXING, built.files["circuit_kernel.S"])
    bench, size = Bench(built), built.circuit.ports["y"].bytes

    def by_hand(values):
        x, y, p = (
            [int.from_bytes(each[at : at + size], "little") for at in range(0, len(each), size)]
            for each in values.values()
        )
        total = y[0] ^ times(x[0], y[0], modulus) * (count == 3)
        for a, b in zip(x, p, strict=True):
            total ^= times(a, b, modulus)
        return {"y": total.to_bytes(size, "little")}

    values, ports = bench.prepare("f")
    assert bench.call("f", *ports, bench.rng()) == 0
    assert bench.results("f", ports) == bench.by_blocks(values, by_hand)
    assert_verified(built)


def test_no_table_is_indexed_by_a_secret():
    built = build(SMALLEST.replace("public p", "secret p"))
    assert not re.search(INDEXING, built.files["circuit_kernel.S"])


def edited_at(pattern):
    edited = Edited(build(SMALLEST))
    return edited, [n for n, line in enumerate(edited.lines) if re.search(pattern, line)]


@pytest.mark.thorough
def test_an_index_that_is_a_share_fails():
    edited, (_, _, index, *_) = edited_at(INDEXING)
    loads = (n for n in edited_at(r"ldr.*comb\+0 ")[1] if n < index)
    share = edited.operands(max(loads))[0]
    edited.set(index, f"add.w {edited.operands(index)[0]}, sp, {share}")
    assert edited.verify().findings[0].status == "failed"


def test_a_table_that_leaves_the_frame_fails():
    edited, (index, *_) = edited_at(INDEXING + ", ror #30")
    edited.sub(index, "#30", "#20").finding("safety")


def test_another_index_is_another_function():
    edited, (_, index, *_) = edited_at(r"and .*#0xf0*\b")
    edited.sub(index, "#0xf", "#0x7").finding("function")


def test_a_table_with_a_wrong_entry_does_not_pass():
    edited, stores = edited_at(r"str.*comb\+60 ")
    edited.set(stores[-1], "nop.w").finding("safety", "not the sums", "unfinished")


def test_selection_of_another_index_is_noticed(monkeypatch):
    point = select._Selector._point

    def turned(self, cursor, offset):
        point(self, cursor, offset._replace(amount=offset.amount + 1))

    monkeypatch.setattr(select._Selector, "_point", turned)
    with pytest.raises(CheckError, match="at another index"):
        build(SMALLEST)
