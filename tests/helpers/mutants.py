"""Small builds to edit, unhardened unless asked, and ways to edit them."""

import re
from functools import cache

from helpers.bench import Bench, build
from helpers.edits import Edited
from helpers.sources import outputs
from helpers.spelling import spelt
from helpers.targets import SMALL_CORES

AND = outputs("x & y", inputs="x y", width=32)


MIXED = outputs("(x & y) ^ (z <<< 4)", "(x ^ z) & ~z", "x ^ y ^ z", width=16)


XOR, LOGIC = r"^ +(v?eor|xor )", r"^ +v?(eor|and|bic)\b(?!.*sp|.*r6, r6)"


RANDOM = r"/\* random\+"


def logic_of(target):
    return {"cortex-m0plus": r"^ +(eor|and|bic)s ", "rv32": r"^ +(xor|and) "}.get(target, LOGIC)


def change_gate(edited, index):
    """XOR becomes AND, and any other gate XOR."""
    xor = "xor" if edited.build.report["target"] == "rv32" else "eor"
    return edited.sub(index, "[ex]or|and|bic", lambda found: "and" if found[0] == xor else xor)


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
    return registers(edited, index)[0]


def zero(target, register):
    if target in SMALL_CORES:
        return spelt(target, f"movs {register}, #0")
    if target == "neon64":
        return f"movi {whole(register)}, #0"
    return f"vmov.i8 {register}, #0" if target == "neon" else f"mov.w {register}, #0"


def whole(operand):
    """AArch64 names one register q3, d3, v3.8b or v3.16b. Other names stay."""
    return re.sub(r"^[qdv](\d+).*", r"v\1.16b", operand.strip())


def registers(edited, index):
    """The registers of an instruction, the result first, with one name for each."""
    names = [operand.strip("{} ") for operand in edited.operands(index)]
    if edited.build.report["target"] == "cortex-m0plus" and len(names) == 2:
        return names[:1] + names  # the result overwrites an operand
    return list(map(whole, names)) if edited.build.report["target"] == "neon64" else names
