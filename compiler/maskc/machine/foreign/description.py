"""The TOML file that says what a function's arguments are."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Annotated, NamedTuple, Self

from pydantic import AfterValidator, model_validator

from maskc.frontend.toml_files import KeyPath, explain, find_key, read_toml
from maskc.machine.firmware import Firmware, read_firmware
from maskc.machine.foreign.machine import SCALAR_TARGETS
from maskc.options import MAX_SHARES
from maskc.support.documents import ClosedStructure, Items, Mistake, Natural, one_of
from maskc.support.errors import SourceError, suggest
from maskc.support.source import Source

SHARES, RANDOM, PUBLIC, NUMBER = KINDS = ("shares", "random", "public", "number")
_KEYS = {
    SHARES: ("bytes", "output", "input", "uniform", "interleave", "rotate", "share"),
    RANDOM: ("bytes",),
    PUBLIC: ("bytes", "output", "hex"),
    NUMBER: ("value",),
}
"""Those that each kind may have. It needs the first."""


def _within(lowest: int, highest: int) -> AfterValidator:
    def check(number: int) -> int:
        if not lowest <= number <= highest:
            known = (
                f"it runs from {lowest} to {highest:,}"
                if lowest < highest
                else f"this maskc reads {lowest}"
            )
            raise Mistake(f"cannot be {number}", known)
        return number

    return AfterValidator(check)


class Argument(ClosedStructure):
    name: str
    kind: Annotated[str, one_of(KINDS)]
    bytes: Annotated[int, _within(1, 1 << 16)] = 0
    output: bool = False
    input: bool | None = None
    uniform: bool = True
    interleave: Natural = 0
    rotate: Annotated[int, _within(-31, 31)] = 0
    share: Natural | None = None
    hex: str | None = None
    value: Annotated[int, _within(-(1 << 31), (1 << 32) - 1)] = 0

    @property
    def is_input(self) -> bool:
        return not self.output if self.input is None else self.input

    @model_validator(mode="after")
    def _check(self) -> Self:
        needed, *others = _KEYS[self.kind]
        for key in sorted(self.model_fields_set - {"name", "kind", needed, *others}):
            raise Mistake(f"is not for the kind '{self.kind}'", "remove it", (key,))
        if needed not in self.model_fields_set:
            raise Mistake("is missing", f"the kind '{self.kind}' needs it", (needed,))
        if not (self.is_input or self.output):
            raise Mistake("is false, and it is no output", "remove it", ("input",))
        if self.interleave and (self.bytes % self.interleave or self.share is not None):
            hint = "it must divide `bytes`, and is not for a single `share`"
            raise Mistake(f"cannot be {self.interleave}", hint, ("interleave",))
        if self.rotate and self.bytes % 4:
            raise Mistake("needs whole words", "make `bytes` a multiple of 4", ("rotate",))
        if self.hex is not None and not re.fullmatch(f"[0-9a-fA-F]{{{2 * self.bytes}}}", self.hex):
            raise Mistake(f"is not {2 * self.bytes} hex digits", "give two for each byte", ("hex",))
        return self


class Function(ClosedStructure):
    arguments: list[Argument]
    order: Natural | None = None


class _File(ClosedStructure):
    format: Annotated[int, _within(1, 1)]
    image: str
    target: Annotated[str, one_of(SCALAR_TARGETS)]
    shares: Annotated[int, _within(2, MAX_SHARES)]
    random: Items[str] = ()
    functions: dict[str, Function]


class Description(NamedTuple):
    image: Firmware
    shares: int
    functions: dict[str, Function]
    entries: dict[str, int]
    sources: frozenset[int]
    """The addresses of the functions that return a random word."""

    def order(self, name: str) -> int:
        """The order that a function must have."""
        return self.functions[name].order or self.shares - 1


def is_description(path: Path) -> bool:
    """As against a build's folder."""
    return path.suffix.lower() == ".toml" and not path.is_dir()


def read_description(path: Path, image_path: Path | None = None) -> Description:
    source, file = read_toml(path, str(path), _File, _explain)
    if not file.functions:
        raise SourceError(
            find_key(source, ("functions",)), "there is no function", "add [functions.NAME]"
        )
    for name, function in file.functions.items():
        _check_function(source, name, function, file.shares)
    image = read_firmware(image_path or path.parent / file.image, file.target, links=True)
    entries = {name: _entry(source, image, name, ("functions", name)) for name in file.functions}
    sources = frozenset(_entry(source, image, name, ("random",)) for name in file.random)
    for name in (name for name, entry in entries.items() if entry in sources):
        message = f"'{name}' is to be checked, but its code is skipped as that of a random source"
        raise SourceError(find_key(source, ("random",)), message, "take it out of `random`")
    return Description(image, file.shares, file.functions, entries, sources)


def _explain(mistake: Mistake, keys: KeyPath) -> tuple[str, str]:
    message, hint = explain(mistake, keys)
    if len(mistake.path) > 4 and isinstance(number := mistake.path[3], int):
        return f"in argument {number + 1} of {keys[1]}, {message.partition(' in [')[0]}", hint
    return message, hint


def _check_function(source: Source, name: str, function: Function, shares: int) -> None:
    def refuse(key: str, message: str, hint: str) -> SourceError:
        return SourceError(find_key(source, ("functions", name, key)), message, hint)

    if function.order is not None and not 0 < function.order < shares:
        raise refuse(
            "order",
            f"{shares} shares cannot have order {function.order}",
            f"it runs from 1 to {shares - 1}",
        )
    if not any(each.kind == SHARES and each.is_input for each in function.arguments):
        raise refuse("arguments", f"{name} has no secret input", f'give one the kind "{SHARES}"')
    for argument in function.arguments:
        alike = [each for each in function.arguments if each.name == argument.name]
        keys = {each.model_dump_json(exclude={"share"}) for each in alike}
        indices = sorted(-1 if each.share is None else each.share for each in alike)
        if len(keys) > 1 or indices not in ([-1], list(range(shares))):
            hint = f"give each its own name, or one name to {shares} with `share` from 0 on"
            raise refuse(
                "arguments", f"the arguments '{argument.name}' of {name} do not fit together", hint
            )


def _entry(source: Source, image: Firmware, name: str, key: KeyPath) -> int:
    found = image.find(name)
    if len({each.value for each in found}) == 1:
        return found[0].value & ~1
    if found:
        message, hint = (
            f"'{image.name}' has several functions '{name}'",
            "rename one, or make it global",
        )
    else:
        message = f"'{image.name}' has no function '{name}'"
        names = (each.name for each in image.all_symbols if each.is_function)
        hint = suggest(name, names, "the compiler may have inlined it, or the linker dropped it")
    raise SourceError(find_key(source, key), message, hint)
