"""Code that maskc did not write: build it, describe it, and judge it."""

import re

from maskc.machine.emulator.toolchain import find_toolchain
from maskc.machine.foreign.description import read_description
from maskc.verify.foreign import verify_functions

AND_ARGUMENTS = (
    'name = "c", kind = "shares", bytes = 4, output = true',
    'name = "a", kind = "shares", bytes = 4',
    'name = "b", kind = "shares", bytes = 4',
    'name = "r", kind = "random", bytes = 4',
)
CLEAR = "str sp, [sp, #-4]; ldr.w r12, [sp, #-4]; and.w r12, r12, r12"
"""Puts a public value into every latch and bus."""


def assembly(target="cortex-m4", **functions):
    """`clear` stands for `CLEAR`, and each instruction gets a line."""
    lines = [] if target == "rv32" else [".syntax unified", ".thumb"]
    for name, body in functions.items():
        lines += f".global {name}", f".type {name}, %function", f"{name}:"
        lines += filter(None, map(str.strip, re.split("[;\n]", body.replace("clear", CLEAR))))
        lines.append(f".size {name}, . - {name}")
    return "\n".join(lines) + "\n"


def description(functions, shares=2, image="code.o", top="", target="cortex-m4"):
    text = f'format = 1\nimage = "{image}"\ntarget = "{target}"\nshares = {shares}\n{top}\n'
    for name, arguments in functions.items():
        listed = "".join(f"  {{ {each} }},\n" for each in arguments)
        text += f"[functions.{name}]\narguments = [\n{listed}]\n"
    return text


def compiled(folder, name, source, flags=(), toolchain=None):
    (folder / name).write_text(source)
    (toolchain or find_toolchain("cortex-m4")).run(
        ["-g", *flags, "-c", name, "-o", "code.o"], folder
    )


def described(folder, body, arguments=AND_ARGUMENTS, target="cortex-m4", **options):
    """The TOML file of one function `f` in assembly."""
    compiled(folder, "code.S", assembly(target, f=body), toolchain=find_toolchain(target))
    (path := folder / "code.toml").write_text(
        description({"f": arguments}, target=target, **options)
    )
    return path


def judged(path, against="transitions"):
    [result] = verify_functions(read_description(path), against)
    return result


def dom(shares, between="", cross_first=False):
    """The domain-oriented AND, with `between` after each instruction. r4 to r8 are its own."""
    steps = []

    def product(target, i, j):
        steps.extend(
            (f"ldr r6, [r1, #{4 * i}]", f"ldr r7, [r2, #{4 * j}]", f"and.w {target}, r6, r7")
        )

    pairs = [(i, j) for i in range(shares) for j in range(i + 1, shares)]
    for i in range(shares):
        product("r4", i, i)
        for j in (j for j in range(shares) if j != i):
            product("r5", i, j)
            steps.append(f"ldr r8, [r3, #{4 * pairs.index((min(i, j), max(i, j)))}]")
            if cross_first:
                steps.extend(("eor.w r4, r4, r5", "eor.w r4, r4, r8"))
            else:
                steps.extend(("eor.w r5, r5, r8", "eor.w r4, r4, r5"))
            steps.append("@")
        steps.extend((f"str r4, [r0, #{4 * i}]", "@ 4"))
    text = ""
    for step in steps:
        if step[0] != "@":
            text += f"{step}; {between};"
        elif between:
            text += "".join(f"mov.w r{n}, #0;" for n in range(4 if step[1:] else 5, 9))
        if between and step.startswith("and"):
            text += "mov.w r6, #0; mov.w r7, #0;"
    return f"push {{r4-r8, lr}}; {text} pop {{r4-r8, pc}}"
