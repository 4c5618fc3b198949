"""The published latches of a Cortex-M3, once more and on numbers, for the code that maskc emits."""

import re

from helpers.small_cores import MODELS

GENERIC = ["registers", "memory", "operand-latches", "result-latch", "load-bus", "store-bus"]
PUBLISHED = ["operand-a", "operand-b", "data-bus", "alu-out"]
UNSETTLED = ["read-ports", "cross", "write-back", "shifter", "branch-shadow"]


def default_model(target):
    return GENERIC + PUBLISHED if target == "cortex-m4" else MODELS.get(target, GENERIC)


def pipeline(name, operands, size, before, after):
    """Each kind of storage that an instruction writes, with its variant and the new value."""
    registers = [each for each in re.findall(r"\w+", " ".join(operands)) if each in before]
    if name in ("ldr", "ldrb", "str", "strb"):
        yield from _transfer(name, operands, size, before, after)
    elif name in ("push", "pop", "stm", "ldm"):
        base = "sp" if name[0] == "p" else registers.pop(0)
        yield "operand-a", "MAPS", before[base]
        for each in registers:
            if name in ("push", "stm"):
                yield "operand-a", "MAPS", before[each]
            yield "data-bus", 0, before[each] if name in ("push", "stm") else _loaded(after, each)
    elif registers and name not in ("bx", "blx"):
        yield from _computation(name, operands, registers, before, after)


def _loaded(after, register):
    return after[register] | (register == "pc")


def _both(kind, value):
    return [(kind, "GOP", value), (kind, "MAPS", value)]


def _transfer(name, operands, size, before, after):
    data, (base, *offset) = operands[0], operands[1].strip("[]").split(", #")
    yield from _both("operand-a", before[base])
    if name in ("str", "strb"):
        yield from _both("operand-b", before[data])
        yield from ((kind, 0, before[data]) for kind in ("data-bus", "alu-out"))
        return
    if size == 4 and data != "pc":
        yield "operand-b", "MAPS", before[data]
    yield "data-bus", 0, _loaded(after, data)
    yield "alu-out", 0, before[base] + sum(int(each, 0) for each in offset)


def _computation(name, operands, registers, before, after):
    compares = name in ("cmp", "tst", "teq")
    is_short = name in ("add", "sub", "subs") and len(operands) == 2  # its target is a source too
    sources = [before[each] for each in (registers if compares or is_short else registers[1:])]
    if name in ("movw", "movt"):
        yield "operand-b", "MAPS", before[registers[0]]
    elif name in ("mov", "mvn", "ror", "lsl", "lsr"):
        yield "operand-a", "MAPS", 0
        yield from _both("operand-b", *sources) if sources else ()
    else:
        yield from _both("operand-a", sources[0])
        yield from _both("operand-b", sources[1]) if sources[1:] else ()
    if not compares:
        yield "alu-out", 0, after[registers[0]]
        return
    first, second = sources if sources[1:] else (sources[0], int(operands[-1][1:], 0))
    results = {"cmp": (first - second) % 2**32, "tst": first & second, "teq": first ^ second}
    yield "alu-out", 0, results[name]
