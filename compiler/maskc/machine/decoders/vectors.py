"""What NEON instructions do to symbols, after the Arm Architecture Reference Manuals.

A value is as wide as the build's registers. If those are D registers, a Q operand is two values.
If they are Q registers, a D operand is a value whose upper half is empty.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, partial

from maskc.hardware.multipliers import LOW_NIBBLES, VECTOR_BITS, Multiplier, nibble_table
from maskc.logic.bits import repeated
from maskc.logic.routing import NONE, Routing, routing, summands
from maskc.machine.objections import MASKING, NotModelled, Objection
from maskc.machine.symbolic.core import HALF_UP, Core, Step, describe, side_by_side, split_halves
from maskc.machine.symbolic.graph import LEFTOVER, Graph, Value
from maskc.machine.symbolic.memory import Held
from maskc.machine.symbolic.transitions import Terms
from maskc.security.gadgets.netlist import PRODUCTS
from maskc.security.storage import LOAD_BUS, MEMORY, OPERANDS, REGISTERS, RESULT, STORE_BUS

D, Q = 64, 128

Cells = tuple[int, ...]
"""The D registers of an operand."""
_Compute = Callable[[Core, list[list[Value]]], list[Value]]
_Plan = tuple[tuple[tuple[int, int, Routing], ...], ...]
"""For each value of a result: which value of which operand goes into it, and how."""
_Origin = tuple[int, int] | None
"""An operand and one of its bits."""

_LATCHES = [(f"neon {position} low", f"neon {position} high") for position in range(3)]
"""Of one kind of storage: for each operand, one for each part that a probe sees."""
_LOGIC: dict[str, Callable[..., Value]] = {
    "eor": lambda graph, ones, a, b: graph.xor(a, b),
    "and": lambda graph, ones, a, b: graph.and_(a, b),
    "orr": lambda graph, ones, a, b: a if a == b else graph.or_(a, b),
    "bic": lambda graph, ones, a, b: graph.and_(a, graph.xor(b, ones)),
    "orn": lambda graph, ones, a, b: graph.or_(a, graph.xor(b, ones)),
    "mvn": lambda graph, ones, a: graph.xor(a, ones),
    "mov": lambda graph, ones, a: a,
}


def operation(
    name: str, element: int, amount: int | None, target: Cells, sources: list[Cells], bits: int
) -> Step:
    """`name` is the AArch32 mnemonic less its v, `element` is in bits, `amount` the immediate."""
    if name == "tbl":
        return _instruction(target, sources, partial(_look_up, sources[1]))
    if name in ("sli", "sri", "sra", "bit", "bif", "bsl"):
        sources = [target, *sources]
    if name == "eor" and len(sources) == 2 and sources[0] == sources[1]:
        return _instruction(target, sources, None)
    width = D * len(target)
    return _instruction(target, sources, _meaning(name, element, amount, width, len(sources), bits))


def product(multipliers: Sequence[Multiplier], target: Cells, sources: list[Cells]) -> Step:
    """A carry-less product. A widening one has a multiplier for lower halves and one for upper."""
    return _instruction(target, sources, partial(_multiply, multipliers, sources))


def to_core(targets: list[int], cell: int) -> Step:
    """A move to general registers. The bits have no model there, so computing with them fails."""

    def step(core: Core) -> None:
        if not (taint := core.graph.taint(core.d[cell])):
            raise NotModelled
        for target in targets:
            core.set(target, f"{describe(taint)} that has left its vector register")
        core.graph.note_escape()

    return step


def _meaning(
    name: str, element: int, amount: int | None, width: int, count: int, bits: int
) -> _Compute:
    ones = (1 << min(width, bits)) - 1
    if name in ("mov", "mvn") and amount is not None and element:
        constant = repeated(amount % (1 << element), element, min(width, bits))
        if name == "mvn":
            constant ^= ones
        return lambda *_: [constant] * -(-width // bits)
    if name in _LOGIC and amount is None and count:
        logic = _LOGIC[name]
        return lambda core, given: [logic(core.graph, ones, *p) for p in zip(*given, strict=True)]
    if name in ("bit", "bif", "bsl"):
        order = {"bit": (2, 1, 0), "bif": (2, 0, 1), "bsl": (0, 1, 2)}[name]
        return lambda core, given: [
            _select(core, ones, *parts) for parts in zip(*(given[n] for n in order), strict=True)
        ]
    if name in ("add", "sub", "mul"):
        return _refuse
    plan = _plan(_origins(name, element, amount, width), bits)
    if name == "sra":
        return lambda core, given: list(map(core.add, given[0], _follow(core, plan, given[1:])))
    return lambda core, given: _follow(core, plan, given)


def _origins(name: str, element: int, amount: int | None, width: int) -> list[_Origin]:
    """For an instruction that only moves bits: where each bit of its result comes from."""
    if name in ("rev16", "rev32", "rev64") and element:
        return [(0, bit ^ int(name[3:]) - element) for bit in range(width)]
    if name in ("movn", "shrn") and element:
        size = element // 2
        shifted = amount or 0
        return [(0, bit // size * element + bit % size + shifted) for bit in range(width)]
    if name == "rbit":
        return [(0, bit ^ 7) for bit in range(width)]
    if name in ("uzp1", "uzp2", "zip1", "zip2") and element:
        count = width // element
        second = int(name[-1]) - 1
        taken = (
            divmod(2 * n + second, count) if name[0] == "u" else (n % 2, (n + second * count) // 2)
            for n in range(count)
        )
        return [(source, n * element + bit) for source, n in taken for bit in range(element)]
    if amount is None or not element:
        raise NotModelled
    if name == "ext":
        return [divmod(bit + amount * element, width) for bit in range(width)]
    if name not in ("shl", "shr", "sli", "sri", "sra"):
        raise NotModelled
    distance = -amount if name in ("shl", "sli") else amount
    stays = [0 <= bit % element + distance < element for bit in range(width)]
    if name in ("sli", "sri"):  # the target is operand 0, and fills the gaps
        return [(1, bit + distance) if stays[bit] else (0, bit) for bit in range(width)]
    return [(0, bit + distance) if stays[bit] else None for bit in range(width)]


def _plan(origins: Sequence[_Origin], bits: int) -> _Plan:
    plan = []
    for start in range(0, len(origins), bits):
        parts: dict[tuple[int, int], list[int]] = {}
        for bit, origin in enumerate(origins[start : start + bits]):
            if origin:
                sources = parts.setdefault((origin[0], origin[1] // bits), [NONE] * bits)
                sources[bit] = origin[1] % bits
        plan.append(tuple((*key, routing(sources)) for key, sources in parts.items()))
    return tuple(plan)


def _follow(core: Core, plan: _Plan, given: list[list[Value]]) -> list[Value]:
    graph = core.graph
    return [graph.sum(graph.route(given[n][part], how) for n, part, how in parts) for parts in plan]


def _look_up(cells: Cells, core: Core, given: list[list[Value]]) -> list[Value]:
    """`tbl`: a linear map of symbolic bytes by a constant table, or a shuffle by constants."""
    graph = core.graph
    table = given[0][0]
    index = given[1][0]
    if graph.bytewise and isinstance(table, int) and not isinstance(index, int):
        # Both halves of the result are then one node, as they are after any other instruction.
        whole = _around(core, cells[0])
        if len(cells) == 2 or graph.possible(whole) & ~LOW_NIBBLES:
            return [_linear_lookup(graph, table, index)]
        return [split_halves(_linear_lookup(graph, table, whole))[cells[0] % 2]]
    parts = (core.number(part, "the index of a table lookup") for part in given[1])
    indices = sum(part << D * n for n, part in enumerate(parts)).to_bytes(8 * len(cells), "little")
    return _follow(core, _table_plan(indices, len(given[0]) * graph.bits, graph.bits), given)


def _linear_lookup(graph: Graph, table: int, index: Value) -> Value:
    """Only a linear map takes shares to shares, and an index beyond the table would give zero."""
    if graph.possible(index) & ~LOW_NIBBLES:
        raise Objection(MASKING, "it looks up bytes that may lie beyond the table")
    if (key := (table, index)) not in graph.remembered:
        graph.remembered[key] = graph.sum(graph.route(index, how) for how in _as_routings(table))
    return graph.remembered[key]


@cache
def _as_routings(table: int) -> list[Routing]:
    columns = tuple(table >> (8 << bit) & 0xFF for bit in range(4))
    if nibble_table(columns) != table:
        raise Objection(MASKING, "it looks up a table that is no linear map")
    return summands(
        [bit & ~7 | n for n in range(4) if columns[n] >> bit % 8 & 1] for bit in range(VECTOR_BITS)
    )


def _multiply(
    multipliers: Sequence[Multiplier], sources: list[Cells], core: Core, given: list[list[Value]]
) -> list[Value]:
    """A gadget's operands are whole registers, of which a widening product takes one half."""
    if not core.graph.bytewise:
        return _refuse(core, given)
    (a,), (b,) = given
    multiplier = multipliers[0]
    if multipliers[1:] and (half := sources[0][0] % 2) == sources[1][0] % 2:
        a, b = (_around(core, cell) for (cell,) in sources)
        multiplier = multipliers[half]
    return [core.graph.multiply(PRODUCTS[multiplier], a, b)]


