"""Disassemble RV32I with M, C and Zbb, after the RISC-V Unprivileged ISA manual.

Capstone 5 has no Zbb. A compressed instruction comes out as the one that it expands to.
"""

from __future__ import annotations

from maskc.machine.decoders.operands import Disassembled, Fields

NAMES = (
    *("zero", "ra", "sp", "gp", "tp", "t0", "t1", "t2", "s0", "s1"),
    *(f"a{number}" for number in range(8)),
    *(f"s{number}" for number in range(2, 12)),
    *("t3", "t4", "t5", "t6"),
)
RA, SP = 1, 2
LOADS = {0: "lb", 1: "lh", 2: "lw", 4: "lbu", 5: "lhu"}
STORES = {0: "sb", 1: "sh", 2: "sw"}
BRANCHES = {0: "beq", 1: "bne", 4: "blt", 5: "bge", 6: "bltu", 7: "bgeu"}
"""These three go by funct3."""
_IMMEDIATES = {0: "addi", 2: "slti", 3: "sltiu", 4: "xori", 6: "ori", 7: "andi"}
_SHIFTS = {(0, 1): "slli", (0, 5): "srli", (0x20, 5): "srai", (0x30, 5): "rori"}
"""By funct7 and funct3."""
_ON_REGISTERS = {
    0x00: ("add", "sll", "slt", "sltu", "xor", "srl", "or", "and"),
    0x20: ("sub", "", "", "", "xnor", "sra", "orn", "andn"),
    0x01: ("mul", "mulh", "mulhsu", "mulhu", "div", "divu", "rem", "remu"),
    0x05: ("", "", "", "", "min", "minu", "max", "maxu"),
    0x30: ("", "rol", "", "", "", "ror", "", ""),
}
_UNARY = {
    0x6000_1013: "clz",
    0x6010_1013: "ctz",
    0x6020_1013: "cpop",
    0x6040_1013: "sext_b",
    0x6050_1013: "sext_h",
    0x0800_4033: "zext_h",
    0x2870_5013: "orc_b",
    0x6980_5013: "rev8",
}
"""By all bits but those of rd and rs1."""
ZBB = {"rori", "xnor", "orn", "andn", *_ON_REGISTERS[5], *_ON_REGISTERS[0x30], *_UNARY.values()}
_Found = tuple[str, Fields]
_NONE: _Found = "", Fields()


def disassemble(code: bytes, address: int) -> Disassembled | None:
    size = 4 if code[:1] and code[0] & 3 == 3 else 2
    if len(code) < size:
        return None
    word = int.from_bytes(code[:size], "little")
    name, fields = (_whole if size == 4 else _compressed)(word, address)
    return Disassembled(address, size, name, _operands(name, fields), fields) if name else None


def _bits(word: int, top: int, places: str, signed: bool = False) -> int:
    """An immediate. `places` says, as the manual does, which of its bits lie from `top` down."""
    value = width = 0
    for part in places.split("|"):
        high, _, low = part.partition(":")
        for bit in range(int(high), int(low or high) - 1, -1):
            value |= (word >> top & 1) << bit
            top -= 1
        width = max(width, int(high) + 1)
    return value - (value >> width - 1 << width) if signed else value


def _whole(word: int, address: int) -> _Found:
    rd, funct3, rs1, rs2 = word >> 7 & 31, word >> 12 & 7, word >> 15 & 31, word >> 20 & 31
    funct7, low = word >> 25, _bits(word, 31, "11:0", True)
    if unary := _UNARY.get(word & 0xFFF0_707F):
        return unary, Fields(rd, rs1)
    match word & 0x7F:
        case 0x37 | 0x17:
            return "lui" if word & 0x20 else "auipc", Fields(rd, immediate=word & ~0xFFF)
        case 0x6F:
            return "jal", Fields(rd, immediate=address + _bits(word, 31, "20|10:1|11|19:12", True))
        case 0x67 if not funct3:
            return "jalr", Fields(rd, rs1, 0, low)
        case 0x63:
            offset = _bits(word, 31, "12|10:5", True) | _bits(word, 11, "4:1|11")
            return BRANCHES.get(funct3, ""), Fields(0, rs1, rs2, address + offset)
        case 0x03:
            return LOADS.get(funct3, ""), Fields(rd, rs1, 0, low)
        case 0x23:
            return STORES.get(funct3, ""), Fields(0, rs1, rs2, low & ~31 | rd)
        case 0x13 if funct3 in _IMMEDIATES:
            return _IMMEDIATES[funct3], Fields(rd, rs1, 0, low)
        case 0x13:
            return _SHIFTS.get((funct7, funct3), ""), Fields(rd, rs1, 0, rs2)
        case 0x33 if funct7 in _ON_REGISTERS:
            return _ON_REGISTERS[funct7][funct3], Fields(rd, rs1, rs2)
        case 0x0F | 0x73:
            return "fence" if word & 0x7F == 0x0F else "system", Fields()
    return _NONE


