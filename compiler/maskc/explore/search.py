"""Choose the builds worth compiling, give them to an executor, and rank what comes back."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from dataclasses import dataclass, replace

from maskc.backend.emit.c_names import build_name
from maskc.backend.targets import target_for
from maskc.explore.question import Question
from maskc.explore.ranking import Row, listing_order, nearest, rank
from maskc.explore.trial import Refusal, Trial, pickled, try_candidate
from maskc.ir.calls import chosen_export
from maskc.ir.circuit import Circuit
from maskc.options import MAX_BLOCKS, SHARE_COUNTS, Options, order_of, shares_for
from maskc.output.report import Report
from maskc.passes.layout.geometry import choose_geometry
from maskc.security.gadgets.evidence import BASES
from maskc.security.schemes import candidates as sound_designs
from maskc.support.errors import MaskcError

Progress = Callable[[int, int], None]
"""Is called with the number of candidates that are done, and the number known so far."""


@dataclass(frozen=True)
class Exploration:
    circuit: str
    entry: str
    question: Question
    rows: list[Row]
    refusals: list[Refusal]
    out_of_reach: dict[str, int]
    """The highest order of each scheme that falls short of one that was asked for."""

    def unmet(self) -> dict[int, Row | None]:
        """The orders that nothing within the limits reaches, each with the nearest build."""
        unmet = {}
        for order in self.question.orders:
            rows = [row for row in self.rows if row.trial.security["order"] >= order]
            if not any(row.fits for row in rows):
                unmet[order] = nearest(rows) if rows else None
        return unmet


def explore(
    circuit: Circuit, question: Question, executor: Executor, progress: Progress | None = None
) -> Exploration:
    """The result is the same for any executor. After an error, the caller must end its jobs."""
    entry = chosen_export(circuit, question.entry)
    short = out_of_reach(question)
    build_name(circuit, question.common.name)  # a clash of names would refuse every candidate
    try:
        results = _try_all(circuit, question, entry, executor, progress)
    except (BrokenExecutor, MemoryError):
        message = "a worker died before its build was done, perhaps for lack of memory"
        raise MaskcError(message, "try --jobs 1, or fewer candidates with --scheme") from None
    rows = rank((result for result in results if isinstance(result, Trial)), question)
    refusals = [result for result in results if isinstance(result, Refusal)]
    refusals.sort(key=lambda refusal: listing_order(refusal.options))
    return Exploration(circuit.name, entry, question, rows, refusals, short)


def _try_all(
    circuit: Circuit, question: Question, entry: str, executor: Executor, progress: Progress | None
) -> list[Trial | Refusal]:
    circuit_bytes = pickled(circuit)
    known: set[Options] = set()
    pending: set[Future[Trial | Refusal]] = set()
    results: list[Trial | Refusal] = []

    def start(candidates: Iterable[Options]) -> None:
        for each in candidates:
            if each not in known:
                known.add(each)
                pending.add(executor.submit(try_candidate, circuit_bytes, each, entry))

    start(first_candidates(circuit, question))
    while pending:
        if progress:
            progress(len(results), len(known))
        for job in wait(pending, return_when=FIRST_COMPLETED).done:
            pending.remove(job)
            results.append(result := job.result())
            if isinstance(result, Trial):
                start(follow_up_candidates(result.options, result.report, question))
    return results


def highest_order(scheme: str) -> int:
    return order_of(scheme, SHARE_COUNTS[scheme][-1])


def out_of_reach(question: Question) -> dict[str, int]:
    """The highest order of each scheme that falls short of one that is asked for."""
    reach = {scheme: highest_order(scheme) for scheme in question.compared_schemes}
    short = {scheme: most for scheme, most in reach.items() if most < max(question.orders)}
    if short == reach:
        best = max(short, key=short.__getitem__)
        message = f"no scheme that --scheme names reaches order {max(question.orders)}"
        raise MaskcError(message, f"{best} stops at order {short[best]}; add --scheme isw")
    return short


def first_candidates(circuit: Circuit, question: Question) -> Iterator[Options]:
    for scheme in question.compared_schemes:
        for order in question.orders:
            if order <= highest_order(scheme):
                shares = shares_for(scheme, None, order)
                options = replace(question.common, scheme=scheme, shares=shares)
                for blocks in question.blocks or (1, _full_register(circuit, options)):
                    yield replace(options, blocks=blocks)


def follow_up_candidates(options: Options, report: Report, question: Question) -> Iterator[Options]:
    """The candidates that only this build's report shows to be worth trying."""
    if not question.blocks:
        yield replace(options, blocks=min(report["blocks_per_pass"], MAX_BLOCKS))
    if options.refresh != "auto":
        return
    claim = report["security"]
    for other in sound_designs(options.scheme, options.shares, "auto"):
        # `every` has the gadgets and the claim of `typed`, and never fewer refreshes.
        if other.policy not in (report["refresh"], "every") and (
            BASES.index(other.basis) < BASES.index(claim["basis"])
            or other.product.name != report["gadgets"]["and"]
        ):
            yield replace(options, refresh=other.policy)


def _full_register(circuit: Circuit, options: Options) -> int:
    """How many blocks fill a register. A one-block build's report may be for a half register."""
    packed = sound_designs(options.scheme, options.shares, "auto")[0].packed
    file = target_for(options).file
    per_register = options.shares if packed else 1
    geometry = choose_geometry(circuit.exports.values(), file, per_register, MAX_BLOCKS)
    return min(geometry.lanes, MAX_BLOCKS)
