"""Edits of the functions of ports, and what the `ports` check alone says of them."""

import re
from functools import cache

from helpers.bench import build
from helpers.edits import Edited
from helpers.spelling import spelt
from helpers.targets import SMALL_CORES
from maskc.machine.calls.program import Program
from maskc.machine.emulator.toolchain import find_toolchain
from maskc.machine.folder.read import parse_build
from maskc.machine.image import Image
from maskc.machine.objections import Objection
from maskc.verify.ports.check import check_port_function

SOURCE = "export fn f(secret x: u32[2]) -> (y: u32[2]) { y[0] = x[0] & x[1]; y[1] = x[1]; }"
PASSED = "passed", ""
_LEAKS = {
    "load-bus": "{first}; {second}",
    "registers": "{first}; {public}; {second_over_first}",
    "operand-latches": "{first}; {public}; {second}; {use_both}",
}
LEAKING_STORAGE = tuple(_LEAKS)
_SPELLINGS = {
    "cortex-m4": {
        "first": "ldr r4, [r1]",
        "second": "ldr r5, [r1, #4]",
        "second_over_first": "ldr r4, [r1, #4]",
        "public": "ldr r6, [sp]",
        "use_both": "eor r6, r4, #1; eor r7, r5, #1",
    },
    **{
        target: {
            "first": spelt(target, "ldr r2, [r1]"),
            "second": spelt(target, "ldr r3, [r1, #4]; cmp r0, r0"),
            "second_over_first": spelt(target, "ldr r2, [r1, #4]"),
            "public": spelt(target, "ldr r0, [sp]"),
            "use_both": spelt(target, "eors r2, r0; eors r3, r0"),
        }
        for target in SMALL_CORES
    },
    "neon": {
        "first": "add r4, r1, #16; vld1.64 {q9}, [r1:128]",
        "second": "vld1.64 {q10}, [r4:128]",
        "second_over_first": "vld1.64 {q9}, [r4:128]",
        "public": "vld1.64 {q11}, [sp:128]",
        "use_both": "vshl.i64 q11, q9, #1; vshl.i64 q12, q10, #1",
    },
    "neon64": {
        "first": "ldr q20, [x1]",
        "second": "ldr q21, [x1, #16]",
        "second_over_first": "ldr q20, [x1, #16]",
        "public": "ldr q22, [sp]",
        "use_both": "shl v22.2d, v20.2d, #1; shl v23.2d, v21.2d, #1",
    },
}


@cache
def built(source=SOURCE, **options):
    return build(source, **options)


def lines_of(edited, pattern, routine):
    """The indices of the matching lines of a function, or of the first subroutine of this name."""
    opening = re.compile(rf"{edited.name}_((?:\w+\.do_)?{re.escape(routine)}):")
    function = next(found[1] for line in edited.lines if (found := opening.fullmatch(line)))
    return edited.find(pattern, function=function)


OPENING = r"^ +(str|sw).*/\* (port|bytes) \*/"
"""The prologue's first store. The arguments are still in their registers."""


def edit(routine, pattern, text, which=0, **options):
    """Replace a matching line by `text`, in which `{}` is that line."""
    edited = Edited(built(**options))
    index = lines_of(edited, pattern, routine)[which]
    return edited.set(index, text.replace("{}", edited.lines[index].split("/*")[0]))


def leaking(target, storage):
    """Its `x_to_shares` starts by taking one kind of storage from share 0 to share 1."""
    edited = Edited(built(target=target))
    index = lines_of(edited, "loop: 2 shares", "x_to_shares")[0]
    return edited.set(index, _LEAKS[storage].format(**_SPELLINGS[target]))


def program_of(name, files):
    """The C code is left out, which makes it quick."""
    stored = parse_build(name, files | {f"{name}.c": ""})
    return Program(stored, Image(stored, find_toolchain(stored.options.target)))


def verdict(program, name):
    [function] = (each for each in program.build.port_functions if each.name == name)
    try:
        leaks = check_port_function(program, function, lambda _: None)
    except Objection as found:
        return found.status, found.message
    return ("listed", leaks[0].message) if leaks else PASSED


def objection(edited, function):
    return verdict(program_of(edited.name, edited.result().files), function)


def assert_fails(edited, function, message):
    status, found = objection(edited, function)
    assert status == "failed" and re.search(message, found), (status, found)