def _around(core: Core, cell: int) -> Value:
    """The value of the Q register around a D register. A half that is not usable counts as 0."""
    _unite(core, (cell & ~1, cell | 1))
    halves = core.d[cell & ~1], core.d[cell | 1]
    return _joined(core, *(0 if isinstance(half, str) else half for half in halves))


def _unite(core: Core, cells: Cells) -> None:
    """Make halves that were computed apart into one node, which can be a gadget's operand."""
    graph = core.graph
    low = core.d[cells[0]]
    high = core.d[cells[-1]]
    if graph.bytewise and isinstance(low, tuple) and isinstance(high, tuple) and low[0] != high[0]:
        if (low, high) not in graph.remembered:
            graph.remembered[low, high] = _joined(core, low, high)
        core.d[cells[0]], core.d[cells[-1]] = split_halves(graph.remembered[low, high])


@cache
def _table_plan(indices: bytes, table_bits: int, bits: int) -> _Plan:
    sources = (8 * byte + bit for byte in indices for bit in range(8))
    return _plan([(0, source) if source < table_bits else None for source in sources], bits)


def _select(core: Core, ones: int, choice: Value, if_set: Value, if_clear: Value) -> Value:
    graph = core.graph
    return graph.xor(graph.and_(if_set, choice), graph.and_(if_clear, graph.xor(choice, ones)))


