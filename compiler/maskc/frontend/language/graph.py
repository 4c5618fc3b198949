"""Collects the gates of one export as its statements run."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from maskc.frontend.language.values import Value, Word, type_of, unwrapped
from maskc.frontend.limits import MAX_STEPS, MAX_WIRES
from maskc.frontend.table_cache import TableCache
from maskc.ir.circuit import (
    ONE,
    Bits,
    Gate,
    GateList,
    Node,
    Scope,
    ScopeKind,
    Version,
    constant_value,
    is_constant,
    nodes_of,
)
from maskc.logic.binary_fields import Field
from maskc.support.errors import SourceError
from maskc.support.source import Span


class Graph(GateList):
    def __init__(self, tables: TableCache | None = None) -> None:
        super().__init__()
        self.tables = tables or TableCache()
        self.scopes: list[Scope] = []
        self._input_names: list[str] = []
        self.callers: dict[Span, Span] = {}
        self.caller: Span | None = None
        """The call in the main file that is running, if it has led into another file."""
        self._steps = 0
        self._wires = 0

    def input(self, name: str, width: int, secret: bool, span: Span) -> Bits:
        self._input_names.append(name)
        return self.append(Node(Gate.INPUT, width, (), secret, span))

    def append(self, node: Node) -> Bits:
        if node.gate is not Gate.INPUT:
            self.spend(node.span, steps=1)
        if self.caller:
            whole = node.span._replace(part=0) if node.span.part else node.span
            self.callers.setdefault(whole, self.caller)
        return super().append(node)

    def xor(self, a: Bits, b: Bits, span: Span, field: Field | None = None) -> Bits:
        # XOR with zero stays a gate: a round constant that is zero must not make its round differ.
        return self.add(Gate.XOR, (a, b), span, field)

    def sum(self, gate: Gate, a: Bits, b: Bits, span: Span) -> Bits:
        return self.add(gate, (a, b), span, origin=len(self.nodes))

    def or_(self, a: Bits, b: Bits, span: Span) -> Bits:
        if is_constant(a):
            a, b = b, a
        if is_constant(b):
            return tuple(ONE if force else bit for bit, force in zip(a, b, strict=True))
        return self.not_(self.and_(self.not_(a, span), self.not_(b, span), span), span)

    def not_(self, a: Bits, span: Span) -> Bits:
        return self.xor(a, (ONE,) * len(a), span)

    def integer(self, value: Value, role: str, span: Span, hint: str | None = None) -> int:
        """A value that must be known at compile time; `role` says what it is for."""
        if isinstance(value := unwrapped(value, None), int):
            return value
        hint = hint or "use a constant or a loop counter"
        if not isinstance(value, Word) or value.modulus:
            raise SourceError(span, f"{role} is a {type_of(value, span)}, not a number", hint)
        if not is_constant(value.bits):
            raise SourceError(span, f"{role} depends on {self.origin(value.bits)}", hint)
        return constant_value(value.bits)

    def origin(self, bits: Bits) -> str:
        """Name an input that reaches `bits`, a secret one if there is one."""
        node = min(nodes_of(bits), key=lambda index: (not self.nodes[index].secret, index))
        while operands := self.nodes[node].operands:
            if self.nodes[node].gate is Gate.REVEAL:
                return "a value that is revealed at run time"
            sources = set().union(*map(nodes_of, operands))
            node = min(sources, key=lambda index: (not self.nodes[index].secret, index))
        kind = "secret" if self.nodes[node].secret else "run-time input"
        return f"the {kind} '{self._input_names[node]}'"

    def spend(self, span: Span, steps: int = 0, wires: int = 0) -> None:
        """Count work against the limits on one export."""
        self._steps += steps
        self._wires += wires
        self.expect(span, 0)

    def expect(self, span: Span, steps: int) -> None:
        """Refuse the circuit already if `steps` more steps would exceed the limits."""
        if self._steps + steps > MAX_STEPS or self._wires > MAX_WIRES:
            hint = f"the limits are {MAX_STEPS:,} steps and {MAX_WIRES:,} bits; check loop bounds"
            raise SourceError(span, "the circuit is too large once its loops are unrolled", hint)

    @contextmanager
    def scope(
        self, kind: ScopeKind, name: str, versions: Callable[[], tuple[Version, ...]] = tuple
    ) -> Iterator[None]:
        start, outer = len(self.nodes), self.scopes
        self.scopes = []
        yield
        if len(self.nodes) > start:
            nodes = range(start, len(self.nodes))
            outer.append(Scope(kind, name, nodes, tuple(self.scopes), versions()))
        self.scopes = outer