def _compressed(word: int, address: int) -> _Found:
    rd, rs2 = word >> 7 & 31, word >> 2 & 31
    first, second = 8 + rd % 8, 8 + rs2 % 8
    small = _bits(word, 12, "5", True) | rs2
    match word & 3, word >> 13:
        case 0, 0 if word >> 5:
            return "addi", Fields(second, SP, 0, _bits(word, 12, "5:4|9:6|2|3"))
        case (0, 2) | (0, 6):
            offset = _bits(word, 12, "5:3") | _bits(word, 6, "2|6")
            if word >> 15:
                return "sw", Fields(0, first, second, offset)
            return "lw", Fields(second, first, 0, offset)
        case (1, 0) | (1, 2):
            return "addi", Fields(rd, 0 if word >> 14 else rd, 0, small)
        case (1, 1) | (1, 5):
            offset = _bits(word, 12, "11|4|9:8|10|6|7|3:1|5", True)
            return "jal", Fields(0 if word >> 15 else RA, immediate=address + offset)
        case 1, 3 if rd == SP and small:
            offset = _bits(word, 12, "9", True) | _bits(word, 6, "4|6|8:7|5")
            return "addi", Fields(SP, SP, 0, offset)
        case 1, 3 if small:
            return "lui", Fields(rd, immediate=small << 12 & 0xFFFF_FFFF)
        case 1, 4 if word >> 10 & 3 == 2 or (word >> 10 & 3 < 2 and small >= 0):
            return ("srli", "srai", "andi")[word >> 10 & 3], Fields(first, first, 0, small)
        case 1, 4 if small >= 0:
            return ("sub", "xor", "or", "and")[word >> 5 & 3], Fields(first, first, second)
        case (1, 6) | (1, 7):
            offset = _bits(word, 12, "8|4:3", True) | _bits(word, 6, "7:6|2:1|5")
            return BRANCHES[word >> 13 & 1], Fields(0, first, 0, address + offset)
        case 2, 0 if small >= 0:
            return "slli", Fields(rd, rd, 0, small)
        case 2, 2 if rd:
            return "lw", Fields(rd, SP, 0, _bits(word, 12, "5") | _bits(word, 6, "4:2|7:6"))
        case 2, 4 if rs2:
            return "add", Fields(rd, rd if small < 0 else 0, rs2)
        case 2, 4 if rd:
            return "jalr", Fields(RA if small < 0 else 0, rd, 0, 0)
        case 2, 6:
            return "sw", Fields(0, SP, rs2, _bits(word, 12, "5:2|7:6"))
    return _NONE


def _operands(name: str, fields: Fields) -> list[str]:
    rd, rs1, rs2 = (NAMES[number] for number in fields[:3])
    value = fields.immediate
    if value is None:
        return [rd, rs1] if name in _UNARY.values() else [rd, rs1, rs2]
    if name in (*LOADS.values(), *STORES.values(), "jalr"):
        return [rs2 if name in STORES.values() else rd, f"{value}({rs1})"]
    if name in BRANCHES.values():
        return [rs1, rs2, hex(value)]
    if name in ("lui", "auipc", "jal"):
        return [rd, hex(value if name == "jal" else value >> 12)]
    return [rd, rs1, str(value)]
