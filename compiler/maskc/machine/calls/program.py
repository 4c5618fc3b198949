"""A build's code as steps, with what a linker's veneers may add to its branches."""

from __future__ import annotations

from functools import lru_cache

from maskc.machine.decoders.operand_paths import MAPS
from maskc.machine.image import Image
from maskc.machine.objections import SAFETY, Objection
from maskc.machine.stored_build import StoredBuild
from maskc.machine.symbolic.core import Core, Step
from maskc.machine.symbolic.graph import Leftover
from maskc.machine.symbolic.memory import Held
from maskc.security.storage import OPERAND_B

_FEW_STEPS = 8192


class Program:
    """An image whose instructions are decoded when they are first reached."""

    def __init__(self, build: StoredBuild, image: Image) -> None:
        self.build = build
        self.image = image
        self.steps: dict[int, tuple[Step, int]] = {}
        self.mnemonics: dict[int, str] = {}
        self._disassemble = lru_cache(maxsize=2)(image.disassemble)  # also as the one that follows

    def decode(self, address: int) -> tuple[Step, int]:
        if (found := self._disassemble(address)) is None:
            raise Objection(SAFETY, "execution reaches something that is no instruction")
        target, size = self.image.target, found.size
        step = target.decode(found, self.build.geometry.register_bits)
        if self.build.options.extension == "none" and (needed := target.extension(found)):
            raise Objection(SAFETY, f"it needs the {needed} extension, and reports none")
        if target.watched:
            step = target.watched(step, found, self._disassemble(address + size))
        if self.image.may_have_veneer(found):
            step = _through_veneer(step, is_call=found.name == "bl")
        self.steps[address] = (step, size)
        self.mnemonics[address] = found.name
        return step, size

    def trim(self) -> None:
        """Between functions: forget the steps if they are many, as each takes some kilobytes."""
        if len(self.steps) > _FEW_STEPS:
            self.steps.clear()


class SingleRunCore(Core):
    """A core for code that has no second run without veneers."""

    def after_veneer(self, held: Held) -> Held:
        """The one run must also cover a register that keeps its secret."""
        return Leftover() if self.graph.taint(held) else super().after_veneer(held)


def _through_veneer(branch: Step, is_call: bool) -> Step:
    """Add what a linker may put between a branch and its target, by the AAPCS and the AAPCS64."""

    def step(core: Core) -> int | None:
        if is_call:  # before the branch, which may run the whole callee by a summary
            _run_veneer(core)
        target = branch(core)
        if target is not None and not is_call:
            _run_veneer(core)
        return target

    return step


def _run_veneer(core: Core) -> None:
    if not core.has_veneers:
        return
    if core.architecture.is_v6m and any(core.graph.taint(core.r[n]) for n in (0, 1, 12)):
        raise Objection(SAFETY, "a linker's veneer would stack or read a secret in r0, r1 or r12")
    for number in core.architecture.veneer_scratch:
        if watched := core.transitions:  # `movw` and a wide load read what they overwrite
            watched.change(OPERAND_B, watched.held((OPERAND_B, MAPS)), (core.r[number],))
        core.r[number] = core.after_veneer(core.r[number])
    if not core.graph.taint(core.flags):
        core.flags = "the flags that a linker's veneer may have left"