def _refuse(core: Core, given: list[list[Value]]) -> list[Value]:
    core.refuse_unmodelled([value for operand in given for value in operand])


def _instruction(target: Cells, sources: list[Cells], compute: _Compute | None) -> Step:
    """With no `compute`, the instruction clears its target whatever the sources hold."""
    if len(sources) > len(_LATCHES) or any(len(cells) > 2 for cells in (target, *sources)):
        raise NotModelled

    def step(core: Core) -> None:
        if compute and core.graph.bytewise:
            for source in sources:
                _unite(core, source)
        held = [_held(core, source) for source in sources]
        results: Sequence[Held]
        if compute is None:
            results = list(map(core.cleared, held[0]))
        elif core.graph.bits == D:
            results = compute(core, [list(map(core.value, halves)) for halves in held])
            for halves in (*held, results):
                _note_pair(core, halves[0], halves[-1])
        else:
            [whole] = compute(core, [[_joined(core, *halves)] for halves in held])
            results = split_halves(whole)[: len(target)]
        if core.transitions:
            for position, halves in enumerate(held):
                _latch(core, OPERANDS, position, core.probed(halves))
        _write(core, target, results, RESULT)

    return step


def _joined(core: Core, low: Held, high: Held = 0) -> Value:
    if isinstance(low, tuple) and isinstance(high, tuple) and low[0] == high[0]:  # as is usual
        return core.graph.routed(low[0], side_by_side(low[1], high[1]))
    return core.graph.xor(core.value(low), core.graph.route(core.value(high), HALF_UP))


