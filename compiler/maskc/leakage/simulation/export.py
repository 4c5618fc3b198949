"""The export of a stored build that the user has chosen, ready to be recorded."""

from __future__ import annotations

from collections.abc import Collection

from maskc.frontend.language import overrides
from maskc.ir.calls import chosen_export
from maskc.leakage.bounds import Operations
from maskc.leakage.campaign import SampleOrigin
from maskc.leakage.settings import CodeChoice, Simulation, Window
from maskc.leakage.simulation.classes import fixed_values, port_values, varied_ports
from maskc.leakage.simulation.code import Classes, Code
from maskc.leakage.simulation.counts import (
    ands_in_rounds,
    count_operations,
    count_pooled_operations,
)
from maskc.leakage.simulation.export_run import ExportRun
from maskc.leakage.simulation.recording import End, Recording, Sample
from maskc.machine.calls.program import Program
from maskc.machine.emulator.toolchain import find_toolchain
from maskc.machine.folder.read import build_names, read_build
from maskc.machine.image import Image
from maskc.machine.objections import Location, Objection, Where
from maskc.machine.stored_build import StoredBuild
from maskc.machine.symbolic.patterns import library_for
from maskc.support.errors import MaskcError, suggest


class ChosenExport(Code):
    def __init__(self, code: CodeChoice, build: StoredBuild | None = None) -> None:
        self.build = build = build or chosen_build(code)
        export = chosen_export(build.circuit, code.entry)
        self.routine = next(routine for routine in build.functions if routine.name == export)
        self.name, self.claim = f"{build.name}_{export}", build.claim
        self.target, self.shares = build.options.target, build.options.shares
        self.register = build.geometry.register
        self._rounds = code.rounds
        self._is_pooled = build.design.pools(build.circuit.exports[export])
        self._image = Image(build, find_toolchain(self.target))

    def classes(self, simulation: Simulation) -> Classes:
        build, routine = self.build, self.routine
        secret = [port for port in routine.inputs if build.circuit.ports[port].secret]
        varied = varied_ports(routine.name, secret, simulation)
        fixed = fixed_values(build, routine, simulation)
        joined = {port: b"".join(blocks) for port, blocks in fixed.items()}
        return Classes(port_values(build, fixed, varied), varied, joined)

    def record(self, storage: Collection[str] | None, window: Window | None) -> Recording:
        """Record the window, or the first rounds if there is none."""
        if window:
            first, end = window.start or 0, End(samples=window.stop)
        elif self.build.circuit.exports[self.routine.name].has_operations:
            first, end = 0, End()
        else:
            first, end = 0, End(ands=ands_in_rounds(self.build, self.routine, self._rounds))
        run = ExportRun(Program(self.build, self._image), self.routine, lambda _: None, {})
        with self._running(self.routine.name):
            recording = run.record(storage, first, end)
        return recording.revealing(self._is_pooled, self.build.design.sums_reveals)

    def operations(self, recording: Recording) -> Operations | None:
        if self._is_pooled:
            return count_pooled_operations(recording, self.record(None, Window()))
        if self.build.circuit.exports[self.routine.name].has_operations:
            return None
        try:
            return count_operations(recording, library_for(self.build))
        except Objection:
            return None

    def locate(self, sample: Sample) -> SampleOrigin:
        origin = super().locate(sample)
        label, _, line = (origin.source or ":0").rpartition(":")
        sources = (source for source in self.build.circuit.sources if source.label == label)
        texts = (text.strip() for source in sources for text in source.lines[int(line) - 1 :])
        return origin._replace(source_text=next(texts, None))

    def setup(self) -> dict[str, object]:
        return build_setup(self.build, self.routine.name)

    def notes(self) -> list[str]:
        notes = build_notes(self.build)
        if self.build.options.generator:
            notes.append("The subroutine that reads the generator is left out of the traces.")
        return notes

    def older_model_note(self, storage: Collection[str] | None) -> str | None:
        if not (lacking := set(self.build.not_yet_hardened)) or lacking <= set(storage or ()):
            return None
        return self.build.older_model_note("was not judged here, and such builds leak")

    def _locate(self, where: Where) -> Location:
        return self._image.locate(where)


def build_setup(build: StoredBuild, function: str) -> dict[str, object]:
    keys = "target", "scheme", "shares", "blocks", "harden", "rng"
    return {
        "build": build.name,
        "export": function,
        **{key: getattr(build.options, key) for key in keys},
    }


def build_notes(build: StoredBuild) -> list[str]:
    notes = [overrides.note(build.circuit.define)] if build.circuit.define else []
    if build.circuit.reveals:
        notes.append("What the circuit reveals is taken as zero, since it is meant to be seen.")
    return notes


def chosen_build(code: CodeChoice) -> StoredBuild:
    """A mode adds unmasked builds to a folder, so the only masked one needs no name."""
    names = build_names(code.folder)
    listed = f"choose one of {', '.join(names)} with --name"
    if code.name is not None:
        if code.name not in names:
            message = f"there is no build '{code.name}' in '{code.folder}'"
            raise MaskcError(message, suggest(code.name, names, listed))
        return read_build(code.folder, code.name)
    builds = [read_build(code.folder, name) for name in names]
    masked = [build for build in builds if build.options.shares > 1] or builds
    if len(masked) > 1:
        raise MaskcError(f"there are several builds in '{code.folder}'", listed)
    return masked[0]
