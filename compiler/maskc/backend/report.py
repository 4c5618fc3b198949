"""NAME.json: what a build costs and what it claims."""

from __future__ import annotations

from collections import Counter
from typing import TypedDict

from maskc.backend.cost import Stopwatch
from maskc.backend.link import Kernel
from maskc.ir.shares import WORD_BYTES, Reserve, random_words, walk
from maskc.ir.words import Side, Site, WordFunction, WordOp, WordProgram
from maskc.masking.claim import Security, security_claim
from maskc.masking.schemes import applied_design
from maskc.options import Options
from maskc.version import __version__


class RefreshSite(TypedDict):
    file: str
    line: int
    column: int
    side: str
    count: int
    reason: str


class Cost(TypedDict):
    cycles: int
    random_bytes: int
    stack_bytes: int
    code_bytes: int


class ExportReport(Cost):
    inputs: list[str]
    outputs: list[str]
    and_gadgets: int
    refreshes: int
    refresh_sites: list[RefreshSite]


class PortReport(TypedDict):
    type: str
    secret: bool
    bytes: int
    object_bytes: int
    encode_random_bytes: int
    refresh: Cost


class Report(TypedDict):
    format: int
    compiler: str
    circuit: str
    name: str
    target: str
    scheme: str
    shares: int
    blocks: int
    blocks_per_pass: int
    refresh: str
    harden: str
    optimize: str
    rng: str
    gadgets: dict[str, str]
    max_request_words: int
    exports: dict[str, ExportReport]
    ports: dict[str, PortReport]
    security: Security
    notes: list[str]


def make_report(kernel: Kernel, options: Options) -> Report:
    functions, program = kernel.machine.shares.functions, kernel.machine.shares.words
    passes = program.geometry.passes(options.blocks)
    design = applied_design(options, program.refreshing)
    encode_words = 1 if design.packed else design.shares - 1
    stopwatch = Stopwatch(kernel.machine.target)

    def cost(name: str) -> Cost:
        entry = kernel.entries[name]
        return Cost(
            cycles=stopwatch.procedure(entry.procedure),
            random_bytes=WORD_BYTES * random_words(functions[name].body),
            stack_bytes=entry.stack_bytes,
            code_bytes=sum(procedure.size for procedure in entry.procedure.reachable()),
        )

    exports = {
        name: ExportReport(
            **cost(name),
            inputs=list(function.inputs),
            outputs=list(function.outputs),
            and_gadgets=passes * function.count(WordOp.PRODUCT),
            refreshes=passes * function.count(WordOp.REFRESH),
            refresh_sites=_refresh_sites(program, function, passes),
        )
        for name, function in program.functions.items()
    }
    ports = {}
    for name, port in program.circuit.ports.items():
        one_share = WORD_BYTES * passes * program.geometry.words_in(program.port_layouts[name])
        ports[name] = PortReport(
            type=port.type_name,
            secret=port.secret,
            bytes=port.bytes * options.blocks,
            object_bytes=one_share * (design.registers if port.secret else 1),
            encode_random_bytes=one_share * encode_words * port.secret,
            refresh=cost(f"{name}_refresh"),
        )
    requests = (s.words for f in functions.values() for s in walk(f.body) if isinstance(s, Reserve))
    return Report(
        format=1,
        compiler=f"maskc {__version__}",
        circuit=program.circuit.name,
        name=kernel.name,
        target=options.target,
        scheme=options.scheme,
        shares=options.shares,
        blocks=options.blocks,
        blocks_per_pass=program.geometry.lanes,
        refresh=program.refreshing.policy,
        harden=options.harden,
        optimize=options.optimize,
        rng=options.rng,
        gadgets={"and": design.product.name, "refresh": design.refresh.name},
        max_request_words=max(1, encode_words, *requests),  # at least 1, to size a C array
        exports=exports,
        ports=ports,
        security=security_claim(design, program.refreshing),
        notes=[*program.refreshing.limits, *program.refreshing.notes],
    )


def _refresh_sites(program: WordProgram, function: WordFunction, passes: int) -> list[RefreshSite]:
    counts = Counter(Site(w.span, Side(w.value)) for w in function.words if w.op is WordOp.REFRESH)
    return [
        RefreshSite(
            file=span.source.label,
            line=span.line,
            column=span.column,
            side=side.name.lower(),
            count=passes * count,
            reason=program.refreshing.reasons[Site(span, side)],
        )
        for (span, side), count in counts.items()
    ]
