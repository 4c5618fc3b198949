"""A circuit: gates on words of any width, with all wiring resolved to single bits.

Shifts, slices, permutations and transpositions are no gates here. They only decide which bits a
gate's operand is made of, which leaves the layout free to make them cheap. Loops and calls are
unrolled, and `Scope` records which gates each one made, so that they can be rolled up again.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property, lru_cache, reduce
from itertools import chain
from math import prod
from operator import xor
from typing import NamedTuple

from maskc.hardware.multipliers import Product, is_sliced
from maskc.ir.modular import Operation
from maskc.logic.binary_fields import Field
from maskc.logic.network import Network
from maskc.options import NetlistOptions
from maskc.support.source import Source, Span

Bits = tuple[int, ...]
"""Wires, least significant first. Each is `ZERO`, `ONE` or an output bit of a node."""

ZERO, ONE = 0, 1
_INDEX_BITS = 20
MAX_WIDTH = 1 << _INDEX_BITS


@lru_cache(maxsize=4096)  # passes ask for those of the same gates again and again
def bits_of(node: int, width: int) -> Bits:
    first = (node + 1) << _INDEX_BITS
    return tuple(range(first, first + width))


def node_of(bit: int) -> int:
    return (bit >> _INDEX_BITS) - 1


def index_of(bit: int) -> int:
    return bit & (MAX_WIDTH - 1)


def nodes_of(bits: Bits) -> set[int]:
    return {(bit >> _INDEX_BITS) - 1 for bit in bits if bit > ONE}


def whole_node(bits: Bits, nodes: Sequence[Node]) -> int | None:
    """The gate whose whole output these bits are, in order, or None. Most operands are such."""
    node = node_of(bits[0])
    if node >= 0 and nodes[node].operands and bits == bits_of(node, nodes[node].width):
        return node
    return None


def is_secret(bits: Bits, nodes: Sequence[Node]) -> bool:
    for bit in bits:  # noqa: SIM110, as the first bit mostly decides, and `any` is slow to start
        if bit > ONE and nodes[node_of(bit)].secret:
            return True
    return False


def multiplies_secrets(node: Node, nodes: Sequence[Node]) -> bool:
    return node.gate.multiplies and all(is_secret(bits, nodes) for bits in node.operands)


def interleaved(rows: Iterable[Bits]) -> Bits:
    return tuple(chain.from_iterable(zip(*rows, strict=True)))


def is_uniform(bits: Bits) -> bool:
    """Whether the bits are all zeros or all ones."""
    return bits[0] <= ONE and len(set(bits)) == 1


def is_constant(bits: Bits) -> bool:
    return bits[0] <= ONE and max(bits) <= ONE  # the first bit mostly decides


def constant_bits(value: int, width: int) -> Bits:
    digits = format(value & ((1 << width) - 1), f"0{width}b")
    return tuple(map(int, reversed(digits)))


def constant_value(bits: Bits) -> int:
    return int("".join(map(str, reversed(bits))), 2)


def and_constant(bits: Bits, constant: Bits) -> Bits:
    """An AND with a constant only selects bits, so it takes no gate."""
    return tuple(bit if keep else ZERO for bit, keep in zip(bits, constant, strict=True))


class Gate(Enum):
    INPUT = "input"
    XOR = "xor"
    AND = "and"
    LINEAR = "linear"
    """The XOR of any number of operands, none of which is worth building on its own."""
    FIELD = "product"
    """The product of two rows of field elements, element by element."""
    MULTIPLY = "multiply"
    """A carry-less product of two registers. A `FIELD` gate is lowered to these on NEON."""
    COMB = "comb"
    """A sum of carry-less products of secrets with public values, by a table: see `comb_product`.
    Its operands are cut to the width of the result."""
    ADD = "add"
    SUBTRACT = "subtract"
    """These two are modulo 2^width."""
    REVEAL = "reveal"
    """The public value of its one operand."""
    MODULAR = "modular"
    """An `Operation` on residues. Only the `PLANE` gates that follow read it."""
    PLANE = "plane"
    """One plane of that operation's results."""

    @property
    def is_sum(self) -> bool:
        return self in (Gate.ADD, Gate.SUBTRACT)

    @property
    def multiplies(self) -> bool:
        return self in (Gate.AND, Gate.FIELD, Gate.MULTIPLY)


