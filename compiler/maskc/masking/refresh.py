"""Insert refreshes, so that the gadgets compose.

Assumes packed words, since one probe sees a whole register. Attacks are found on the unrolled
program, but a refresh belongs to an AND of the source, in all its iterations and for all callers:
that keeps the turns of a loop alike.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from dataclasses import replace

from maskc.ir.source import Span
from maskc.ir.words import Refreshing, Word, WordFunction, WordOp, WordProgram
from maskc.options import Options
from maskc.verify.budget import Budget, BudgetExhaustedError
from maskc.verify.composition import WORK_LIMIT
from maskc.verify.flatten import Flattened, flatten
from maskc.verify.tight import Attack, TightRule


def insert_refreshes(program: WordProgram, options: Options) -> WordProgram:
    if options.refresh == "none" or options.shares == 1:
        return program
    sites = dict.fromkeys(
        word.span
        for function in program.functions.values()
        for word in function.words
        if word.op is WordOp.PRODUCT
    )
    if options.refresh == "every":
        refreshing = _every(sites)
    elif not sites:
        refreshing = Refreshing("tight")
    else:
        try:
            refreshing = _tight(program, Budget(WORK_LIMIT))
        except BudgetExhaustedError:
            note = "the circuit is too large for the tight analysis, so every AND is refreshed"
            refreshing = replace(_every(sites), notes=(note,))
    functions = {n: _refreshed(f, refreshing.reasons) for n, f in program.functions.items()}
    return replace(program, functions=functions, refreshing=refreshing)


def _every(sites: Collection[Span]) -> Refreshing:
    return Refreshing("every", dict.fromkeys(sites, "the policy `every` refreshes each AND"))


def _tight(program: WordProgram, budget: Budget) -> Refreshing:
    flattened = flatten(program, budget)
    rule = TightRule(flattened.products, budget)
    chosen: list[Span] = []
    while attacks := rule.attacks(set(chosen)):
        votes = Counter(site for attack in attacks for site in dict.fromkeys(attack))
        # An AND that is flawed on its own is refreshed whatever else is.
        alone = dict.fromkeys(attack[0] for attack in attacks if len(set(attack)) == 1)
        chosen += alone or [votes.most_common(1)[0][0]]
    reasons = {}
    for site in list(chosen):
        # The reason is an attack that this refresh alone prevents; with none, it is not needed.
        if attacks := rule.attacks(set(chosen) - {site}):
            reasons[site] = _reason(site, attacks[0])
        else:
            chosen.remove(site)
    return Refreshing("tight", reasons, _limits(flattened))


def _reason(site: Span, attack: Attack) -> str:
    if len(attack) == 1:
        return "both operands carry the same secret bits, so one probe would see two shares of them"
    others = dict.fromkeys(f"{other.label}:{other.column}" for other in attack if other != site)
    partners = f"the AND at {', '.join(others)}" if others else "its other instances"
    return f"probes in this AND and in {partners} would collect more shares than there are probes"


def _limits(flattened: Flattened) -> tuple[str, ...]:
    if not flattened.open_ports:
        return ()
    ports = ", ".join(f"'{port}'" for port in flattened.open_ports)
    return (
        f"An output that is fed back as an input ({ports}) passes through at most "
        f"{flattened.chain_limit} calls in a row before its refresh function is called. "
        "`--refresh every` has no such limit.",
    )


def _refreshed(function: WordFunction, sites: Collection[Span]) -> WordFunction:
    if not sites:
        return function
    words: list[Word] = []
    renamed: list[int] = []
    for word in function.words:
        operands = tuple(renamed[operand] for operand in word.operands)
        if word.op is WordOp.PRODUCT and word.span in sites:
            words.append(Word(WordOp.REFRESH, operands[:1], 0, True, word.span, word.region))
            operands = (len(words) - 1, operands[1])
        renamed.append(len(words))
        words.append(word._replace(operands=operands))
    outputs = {name: tuple(renamed[w] for w in port) for name, port in function.outputs.items()}
    return replace(function, words=tuple(words), outputs=outputs)
