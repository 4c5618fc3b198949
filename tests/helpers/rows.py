"""Rows of the instruction tables, assembled one by one into functions."""

from maskc.backend.code import Opcode
from maskc.backend.emit.text import instruction_text
from maskc.backend.targets import target_for
from maskc.backend.targets.scalar.instructions import ScalarSet
from maskc.backend.targets.vector.instructions import Arithmetic, VectorSet
from maskc.hardware.targets import TARGETS
from maskc.machine.emulator.emulator import Emulator
from maskc.options import Options

_HEADS = {
    "cortex-m4": [".syntax unified", ".thumb"],
    "cortex-m0plus": [".syntax unified", ".thumb", ".arch armv6-m"],
    "rv32": [".option norvc", ".option norelax", ".option arch, +zbb"],
    "neon": [".syntax unified", ".thumb", ".arch armv8-a", ".fpu crypto-neon-fp-armv8"],
    "neon64": [".arch armv8-a+crypto"],
}


def rows(table):
    """All that it holds under public names, however deep, and each once."""
    found = []
    for value in (value for name, value in table.items() if not str(name).startswith("_")):
        if isinstance(value, Arithmetic | ScalarSet | VectorSet):
            found += rows(vars(value))
        elif isinstance(value, dict):
            found += rows(value)
        elif isinstance(value, Opcode | tuple):
            parts = value if isinstance(value, tuple) else [value]
            found += [part for part in parts if isinstance(part, Opcode)]
    return list(dict.fromkeys(found))


def assemble(toolchain, target, sequences):
    """Sequence n lies between the labels `fn` and `endn`, and then returns."""
    extension, is_thumb = TARGETS[target].extension, target not in ("neon64", "rv32")
    names = target_for(Options(target=target)).register_names
    text = [*_HEADS[target], ".text", ".global f0"]
    for number, ops in enumerate(sequences):
        text += [".balign 4"] * (target == "cortex-m0plus")  # for the row that loads a literal
        text += [".thumb_func"] * is_thumb + [f"f{number}:"]
        text += [instruction_text(op, names) for op in ops]
        text += [f"end{number}:", "bx lr" if is_thumb else "ret"]
    return Emulator(toolchain.link({"rows.S": "\n".join(text) + "\n"}, "f0"), target, extension)


def size_of(emulator, number):
    return (emulator.symbols[f"end{number}"] & ~1) - (emulator.symbols[f"f{number}"] & ~1)