class Node(NamedTuple):
    gate: Gate
    width: int
    operands: tuple[Bits, ...]
    secret: bool
    span: Span
    field: Field | None = None
    """Set if the result is a row of elements of this field."""
    product: Product | None = None
    """The multiplication that a `MULTIPLY` gate does."""
    origin: int = -1
    """Of a sum: its index among the source's nodes, by which the hints name it."""
    pinned: bool = False
    """Whether its bits must lie as in any other gate of its width that is pinned."""
    operation: Operation | None = None
    """Of a `MODULAR` gate, and of each `PLANE` of it."""
    plane: int = 0


class GateList:
    """Nodes that are being put together. A sum of constants takes no gate."""

    def __init__(self, inputs: Iterable[Node] = ()) -> None:
        self.nodes = list(inputs)

    def add(
        self,
        gate: Gate,
        operands: Iterable[Bits],
        span: Span,
        field: Field | None = None,
        product: Product | None = None,
        origin: int = -1,
    ) -> Bits:
        given = tuple(operands)
        if not gate.multiplies and all(map(is_constant, given)):
            if gate.is_sum:
                a, b = map(constant_value, given)
                return constant_bits(a + b if gate is Gate.ADD else a - b, len(given[0]))
            return tuple(reduce(xor, column) for column in zip(*given, strict=True))
        secret = gate is not Gate.REVEAL and any(map(self.is_secret, given))
        return self.append(Node(gate, len(given[0]), given, secret, span, field, product, origin))

    def and_(self, a: Bits, b: Bits, span: Span) -> Bits:
        if is_constant(a):
            a, b = b, a
        return and_constant(a, b) if is_constant(b) else self.add(Gate.AND, (a, b), span)

    def append(self, node: Node) -> Bits:
        self.nodes.append(node)
        return bits_of(len(self.nodes) - 1, node.width)

    def is_secret(self, bits: Bits) -> bool:
        return is_secret(bits, self.nodes)


class ScopeKind(Enum):
    CALL = "call"
    LOOP = "loop"
    ITERATION = "iteration"


class Version(NamedTuple):
    """The value of a variable that a loop carries from turn to turn, at some point."""

    bits: Bits
    nodes: int
    """How many nodes there are by then."""
    is_last: bool
    """Whether it is the value as a turn ends, or as the loop begins."""


class Scope(NamedTuple):
    """A call, a loop or one iteration, and the nodes that it made."""

    kind: ScopeKind
    name: str
    nodes: range
    children: tuple[Scope, ...]
    versions: tuple[Version, ...] = ()
    """Of a loop: its state as it begins, and after the statements that change much of it."""


