"""Order a task's words so that few values have to leave the registers.

A gadget needs every register, so linear work is gathered into runs between gadgets. A run is then
done for one share after another, and only one share's values compete for registers.
"""

from __future__ import annotations

from bisect import insort
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from networkx.utils import UnionFind

from maskc.ir.words import Side, Word, WordOp

_STANDING_ALONE = (Side.OUTPUT, Side.REVEAL, Side.REGION, Side.INPUT)
_GREEDY_LIMIT = 600
"""Longer runs are not worth the quadratic search."""


def order_words(words: Sequence[Word], registers: int, by_strands: bool) -> list[list[int]]:
    """Groups to run in turn: a run of linear words, or a gadget.

    A product or a pair comes with its refreshes, and any gadget with its results.
    """
    reveals = any(
        word.op is WordOp.REVEAL for word in words
    )  # so not all public words can be first
    strands = _strands(words) if by_strands and not reveals else []
    if not strands:
        return _by_level(words, list(range(len(words))), registers)
    levels = (_by_level(words, strand, registers) for strand in strands)
    return [group for groups in levels for group in _eagerly(words, groups)]


def order_unmasked(words: Sequence[Word], registers: int) -> list[int]:
    """With one share, a product is an operation like any other."""
    run = [index for index, word in enumerate(words) if word.op is not WordOp.INPUT]
    return _best_order(words, run, registers)


def _eagerly(words: Sequence[Word], groups: list[list[int]]) -> Iterator[list[int]]:
    """Linear words follow the last gadget that they need, which frees that one's registers."""
    turn: dict[int, int] = {}
    runs: dict[int, list[int]] = defaultdict(list)
    gadgets = [group for group in groups if words[group[0]].op.is_gadget]
    turn.update((index, number) for number, group in enumerate(gadgets, 1) for index in group)
    for index in (index for group in groups for index in group if index not in turn):
        turn[index] = max((turn.get(operand, 0) for operand in words[index].operands), default=0)
        runs[turn[index]].append(index)
    for number, gadget in enumerate([[], *gadgets]):
        yield from filter(None, (gadget, runs[number]))


def _strands(words: Sequence[Word]) -> list[list[int]]:
    """Split the words into strands: groups of gadgets that have no secret ancestor in common.

    One is finished before the next begins, so its values stay in registers. Public words come
    first, and words that join strands last. Empty unless there are several.
    """
    related: UnionFind[int] = UnionFind()
    needed = {n for n, word in enumerate(words) if word.op.is_gadget or word.op is WordOp.RESULT}
    for index in reversed(range(len(words))):
        if index in needed:
            operands = [operand for operand in words[index].operands if words[operand].secret]
            needed.update(operands)
            related.union(index, _first_of_unit(words, index), *operands)
    strand_of = {index: related[index] for index in sorted(needed)}
    if len(set(strand_of.values())) < 2:
        return []
    strands: dict[int, list[int]] = {}
    public: list[int] = []
    last: list[int] = []
    for index, word in enumerate(words):
        around = {strand_of.get(operand) for operand in word.operands if words[operand].secret}
        # A rotation stays with the mask that keeps it in its lane.
        masked = word.op is WordOp.ROTATE and words[word.operands[0]].op is WordOp.MASK
        follows = index not in strand_of and (masked or word.op in (WordOp.XOR, WordOp.FLIP))
        if follows and len(around) == 1 and (only := around.pop()) is not None:
            strand_of[index] = only
        if index in strand_of:
            strands.setdefault(strand_of[index], []).append(index)
        else:
            (last if word.secret else public).append(index)
    return [public, *strands.values(), last]


