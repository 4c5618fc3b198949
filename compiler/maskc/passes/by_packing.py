"""The choices that no estimate is good enough for: each alternative is packed, and priced."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from maskc.ir.words import Geometry, Word, WordProgram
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


def choose_lanes(plan: Plan, blocks: int, price: Callable[[Word], float]) -> Plan:
    """Decide whether the lanes that no block uses go to linear gates wider than the ANDs."""
    # The bits of residues may share no word with others.
    if plan.geometry.natural or plan.circuit.has_residues:
        return plan
    wide = replace(plan, geometry=_with_fewest_lanes(plan.geometry, blocks))
    if _operations(wide) >= _CLEAR_GAIN * _operations(plan):
        return plan
    return min(plan, wide, key=lambda each: sum(_costs(each, price).values()))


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
    kept = {name: with_state_in_words(plan.outlines[name], loops[name]) for name in loops}
    best, before = plan, _costs(plan, price)
    least = _CLEAR_GAIN * sum(before.values())
    # Lanes that no block uses let a word hold more of the state.
    for geometry in dict.fromkeys((plan.geometry, _with_fewest_lanes(plan.geometry, blocks))):
        other = replace(plan, geometry=geometry, outlines=plan.outlines | kept)
        after = _costs(other, price)
        if dearer := {name: plan.outlines[name] for name in kept if after[name] > before[name]}:
            other = replace(other, outlines=other.outlines | dearer)
            after = _costs(other, price) if len(dearer) < len(kept) else before
        if (total := sum(after.values())) < least:
            best, least = other, total
    return best


def _with_fewest_lanes(geometry: Geometry, blocks: int) -> Geometry:
    return geometry._replace(lanes=min(geometry.lanes, 1 << (blocks - 1).bit_length()))


def _operations(plan: Plan) -> int:
    """Those on secret words, without the rewiring that only packing shows."""
    return sum(
        plan.geometry.words_for(node.width) * max(1, len(node.operands) - 1)
        for outline in plan.outlines.values()
        for node in outline.export.live_gates.values()
        if node.secret
    )


def _costs(plan: Plan, price: Callable[[Word], float]) -> dict[str, float]:
    program = pack(next(placements(plan)))
    weight = _CODE_WEIGHT_FOR_SIZE if plan.small else _CODE_WEIGHT
    return {name: _cost(program, name, weight, price) for name in program.functions}


def _cost(program: WordProgram, name: str, weight: int, price: Callable[[Word], float]) -> float:
    function = program.functions[name]
    groups = dict.fromkeys(group for group, _ in Grouping(function, program.geometry).order)
    code = sum(price(word) for group in groups for word in group.words)
    return sum(map(price, function.words)) + weight * code