def _held(core: Core, cells: Cells) -> Sequence[Held]:
    return (core.d[cells[0]], core.d[cells[1]]) if len(cells) == 2 else (core.d[cells[0]],)


def _latch(core: Core, storage: str, position: int, probed: list[Terms]) -> None:
    assert core.transitions
    low, high = _LATCHES[position]
    core.transitions.latch(storage, low, probed[0])
    if len(probed) == 2:
        core.transitions.latch(storage, high, probed[1])


def _note_pair(core: Core, low: Held, high: Held) -> None:
    """Record two secret nodes that lie in one Q register, for the masking check to judge."""
    if isinstance(low, tuple) and isinstance(high, tuple):
        if low[0] != high[0] and core.graph.taint(low) and core.graph.taint(high):
            core.half_pairs.setdefault((low[0], high[0]), core.graph.now)
    elif core.graph.taint(low) and core.graph.taint(high):  # one is a `Leftover`
        raise Objection(MASKING, f"it puts a share beside {LEFTOVER}")


def _write(core: Core, cells: Cells, values: Sequence[Held], through: str) -> None:
    """The values pass the latch or bus `through` on their way."""
    probed = core.probed(values) if core.transitions else []
    if probed:
        _latch(core, through, 0, probed)
    if len(cells) == 1 and core.architecture.zeroes_upper:
        cells, values = (cells[0], cells[0] + 1), (values[0], 0)
        probed = core.probed(values)
    if core.transitions:
        core.overwrite(REGISTERS, _held(core, cells), probed)
    first, last = cells[0], cells[-1]
    core.d[first], core.d[last] = values[0], values[-1]
    if core.graph.lane_bits == Q:  # a probe sees both halves, however they came to be there
        _note_pair(core, core.d[first & ~1], core.d[first | 1])
        if last > first | 1:
            _note_pair(core, core.d[last & ~1], core.d[last | 1])


@cache
def _broadcast(bits: int, period: int) -> Routing:
    return routing(bit % period if bit < D else NONE for bit in range(bits))


def load(core: Core, cells: Cells, address: int, size: int) -> None:
    """Load `size` bytes, repeated if the cells take more."""
    values: list[Held]
    if size < 8 * len(cells):
        element = core.value(core.memory.load(address, size, core.sp))
        values = [core.graph.route(element, _broadcast(core.graph.bits, 8 * size))] * len(cells)
    elif len(cells) == 2 and (whole := core.memory.load_whole(address, core.graph.bits)):
        values = [*split_halves(whole)]
    else:
        values = [core.memory.load(address, 8, core.sp)]
        if len(cells) == 2:
            values.append(core.memory.load(address + 8, 8, core.sp))
    _write(core, cells, values, LOAD_BUS)


def store(core: Core, cells: Cells, address: int, size: int) -> None:
    """Store the first `size` bytes. A lone element is taken to bring its half onto the bus."""
    if core.graph.bytewise:
        _unite(core, cells)
    values, memory, size = _held(core, cells), core.memory, min(size, 8)
    if core.transitions:
        _latch(core, STORE_BUS, 0, probed := core.probed(values))
        old = [memory.old(address, size)]
        if len(cells) == 2:
            old.append(memory.old(address + 8, size))
        core.overwrite(MEMORY, old, probed)
    for value in values:
        memory.store(address, size, value, core.sp)
        address += 8
