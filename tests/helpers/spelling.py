"""Code for both small cores, written once in Thumb and spelt anew for RV32."""

import re

_RV32 = [
    (r"subs (\w+), r7, r7", r"li \1, 0"),
    (r"cmp (\w+), \1\b", "nop"),
    (r"cmp (\w+), #0; b(eq|ne) ", r"b\2 \1, zero, "),
    (r"\[(\w+), #(-?\w+)\]", r"\2(\1)"),
    (r"\[(\w+)\]", r"0(\1)"),
    (r"\b(eor|and|orr)s (\w+), ", r"\1 \2, \2, "),
    (r"\badds? (\w+), #", r"addi \1, \1, "),
    (r"\bsubs? (\w+), #", r"addi \1, \1, -"),
    (r"\bls([lr])s ", r"s\1li "),
    (r"\bbx lr", "ret"),
    (r"\br([0-6])\b", r"a\1"),
    (r"\br7\b", "t6"),
    ("#", ""),
]
_NAMES = {"ldr": "lw", "ldrh": "lhu", "ldrb": "lbu", "str": "sw", "strh": "sh", "strb": "sb"}
_NAMES |= {"eor": "xor", "orr": "or", "mvns": "not", "mov": "mv", "movs": "li", "adds": "add"}
_NAMES |= {"subs": "sub", "b": "j", "bl": "call"}


def spelt(target, text):
    """r0 to r6 become a0 to a6, and r7 becomes t6. `cmp` of a register with itself is `nop`."""
    if target != "rv32":
        return text
    for pattern, replacement in _RV32:
        text = re.sub(pattern, replacement, text)
    return re.sub(r"\b[a-z]+(?= )", lambda found: _NAMES.get(found[0], found[0]), text)
