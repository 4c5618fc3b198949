"""The compiler's rule on transitions: which value may follow which, without lowering the order.

docs/security.md states the conditions and why they hold. The verifier does not use this module, but
states the rule again in `verify.transitions.rule`.

Where the AND is only NI, a share of its result may cost the simulator a share of an operand, and
the operand's own share a second one. So from 3 shares on, two linear values at one index may meet
only if all port words and gadget results that reach one reach the other too. The typed rule has
allowed for a probe on that.
"""

from __future__ import annotations

from collections.abc import Iterator

from maskc.backend.code import Content, Role
from maskc.hardware.registers import Register
from maskc.security.gadgets.transition_probes import Pair, TransitionProbes
from maskc.security.schemes import Design


class Rule:
    def __init__(self, design: Design, register: Register) -> None:
        self.probes = design.transition_probes
        self.order = design.order
        self._lane_bits = register.lane_bits
        self._most_indices = 2 if "paired_pini" in design.of_product else 1
        # An output of a gadget that is only NI may cost a share of its operands at another index.
        self.sums_are_safe = design.of_product != ("ni",) or design.shares == 2

    def always_allows(self, old: Content, new: Content) -> bool:
        """Whether the transition is harmless at any share count, whatever others there are."""
        if old is new or self._is_one_probe(old, new) or old.cells & new.cells:
            return True
        for first, second in self._in_one_gadget(old, new):
            edges = [(role.wire, role.rotation // self._lane_bits) for role in (first, second)]
            if first.probes.costs_one_probe(*edges) or first.probes.in_one_cell(
                first.wire, second.wire
            ):
                return True
        return any(probes.exists(pair) for probes, pair in self.as_transition_probes(old, new))

    def as_transition_probes(
        self, old: Content, new: Content
    ) -> Iterator[tuple[TransitionProbes, Pair]]:
        """Each way to see the transition as the sum of two wires, with their lanes lined up."""
        for first, second in self._in_one_gadget(old, new):
            if not (first.rotation - second.rotation) % self._lane_bits:
                edges = ((role.wire, role.rotation // self._lane_bits) for role in (first, second))
                yield first.probes, first.probes.pair(*edges)

    def _is_one_probe(self, old: Content, new: Content) -> bool:
        """Whether both are functions of linear values that a single probe could see."""
        if old.indices is None or new.indices is None:
            return False
        if (old.indices | new.indices).bit_count() > self._most_indices:
            return False
        if self.sums_are_safe:
            return True
        if old.heads is None or new.heads is None:
            return False
        return old.heads | new.heads in (old.heads, new.heads)

    def _in_one_gadget(self, old: Content, new: Content) -> Iterator[tuple[Role, Role]]:
        for use in old.roles.keys() & new.roles.keys():
            yield from ((first, second) for first in old.roles[use] for second in new.roles[use])
