"""Judge a function against transitions, order by order, with the strongest means that apply."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from maskc.machine.objections import MASKING, PLACES, TRANSITIONS, Objection, Undecided, name_shares
from maskc.machine.symbolic.transitions import Probe, SuspectedLeak
from maskc.security.storage import MEMORY
from maskc.support.budget import BudgetExhaustedError
from maskc.support.errors import plural
from maskc.verify.transitions.classify import RuleCheck
from maskc.verify.transitions.exhaustive import Exhaustive
from maskc.verify.transitions.first_order import FirstOrder

SECURE, UNCHECKED, MAY_LEAK, LEAKS = VERDICTS = ("secure", "unchecked", "may leak", "leaks")
"""The verdicts, from best to worst."""


@dataclass
class Judgement:
    verdicts: dict[int, str] = field(default_factory=dict)
    leaks: list[Objection] = field(default_factory=list)

    @property
    def order(self) -> int:
        return sum(verdict == SECURE for verdict in self.verdicts.values())

    def uphold(self, order: int) -> None:
        if self.verdicts[order] != SECURE:
            unchecked = Undecided(TRANSITIONS, "that could not be checked")
            leak = min(self.leaks, key=lambda each: isinstance(each, Undecided), default=unchecked)
            kind = Objection if self.verdicts[order] == LEAKS else Undecided
            message = f"the report claims order {order} against transitions, but {leak.message}"
            raise kind(TRANSITIONS, message, *leak.places, shares=leak.shares)


@dataclass(frozen=True)
class TransitionJudge:
    value_order: int
    """The order against values that the masking check has established."""
    rule_check: RuleCheck | None = None
    first_order: FirstOrder | None = None
    exhaustive: Exhaustive | None = None
    fresh_inputs: bool = False

    def check_values(self) -> None:
        """Test the composition rule, which passed the code, by seeking an attack on values."""
        wrong = "the composition rule passes it, but"
        for order in range(1, self.value_order + 1):
            if attack := self._attack(order, (), hard=False)[0]:
                found = _attack_found(attack)
                raise Objection(MASKING, f"{wrong} {found.message}", *found.places)
        if self.first_order and self.value_order:
            for probe, suspect in self.first_order.suspect_values():
                shares = name_shares(suspect.shares)
                message = f"{wrong} {shares} of related words meet in one value"
                raise Undecided(MASKING, message, probe.where, shares=suspect.shares)

    def judge(self, orders: int, storage: Collection[str]) -> Judgement:
        result = Judgement()
        for order in range(1, orders + 1):
            below = result.verdicts.get(order - 1, SECURE)
            if order <= self.value_order // 2:
                verdict = SECURE
            elif below == LEAKS or (below == MAY_LEAK and not self.exhaustive):
                verdict = below
            else:
                verdict = max(self._at(order, storage, result), below, key=VERDICTS.index)
            result.verdicts[order] = verdict
        return result

    def _at(self, order: int, storage: Collection[str], result: Judgement) -> str:
        suspects = self._suspects(order, storage)
        attack, complete = self._attack(order, storage, hard=suspects != {})
        if not attack and (suspects == {} or complete):
            check = self.rule_check
            suspects = check.output_overwrites if check and MEMORY in storage else {}
            if not suspects:
                return SECURE
        certain = any(suspect.certain for suspect in (suspects or {}).values())
        if attack and not certain:
            result.leaks.append(_attack_found(attack))
        elif suspects and not result.leaks:
            result.leaks += (_suspect_found(probe, suspect) for probe, suspect in suspects.items())
        if attack or certain:
            return LEAKS
        return MAY_LEAK if suspects else UNCHECKED

    def _suspects(
        self, order: int, storage: Collection[str]
    ) -> Mapping[Probe, SuspectedLeak] | None:
        """The transitions that may lower the order. None if it is not known which they are."""
        ruled = None
        if self.rule_check and order <= self.value_order:
            ruled = self.rule_check.suspects(storage, alone=self.value_order == 1)
        if order == 1 and self.first_order:
            found, complete = self.first_order.suspects(storage, ruled)
            if complete or (found and ruled == {}) or any(d.certain for d in found.values()):
                return found
        return None if ruled is None else dict(ruled.values())

    def _attack(
        self, order: int, storage: Collection[str], hard: bool
    ) -> tuple[Sequence[Probe] | None, bool]:
        """An attack by truth tables, if any, and whether finding none proves that there is none."""
        try:
            attack = self.exhaustive.attack(order, storage, hard) if self.exhaustive else None
        except BudgetExhaustedError:
            return None, False
        return attack, bool(self.exhaustive) and self.fresh_inputs


def _suspect_found(probe: Probe, suspect: SuspectedLeak) -> Objection:
    certain, shares = suspect
    meet = name_shares(shares) if len(shares) > 1 else "two values that the rule keeps apart"
    kind = Objection if certain else Undecided
    message = f"{meet} meet in {PLACES[probe.storage]}"
    return kind(TRANSITIONS, message, probe.where, shares=shares)


def _attack_found(attack: Sequence[Probe]) -> Objection:
    places = ", and on ".join(PLACES[probe.storage] for probe in attack)
    message = f"a secret shows to {plural(len(attack), 'probe')}: on {places}"
    return Objection(TRANSITIONS, message, *(probe.where for probe in attack if probe.where))
