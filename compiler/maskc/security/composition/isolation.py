"""Exports that compute in a field, beside others that the tight rule judges.

A product in a large field is too many ANDs for that rule, and on a multiplier it is no AND at all.
The rule takes the result of a refresh for a new input. So if an export refreshes its outputs, and
all that its products read, they are a circuit of their own, for which the typed rule suffices.
"""

from __future__ import annotations

from dataclasses import replace
from itertools import count

from maskc.ir.words import WordFunction, WordOp, WordProgram
from maskc.security.composition.summary import Slot, Summary
from maskc.security.composition.typed import TypedRule
from maskc.support.budget import Budget


def alone(program: WordProgram, function: WordFunction) -> WordProgram:
    """The function as a program with no feedback, for the typed rule."""
    return replace(program, functions={function.name: replace(function, outputs={})})


def is_isolated(program: WordProgram, function: WordFunction, budget: Budget) -> bool:
    export = program.circuit.exports.get(function.name)  # a region may be judged alone
    if not (export and export.has_fields):
        return False
    words, uses = function.words, function.uses()
    outputs = (word for port in function.outputs.values() for word in port if words[word].secret)
    if any(words[word].op is not WordOp.REFRESH or uses[word] > 1 for word in outputs):
        return False
    unrefreshed: set[int] = set()
    for index, word in enumerate(words):
        is_given = word.op is WordOp.INPUT or not unrefreshed.isdisjoint(word.operands)
        if word.secret and is_given and word.op is not WordOp.REFRESH:
            if word.op.is_gadget:
                return False
            unrefreshed.add(index)
    return not TypedRule(alone(program, function), True, budget).violations()


def isolated_summary(program: WordProgram, function: WordFunction) -> Summary:
    """No AND to attack, and outputs that are as good as fresh."""
    geometry, ports, axes = program.geometry, program.circuit.ports, count()
    read = {port for each in program.functions.values() for port in each.inputs}

    def fresh(port: str) -> list[dict[int, int]]:
        return [
            {slot: next(axes) for slot in range(geometry.slots) if used >> slot & 1}
            for used in geometry.occupancy(program.port_layouts[port])
        ]

    def as_slots(word: int, own: dict[int, int]) -> list[Slot] | None:
        slots = [Slot((own[slot],) if slot in own else (), ()) for slot in range(geometry.slots)]
        return slots if function.words[word].secret else None

    inputs = {port: fresh(port) for port in function.inputs if ports[port].secret}
    outputs = {
        port: list(map(as_slots, words, fresh(port)))
        for port, words in function.outputs.items()
        if ports[port].secret and port in read
    }
    return Summary([], [], inputs, outputs, 0)
