"""NAME.hints.json: what `maskc verify` must be told, since no machine code shows it."""

from __future__ import annotations

from maskc.ir.words import WordProgram


def make_hints(program: WordProgram) -> dict[str, object]:
    sources = zip(program.circuit.sources, program.circuit.imports, strict=True)
    return {
        "format": 1,
        "sources": [{"file": s.label, "text": s.text, "imports": named} for s, named in sources],
        "register_bits": program.geometry.register_bits,
        "lanes": program.geometry.lanes,
        "ports": program.port_layouts,
        "tables": [table.network._asdict() for table in program.circuit.tables],
    }
