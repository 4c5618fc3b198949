"""Check that a word program's gadgets compose, under the policy that it claims."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from maskc.ir.words import WordFunction, WordOp, WordProgram
from maskc.security.composition.flatten import Flattened
from maskc.security.composition.isolation import is_isolated, isolated_summary
from maskc.security.composition.summary import summary_of
from maskc.security.composition.tight import TightRule
from maskc.security.composition.typed import TypedRule
from maskc.security.schemes import ISOLATED
from maskc.support.budget import Budget
from maskc.support.errors import CheckError
from maskc.support.source import Span

WORK_LIMIT = 30_000_000
"""The work for one run of the tight analysis: about ten seconds and a gigabyte."""


class Flaw(NamedTuple):
    reason: str
    gadgets: tuple[Span, ...]


class Composition:
    def __init__(
        self, program: WordProgram, budget: Budget | None = None, longest: int = 0
    ) -> None:
        """If `longest` is given, only chains of up to so many calls are judged."""
        self._longest = longest
        self._program = program
        # Refresh outputs add variables, so this run may cost more than the one that placed them.
        self._budget = budget or Budget(8 * WORK_LIMIT)

    @cached_property
    def flattened(self) -> Flattened:
        """Only under the tight rule does it have the ANDs."""
        program, is_tight = self._program, self._program.refreshing.policy == "tight"
        summaries = {
            name: isolated_summary(program, function)
            if is_tight and is_isolated(program, function, self._budget)
            else summary_of(program, function, self._budget, is_tight)
            for name, function in program.functions.items()
        }
        return Flattened(program, summaries, self._budget, self._longest)

    @property
    def chain_limit(self) -> int:
        """The longest chain of calls that `flaws` covers, or 0 for any length."""
        return self.flattened.open_chain if self._has_tight_ands else 0

    @property
    def _has_tight_ands(self) -> bool:
        """Sums alone never bring two shares together, however long their chain."""
        functions = self._program.functions.values()
        gadgets = (w for f in functions for w in f.words if w.op.is_gadget)
        is_tight = self._program.refreshing.policy == "tight"
        return is_tight and any(word.op is not WordOp.REFRESH for word in gadgets)

    def flaws(self) -> Iterator[Flaw]:
        """Some of the flaws, and at least one if there are any. Raises if the budget runs out."""
        program, refreshing = self._program, self._program.refreshing
        for name, function in program.functions.items():
            export = program.circuit.exports.get(name)
            if refreshing.policy == ISOLATED and export:
                if not export.has_large_fields:
                    continue
                if not is_isolated(program, function, self._budget):
                    yield Flaw("refreshes do not set it apart from the pooled exports", ())
            yield from _mismatched_pairs(function)
            if refreshing.policy != "none" and not refreshing.sums_reveals:
                yield from _bare_reveals(function)
            if refreshing.policy == "every":
                yield from _unrefreshed(function)
        if refreshing.policy == "typed":
            rule = TypedRule(program, refreshing.product_is_sni, self._budget)
            for violation in rule.violations():
                yield Flaw(violation.reason, tuple(site.span for site in violation.remedies))
        elif self._has_tight_ands:
            for site in dict.fromkeys(self.flattened.doubtful()):
                yield Flaw("an operand sums inputs that may be related", (site.span,))
            for attack in TightRule(self.flattened.parts, self._budget).attacks():
                reason = "probes here would collect more shares than there are probes"
                yield Flaw(reason, tuple(site.span for site in attack))


def check_composition(program: WordProgram) -> None:
    composition = Composition(program)
    for reason, gadgets in composition.flaws():
        raise CheckError(f"at {', '.join(map(str, dict.fromkeys(gadgets)))}, {reason}")
    if limit := composition.chain_limit:
        raise CheckError(f"outputs that are fed back are only safe for {limit} calls")


def _mismatched_pairs(function: WordFunction) -> Iterator[Flaw]:
    """The rules take a pair for one gadget, which it is only if its halves are independent."""
    for index, (first, second) in enumerate(pairwise(function.words)):
        alike = first.op is second.op and first.op.is_gadget
        if second.paired and (first.paired or not alike or index in second.operands):
            yield Flaw("the gadget cannot share its instructions with another", (second.span,))


def _bare_reveals(function: WordFunction) -> Iterator[Flaw]:
    reveals = [n for n, word in enumerate(function.words) if word.op is WordOp.REVEAL]
    uses = function.uses() if reveals else Counter()
    for index in (index for index in reveals if not function.is_refreshed((index,), uses)):
        yield Flaw("what is revealed has no refresh of its own", (function.words[index].span,))


def _unrefreshed(function: WordFunction) -> Iterator[Flaw]:
    uses = function.uses()
    for unit in function.units():
        word = function.words[unit[0]]
        if word.op is WordOp.PRODUCT and not function.is_refreshed(unit, uses):
            yield Flaw("the AND has no refresh of its own", (word.span,))
