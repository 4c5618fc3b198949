"""Follow the few instructions with which code and linkers make an address."""

from __future__ import annotations

import re

import capstone

from maskc.machine.architectures import Architecture
from maskc.machine.decoders.operands import Disassembled, by_capstone, immediate, listed
from maskc.machine.elf import Elf

_ARM = by_capstone(capstone.CS_ARCH_ARM, capstone.CS_MODE_ARM)
_LONGEST_VENEER = 8
_LITERAL = re.compile(r"\[pc(?:, (#\S+))?\]")


class Follower:
    """Runs code whose registers hold only constants. All other code stops it."""

    def __init__(self, image: Elf, architecture: Architecture, address: int) -> None:
        """An odd address is Thumb code."""
        self._image = image
        self._architecture = architecture
        self.address = address
        self.registers: dict[str, int] = {}
        self.has_jumped = False
        self.stack: list[int | str] = []
        """What it has pushed, the latest first. A name is that register's value at the start."""
        self._pc = 0

    def step(self) -> bool:
        is_arm = self._architecture.thumb_bit and not self.address & 1
        found = self._image.disassemble(self.address & ~1, _ARM if is_arm else None)
        if found is None or (self._architecture.is_v6m and found.size == 4):
            return False
        self._pc = found.address + (8 if is_arm else 4)
        self.address += found.size
        self.has_jumped = False
        if found.name in ("nop", "bti"):
            return True
        if self._architecture.is_v6m and found.name in ("push", "pop", "str"):
            return self._use_stack(found)
        try:
            target, value = self._effect(found)
        except KeyError:
            return False
        if target == "pc":
            self.address, self.has_jumped = value & self._architecture.ones, True
        else:
            self.registers[target] = value & self._architecture.ones
        return True

    def _use_stack(self, found: Disassembled) -> bool:
        """On ARMv6-M a veneer borrows r0 and r1, and may pop its target."""
        names = listed(found.operands[0])
        if found.name == "push":
            self.stack[:0] = (self.registers.get(name, name) for name in names)
            return {"r0", "r1"}.issuperset(names) and len(self.stack) <= 2
        if found.name == "str":
            is_own = found.operands[1:] == ["[sp, #4]"] and len(self.stack) == 2
            if not (is_own and names[0] in self.registers):
                return False
            self.stack[1] = self.registers[names[0]]
            return True
        for name in names:
            value = self.stack.pop(0) if self.stack else None
            if name == "pc" and isinstance(value, int):
                self.address, self.has_jumped = value, True
            elif value == name:
                self.registers.pop(name, None)
            else:
                return False
        return True

    def _effect(self, found: Disassembled) -> tuple[str, int]:
        name, (target, *sources) = found.name, found.operands or [""]
        if name in ("b", "bx", "br"):
            return "pc", self._value(target) | (self.address & 1 if name == "b" else 0)
        if name in ("movw", "adrp", "adr") and (name != "adr" or not self._architecture.thumb_bit):
            return target, self._value(sources[0])
        if name in ("auipc", "addi"):
            start = found.address if name == "auipc" else self.registers[sources[0]]
            return target, start + (found.fields.immediate or 0)
        if name == "mov" and self._architecture.is_v6m:
            return target, self._value(sources[0])
        if name == "movt":
            return target, self.registers[target] & 0xFFFF | self._value(sources[0]) << 16
        if name == "add" and len(sources) <= 2:
            total = sum(map(self._value, found.operands[-2:]))
            return target, total | (self.address & 1 if target == "pc" else 0)
        if name == "ldr" and len(sources) == 1:
            literal = _LITERAL.fullmatch(sources[0])
            at = (
                (self._pc & ~3) + immediate(literal[1] or "#0")
                if literal
                else self._value(sources[0])
            )
            return target, int.from_bytes(
                self._image.read(at, self._architecture.pointer_bytes), "little"
            )
        raise KeyError(name)

    def _value(self, text: str) -> int:
        return (
            immediate(text)
            if text.startswith("#")
            else self._pc
            if text == "pc"
            else self.registers[text]
        )


def made_address(
    image: Elf, architecture: Architecture, start: int, end: int
) -> tuple[str, int] | None:
    """The one register that a stretch of code sets, and its value."""
    follower = Follower(image, architecture, start | architecture.thumb_bit)
    while follower.address & ~1 < end:
        if not follower.step() or follower.has_jumped:
            return None
    is_clean = follower.address & ~1 == end and len(follower.registers) == 1
    return follower.registers.popitem() if is_clean else None


def past_veneer(image: Elf, architecture: Architecture, start: int) -> int | None:
    """Where a veneer jumps to. None unless it is as the verifier has assumed: it may change only
    the registers that the calling convention gives to linkers, read no other, and store nothing.
    On ARMv6-M it may also push r0 and r1, and must give them back."""
    follower = Follower(image, architecture, start)
    scratch = {
        architecture.names[number].replace("r12", "ip") for number in architecture.veneer_scratch
    }
    for _ in range(_LONGEST_VENEER):
        if not follower.step() or not scratch.union(follower.stack).issuperset(follower.registers):
            return None
        if follower.has_jumped:
            return None if follower.stack else follower.address
    return None
