"""Check the composition rule on all exports together, and list how their ports may be related."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import islice, product

from maskc.ir.words import Refreshing, WordFunction, WordProgram
from maskc.machine.objections import MASKING, Objection, Undecided
from maskc.machine.stored_build import StoredBuild
from maskc.security.composition.check import Composition
from maskc.security.composition.linear_forms import Form
from maskc.security.composition.summary import NoTightRuleError
from maskc.security.schemes import ISOLATED
from maskc.support.budget import BudgetExhaustedError

Sharings = dict[str, tuple[Form, ...]]
"""What is passed for each secret port, as far as that is not a fresh encoding."""
Origin = Sharings | None
"""One way in which the sharings of a call's inputs may be related. None is an unknown way."""
_MOST_ORIGINS = 64


class Exports:
    def __init__(self, build: StoredBuild, passes: Iterable[Sequence[WordFunction]]) -> None:
        """Each pass has a word function for every export. Passes are nearly always alike."""
        self._policy = build.design.policy
        refreshing = Refreshing(self._policy, build.design.product_is_sni)
        distinct = {tuple((f.words, *f.outputs.values()) for f in each): each for each in passes}
        common = build.circuit, build.geometry, build.layouts
        self._compositions = [
            Composition(
                WordProgram(*common, {f.name: f for f in each}, refreshing),
                longest=build.claim.chain_limit,
            )
            for each in distinct.values()
        ]
        self.chain_limit = 0
        """The most chained calls for which the rule holds. 0 if unlimited, or not yet checked."""

    def check_composition(self) -> None:
        rule = f"the rule `{self._policy}`"
        try:
            for reason, gadgets in (flaw for each in self._compositions for flaw in each.flaws()):
                places = dict.fromkeys(span.line for span in gadgets)
                raise Objection(MASKING, f"by {rule}, a refresh is missing: {reason}", *places)
        except BudgetExhaustedError:
            raise Undecided(MASKING, f"{rule} has used up its work limit") from None
        except NoTightRuleError as error:
            raise Undecided(MASKING, f"{error}, unless refreshes isolate them") from None
        limits = (each.chain_limit for each in self._compositions)
        self.chain_limit = min(filter(None, limits), default=0)

    def origins(self, inputs: Iterable[str]) -> list[Origin]:
        """The ways in which these ports' sharings may be related. The first is: all are fresh.

        If the ways are not all known, or are too many, a final None represents the others.
        """
        origins: list[Origin] = [{}]
        if self._policy == ISOLATED:  # every export is checked to leave its outputs independent
            return origins
        try:
            for sharings in (each.flattened.sharings for each in self._compositions):
                ports = [port for port in inputs if port in sharings]
                choices = islice(product(*(sharings[port] for port in ports)), 1, _MOST_ORIGINS + 1)
                origins += (dict(zip(ports, choice, strict=True)) for choice in choices)
        except (BudgetExhaustedError, NoTightRuleError):
            return [{}, None]
        if not self._compositions or len(origins) > _MOST_ORIGINS:
            return [{}, None]
        is_cut_short = any(each.flattened.chain_limit for each in self._compositions)
        return [*origins, None] if is_cut_short and not self.chain_limit else origins
