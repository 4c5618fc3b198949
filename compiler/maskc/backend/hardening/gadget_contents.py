"""What each value of a block with gadgets is, in the terms of the rule on transitions."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator
from functools import reduce
from itertools import count
from operator import or_
from typing import NamedTuple

from maskc.backend.code import Content, Role
from maskc.backend.hardening.contents import UNKNOWN, ZERO, Contents, Known
from maskc.backend.hardening.masks import Cover, Share, is_hidden
from maskc.backend.hardening.rule import Rule
from maskc.ir.shares import SPILL, Block, BlockKind, GadgetUse, Place, ShareOp, Step
from maskc.logic.bits import rotate_right
from maskc.security.gadgets.catalogue import GADGETS, SECH
from maskc.security.gadgets.transition_probes import TransitionProbes
from maskc.security.schemes import SUMMED_SHARES


class _Root(NamedTuple):
    """What is known of a step that is not just a rotation of another."""

    indices: int | None = None
    heads: int | None = None
    dependence: Cover | None = None


class GadgetContents(Contents):
    def __init__(
        self, block: Block, rule: Rule, shares: int, public: Collection[str], masks: bool = True
    ) -> None:
        """Without `masks`, the block's own masks are not relied on to hide a transition."""
        super().__init__(block, public)
        self.dependences: dict[Content, Cover] = {}
        """How each content depends on the block's own masks. It is filled only at two shares."""
        self._register = block.register
        self._rule = rule
        self._shares = shares
        self._tracks_masks = masks and shares == 2
        self._heads = (1 << number for number in count())
        self._rotations: list[tuple[int, int]] = []
        """For each step: its root, and by how many bits that is rotated right."""
        self._roots: dict[int, _Root] = {}
        """The roots that are not public."""
        self._roles: dict[int, dict[int, list[Role]]] = defaultdict(lambda: defaultdict(list))
        self._cells: dict[int, set[Hashable]] = defaultdict(set)
        self._made: dict[tuple[int, int], Content] = {}
        self._halves: dict[tuple[Content, bool], Content] = {}
        self._analyse()

    def _unread(self, place: Place) -> Content:
        """A place only ever holds shares of one index."""
        if place.area == SPILL or self._block.kind is not BlockKind.SHARES:
            return UNKNOWN
        return self.earlier_share(self._index_at(place))

    def earlier_share(self, index: int) -> Content:
        return self._new(1 << index, None, Cover(Share(index, {})))

    def half(self, content: Known, upper: bool) -> Known:
        if content is None or content in (ZERO, UNKNOWN):
            return content
        if (content, upper) not in self._halves:
            indices = self._turned(content.indices, self._register.bits // 2 if upper else 0)
            self._halves[content, upper] = self._part(indices, content.heads, [content])
        return self._halves[content, upper]

    def is_harmless(self, old: Content, new: Content) -> bool:
        if self._rule.always_allows(old, new):
            return True
        if any(
            pair in probes.recorded for probes, pair in self._rule.as_transition_probes(old, new)
        ):
            return True
        dependences = self.dependences
        return (
            old in dependences
            and new in dependences
            and is_hidden(dependences[old], dependences[new])
        )

    def _temporary(self, sources: list[Content]) -> Content:
        if not all(source.heads for source in sources):
            return Content()
        indices = reduce(or_, (source.indices or 0 for source in sources))
        return self._part(indices, reduce(or_, (each.heads or 0 for each in sources)), sources)

    def _part(self, indices: int | None, heads: int | None, of: list[Content]) -> Content:
        """The content of a temporary that is computed from `of`, on the way to a step."""
        shares = _added(map(self.dependences.get, of))
        if not (indices and heads and len(shares) == len(of)):
            return Content(indices, heads)
        masks = {gadget: None for share in shares for gadget in share.masks}
        return self._new(indices, heads, Cover(Share(indices.bit_length() - 1, masks)))

    def _new(self, indices: int | None, heads: int | None, dependence: Cover | None) -> Content:
        content = Content(indices, heads)
        if dependence and self._tracks_masks:
            self.dependences[content] = dependence
        return content

    def _of_step(self, step: int, rotation: int) -> Known:
        root, bits = self._rotations[step][0], self._register.bits
        rotation = (rotation + self._rotations[step][1]) % bits
        if root not in self._roots:
            return None
        if (root, rotation) not in self._made:
            indices, heads, dependence = self._roots[root]
            dependence = dependence and self._rotated(dependence, rotation)
            content = self._new(self._turned(indices, rotation), heads, dependence)
            content.roles = {
                use: tuple(r._replace(rotation=(r.rotation + rotation) % bits) for r in roles)
                for use, roles in self._roles[root].items()
            }
            content.cells = frozenset(self._cells[root])
            self._made[root, rotation] = content
        return self._made[root, rotation]

    def _turned(self, indices: int | None, rotation: int) -> int | None:
        turn = rotation // self._register.lane_bits
        return indices and rotate_right(indices, -turn, self._shares)

    def _rotated(self, dependence: Cover, rotation: int) -> Cover:
        if not rotation:
            return dependence
        turn, within = divmod(rotation, self._register.lane_bits)

        def moved(share: Share) -> Share:
            share = share.rotated(within, self._register.lane_bits)
            return share._replace(number=(share.number + turn) % self._shares)

        support = tuple(map(moved, dependence.support))
        return dependence._replace(
            added=dependence.added and moved(dependence.added), support=support
        )

    def _index_at(self, place: Place) -> int:
        return 0 if self._register.packed else place.offset // self._register.bytes % self._shares

    def _analyse(self) -> None:
        steps, (bits, lane_bits) = self._block.steps, self._register
        inside = {index for use in self._block.gadgets for index in use.steps}
        partial_reveals = self._block.partial_reveals
        if self._block.kind is BlockKind.OPAQUE:
            inside.update(range(len(steps)))
        ends = {use.steps.stop - 1: n for n, use in enumerate(self._block.gadgets) if use.steps}
        for index, step in enumerate(steps):
            if step.op is ShareOp.ROTATE and (index in inside or lane_bits == bits):
                root, rotation = self._rotations[step.operands[0]]
                self._rotations.append((root, (rotation + step.value) % bits))
            else:
                self._rotations.append((index, 0))
                if step.op is not ShareOp.CONSTANT:
                    root_of = _Root() if index in inside else self._linear(step)
                    if root_of and self._shares == SUMMED_SHARES and index in partial_reveals:
                        # But for the value that is revealed, it is the third share.
                        root_of = root_of._replace(indices=1 << SUMMED_SHARES - 1)
                    if root_of:
                        self._roots[index] = root_of
            if index in ends:
                use = self._block.gadgets[ends[index]]
                (self._bilinear if use.cells else self._gadget)(ends[index], use)

    def _root_of(self, step: int) -> _Root | None:
        index, rotation = self._rotations[step]
        root = self._roots.get(index)
        return root and root._replace(
            dependence=root.dependence and self._rotated(root.dependence, rotation)
        )

    def _linear(self, step: Step) -> _Root | None:
        if step.op is ShareOp.LOAD and step.place and step.place.area not in self._public:
            if self._block.kind is BlockKind.ONE_SHARE:
                return _Root(1, 1, Cover(Share(0, {})))
            index = self._index_at(step.place)
            return _Root(1 << index, next(self._heads), Cover(Share(index, {})))
        if step.op is ShareOp.DECLASSIFY:
            return None
        if not (given := list(filter(None, map(self._root_of, step.operands)))):
            return None
        dependence = None
        if self._tracks_masks:
            added = reduce(Share.added, _added(root.dependence for root in given))
            dependence = Cover(added if step.op is ShareOp.XOR else added.scrambled())
        return _Root(given[0].indices, reduce(or_, (root.heads or 0 for root in given)), dependence)

    def _bilinear(self, number: int, use: GadgetUse) -> None:
        for cell, steps in use.cells.items():
            for step in steps:
                self._cells[self._rotations[step][0]].add((number, cell))
        head = next(self._heads)
        for position, step in enumerate(use.results):
            result, index = divmod(position, self._shares)
            # Each result has a mask of its own, which a number that no gadget has stands for.
            mask = -1 - use.results[self._shares * result]
            self._roots[step] = _Root(1 << index, head, Cover(Share(index, {mask: 1})))

    def _gadget(self, number: int, use: GadgetUse) -> None:
        probes, head = self._rule.probes(GADGETS.get(use.name, SECH)), next(self._heads)
        for step, wire in self._wires(use, probes):
            root, rotation = self._rotations[step]
            self._roles[root][number].append(Role(probes, wire, -rotation))
            if step in use.steps and step in self._roots:
                support = probes.support((wire, 0))
                dependence = (
                    self._dependence(number, use, probes, wire) if self._tracks_masks else None
                )
                self._roots[step] = _Root(
                    reduce(or_, support) if support else None, None, dependence
                )
        for index, step in enumerate(use.results):
            self._roots[step] = _Root(1 << index, head, Cover(Share(index, {number: 1})))

    def _wires(self, use: GadgetUse, probes: TransitionProbes) -> Iterator[tuple[int, int]]:
        """Match each step of a gadget with its wire, by going back from the results."""
        pending = list(zip(use.results, probes.netlist.outputs, strict=True))
        seen = set(pending)
        while pending:
            yield (found := pending.pop())
            edges = probes.netlist.edges[found[1]]
            for step, (wire, turn) in zip(
                self._block.steps[found[0]].operands, edges, strict=False
            ):
                child = self._block.steps[step].operands[0] if turn else step, wire
                if child not in seen:
                    pending.append(child)
                    seen.add(child)

    def _dependence(
        self, number: int, use: GadgetUse, probes: TransitionProbes, wire: int
    ) -> Cover:
        support = probes.support((wire, 0))
        shares = [
            share._replace(number=index)
            for position, operand in enumerate(use.operands)
            for index in range(self._shares)
            if support is None or support[position] >> index & 1
            if (root := self._root_of(operand[index % len(operand)]))
            for share in _added([root.dependence])
        ]
        if support is None:
            return Cover(None, tuple(shares), number, probes.is_blinded(wire))
        return Cover(None, tuple(shares))


def _added(dependences: Iterable[Cover | None]) -> list[Share]:
    return [each.added for each in dependences if each and each.added]
