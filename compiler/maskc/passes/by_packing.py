"""The choices that no estimate is good enough for: each alternative is packed, and priced."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from maskc.ir.words import Word, WordProgram
from maskc.passes.gates.state import loops_to_keep, with_state_in_words
from maskc.passes.layout.place_bits import Placement, placements
from maskc.passes.regions import Plan
from maskc.passes.shares.equal_regions import Grouping
from maskc.passes.words.pack import pack

_CLEAR_GAIN = 0.85
"""The estimates are rough, so the source's own form stays unless another is clearly cheaper."""
_CODE_WEIGHT, _CODE_WEIGHT_FOR_SIZE = 1, 20
"""What a word of code costs, if running it once costs 1."""


def choose_layouts(plan: Plan, price: Callable[[Word], float]) -> Placement:
    """Only packing shows which rounds come out alike, and so how large the code is."""

    def cost(placement: Placement) -> float:
        program = pack(placement)
        return sum(_cost(program, name, _CODE_WEIGHT_FOR_SIZE, price) for name in program.functions)

    return min(placements(plan), key=cost) if plan.small else next(placements(plan))


def choose_state(plan: Plan, blocks: int, price: Callable[[Word], float]) -> Plan:
    """Decide for each export whether to keep the state of its loops in whole words."""
    loops = {
        name: found
        for name, outline in plan.outlines.items()
        # The bits of residues may share no word with others.
        if not (plan.geometry_of(name).natural or plan.circuit.has_residues)
        if (found := loops_to_keep(outline))
    }
    if not loops:
        return plan

    def costs(plan: Plan) -> dict[str, float]:
        program = pack(next(placements(plan)))
        weight = _CODE_WEIGHT_FOR_SIZE if plan.small else _CODE_WEIGHT
        return {name: _cost(program, name, weight, price) for name in program.functions}

    kept = {name: with_state_in_words(plan.outlines[name], loops[name]) for name in loops}
    best, before = plan, costs(plan)
    least = _CLEAR_GAIN * sum(before.values())
    # Lanes that no block uses let a word hold more of the state.
    lanes = min(plan.geometry.lanes, 1 << (blocks - 1).bit_length())
    for geometry in dict.fromkeys((plan.geometry, plan.geometry._replace(lanes=lanes))):
        other = replace(plan, geometry=geometry, outlines=plan.outlines | kept)
        after = costs(other)
        if dearer := {name: plan.outlines[name] for name in kept if after[name] > before[name]}:
            other = replace(other, outlines=other.outlines | dearer)
            after = costs(other) if len(dearer) < len(kept) else before
        if (total := sum(after.values())) < least:
            best, least = other, total
    return best


def _cost(program: WordProgram, name: str, weight: int, price: Callable[[Word], float]) -> float:
    function = program.functions[name]
    groups = dict.fromkeys(group for group, _ in Grouping(function, program.geometry).order)
    code = sum(price(word) for group in groups for word in group.words)
    return sum(map(price, function.words)) + weight * code