def _by_level(words: Sequence[Word], strand: list[int], registers: int) -> list[list[int]]:
    """Alternate between runs of linear words and the products of one multiplicative depth."""
    depth = [0] * len(words)
    linear: dict[int, list[int]] = defaultdict(list)
    products: dict[int, dict[int, list[int]]] = defaultdict(dict)
    refreshed: set[int] = set()
    for index in strand:
        word = words[index]
        level = depth[index] = max((depth[operand] for operand in word.operands), default=0)
        if word.op is WordOp.RESULT:
            products[level - 1][word.operands[0]].append(index)
        elif word.op in (WordOp.BILINEAR, WordOp.MODULAR):
            for refresh in sorted(
                {o for o in word.operands if words[o].refreshes_operand} - refreshed
            ):
                refreshed.add(refresh)
                depth[refresh] = level
                products[level][refresh] = [refresh]
            products[level][index] = [index]
            depth[index] += 1
        elif word.op in (WordOp.PRODUCT, WordOp.QUADRATIC):
            before = {o for o in word.operands if words[o].refreshes_operand} - refreshed
            refreshed |= before
            for refresh in before:  # others that share it come no earlier
                depth[refresh] = level
            group = products[level].setdefault(_first_of_unit(words, index), [])
            group[:] = sorted((*group, *before, index))
            depth[index] += 1
        elif word.op is WordOp.REFRESH and word.value in _STANDING_ALONE:
            products[level][index] = [index]
            depth[index] += word.value != Side.OUTPUT
        elif word.op is WordOp.REVEAL and not words[word.operands[0]].op.is_gadget:
            products[level][index] = [index]  # it reads all shares, so it follows their run
            depth[index] += 1
        elif word.op is WordOp.REFRESH and word.value == Side.RESULT:
            product = word.operands[0]
            products[level - 1][_first_of_unit(words, product)].append(index)
        elif word.op not in (WordOp.INPUT, WordOp.REFRESH):
            linear[level].append(index)
    groups = []
    for level in range(max(depth, default=0) + 1):
        if run := linear[level]:
            groups.append(_best_order(words, run, registers))
        groups += products[level].values()
    return groups


def _best_order(words: Sequence[Word], run: list[int], registers: int) -> list[int]:
    orders = [run, _depth_first(words, run)]
    if len(run) <= _GREEDY_LIMIT:
        orders.append(_greedy(words, run, registers))
    return min(orders, key=lambda order: _traffic(words, order, registers))


def _first_of_unit(words: Sequence[Word], index: int) -> int:
    return index - 1 if words[index].paired else index


def _depth_first(words: Sequence[Word], run: list[int]) -> list[int]:
    """Finish one result before starting on the next."""
    waiting = set(run)
    read = {operand for index in run for operand in words[index].operands}
    stack = [index for index in reversed(run) if index not in read]
    order = []
    while stack:
        if missing := [o for o in words[stack[-1]].operands if o in waiting]:
            stack.append(missing[0])
        elif (index := stack.pop()) in waiting:
            waiting.remove(index)
            order.append(index)
    return order


def _greedy(words: Sequence[Word], run: list[int], registers: int) -> list[int]:
    """Take the word that loads the fewest operands and retires the most, then the freshest."""
    position = {index: number for number, index in enumerate(run)}
    readers: dict[int, list[int]] = defaultdict(list)
    for index in run:
        for operand in words[index].operands:
            readers[operand].append(index)
    uses = Counter({operand: len(found) for operand, found in readers.items()})
    missing = {index: sum(o in position for o in words[index].operands) for index in run}
    ready = [index for index in run if not missing[index]]
    touched: dict[int, int] = {}
    order: list[int] = []

    def cost(index: int) -> tuple[int, int]:
        operands = words[index].operands
        loads = sum(touched.get(o, -registers) <= len(order) - registers for o in operands)
        retired = sum(uses[operand] == 1 for operand in operands) + (uses[index] == 0)
        return loads - retired, -max((touched.get(o, -1) for o in operands), default=0)

    while ready:
        ready.remove(best := min(ready, key=cost))
        uses.subtract(words[best].operands)
        touched.update(dict.fromkeys((best, *words[best].operands), len(order)))
        order.append(best)
        for reader in readers[best]:
            missing[reader] -= 1
            if not missing[reader]:
                insort(ready, reader, key=position.__getitem__)
    return order


def _traffic(words: Sequence[Word], order: list[int], registers: int) -> int:
    """Estimate the spills of an order by Belady's rule. A rotation takes no register."""

    def held(index: int) -> int:
        return words[index].operands[0] if words[index].op is WordOp.ROTATE else index

    steps = [i for i in order if words[i].op is not WordOp.ROTATE]
    uses: dict[int, list[int]] = defaultdict(list)
    for position in reversed(range(len(steps))):
        for operand in words[steps[position]].operands:
            uses[held(operand)].append(position)
    live: set[int] = set()
    evictions = 0
    for index in steps:
        operands = [held(operand) for operand in words[index].operands]
        for operand in operands:
            uses[operand].pop()
        live = {value for value in (*live, *operands, index) if uses[value]}
        while len(live) > registers:
            live.remove(max(live, key=lambda value: (uses[value][-1], value)))
            evictions += 1
    return evictions
