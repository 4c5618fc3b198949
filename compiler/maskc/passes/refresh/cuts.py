"""Cut an export that is too large for the tight rule, by refreshing the words that enter regions.

In a cipher of additions, every sum is linearly related to all that came before, so the whole is one
problem. After the cuts each region is a problem of its own, and the turns of a loop are the same.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from maskc.ir.words import Side, Site, Word, WordFunction, WordOp, WordProgram
from maskc.security.composition.check import WORK_LIMIT
from maskc.security.composition.parts import vectors_of
from maskc.security.composition.summary import Summary, summary_of
from maskc.support.budget import Budget, BudgetExhaustedError

_WORK_A_SLOT, _LITTLE_WORK = 20, 2_000_000
"""What summarising may take. It takes more only if vectors grow from round to round."""
MOST_ANDS = 170, 16
"""The most ANDs in one part, which is searched as a whole: at first, and if that fails."""
_MOST_TERMS = 60_000
"""The most terms in the operands that have to be followed from call to call."""
_REASON = "the export is too large to analyse whole, so the words that enter a region are refreshed"


def summaries_with_cuts(
    program: WordProgram, most_ands: int
) -> tuple[WordProgram, dict[str, Summary], dict[Site, str]]:
    """Raises `BudgetExhaustedError` if an export is too large even so."""
    functions, summaries, reasons = dict(program.functions), {}, dict[Site, str]()
    for name, function in program.functions.items():
        if not (summary := _if_small(program, function, most_ands)):
            functions[name] = cut = _with_cuts(function)
            summary = summary_of(program, cut, Budget(WORK_LIMIT))
            cuts = (w for w in cut.words if w.op is WordOp.REFRESH and w.value == Side.REGION)
            reasons.update((Site(word.span, Side.REGION, name), _REASON) for word in cuts)
        summaries[name] = summary
    return replace(program, functions=functions), summaries, reasons


def _if_small(program: WordProgram, function: WordFunction, most_ands: int) -> Summary | None:
    work = _WORK_A_SLOT * program.geometry.slots * len(function.words) + _LITTLE_WORK
    with suppress(BudgetExhaustedError):
        summary = summary_of(program, function, Budget(min(work, WORK_LIMIT)))
        terms = sum(map(len, vectors_of(summary.products)))
        if summary.largest_part <= most_ands and terms <= _MOST_TERMS:
            return summary
    return None


def _with_cuts(function: WordFunction) -> WordFunction:
    """Regions with no AND are left alone, as is an export of one region."""
    words, order = list(function.words), [n for n, w in enumerate(function.words) if w.region < 0]
    regions = list(function.regions())
    for region, read, made in regions:
        products = [words[n] for n in made if words[n].op in (WordOp.PRODUCT, WordOp.BILINEAR)]
        fresh = {}
        for word in (word for word in read if words[word].secret and products and regions[1:]):
            fresh[word] = len(words)
            words.append(Word(WordOp.REFRESH, (word,), Side.REGION, True, products[0].span, region))
        for index in made:
            operands = tuple(fresh.get(operand, operand) for operand in words[index].operands)
            words[index] = words[index]._replace(operands=operands)
        order += (*fresh.values(), *made)
    return replace(function, words=tuple(words)).reordered(order)
