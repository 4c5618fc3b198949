"""One state of a core that stands for two paths, so that the code after both runs only once."""

from __future__ import annotations

from maskc.machine.objections import SAFETY, Undecided
from maskc.machine.symbolic.core import Core
from maskc.machine.symbolic.graph import Leftover
from maskc.machine.symbolic.memory import Held

_EITHER = "a value that differs between two paths"


def merged(first: Core, second: Core) -> Core:
    """The two may differ only in public values. Code may overwrite those, but not use them."""
    ours, theirs = first.memory.cells, second.memory.cells
    changed = [at for at, held in ours.items() if held is not theirs.get(at)]
    contents = (cells.get(at) for at in changed for cells in (ours, theirs))
    are_numbers = all(type(held) is int or held is _EITHER for held in contents)
    are_alike = first.sp == second.sp and first.memory.is_like(second.memory)
    if not (are_numbers and are_alike and _secrets(first) == _secrets(second)):
        raise Undecided(SAFETY, "two paths differ in more than public values")
    core = first.fork()
    core.r, core.d = list(map(_either, first.r, second.r)), list(map(_either, first.d, second.d))
    core.carry = _either(first.carry, second.carry)
    core.flags = first.flags if first.flags == second.flags else _EITHER
    core.lowest_sp = min(first.lowest_sp, second.lowest_sp)
    core.memory.cells.update({at: _either(ours[at], theirs[at]) for at in changed})
    return core


def _either(first: Held, second: Held) -> Held:
    # Any other type, such as that of a signed address, holds more than `==` compares.
    is_plain = type(first) is type(second) and type(first) in (int, tuple, str, Leftover)
    return first if first is second or (is_plain and first == second) else _EITHER


def _secrets(core: Core) -> dict[object, object]:
    """Those outside memory, by where they are."""
    held: dict[object, object] = dict(enumerate((*core.r, *core.d, core.flags, core.carry)))
    if watched := core.transitions:
        for number, value in enumerate(core.r):
            held["stale", number] = watched.overwritten.get(number, value)
        for latch, terms in watched.latches.items():
            held.update({(latch, number): term for number, term in enumerate(terms)})
    return {place: value for place, value in held.items() if core.graph.taint(value)}
