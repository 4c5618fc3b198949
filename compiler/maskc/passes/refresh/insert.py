"""Insert refreshes, so that the gadgets compose.

Assumes packed words, since one probe sees a whole register or lane. Violations are found on the
unrolled program, but a refresh belongs to an AND of the source, in all its iterations: that keeps
the turns of a loop alike. The tight rule tells exports apart, and may refresh only the first turns,
whose inputs are often the related ones.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace

from maskc.ir.words import Refreshing, Side, Site, Word, WordFunction, WordOp, WordProgram
from maskc.options import Options
from maskc.passes.refresh import feedback
from maskc.passes.refresh.cuts import MOST_ANDS, summaries_with_cuts, with_isolation
from maskc.passes.refresh.search import find_refreshes
from maskc.security.composition.isolation import alone
from maskc.security.composition.parts import LATER_TURNS, And
from maskc.security.composition.summary import ands_of
from maskc.security.composition.tight import Attack, TightRule
from maskc.security.composition.typed import TypedRule, Violation
from maskc.security.gadgets.trace import random_count
from maskc.security.schemes import SUMMED_SHARES, Design, candidates, design
from maskc.support.budget import Budget, BudgetExhaustedError
from maskc.support.errors import MaskcError
from maskc.support.source import Span

_FEWEST_TURNS = 4
"""Only in a loop of so many turns do the first ones repay code of their own."""
_TYPED_WORK = 1_000_000
"""Words that the typed rule may scan to improve on its first valid set."""


class _Sites:
    """Which ANDs a refresh at each site covers."""

    def __init__(self, program: WordProgram, peels: bool) -> None:
        self.gadgets: Counter[And] = Counter()
        """For each AND, how many words a refresh of one side takes."""
        regions: dict[tuple[str, Span], set[int]] = defaultdict(set)
        for function in program.functions.values():
            for index, site in ands_of(function).items():
                self.gadgets[site] += len(function.words[index].sides()[0])
                regions[site[:2]].add(function.words[index].region)
        self._long = {
            key for key, found in regions.items() if peels and len(found) >= _FEWEST_TURNS
        }
        self._at: dict[Span, list[And]] = defaultdict(list)
        for site in self.gadgets:
            self._at[site.span].append(site)

    @property
    def spans(self) -> list[Span]:
        return list(dict.fromkeys(site.span for site in self.gadgets))

    def covered(self, site: Site) -> list[And]:
        return [each for each in self._at[site.span] if _covers(site, each)]

    def cost(self, site: Site) -> int:
        return sum(map(self.gadgets.__getitem__, self.covered(site)))

    def remedies(self, ands: Iterable[And]) -> tuple[Site, ...]:
        """The refreshes, each of which takes one of these ANDs out of an attack."""
        sites = []
        for export, span, turn in ands:
            firsts = range(turn + 1, LATER_TURNS + 1) if (export, span) in self._long else ()
            sites += [Site(span, Side.LEFT, export, turns) for turns in (0, *firsts)]
        return tuple(dict.fromkeys(sites))


def _covers(site: Site, found: And) -> bool:
    return site.export in ("", found.export) and (not site.turns or found.turn < site.turns)


def insert_refreshes(program: WordProgram, options: Options) -> WordProgram:
    if options.is_pooled:
        return _beside_a_pool(program, options)
    sums_reveals = options.shares == SUMMED_SHARES
    if options.shares > 1 and not sums_reveals:
        functions = {name: _before_reveals(f) for name, f in program.functions.items()}
        program = replace(program, functions=functions)
    sites = _Sites(program, peels=options.optimize == "speed")

    def price(placed: WordProgram) -> int:
        """The randomness that the program would draw."""
        refreshing = placed.refreshing
        chosen = design(options.scheme, options.shares, refreshing.policy)
        refreshes = sum(sites.cost(site) for site in refreshing.reasons if site.side <= Side.RESULT)
        refreshes += sum(function.count(WordOp.REFRESH) for function in placed.functions.values())
        refreshes += sum(feedback.words_in(program, output) for output in refreshing.outputs)
        randoms = sites.gadgets.total() * random_count(chosen.product, chosen.shares)
        return randoms + refreshes * random_count(chosen.refresh, chosen.shares)

    best, *others = _candidates(program, options)
    placed = _place(program, best, sites, options)
    for other in others:
        # `every` never beats `typed`; and no policy is cheaper than its products alone.
        if other.policy == "typed" and price(
            replace(program, refreshing=Refreshing("typed"))
        ) < price(placed):
            placed = min(placed, _place(program, other, sites, options), key=price)
    program, refreshing = placed, replace(placed.refreshing, sums_reveals=sums_reveals)
    program = feedback.with_refreshes(program, refreshing.outputs)
    # A product in a field is many gadgets, and the typed rule lets SNI ones share a refresh.
    is_isolated = refreshing.policy == "tight" and bool(_isolated(program))
    may_share = refreshing.product_is_sni and (refreshing.policy == "typed" or is_isolated)
    functions = {
        name: _refreshed(each, refreshing.reasons, may_share and program.geometry_of(name).natural)
        for name, each in program.functions.items()
    }
    return replace(program, functions=functions, refreshing=refreshing)


def _beside_a_pool(program: WordProgram, options: Options) -> WordProgram:
    [chosen] = candidates(options.scheme, options.shares, options.refresh)
    names = [name for name, export in program.circuit.exports.items() if not chosen.pools(export)]
    apart = replace(program, functions={n: _before_reveals(program.functions[n]) for n in names})
    apart, reasons = _set_apart(apart, names, _Sites(apart, peels=False))
    functions = {name: _refreshed(each, reasons, True) for name, each in apart.functions.items()}
    refreshing = Refreshing(chosen.policy, chosen.product_is_sni, reasons)
    return replace(program, functions=program.functions | functions, refreshing=refreshing)


def _set_apart(
    program: WordProgram, names: list[str], sites: _Sites
) -> tuple[WordProgram, dict[Site, str]]:
    program, reasons = with_isolation(program, names)
    for part in (alone(program, program.functions[name]) for name in names):
        reasons |= _typed(part, True, sites)
    return program, reasons


def _candidates(program: WordProgram, options: Options) -> list[Design]:
    designs = candidates(options.scheme, options.shares, options.refresh)
    if _isolated(program):
        return designs
    if program.geometry.natural and options.refresh == "auto":
        return [each for each in designs if each.policy != "tight"]
    if program.geometry.bytewise and designs[0].policy == "tight":
        message = "--refresh tight is not sound here: products in a field have no tight rule"
        raise MaskcError(message, "use --refresh typed, or leave the choice to --refresh auto")
    return designs


def _isolated(program: WordProgram) -> list[str]:
    """The exports that compute in a field, if others have ANDs for the tight rule to judge."""
    in_fields = [name for name in program.functions if program.geometry_of(name).natural]
    others = (function for name, function in program.functions.items() if name not in in_fields)
    return in_fields if in_fields and any(map(ands_of, others)) else []


def _place(program: WordProgram, chosen: Design, sites: _Sites, options: Options) -> WordProgram:
    """The program with its `refreshing`. Refreshes at ANDs and at outputs are not yet inserted."""
    refreshing = Refreshing(chosen.policy, chosen.product_is_sni)
    if chosen.policy == "every":
        lefts = (Site(span, Side.LEFT) for span in sites.spans)
        reasons = dict.fromkeys(lefts, "the policy `every` refreshes each AND")
        refreshing = replace(refreshing, reasons=reasons)
    elif chosen.policy == "typed" and sites.gadgets:
        refreshing = replace(refreshing, reasons=_typed(program, chosen.product_is_sni, sites))
    elif chosen.policy == "tight" and sites.gadgets:
        for most_ands in MOST_ANDS:
            with suppress(BudgetExhaustedError, feedback.EndlessChainError):
                return _tight(replace(program, refreshing=refreshing), sites, most_ands)
        if options.refresh == "tight":
            hint = "use --refresh typed, or leave the choice to --refresh auto"
            raise MaskcError("the circuit is too large for --refresh tight", hint)
        typed = _place(program, design(options.scheme, options.shares, "typed"), sites, options)
        note = "The circuit is too large for the tight rule, so the typed rule was applied."
        refreshing = replace(typed.refreshing, notes=(note,))
    return replace(program, refreshing=refreshing)


def _typed(program: WordProgram, is_sni: bool, sites: _Sites) -> dict[Site, str]:
    """Search under the typed rule, starting with every NI result refreshed, which makes it SNI."""
    results = () if is_sni else (Site(span, Side.RESULT) for span in sites.spans)
    start = dict.fromkeys(results, "the AND is only NI, and a refresh of its result makes it SNI")
    scan = sum(len(function.words) for function in program.functions.values())
    rule = TypedRule(program, is_sni, Budget(2 * scan + _TYPED_WORK))
    return find_refreshes(rule.violations, sites.cost, start)


def _tight(program: WordProgram, sites: _Sites, most_ands: int) -> WordProgram:
    program, cuts = _set_apart(program, isolated := _isolated(program), sites)
    program, summaries, more = summaries_with_cuts(program, most_ands, isolated)
    cuts |= more
    outputs, flattened, budget = feedback.close_chains(program, summaries)
    rule, doubtful = TightRule(flattened.parts, budget), dict.fromkeys(flattened.doubtful())

    def violations(chosen: Collection[Site]) -> list[Violation]:
        covered = {each for site in chosen for each in sites.covered(site)}
        reason = "an operand sums inputs that may or may not descend from the same sharing"
        found = [Violation(sites.remedies([s]), reason) for s in doubtful if s not in covered]
        attacks = () if found else dict.fromkeys(rule.attacks(covered))
        return _strictest(found + [Violation(sites.remedies(a), _reason(a)) for a in attacks])

    reasons = find_refreshes(violations, sites.cost, {}) | feedback.reasons(program, outputs) | cuts
    return replace(
        program, refreshing=replace(program.refreshing, reasons=reasons, outputs=outputs)
    )


def _strictest(violations: list[Violation]) -> list[Violation]:
    """Drop a violation if any remedy for another one is a remedy for it too."""
    alike: dict[frozenset[Site], list[Violation]] = defaultdict(list)
    for violation in sorted(dict.fromkeys(violations), key=lambda each: len(each.remedies)):
        kept = alike[frozenset(site for site in violation.remedies if not site.turns)]
        if not any(set(violation.remedies) >= set(other.remedies) for other in kept):
            kept.append(violation)
    return [violation for kept in alike.values() for violation in kept]


def _reason(attack: Attack) -> str:
    if len(attack) == 1:
        return "both operands carry the same secret bits, so one probe would see two shares of them"
    places = ", ".join(dict.fromkeys(f"{each.span.label}:{each.span.column}" for each in attack))
    return f"probes in the ANDs at {places} would collect more shares than there are probes"


def _before_reveals(function: WordFunction) -> WordFunction:
    reveals = [n for n, word in enumerate(function.words) if word.op is WordOp.REVEAL]
    words = list(function.words)
    refreshes = {index: len(words) + number for number, index in enumerate(reveals)}
    for index, refresh in refreshes.items():
        words.append(words[index]._replace(op=WordOp.REFRESH, value=Side.REVEAL, secret=True))
        words[index] = words[index].with_operands((refresh,))
    order = (n for index in range(len(function.words)) for n in (refreshes.get(index), index))
    changed = replace(function, words=tuple(words))
    return changed.reordered(n for n in order if n is not None) if reveals else function


def _refreshed(function: WordFunction, sites: Collection[Site], shared: bool) -> WordFunction:
    if not sites:
        return function
    ands, at = ands_of(function), defaultdict(list)
    for site in sites:
        at[site[:2]].append(site)
    words: list[Word] = []
    made: dict[Word, int] = {}

    def refresh(value: int, index: int, side: Side) -> int:
        product = function.words[index]
        if index not in ands or not any(_covers(s, ands[index]) for s in at[product.span, side]):
            return value
        word = Word(WordOp.REFRESH, (value,), side, True, product.span, product.region)
        if not (shared and word in made):
            made[word] = len(words)
            words.append(word)
        return made[word]

    renamed: list[int] = []
    for index, word in enumerate(function.words):
        sides = enumerate(word.sides())
        operands = tuple(refresh(renamed[o], index, Side(n)) for n, side in sides for o in side)
        words.append(word.with_operands(operands))
        renamed.append(refresh(len(words) - 1, index, Side.RESULT))
    outputs = {name: tuple(renamed[w] for w in port) for name, port in function.outputs.items()}
    return replace(function, words=tuple(words), outputs=outputs)
