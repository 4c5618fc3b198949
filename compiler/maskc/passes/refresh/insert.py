"""Insert refreshes, so that the gadgets compose.

Assumes packed words, since one probe sees a whole register or lane. Violations are found on the
unrolled program, but a refresh belongs to an AND of the source, in all its iterations and for all
callers: that keeps the turns of a loop alike.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from dataclasses import replace

from maskc.ir.words import Refreshing, Side, Site, Word, WordFunction, WordOp, WordProgram
from maskc.options import Options
from maskc.passes.refresh import feedback
from maskc.passes.refresh.search import find_refreshes
from maskc.security.composition.tight import Attack, TightRule
from maskc.security.composition.typed import TypedRule, Violation
from maskc.security.gadgets.trace import random_count
from maskc.security.schemes import Design, candidates, design
from maskc.support.budget import Budget, BudgetExhaustedError
from maskc.support.errors import MaskcError
from maskc.support.source import Span

_PRODUCTS = (WordOp.PRODUCT, WordOp.BILINEAR)
_TYPED_WORK = 1_000_000
"""Words that the typed rule may scan to improve on its first valid set."""


def insert_refreshes(program: WordProgram, options: Options) -> WordProgram:
    products = Counter(
        word.span
        for function in program.functions.values()
        for word in function.words
        if word.op in _PRODUCTS
        for _ in word.sides()[0]
    )

    def price(refreshing: Refreshing) -> int:
        """The randomness that the program would draw."""
        chosen = design(options.scheme, options.shares, refreshing.policy)
        refreshes = sum(products[site.span] for site in refreshing.reasons)
        refreshes += sum(feedback.words_in(program, output) for output in refreshing.outputs)
        randoms = products.total() * random_count(chosen.product, chosen.shares)
        return randoms + refreshes * random_count(chosen.refresh, chosen.shares)

    best, *others = _candidates(program, options)
    refreshing = _place(program, best, products, options)
    for other in others:
        # `every` never beats `typed`; and no policy is cheaper than its products alone.
        if other.policy == "typed" and price(Refreshing("typed")) < price(refreshing):
            refreshing = min(refreshing, _place(program, other, products, options), key=price)
    program = feedback.with_refreshes(program, refreshing.outputs)
    # A product in a field is many gadgets, and the typed rule lets SNI ones share a refresh.
    shared = program.geometry.natural and refreshing.policy == "typed" and refreshing.product_is_sni
    functions = {n: _refreshed(f, refreshing.reasons, shared) for n, f in program.functions.items()}
    return replace(program, functions=functions, refreshing=refreshing)


def _candidates(program: WordProgram, options: Options) -> list[Design]:
    designs = candidates(options.scheme, options.shares, options.refresh)
    if program.geometry.natural and options.refresh == "auto":
        return [each for each in designs if each.policy != "tight"]
    if program.geometry.bytewise and designs[0].policy == "tight":
        message = "--refresh tight is not sound here: products in a field have no tight rule"
        raise MaskcError(message, "use --refresh typed, or leave the choice to --refresh auto")
    return designs


def _place(
    program: WordProgram, chosen: Design, products: Counter[Span], options: Options
) -> Refreshing:
    refreshing = Refreshing(chosen.policy, chosen.product_is_sni)
    if chosen.policy == "every":
        sites = (Site(span, Side.LEFT) for span in products)
        reasons = dict.fromkeys(sites, "the policy `every` refreshes each AND")
        return replace(refreshing, reasons=reasons)
    if chosen.policy == "typed" and products:
        return replace(refreshing, reasons=_typed(program, chosen, products))
    if chosen.policy == "tight" and products:
        try:
            outputs, reasons = _tight(program, products)
        except (BudgetExhaustedError, feedback.EndlessChainError):
            typed = design(options.scheme, options.shares, "typed")
            note = "The circuit is too large for the tight rule, so the typed rule was applied."
            return replace(_place(program, typed, products, options), notes=(note,))
        return replace(refreshing, reasons=reasons, outputs=outputs)
    return refreshing


def _typed(program: WordProgram, chosen: Design, products: Counter[Span]) -> dict[Site, str]:
    """Search under the typed rule, starting with every NI result refreshed, which makes it SNI."""
    results = () if chosen.product_is_sni else (Site(span, Side.RESULT) for span in products)
    start = dict.fromkeys(results, "the AND is only NI, and a refresh of its result makes it SNI")
    scan = sum(len(function.words) for function in program.functions.values())
    rule = TypedRule(program, chosen.product_is_sni, Budget(2 * scan + _TYPED_WORK))
    return find_refreshes(rule.violations, lambda site: products[site.span], start)


def _tight(
    program: WordProgram, products: Counter[Span]
) -> tuple[frozenset[feedback.Output], dict[Site, str]]:
    outputs, flattened, budget = feedback.close_chains(program)
    rule = TightRule(flattened.products, budget)

    def violations(chosen: Collection[Site]) -> list[Violation]:
        spans = {site.span for site in chosen}
        reason = "an operand sums inputs that may or may not descend from the same sharing"
        doubts = [
            Violation((Site(s, Side.LEFT),), reason) for s in flattened.doubtful if s not in spans
        ]
        return doubts or list(map(_violation, dict.fromkeys(rule.attacks(spans))))

    reasons = find_refreshes(violations, lambda site: products[site.span], {})
    return outputs, reasons | feedback.reasons(program, outputs)


def _violation(attack: Attack) -> Violation:
    spans = dict.fromkeys(attack)
    if len(attack) == 1:
        reason = (
            "both operands carry the same secret bits, so one probe would see two shares of them"
        )
    else:
        places = ", ".join(f"{span.label}:{span.column}" for span in spans)
        reason = f"probes in the ANDs at {places} would collect more shares than there are probes"
    return Violation(tuple(Site(span, Side.LEFT) for span in spans), reason)


def _refreshed(function: WordFunction, sites: Collection[Site], shared: bool) -> WordFunction:
    if not sites:
        return function
    words: list[Word] = []
    made: dict[Word, int] = {}

    def refresh(value: int, product: Word, side: Side) -> int:
        if product.op not in _PRODUCTS or Site(product.span, side) not in sites:
            return value
        word = Word(WordOp.REFRESH, (value,), side, True, product.span, product.region)
        if not (shared and word in made):
            made[word] = len(words)
            words.append(word)
        return made[word]

    renamed: list[int] = []
    for word in function.words:
        sides = enumerate(word.sides())
        operands = tuple(refresh(renamed[o], word, Side(n)) for n, side in sides for o in side)
        words.append(word._replace(operands=operands))
        renamed.append(refresh(len(words) - 1, word, Side.RESULT))
    outputs = {name: tuple(renamed[w] for w in port) for name, port in function.outputs.items()}
    return replace(function, words=tuple(words), outputs=outputs)
