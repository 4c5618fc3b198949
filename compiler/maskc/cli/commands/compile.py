"""`maskc compile`."""

from __future__ import annotations

from pathlib import Path

from maskc.cli.outcome import Outcome
from maskc.cli.profile import profile_text
from maskc.cli.progress import progress_bar
from maskc.cli.summary import summary
from maskc.frontend.load import load_circuit
from maskc.ir.source_tests import check_tests
from maskc.modes.catalogue import compile_with_mode, show_stage_with_mode
from maskc.options import CircuitChoice, Options
from maskc.support.errors import MaskcError, printable


def compile_command(
    choice: CircuitChoice, options: Options, folder: Path | None, stage: str | None, profile: bool
) -> Outcome:
    if profile and stage is not None:
        raise MaskcError("--profile and --emit both print something", "give only one of the two")
    with progress_bar(Path(choice.circuit).name) as progress:
        circuit = load_circuit(*choice)
        if folder is not None:  # a stage or a profile may be what helps to find the mistake
            check_tests(circuit)
        if stage is not None:
            text = show_stage_with_mode(circuit, options, stage, progress)
            if folder is not None:
                compile_with_mode(circuit, options, progress).write(folder)
            shown = "\n".join(map(printable, text.splitlines()))
            return Outcome({"stage": stage, "text": text}, shown)
        if folder is None and not profile:
            hint = "add -o DIR, or --profile or --emit STAGE to print"
            raise MaskcError("there is no folder to write to", hint)
        build = compile_with_mode(circuit, options, progress)
        if folder is not None:
            build.write(folder)
    data, parts = dict(build.report), [summary(build.report, circuit.exports)]
    if options.scheme == "auto" and build.report["scheme"] == "pini" and not circuit.has_residues:
        parts.append("scheme: pini is cheaper here than isw with its refreshes, for the same claim")
    if profile:
        data["profile"] = profiles = {name: build.profile(name) for name in build.report["exports"]}
        parts.append(profile_text(build.report, profiles))
    if folder is not None:
        parts.append(printable(f"wrote {', '.join(build.files)} to {folder}"))
    return Outcome(data, "\n".join(parts))
