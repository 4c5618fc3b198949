"""What NEON instructions do, each in a D form of 64 bits and a Q form of 128. A target spells them.

Stages are those of the Cortex-A8 Technical Reference Manual (ARM DDI 0344, chapter 16), as GCC's
description of that core gives them too. For other cores they only guide the order.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

from maskc.backend.code import Form, Op, Opcode, Unit
from maskc.backend.halves import PAIR, cells, is_pair
from maskc.hardware.multipliers import Multiplier, multiply
from maskc.logic.bits import repeated, rotate_lanes, rotate_right, shuffle

D, Q = 64, 128
ELEMENTS = (8, 16, 32, 64)
DATA, PERMUTE = "data", "permute"
"""The two pipes of the vector unit. Loads and stores go through the permute pipe."""

Spelling = Callable[[str, int, int], str]
"""Gives an operation's syntax from its name, its registers' width and its elements' width."""


class Usage(NamedTuple):
    pipe: str
    cycles: int
    reads: tuple[int, ...]
    """The stage in which each source is needed, counted from the first cycle."""
    result: int
    staggered: bool = False
    """Upper halves are read and written one cycle later."""


@dataclass(frozen=True, eq=False, kw_only=True)
class VectorOpcode(Opcode):
    usage: Usage
    bits: int
    reads_whole_register: bool = False
    """It reads all of a source's Q register, even if the source is only the lower half."""


Rows = Mapping[int, VectorOpcode]
"""The D form and the Q form of an instruction, by their width in bits."""


def width(operand: int) -> int:
    return Q if is_pair(operand) else D


def permute(
    syntax: str,
    meaning: Callable[..., int],
    bits: int,
    cycles: int = 1,
    reads: tuple[int, ...] = (1,),
) -> VectorOpcode:
    usage = Usage(PERMUTE, cycles, reads, cycles + 1)
    form = Form.TWICE if syntax.count("{0}") == 2 else Form.REGISTERS
    return VectorOpcode(syntax, meaning=meaning, form=form, usage=usage, bits=bits)


def table_lookup(syntax: str, bits: int) -> VectorOpcode:
    return permute(syntax, lambda n, m, _: shuffle(n, m, Q) & (1 << bits) - 1, bits, 2, (2, 1))


def product(syntax: str, multiplier: Multiplier) -> VectorOpcode:
    """A widening product. Its sources are whole registers, or the halves that it multiplies."""
    meaning = partial(_multiply, multiplier, Q)
    return VectorOpcode(
        syntax, meaning=meaning, commutes=True, usage=Usage(DATA, 1, (2, 2), 6), bits=Q
    )


def transfer(
    syntax: str, step: str, unit: Unit, bits: int, moved: int, reach: int = 1
) -> VectorOpcode:
    """A load or store. `step` is its syntax with write-back."""
    repeats = partial(repeated, period=8 * moved, bits=bits) if 8 * moved < bits else None
    usage = Usage(PERMUTE, 1, (1,) if unit is Unit.STORE else (), 2 if repeats else 1)
    return VectorOpcode(
        syntax, unit, repeats, moved=moved, reach=reach, stepping=step, usage=usage, bits=bits
    )


def unaligned_transfer(syntax: str, step: str, unit: Unit, bits: int, moved: int) -> VectorOpcode:
    """With no promise of alignment, a transfer takes a cycle more."""
    row = transfer(syntax, step, unit, bits, moved)
    return replace(row, meaning=None, usage=row.usage._replace(cycles=2))


