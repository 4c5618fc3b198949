"""Make outputs that can be fed back safe for any number of calls, under the tight rule.

That rule has to see every way in which a call's inputs can be related. With feedback there may be
no end to those, unless the outputs are as good as fresh. A refresh of a whole port makes them so.

Outputs are as good as fresh if they are independent of all that the export's gadgets see, as those
of AES are. Otherwise chains of 2 to 8 calls are followed, and if new relations still appear, as few
ports as will do are refreshed: Fantomas and PRESENT refresh `plaintext` at the end of `decrypt`.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace

from maskc.ir.words import Side, Site, Word, WordOp, WordProgram
from maskc.security.composition.check import WORK_LIMIT
from maskc.security.composition.flatten import Flattened, Output
from maskc.security.composition.summary import Summary, ands_of
from maskc.support.budget import Budget, BudgetExhaustedError

_MORE_WORK, _LITTLE_WORK = 4, 500_000
"""An output is spared only if the analysis then takes at most so many times the work, and a little.
"""


class EndlessChainError(Exception):
    """No refresh of outputs brings the analysis to an end."""


def close_chains(
    program: WordProgram, summaries: Mapping[str, Summary]
) -> tuple[frozenset[Output], Flattened, Budget]:
    """Find a minimal set of outputs to refresh. Gives it, the analysis, and the budget left."""

    def analysis(outputs: frozenset[Output], budget: Budget) -> Flattened:
        return Flattened(program, summaries, budget, refreshed=outputs)

    def is_closed(outputs: frozenset[Output]) -> bool:
        with suppress(BudgetExhaustedError):
            return not analysis(outputs, Budget(_MORE_WORK * least.spent + _LITTLE_WORK)).open_chain
        return False

    def rank(output: Output) -> tuple[bool, int]:
        """Sums of ports are what relates them, so an export with no AND is the last to be spared.
        Among equals the first is spared first: it is more often `encrypt` than `decrypt`."""
        return not ands_of(program.functions[output[0]]), -words_in(program, output)

    def is_vague(output: Output) -> bool:
        """After an AND with a public word, any bits may be related. Where the export has no other
        work, its refresh is cheaper than those that the readers' first rounds would need."""
        slots = (slot for word in summaries[output[0]].outputs[output[1]] for slot in word or ())
        return not ands_of(program.functions[output[0]]) and any(slot.optional for slot in slots)

    candidates, least = sorted(_fed_back(program), key=rank), Budget(WORK_LIMIT)
    if analysis(chosen := frozenset(candidates), least).open_chain:
        raise EndlessChainError
    if is_closed(needed := frozenset(filter(is_vague, candidates))):
        chosen = needed
    for output in candidates:
        if output in chosen - needed and is_closed(chosen - {output}):
            chosen -= {output}
    return chosen, analysis(chosen, budget := Budget(WORK_LIMIT)), budget


def words_in(program: WordProgram, output: Output) -> int:
    """The secret words of an output, each of which takes a refresh."""
    function = program.functions[output[0]]
    return sum(function.words[index].secret for index in function.outputs[output[1]])


def with_refreshes(program: WordProgram, outputs: Collection[Output]) -> WordProgram:
    """Refresh these outputs in a region of their own, so that the last round is like the others."""
    functions = dict(program.functions)
    for name, function in program.functions.items():
        if not (ports := [port for port in function.outputs if (name, port) in outputs]):
            continue
        words, made = list(function.words), dict(function.outputs)
        span, region = program.circuit.exports[name].span, len(function.region_names)
        for port in ports:
            indices = list(made[port])
            for number, index in enumerate(made[port]):
                if words[index].secret:
                    indices[number] = len(words)
                    words.append(Word(WordOp.REFRESH, (index,), Side.OUTPUT, True, span, region))
            made[port] = tuple(indices)
        names = (*function.region_names, "refresh_outputs")
        functions[name] = replace(function, words=tuple(words), outputs=made, region_names=names)
    return replace(program, functions=functions)


def reasons(program: WordProgram, outputs: Collection[Output]) -> dict[Site, str]:
    found = {}
    for name, function in program.functions.items():
        if ports := [f"'{port}'" for port in function.outputs if (name, port) in outputs]:
            site = Site(program.circuit.exports[name].span, Side.OUTPUT)
            found[site] = f"{' and '.join(ports)} can be fed back, for any number of calls"
    return found


def _fed_back(program: WordProgram) -> list[Output]:
    read = {port for function in program.functions.values() for port in function.inputs}
    return [
        (name, port)
        for name, function in program.functions.items()
        for port in function.outputs
        if port in read and program.circuit.ports[port].secret
    ]
