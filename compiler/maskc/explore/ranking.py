"""Which builds are alike, which fit the limits, and which no other beats."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from maskc.explore.question import Question
from maskc.explore.trial import Trial
from maskc.options import CHOICES, Options
from maskc.security.claim import REGISTER_PROBING, Guarantee
from maskc.security.gadgets.evidence import CONJECTURED, REPORTED_BASES


class Excess(NamedTuple):
    needed: int
    allowed: int


class Row(NamedTuple):
    trial: Trial
    same_code: tuple[Options, ...]
    """The other candidates that gave the same code, with no stronger claim."""
    over: dict[str, Excess]
    """The limits that the build breaks, under the keys `build_flash`, `flash` and `stack`."""
    only_conjectured: bool
    """Whether its order is conjectured, and the question does not allow that."""
    pareto: bool

    @property
    def fits(self) -> bool:
        return not self.over and not self.only_conjectured


def rank(trials: Iterable[Trial], question: Question) -> list[Row]:
    """Sort by model, order and cost, and mark the Pareto-best, whatever the order of `trials`."""
    rows = []
    for trial, alike in _distinct(trials):
        only_conjectured = trial.security["basis"] == CONJECTURED and not question.allow_conjectured
        rows.append(
            Row(trial, tuple(alike), _over(trial, question), only_conjectured, pareto=False)
        )
    fitting = [row.trial for row in rows if row.fits]
    rows = [
        row._replace(pareto=row.fits and not any(beats(other, row.trial) for other in fitting))
        for row in rows
    ]

    def place(row: Row) -> tuple[object, ...]:
        claim = row.trial.security
        order = claim["order"] if len(set(question.orders)) > 1 else 0
        is_pooled = row.trial.options.is_pooled
        return claim["model"] != REGISTER_PROBING, order, is_pooled, row.trial.costs

    return sorted(rows, key=place)


def nearest(rows: Sequence[Row]) -> Row:
    """Of rows that do not fit, the one whose worst limit would have to grow by the least factor."""

    def growth(row: Row) -> Fraction:
        return max((Fraction(n, a or 1) for n, a in row.over.values()), default=Fraction(1))

    return min(rows, key=growth)


def beats(one: Trial, other: Trial) -> bool:
    return _no_worse(one, other) and not _no_worse(other, one)


def claims_as_much(one: Guarantee, other: Guarantee) -> bool:
    """Claims in different models never compare, since their orders mean different things."""
    return (
        one["model"] == other["model"]
        and set(one["transition_model"]) >= set(other["transition_model"])
        and all(a >= b for a, b in zip(_strength(one), _strength(other), strict=True))
    )


def listing_order(options: Options) -> tuple[int, ...]:
    scheme, refresh = (list(CHOICES[o]).index(getattr(options, o)) for o in ("scheme", "refresh"))
    return scheme, options.shares, options.blocks, refresh


def _no_worse(one: Trial, other: Trial) -> bool:
    pairs: Iterable[tuple[Any, Any]] = zip(one.costs, other.costs, strict=True)
    cheaper = all(a <= b for a, b in pairs)
    # A pool has the same claim as other schemes, but is weaker beyond it.
    is_weaker = one.options.is_pooled and not other.options.is_pooled
    return cheaper and not is_weaker and claims_as_much(one.security, other.security)


def _strength(claim: Guarantee) -> tuple[int, ...]:
    """The parts of a claim, as numbers in which higher is stronger."""
    return (
        claim["order"],
        -REPORTED_BASES.index(claim["basis"]),
        claim["transition_order"],
        -REPORTED_BASES.index(claim["transition_basis"]),
    )


def _distinct(trials: Iterable[Trial]) -> list[tuple[Trial, list[Options]]]:
    listed = sorted(trials, key=lambda trial: listing_order(trial.options))
    kept: list[tuple[Trial, list[Options]]] = []
    for trial in sorted(listed, key=lambda each: _strength(each.security), reverse=True):
        for other, alike in kept:
            same = (other.code_digest, other.costs) == (trial.code_digest, trial.costs)
            if same and claims_as_much(other.security, trial.security):
                alike.append(trial.options)
                break
        else:
            kept.append((trial, []))
    return kept


def _over(trial: Trial, question: Question) -> dict[str, Excess]:
    limits = (
        ("build_flash", trial.costs.flash_bytes, question.max_build_flash),
        ("flash", trial.export["code_bytes"], question.max_flash),
        ("stack", trial.costs.stack_bytes, question.max_stack),
    )
    return {
        name: Excess(needed, allowed)
        for name, needed, allowed in limits
        if allowed is not None and needed > allowed
    }
