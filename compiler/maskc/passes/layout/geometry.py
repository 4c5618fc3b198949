"""Choose the register that holds a word, and how many blocks go in it."""

from __future__ import annotations

from collections.abc import Iterable

from maskc.hardware.multipliers import WORD_LIMB, is_sliced
from maskc.hardware.registers import Register, RegisterFile
from maskc.ir.circuit import Export, Gate
from maskc.ir.words import Geometry
from maskc.passes.fields.wide import takes_reflected_bytes

_ABREAST = 4
_MANY_SUMS, _FEWEST_SLOTS = 100, 4
"""A circuit with so many sums keeps so many slots. With fewer, its rounds would be too long."""


def slots_for_sums(exports: Iterable[Export], file: RegisterFile, packed: int, blocks: int) -> int:
    """The most slots that leave all blocks a lane, or 0 for no limit if there are no sums.

    The more blocks a word holds, the more carries ripple, and the fewer ANDs an addition takes.
    """
    sums = sum(n.gate.is_sum for export in exports for n in export.live_gates.values())
    slots = file.bits // packed >> (blocks - 1).bit_length()
    return sums and max(slots, _FEWEST_SLOTS if sums > _MANY_SUMS else 1)


def choose_geometry(
    exports: Iterable[Export], file: RegisterFile, packed: int, blocks: int, most_slots: int = 0
) -> Geometry:
    """Fit the word to the widest AND. `packed` is the number of shares in one register."""
    exports = list(exports)
    gates = [node for export in exports for node in export.live_gates.values()]
    register = Register(file.bits, file.bits // packed)
    products = [(n.width, n.field.degree) for n in gates if n.field and n.gate is Gate.FIELD]
    if products and file.multiplies:
        whole = Geometry(file.bits, 1, True, file.bits, natural=True, bytewise=True)
        reflected = file.wide and not file.reverses_bits and takes_reflected_bytes(exports)
        return whole._replace(wide=file.wide, reflected=reflected)
    # Gadgets cost the most, so the widest AND decides; wider linear gates take several words.
    widths = [node.width for node in gates if node.gate in (Gate.AND, Gate.MODULAR)]
    widths += [width // degree if is_sliced(degree) else WORD_LIMB for width, degree in products]
    # Several additions may share a word, and the processor's own takes a whole one.
    widths += [_ABREAST * n.width if n.secret else 32 for n in gates if n.gate.is_sum]
    widths = widths or [node.width for node in gates]
    slots = 1 << (max(widths, default=register.lane_bits) - 1).bit_length()
    slots = min(slots, most_slots or slots)
    # Half a vector register takes half the randomness. Separate shares never get one: a probe on
    # the whole register would see two of them.
    half = Register(register.bits // 2, register.lane_bits // 2)
    if register.packed and half.half and half.rotates_shares and slots * blocks <= half.lane_bits:
        register = half
    lanes = max(1, register.lane_bits // slots)
    natural = not all(is_sliced(degree) for _, degree in products)
    return Geometry(register.lane_bits, lanes, register.rotates_shares, register.bits, natural)


def free_slots(geometry: Geometry, file: RegisterFile, packed: int, blocks: int) -> int:
    """How many one-bit gates can share a word, and leave all blocks their room."""
    if geometry.slots > 1:
        return geometry.slots
    register = Register(file.bits, file.bits // packed)
    # A whole vector register moves bytes in one instruction, and single bits in several.
    lanes = max(blocks, 8 if register.vector and not register.packed else 1)
    return max(1, register.lane_bits >> (lanes - 1).bit_length())
