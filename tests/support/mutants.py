"""Small builds to edit, unhardened unless asked, and ways to edit them."""

from functools import cache

from support.bench import Bench, build
from support.edits import Edited
from support.sources import outputs

AND = outputs("x & y", inputs="x y", width=32)


MIXED = outputs("(x & y) ^ (z <<< 4)", "(x ^ z) & ~z", "x ^ y ^ z", width=16)


XOR, LOGIC = r"^ +v?eor", r"^ +v?(eor|and|bic)\b(?!.*sp|.*r6, r6)"


RANDOM = r"/\* random\+"


@cache
def built(source, target, **options):
    return build(source, target=target, **{"harden": "none"} | options)


def edit(source, target, **options):
    return Edited(built(source, target, **options))


def still_right(edited, export="f"):
    bench = Bench(edited.result())
    values, ports = bench.prepare(export)
    assert bench.call(export, *ports, bench.rng()) == 0
    assert bench.results(export, ports) == bench.expected(export, values)


def shares_made(edited):
    bench = Bench(edited.result())
    _, ports = bench.prepare("f")
    assert bench.call("f", *ports, bench.rng()) == 0
    return bench.raw("o", ports[0])


def lines_of(finding):
    return [location.line - 1 for location in finding.locations]


def destination(edited, index):
    return edited.operands(index)[0].strip("{}")


def zero(target, register):
    return f"vmov.i8 {register}, #0" if target == "neon" else f"mov.w {register}, #0"
