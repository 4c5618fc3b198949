"""NAME.json: what a build costs and what it claims."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache

from maskc.backend.emit.cost import Stopwatch, Tally
from maskc.backend.link import Kernel
from maskc.hardware.registers import WORD_BYTES
from maskc.ir.calls import preparing_exports
from maskc.ir.circuit import Assertion, Circuit, Export, Table
from maskc.ir.shares import MAX_REQUEST_WORDS, Reserve, may_retry, walk
from maskc.ir.words import Side, Word, WordFunction, WordOp, WordProgram
from maskc.options import Options
from maskc.output.report import (
    AssertionReport,
    Cost,
    ExportReport,
    Place,
    PoolUse,
    PortReport,
    RefreshSite,
    Report,
    Reveal,
    TableReport,
    Total,
    duration,
)
from maskc.security.claim import security_claim
from maskc.security.gadgets.catalogue import BILINEAR
from maskc.security.schemes import applied_design
from maskc.support.source import Span
from maskc.support.version import JSON_FORMAT, __version__

_UNUSED_WORDS = (
    "Up to every other word of the generator is read and left unused, so that the test for repeats "
    "brings no two masks together in a latch. `--harden precharge` reads none in vain, and does "
    "not cover latches."
)
_RETRIES = (
    "Random values below a modulus are drawn again now and then, so a call that needs them may "
    "take more time and random words than reported. Give its maskc_rng a refill."
)
_KEY = re.compile(r"(^|_)keys?(_|$)", re.IGNORECASE)


def make_report(kernel: Kernel, options: Options, build_id: str) -> Report:
    functions, program = kernel.machine.shares.functions, kernel.machine.shares.words
    passes = program.geometry.passes(options.blocks)
    design = applied_design(options, program)
    register, pooled = design.register, kernel.machine.pooled
    clock = kernel.machine.target.clock
    stopwatch, tally = Stopwatch(clock) if clock else None, Stopwatch(Tally())
    waiting = Stopwatch(clock, options.random_cost) if clock and options.generator else None

    @cache
    def cost(name: str) -> Cost:
        entry = kernel.entries[name]
        return Cost(
            cycles=stopwatch.procedure(entry.procedure) if stopwatch else None,
            instructions=tally.procedure(entry.procedure),
            random_bytes=WORD_BYTES * entry.random_words,
            stack_bytes=entry.stack_bytes,
            code_bytes=entry.size,
        )

    def weighed(name: str) -> int:
        entry = kernel.entries[name]
        if waiting:  # a kernel that reads the generator itself computes while it waits
            return waiting.procedure(entry.procedure)
        return duration(cost(name)) + options.random_cost * entry.random_words

    def total(name: str) -> Total:
        encoded, decoded = _ports_in_bytes(program.circuit, name)
        calls = [*(f"{p}_encode" for p in encoded), name, *(f"{p}_decode" for p in decoded)]
        costs = list(map(cost, calls))
        return Total(
            cost=sum(map(weighed, calls)),
            cycles=sum(map(duration, costs)) if clock else None,
            instructions=sum(each["instructions"] for each in costs),
            random_bytes=sum(each["random_bytes"] for each in costs),
            encoded=encoded,
            decoded=decoded,
        )

    exports = {
        name: ExportReport(
            **cost(name),
            cost=weighed(name),
            total=total(name),
            inputs=list(function.inputs),
            outputs=list(function.outputs),
            source_and_bits=program.simplified[name].source_ands,
            and_bits=program.simplified[name].ands,
            and_gadgets=passes * _ands(function.words),
            bilinear_gadgets=passes * function.count(WordOp.BILINEAR),
            paired_and_gadgets=2 * passes * _pairs(function),
            sech_gadgets=passes * function.count(WordOp.QUADRATIC),
            refreshes=passes * function.count(WordOp.REFRESH),
            refresh_sites=_refresh_sites(program, function, passes),
            reveals=_reveals(program.circuit.exports[name]),
            pool=PoolUse(words=pooled.words_drawn(name), mask_uses=pooled.most_uses(name))
            if name in pooled.runs
            else None,
        )
        for name, function in program.functions.items()
    }
    gadgets = {"and": design.product.name} if len(pooled.runs) < len(exports) else {}
    ports = {}
    for name, port in program.circuit.ports.items():
        words = passes * program.geometry.words_in(program.port_layouts[name])
        size = register.aligned(words * register.bytes * (design.registers if port.secret else 1))
        ports[name] = PortReport(
            type=port.type_name,
            secret=port.secret,
            bytes=port.bytes * options.blocks,
            object_bytes=size,
            encode_random_bytes=WORD_BYTES * kernel.entries[f"{name}_encode"].random_words,
            encode=cost(f"{name}_encode"),
            decode=cost(f"{name}_decode"),
            refresh=cost(f"{name}_refresh"),
            from_shares=cost(f"{name}_from_shares"),
            to_shares=cost(f"{name}_to_shares"),
            wipe=None if f"{name}_wipe" in exports else cost(f"{name}_wipe"),
        )
    requests = (s.words for f in functions.values() for s in walk(f.body) if isinstance(s, Reserve))
    extension, lanes = program.circuit.extension, program.geometry.lanes + program.lanes_given_up
    largest = max((1, *requests))  # at least 1, to size a C array
    return Report(
        format=JSON_FORMAT,
        compiler=f"maskc {__version__}",
        circuit=program.circuit.name,
        define=program.circuit.define,
        name=kernel.name,
        build_id=build_id,
        target=options.target,
        extension=options.extension,
        scheme=options.scheme,
        shares=options.shares,
        blocks=extension.blocks if extension else options.blocks,
        blocks_per_pass=extension.blocks_per_pass if extension else lanes,
        refresh=program.refreshing.policy,
        quadratic=options.quadratic,
        harden=options.harden,
        optimize=options.optimize,
        rng=options.rng,
        rng_base=options.generator.base if options.generator else None,
        reserve=options.reserve,
        mode=options.mode,
        random_cost=options.random_cost,
        flash_bytes=_flash_bytes(kernel),
        gadgets=gadgets
        | {"refresh": design.refresh.name}
        | ({"bilinear": BILINEAR.name} if design.bilinear else {}),
        max_request_words=min(largest, MAX_REQUEST_WORDS),
        alignment=register.alignment,
        exports=exports,
        ports=ports,
        tables=list(map(_table, program.circuit.tables)),
        assertions=list(map(_assertion, program.circuit.assertions)),
        security=security_claim(design, options),
        notes=[
            *program.refreshing.notes,
            *_unused_words(kernel),
            *[_RETRIES] * any(may_retry(function.body) for function in functions.values()),
            *_unused_extension(options, program.geometry.wide),
            *program.circuit.notes,
        ],
    )


def _ports_in_bytes(circuit: Circuit, name: str) -> tuple[list[str], list[str]]:
    """The inputs that each call of an export has to encode, and the outputs to decode."""
    export, prepared = circuit.exports[name], _prepared_ports(circuit)
    inputs = [port for port in export.inputs if port not in prepared]
    # Only its name tells a key from a text. It is encoded once, unless it is all the call's input.
    texts = [port for port in inputs if not (circuit.ports[port].secret and _KEY.search(port))]
    return texts or inputs, [port for port in export.outputs if port not in prepared]


def _prepared_ports(circuit: Circuit) -> set[str]:
    return {port for export in preparing_exports(circuit) for port in export.outputs}


def _flash_bytes(kernel: Kernel) -> int:
    pools = {label: pool for each in kernel.entries.values() for label, pool in each.data.items()}
    # Each procedure has a section of its own, which starts on a word.
    code = sum(each.size + -each.size % WORD_BYTES for each in kernel.procedures())
    return code + sum(pool.size for pool in pools.values())


def _unused_extension(options: Options, is_used: bool) -> list[str]:
    note = f"--extension {options.extension} gains nothing here: it is for fields, under isw"
    return [] if is_used or options.extension == "none" else [note]


def _unused_words(kernel: Kernel) -> list[str]:
    blocks = (ops for each in kernel.machine.assigned.values() for ops in each.values())
    skips = any(op.opcode.polls and op.clears for ops in blocks for op in ops)
    return [_UNUSED_WORDS] if skips else []


def _place(span: Span) -> Place:
    return Place(file=span.source.label, line=span.line, column=span.column)


def _table(table: Table) -> TableReport:
    return TableReport(
        **_place(table.span),
        input_bits=table.network.inputs,
        output_bits=len(table.network.outputs),
        ands=len(table.network.products),
        minimal=table.minimal,
    )


def _assertion(assertion: Assertion) -> AssertionReport:
    return AssertionReport(
        **_place(assertion.span),
        function=assertion.function,
        input_bits=assertion.input_bits,
        output_bits=assertion.output_bits,
    )


def _ands(words: Iterable[Word]) -> int:
    products = (WordOp.PRODUCT, WordOp.QUADRATIC)
    return sum(_ands(word.map.words) if word.map else int(word.op in products) for word in words)


def _pairs(function: WordFunction) -> int:
    return sum(word.paired and word.op is WordOp.PRODUCT for word in function.words)


def _reveals(export: Export) -> list[Reveal]:
    bits: Counter[Span] = Counter()
    for node in export.reveals:
        bits[node.span] += node.width
    return [Reveal(**_place(span), bits=count) for span, count in bits.items()]


def _refresh_sites(program: WordProgram, function: WordFunction, passes: int) -> list[RefreshSite]:
    callers = program.circuit.exports[function.name].callers
    counts = Counter((w.span, Side(w.value)) for w in function.words if w.op is WordOp.REFRESH)
    return [
        RefreshSite(
            **_place(span),
            caller=_place(caller) if (caller := callers.get(span._replace(part=0))) else None,
            side=side.name.lower(),
            count=passes * count,
            reason=program.refreshing.reason(function.name, span, side),
        )
        for (span, side), count in counts.items()
    ]