@dataclass(frozen=True)
class Port:
    """A named input or output. Within a circuit, one name is one port."""

    name: str
    width: int
    shape: tuple[int, ...]
    secret: bool
    span: Span
    field: Field | None = None
    modulus: int = 0

    @property
    def bits(self) -> int:
        return self.width * prod(self.shape)

    @property
    def element_bytes(self) -> int:
        size = -(-self.width // 8)
        return 4 if self.modulus and size == 3 else size

    @property
    def has_arithmetic_shares(self) -> bool:
        return self.secret and bool(self.modulus)

    @property
    def bytes(self) -> int:
        return self.element_bytes * prod(self.shape)

    @property
    def type_name(self) -> str:
        element = self.field.name if self.field else f"u{self.width}"
        element = f"mod<{self.modulus}>" if self.modulus else element
        return element + "".join(f"[{size}]" for size in self.shape)

    def byte_position(self, bit: int) -> int:
        """Where a bit is in the port's byte string, counted in bits: words take whole bytes."""
        element, index = divmod(bit, self.width)
        return 8 * self.element_bytes * element + index


@dataclass(frozen=True)
class Export:
    """An entry point. Node i is input i; every node comes after those that it reads."""

    name: str
    inputs: tuple[str, ...]
    outputs: dict[str, Bits]
    nodes: tuple[Node, ...]
    scopes: tuple[Scope, ...]
    span: Span
    callers: dict[Span, Span] = field(default_factory=dict)
    """For the gates of an imported file: the first call in the main file that leads to each."""

    @cached_property
    def last_readers(self) -> dict[int, int]:
        """For each node that an output depends on, its last reader. Outputs read past the end."""
        last = {node: len(self.nodes) for bits in self.outputs.values() for node in nodes_of(bits)}
        for index in reversed(range(len(self.nodes))):
            if index in last:
                for node in set().union(*map(nodes_of, self.nodes[index].operands)):
                    last.setdefault(node, index)
        return last

    @cached_property
    def live_gates(self) -> dict[int, Node]:
        """The gates that an output depends on, in order, by their index."""
        return {n: self.nodes[n] for n in sorted(self.last_readers) if n >= len(self.inputs)}

    @cached_property
    def has_fields(self) -> bool:
        return any(node.field for node in self.nodes)

    @cached_property
    def has_large_fields(self) -> bool:
        return any(node.field and not is_sliced(node.field.degree) for node in self.nodes)

    @cached_property
    def has_operations(self) -> bool:
        return any(node.operation for node in self.live_gates.values())

    @cached_property
    def reveals(self) -> list[Node]:
        return [node for node in self.live_gates.values() if node.gate is Gate.REVEAL]


@dataclass(frozen=True)
class KnownAnswer:
    """A `test` of the source."""

    export: str
    inputs: dict[str, bytes]
    expected: dict[str, bytes]
    span: Span


class Table(NamedTuple):
    """The network that a lookup table was turned into, and where the table is first used."""

    network: Network
    minimal: bool
    """Whether it is proved that no circuit for the table has fewer ANDs."""
    span: Span


class Assertion(NamedTuple):
    """A function that is proved equal to a table."""

    function: str
    input_bits: int
    output_bits: int
    span: Span


class NetlistOrigin(NamedTuple):
    """What it takes, besides the text, to read a netlist again in the same way."""

    format: str
    options: NetlistOptions
    gates: str
    """What Yosys made of the text, if that is Verilog."""
    by_index: bool = True
    """Whether indices in names order the bits of ports. If not, their declarations do."""


class Extension(NamedTuple):
    """How modes have added their exports to a circuit: see `frontend.extend`."""

    files: tuple[int, ...]
    """The sources that define them, by their index."""
    exports: tuple[str, ...]
    ports: dict[str, str]
    """The ports of those files that are the circuit's own, with its names for them."""
    blocks: int
    """How many blocks the circuit's own exports take. Each of their ports is an array of these."""
    blocks_per_pass: int


@dataclass(frozen=True)
class Circuit:
    name: str
    ports: dict[str, Port]
    exports: dict[str, Export]
    tests: tuple[KnownAnswer, ...]
    sources: tuple[Source, ...]
    """The main file, and then the files that it imports."""
    imports: tuple[dict[str, int], ...]
    """For each source: the index in `sources` of every file that it imports, by the name used."""
    notes: tuple[str, ...]
    """The `//! note:` comments of all sources. Every build shows them to its user."""
    tables: tuple[Table, ...] = ()
    assertions: tuple[Assertion, ...] = ()
    netlist: NetlistOrigin | None = None
    """None if the main file is in maskc's own language."""
    define: dict[str, int] = field(default_factory=dict)
    """Constants of the sources that were given another value."""
    extension: Extension | None = None
    compact: frozenset[str] = frozenset()
    """Exports whose code is kept small even in a build for speed."""

    @property
    def reveals(self) -> bool:
        return any(export.reveals for export in self.exports.values())

    @cached_property
    def has_residues(self) -> bool:
        """Whether any value has arithmetic shares, if only in the strings of a public port."""
        in_ports = any(port.modulus for port in self.ports.values())
        return in_ports or any(export.has_operations for export in self.exports.values())
