"""What the core does in any instruction set: flags, loads, stores and calls."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from maskc.logic.routing import mask, shift
from maskc.machine.architectures import LR
from maskc.machine.objections import CALLER_SHIFT, SAFETY, NotModelled, Objection, Undecided
from maskc.machine.symbolic.core import Core
from maskc.machine.symbolic.graph import Declassified, Symbol
from maskc.machine.symbolic.indexed import Indexed
from maskc.machine.symbolic.memory import Held
from maskc.security.storage import LOAD_BUS, MEMORY, STORE_BUS

_ReadFlag = Callable[[str], int]
_TESTS: dict[tuple[str, str], Callable[[_ReadFlag], object]] = {
    ("eq", "ne"): lambda flag: flag("z"),
    ("hs", "lo"): lambda flag: flag("c"),
    ("mi", "pl"): lambda flag: flag("n"),
    ("vs", "vc"): lambda flag: flag("v"),
    ("hi", "ls"): lambda flag: flag("c") and not flag("z"),
    ("ge", "lt"): lambda flag: flag("n") == flag("v"),
    ("gt", "le"): lambda flag: not flag("z") and flag("n") == flag("v"),
    ("al", "nv"): lambda _: True,
}
OPPOSITES = {a: b for pair in _TESTS for a, b in (pair, pair[::-1])}
CONDITIONS = tuple(name for name in OPPOSITES if name not in ("al", "nv"))
"""Those that a branch may have."""


def flags_meet(condition: str, flag: _ReadFlag) -> bool:
    """It reads only the flags that it needs, since the others may be secret or unknown."""
    [(pair, test)] = [each for each in _TESTS.items() if condition in each[0]]
    return bool(test(flag)) == (condition == pair[0])


def set_flags(
    core: Core, result: Held, summed: tuple[Held, Held, bool] | None, borrow: int = 0
) -> None:
    """`summed` has the operands of an addition, and whether it subtracts. Logic has None."""
    if isinstance(result, tuple) and not result[1].support:
        result = 0
    if not isinstance(result, int):
        core.flags = result
        if core.graph.taint(result) and not core.architecture.is_v6m:
            core.graph.note_escape()
        return
    if type(result) is not int:
        core.flags = "the value of a pointer"
        return
    ones = core.architecture.ones
    sign = ones ^ ones >> 1
    carry = overflow = None
    if summed:
        a, b = core.number(summed[0], "a sum"), core.number(summed[1], "a sum")
        carry_in = 0
        if summed[2]:  # a - b is a + ~b + 1
            b, carry_in = b ^ ones, 1 - borrow
        carry = a + b + carry_in > ones
        overflow = bool((a ^ result) & (b ^ result) & sign)
    core.flags = [bool(result & sign), result == 0, carry, overflow]


def holds(core: Core, condition: str) -> bool:
    """Whether a condition holds. One that needs an unknown carry or overflow has no model."""
    if core.decide and isinstance(core.flags, tuple):
        if condition not in ("eq", "ne"):
            raise NotModelled
        core.flags = core.decide(core.flags)
    if not isinstance(core.flags, list):
        core.number(core.flags, "a branch")
    assert isinstance(core.flags, list)
    return _outcome(condition, *core.flags)


@cache
def _outcome(
    condition: str, n: bool | None, z: bool | None, c: bool | None, v: bool | None
) -> bool:
    unknown = [(c, v)] if c is not None else [(False, False), (False, True), (True, False)]
    cases = ({"n": bool(n), "z": bool(z), "c": bool(c), "v": bool(v)} for c, v in unknown)
    if len(outcomes := {flags_meet(condition, case.__getitem__) for case in cases}) > 1:
        raise NotModelled
    return outcomes.pop()


def check_alignment(address: int, alignment: int) -> None:
    """A core may be set to trap any access that is not aligned, and some always do."""
    if address % alignment:
        raise Objection(SAFETY, f"its address is no multiple of {alignment}, so it faults")


def _read(core: Core, address: int, size: int) -> Held:
    check_alignment(address, min(size, 4))
    return core.memory.load(address, size, core.sp)


def _part_of_flag(core: Core, address: int, size: int) -> Symbol | None:
    """Some bytes of a vector that says which lanes have to draw again. It is public."""
    if not core.decide or core.graph.bits == 32 or address % size:
        return None
    cell = core.memory.cells.get(address & ~7)
    if not (isinstance(cell, tuple) and isinstance(core.graph.leaves.get(cell[0]), Declassified)):
        return None
    bits = core.graph.bits
    return cell[0], cell[1].then(shift(bits, 8 * (address & 7))).then(mask(bits, 256**size - 1))


def load(core: Core, address: int | Indexed, size: int) -> Held:
    value: Held
    if isinstance(address, int) and (part := _part_of_flag(core, address, size)):
        return part
    if isinstance(address, Indexed):
        entries = [core.value(_read(core, each, size)) for each in address.addresses(core.graph)]
        value = address.picked(core.graph, entries)
    else:
        value = _read(core, address, size)
    if isinstance(value, tuple) and core.graph.bits != 32:
        raise Undecided(SAFETY, "it takes a vector's bits into the core, which has no model here")
    if core.transitions:
        core.transitions.latch(LOAD_BUS, 0, (value,))
    return value


def store(core: Core, value: Held, address: int, size: int) -> None:
    check_alignment(address, min(size, 4))
    if core.transitions:
        core.transitions.latch(STORE_BUS, 0, (value,))
        core.transitions.change(MEMORY, (core.memory.old(address, size),), (value,))
    core.memory.store(address, size, value, core.sp)


def call(core: Core, target: int, at: int, size: int, direct: bool) -> int:
    """Gives the address to go on at: the target, or the return address if the call is skipped."""
    core.set(LR, core.code_pointer(at + size))
    if not direct:
        return target
    core.caller = at << CALLER_SHIFT
    return (core.replace_call and core.replace_call(target)) or target
