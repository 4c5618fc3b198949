"""Fill in the templates."""

from __future__ import annotations

import json
from hashlib import sha256

from maskc.backend.code import Op, Pool
from maskc.backend.emit.c_names import request_macro
from maskc.backend.emit.cost import Stopwatch, Tally
from maskc.backend.emit.hints import make_hints
from maskc.backend.emit.profile import profile
from maskc.backend.emit.report import make_report
from maskc.backend.emit.text import assembly_lines, instruction_text
from maskc.backend.link import Kernel
from maskc.backend.listing import Procedure, lines
from maskc.hardware.generators import MAX_POLLS, MAX_REJECTS
from maskc.hardware.registers import WORD_BYTES
from maskc.options import Options, check_rng_period
from maskc.output.build import Build
from maskc.output.report import LineCost, report_text
from maskc.support.templating import template


def emit(kernel: Kernel, options: Options) -> Build:
    program, target = kernel.machine.shares.words, kernel.machine.target
    name, build_id = kernel.name, _build_id(kernel, options)
    report = make_report(kernel, options, build_id)

    def text(procedure: Procedure) -> str:
        items = lines(procedure.items + procedure.cold)
        return "\n".join(assembly_lines(items, target.register_names))

    context = {
        "name": name,
        "report": report,
        "request_macro": request_macro(name),
        "source": program.circuit.sources[0].label,
        "geometry": program.geometry,
        "packed": program.geometry.register.packed,
        "generator": options.generator,
        "limits": {"polls": MAX_POLLS, "rejects": MAX_REJECTS},
        "procedures": kernel.procedures(),
        "data": {
            label: _words(pool)
            for entry in kernel.entries.values()
            for label, pool in entry.data.items()
        },
        "text": text,
    }
    templates = {
        f"{name}_kernel.S": target.template,
        f"{name}.c": "interface.c.j2",
        f"{name}.h": "interface.h.j2",
        "maskc.h": "maskc.h.j2",
    }
    files = {file: template(source).render(context) for file, source in templates.items()}
    for rounds in (8, 20):
        files[f"maskc_chacha{rounds}.h"] = template("maskc_chacha.h.j2").render(rounds=rounds)
    files[f"{name}.json"] = report_text(report)
    hints = make_hints(kernel)
    files[f"{name}.hints.json"] = json.dumps(hints, separators=(",", ":")) + "\n"
    # Not the kernel, which would keep every stage of the compile alive.
    clock, procedures = target.clock, {key: e.procedure for key, e in kernel.entries.items()}
    bodies = {key: kernel.machine.shares.functions[key].body for key in report["exports"]}

    def by_line(export: str) -> list[LineCost]:
        costs = report["exports"][export]
        return profile(procedures[export], bodies[export], clock or Tally(), costs)

    def paced_cycles(export: str, period: int) -> int:
        check_rng_period(period, options)
        cost = report["exports"][export]
        assert clock and cost["cycles"] is not None
        if options.generator:
            return Stopwatch(clock, period).procedure(procedures[export])
        # A refill waits for every word, and hides nothing.
        return cost["cycles"] + period * cost["random_bytes"] // WORD_BYTES

    return Build(name, program.circuit, report, files, paced_cycles, by_line)


def _build_id(kernel: Kernel, options: Options) -> str:
    """A hash of the code and ports. Symbols carry it, so that files of two builds do not link."""
    program, names = kernel.machine.shares.words, kernel.machine.target.register_names
    code = [
        (procedure.symbol, instruction_text(line, names))
        for procedure in kernel.procedures()
        for line in lines(procedure.items + procedure.cold)
        if isinstance(line, Op)
    ]
    data = [pool for entry in kernel.entries.values() for pool in entry.data.values()]
    types = [(name, port.type_name) for name, port in program.circuit.ports.items()]
    signatures = [(*each.outputs, *each.inputs) for each in program.circuit.exports.values()]
    parts = (
        code,
        data,
        types,
        signatures,
        program.port_layouts,
        program.geometry,
        options.shares,
        options.blocks,
    )
    return sha256(repr(parts).encode()).hexdigest()[:8]


def _words(pool: Pool) -> list[int]:
    shifts = range(0, 8 * pool.size_of_each, 32)
    return [constant >> shift & 0xFFFF_FFFF for constant in pool.constants for shift in shifts]
