"""Cut an export that is too large for the tight rule, by refreshing the words that enter regions.

In a cipher of additions, every sum is linearly related to all that came before, so the whole is one
problem. After the cuts each region is a problem of its own, and the turns of a loop are the same.
"""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

from maskc.ir.words import Side, Site, Word, WordFunction, WordOp, WordProgram
from maskc.passes.refresh.feedback import with_refreshes
from maskc.security.composition.check import WORK_LIMIT
from maskc.security.composition.isolation import isolated_summary
from maskc.security.composition.parts import vectors_of
from maskc.security.composition.summary import Summary, ands_of, summary_of
from maskc.support.budget import Budget, BudgetExhaustedError
from maskc.support.source import Span

_WORK_A_SLOT, _LITTLE_WORK = 20, 2_000_000
"""What summarising may take. It takes more only if vectors grow from round to round."""
MOST_ANDS = 170, 16
"""The most ANDs in one part, which is searched as a whole: at first, and if that fails."""
_MOST_TERMS = 60_000
"""The most terms in the operands that have to be followed from call to call."""
_REASON = "the export is too large to analyse whole, so the words that enter a region are refreshed"
_ISOLATED = "the export computes in a field, so refreshes set it apart from the other exports"


def summaries_with_cuts(
    program: WordProgram, most_ands: int, isolated: Collection[str]
) -> tuple[WordProgram, dict[str, Summary], dict[Site, str]]:
    """Raises `BudgetExhaustedError` if an export is too large even so."""
    functions, summaries, reasons = dict(program.functions), {}, dict[Site, str]()
    for name, function in program.functions.items():
        summary: Summary | None
        if name in isolated:
            summary = isolated_summary(program, function)
        elif not (summary := _if_small(program, function, most_ands)):
            functions[name] = cut = _with_cuts(function)
            summary = summary_of(program, cut, Budget(WORK_LIMIT))
            cuts = (w for w in cut.words if w.op is WordOp.REFRESH and w.value == Side.REGION)
            reasons.update((Site(word.span, Side.REGION, name), _REASON) for word in cuts)
        summaries[name] = summary
    return replace(program, functions=functions), summaries, reasons


def with_isolation(
    program: WordProgram, names: Collection[str]
) -> tuple[WordProgram, dict[Site, str]]:
    """Refresh the outputs of these exports, and the inputs of those that have products."""
    functions, reasons = dict(program.functions), {}
    for name in names:
        function, span = functions[name], program.circuit.exports[name].span
        reasons[Site(span, Side.OUTPUT, name)] = _ISOLATED
        if ands_of(function):
            functions[name] = _with_fresh_inputs(function, span)
            reasons[Site(span, Side.INPUT, name)] = _ISOLATED
    outputs = {(name, port) for name in names for port in functions[name].outputs}
    return with_refreshes(replace(program, functions=functions), outputs), reasons


def _with_fresh_inputs(function: WordFunction, span: Span) -> WordFunction:
    """The refreshes get a region of their own, so that the others stay alike."""
    words = list(function.words)
    inputs = [index for index, word in enumerate(words) if word.op is WordOp.INPUT]
    fresh = {n: len(words) + rank for rank, n in enumerate(n for n in inputs if words[n].secret)}
    words = [w.with_operands(fresh.get(o, o) for o in w.operands) for w in words]
    words = [w._replace(region=w.region + 1) if w.region >= 0 else w for w in words]
    words += (Word(WordOp.REFRESH, (index,), Side.INPUT, True, span, 0) for index in fresh)
    changed = replace(
        function, words=tuple(words), region_names=("refresh_inputs", *function.region_names)
    )
    order = *inputs, *fresh.values(), *range(len(inputs), len(function.words))
    return changed.reordered(order).without_dead_words()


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
            words[index] = words[index].with_operands(operands)
        order += (*fresh.values(), *made)
    return replace(function, words=tuple(words)).reordered(order)