class Arithmetic:
    """The operations that every NEON unit has. Shifts and swaps have rows by element width."""

    def __init__(self, spell: Spelling) -> None:
        self._spell = spell
        data = self._data
        self.xor = data("xor", lambda _, n, m, __: n ^ m, (2, 2), commutes=True)
        self.and_ = data("and", lambda _, n, m, __: n & m, (2, 2), commutes=True)
        self.and_not = data("and not", lambda _, n, m, __: n & ~m, (2, 2))
        self.invert = data("invert", lambda bits, n, _: n ^ (1 << bits) - 1, (2,))
        self.fill = data("fill", lambda bits, k: repeated(k, 8, bits), ())
        self.fill_mask = data("fill", lambda bits, k: repeated(k, 64, bits), (), element=64)
        self.shift_left = self._shifts("shift left", _left, reads=(1,))
        self.shift_right = self._shifts("shift right", _right, reads=(1,))
        bytewise = partial(_multiply, Multiplier.BYTES)
        self.multiply = data("multiply", bytewise, (2, 2), 6, staggered=True, commutes=True)
        self.rotate_bytes = {
            bits: permute(spell("rotate bytes", bits, 8), partial(_rotate, bits), bits, bits // D)
            for bits in (D, Q)
        }
        self.swap_halves = {
            e: {b: permute(spell("swap halves", b, e), partial(_swap, e, b), b) for b in (D, Q)}
            for e in ELEMENTS[1:]
        }
        # These change their first source, which is therefore also the result.
        self.blend = data("blend", _blend, (2, 2, 2), staggered=True)
        self.insert_left = self._shifts("insert left", _insert_left, reads=(1, 1), staggered=True)
        self.insert_right = self._shifts(
            "insert right", _insert_right, reads=(1, 1), staggered=True
        )
        self.add_right = self._shifts("add right", _add_right, reads=(3, 1), result=6)

    def _data(
        self,
        name: str,
        meaning: Callable[..., int],
        reads: tuple[int, ...],
        result: int = 3,
        staggered: bool = False,
        commutes: bool = False,
        element: int = 8,
    ) -> Rows:
        """Rows for the data pipe. `meaning` takes the width first; `staggered` slows the Q form."""
        rows = {}
        for bits in (D, Q):
            slow = staggered and bits == Q
            usage = Usage(DATA, 2 if slow else 1, reads, result, slow)
            syntax = self._spell(name, bits, element)
            rows[bits] = VectorOpcode(
                syntax, meaning=partial(meaning, bits), commutes=commutes, usage=usage, bits=bits
            )
        return rows

    def _shifts(self, name: str, meaning: Callable[..., int], **timing: Any) -> dict[int, Rows]:
        return {e: self._data(name, partial(meaning, e), element=e, **timing) for e in ELEMENTS}

    def load_constant(self, result: int, value: int) -> Op | None:
        """The one instruction that makes the constant, or None if it has to come from memory."""
        bits, byte, double = width(result), value & 0xFF, value & (1 << D) - 1
        if value == repeated(byte, 8, bits):
            return Op(self.fill[bits], result, immediate=byte)
        if value == repeated(double, D, bits) and set(double.to_bytes(8, "little")) <= {0, 0xFF}:
            return Op(self.fill_mask[bits], result, immediate=double)
        return None


@dataclass(frozen=True, kw_only=True)
class VectorSet:
    """A target's description of its vector unit."""

    count: int
    """How many Q registers there are."""
    register_name: Callable[[int], str]
    writes_halves: bool
    """Whether each half is a register too. If not, a D form zeroes the upper half of its result."""
    rows: Arithmetic
    load: Rows
    store: Rows
    load_unaligned: Mapping[tuple[int, int], VectorOpcode]
    store_unaligned: Mapping[tuple[int, int], VectorOpcode]
    """These move one byte or all, at any address. They go by the register's bits and the bytes."""
    load_repeated: Mapping[tuple[int, int], VectorOpcode]
    """Loads that fill a register with copies, by the register's bits and the bytes loaded."""
    copy: VectorOpcode
    copy_upper: VectorOpcode
    """This and `copy` make a D value, of an upper half and of any other D value."""
    join: VectorOpcode | None = None
    """Makes a Q value of two D values, where halves cannot be written."""
    products: Mapping[Multiplier, VectorOpcode]
    """The widening products. Those of 64-bit limbs need the cryptography extension."""
    reverse_bits: VectorOpcode | None = None
    """Reverses the bits of each byte of a Q register."""
    restored: range
    """The Q registers that `restore` overwrites."""
    save: tuple[Op, ...]
    restore: tuple[Op, ...]
    saved_bytes: int

    def load_for(self, operand: int, unaligned: int) -> VectorOpcode:
        bits = width(operand)
        return self.load_unaligned[bits, unaligned] if unaligned else self.load[bits]

    @property
    def quads(self) -> tuple[int, ...]:
        return tuple(number | PAIR for number in range(self.count))

    @property
    def doubles(self) -> tuple[int, ...]:
        return tuple(cell for quad in self.quads for cell in cells(quad))


def _multiply(multiplier: Multiplier, _bits: int, n: int, m: int, _: int) -> int:
    return multiply(multiplier, n, m)


def _blend(_bits: int, old: int, new: int, mask: int, _: int) -> int:
    return old & ~mask | new & mask


def _left(element: int, bits: int, value: int, amount: int) -> int:
    return value << amount & repeated((1 << element) - (1 << amount), element, bits)


def _right(element: int, bits: int, value: int, amount: int) -> int:
    return value >> amount & repeated((1 << element - amount) - 1, element, bits)


def _insert_left(element: int, bits: int, old: int, value: int, amount: int) -> int:
    return old & repeated((1 << amount) - 1, element, bits) | _left(element, bits, value, amount)


def _insert_right(element: int, bits: int, old: int, value: int, amount: int) -> int:
    kept = old & ~_right(element, bits, (1 << bits) - 1, amount)
    return kept | _right(element, bits, value, amount)


def _add_right(element: int, bits: int, old: int, value: int, amount: int) -> int:
    shifted, tops = _right(element, bits, value, amount), repeated(1 << element - 1, element, bits)
    return (old & ~tops) + (shifted & ~tops) ^ (old ^ shifted) & tops


def _swap(element: int, bits: int, value: int, _: int) -> int:
    return rotate_lanes(value, element // 2, element, bits)


def _rotate(bits: int, value: int, amount: int) -> int:
    return rotate_right(value, 8 * amount, bits)
