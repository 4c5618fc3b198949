"""The stack frame of a function. The stack pointer stays put, in subroutines too.

From the bottom: control words, spills, and the areas of the share program. Control words hold no
share. They take the same room in every function of a build, so that the same routine
can serve several functions.
"""

from __future__ import annotations

from dataclasses import dataclass

from maskc.hardware.registers import Register
from maskc.ir.shares import (
    FRAME,
    RANDOM,
    SHARE_SPILL,
    SPILL,
    TABLE,
    Function,
    Place,
    ShareProgram,
    cursor_place,
    loop_height,
    routines_of,
)

RANDOM_END, RNG = "random end", "rng"
AFTER_REFILL = "return from refill"
POLLING_WORDS = AFTER_DRAW, ON_FAILURE, POLLS_LEFT, LATEST_WORD = (
    *("return from draw", "exit on failure", "polls left", "latest random word"),
)
"""The control words that only a kernel with a hardware generator has."""
ZEROS = "zeros"
"""A word of zeros, which hardened code loads to clear the load bus."""


def zero_words(register: Register, word_bytes: int) -> tuple[str, ...]:
    """The control words that hold zeros. They lie first in the frame, where they need no offset."""
    return ZEROS, *(f"{ZEROS} {n}" for n in range(1, register.alignment // word_bytes))


def return_slot(height: int) -> str:
    """Where a routine keeps its return address. `height` is how deep its own calls nest."""
    return f"return address {height}"


def counter_slot(height: int) -> str:
    """Where a loop keeps its counter. `height` counts inner loops, so it suits every caller."""
    return f"counter {height}"


def saved_slot(register: str) -> str:
    """Where a function keeps its caller's value of a register, if it changes that."""
    return f"saved {register}"


def start_slot(cursor: str) -> str:
    return f"start of {cursor}"


def routine_words(program: ShareProgram) -> tuple[str, ...]:
    """What routines keep in the frame. Any function may call any, so all have room for it."""
    routines = [each for f in program.functions.values() for each in routines_of(f.body)]
    heights = range(1 + max((routine.call_height for routine in routines), default=-1))
    cursors = (cursor for routine in routines for each in routine.cursors for cursor in each)
    return *map(return_slot, heights), *dict.fromkeys(cursors)


def control_words(function: Function, common: tuple[str, ...]) -> list[str]:
    return [
        *common,
        *(RANDOM, RANDOM_END, RNG, AFTER_REFILL, FRAME, TABLE, counter_slot(0)),
        *(argument.cursor for argument in function.arguments),
        *(start_slot(a.cursor) for a in function.arguments if a.zeroed_bytes),
        *map(counter_slot, range(1, loop_height(function.body))),
    ]


@dataclass(frozen=True)
class Frame:
    starts: dict[str, int]
    spills: range
    data: range
    """The bytes that may hold shares."""
    size: int

    def offset(self, place: Place) -> int:
        """The offset of a place from its cursor, or from the stack pointer."""
        return self.starts.get(place.area, 0) + place.offset

    @property
    def is_hardened(self) -> bool:
        return cursor_place(ZEROS).area in self.starts

    def control(self, name: str) -> int:
        return self.starts[cursor_place(name).area]


def lay_out_frame(
    names: list[str],
    control: int,
    areas: dict[str, int],
    register: Register,
    word_bytes: int,
    remainder: int,
    alignment: int,
) -> Frame:
    """Lay out a frame. `names` are its control words, and room is left for `control` of them."""
    starts = {cursor_place(name).area: word_bytes * n for n, name in enumerate(names)}
    end = register.aligned(word_bytes * control)
    for area, size in areas.items():
        starts[area] = end
        end += register.aligned(size)
    spills = range(starts[SPILL], starts[SHARE_SPILL] + areas[SHARE_SPILL])
    return Frame(starts, spills, range(spills.start, end), end + (remainder - end) % alignment)
