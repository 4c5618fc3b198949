"""Replace the sums of a plan, and note how for the verifier."""

from __future__ import annotations

from dataclasses import replace

from maskc.hardware.registers import Register
from maskc.ir.words import SumShape
from maskc.passes.arithmetic.carry_save import flatten_sums, terms_left
from maskc.passes.arithmetic.pricing import AdderPrices
from maskc.passes.arithmetic.slicing import Choices, with_adders
from maskc.passes.regions import Plan


def lower_sums(plan: Plan, product: float, linear: float) -> Plan:
    """The prices are those of an AND gadget and of an operation on all shares."""
    geometry, exports = plan.geometry, plan.circuit.exports
    if not any(node.gate.is_sum for each in exports.values() for node in each.live_gates.values()):
        return plan
    is_plain = geometry.register == Register() and geometry.lanes == 1
    outlines, sums = dict(plan.outlines), {}
    for name, export in exports.items():
        if left := terms_left(export, outlines[name]):
            own = plan.geometry_of(name)
            prices = AdderPrices(own, product, linear), AdderPrices(own, 1, 1)
            choices = Choices(*prices, processor_bits=geometry.slots if is_plain else 0)
            outlines[name], adders = with_adders(flatten_sums(outlines[name], left), choices)
            public = {index: choices.public_adder(export.nodes[index].width) for index in left}
            sums[name] = {n: SumShape(terms, adders.get(n), public[n]) for n, terms in left.items()}
    return replace(plan, outlines=outlines, sums=sums)
