"""Express the operands of every AND gadget as GF(2) vectors, across all the ways to call exports.

A variable is one slot of an independent sharing: of a freshly encoded port, or of a gadget's
output. Lanes are alike and independent, so one stands for all. Public values and constants drop
out, since they do not change which shares a probe reveals.

Every export is taken once for each choice of where its inputs come from: a fresh encoding, or an
export that makes that port. All fresh encodings of a port share their variables. An attack on any
number of calls maps onto these, since merging two independent sharings only helps the attacker.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import reduce
from itertools import product
from math import prod
from operator import or_, xor
from typing import NamedTuple

from maskc.ir.source import Span
from maskc.ir.words import Word, WordFunction, WordOp, WordProgram
from maskc.verify.budget import Budget
from maskc.verify.gf2 import Space

LONGEST_CHAIN = 8
_LONG_CHAIN_SLOTS = 60_000
"""Chains of three calls or more are followed while all calls together have fewer gadget slots."""
VECTOR_BITS_PER_UNIT = 2048

_NOTHING: frozenset[int] = frozenset()


class Form(NamedTuple):
    """Slot by slot: a vector, plus any sum of the optional ones, as public values decide."""

    vectors: tuple[int, ...]
    optional: tuple[frozenset[int], ...] = ()
    """Empty if no slot has any."""

    def generators(self) -> tuple[int, ...]:
        everything = (*self.vectors, *sorted(_NOTHING.union(*self.optional)))
        return tuple(filter(None, everything))

    def options(self) -> tuple[frozenset[int], ...]:
        return self.optional or (_NOTHING,) * len(self.vectors)


_Sharing = tuple[Form, ...]


class Product(NamedTuple):
    site: Span
    left: tuple[int, ...]
    right: tuple[int, ...]


@dataclass
class Flattened:
    products: list[Product] = field(default_factory=list)
    chain_limit: int = 0
    open_ports: list[str] = field(default_factory=list)
    """Ports whose sharings were followed through `chain_limit` calls in a row, and no further."""


def flatten(program: WordProgram, budget: Budget) -> Flattened:
    return _Flattener(program, budget).run()


class _Flattener:
    def __init__(self, program: WordProgram, budget: Budget) -> None:
        self._program = program
        self._geometry = program.geometry
        self._budget = budget
        self._variables = 0
        self._result = Flattened()
        self._zero = Form((0,) * self._geometry.slots)
        read = {port for function in program.functions.values() for port in function.inputs}
        self._sources: dict[str, list[_Sharing]] = {
            name: [self._encoding(name)]
            for name, port in program.circuit.ports.items()
            if port.secret and name in read
        }

    def run(self) -> Flattened:
        before = dict.fromkeys(self._sources, 0)
        for length in range(1, LONGEST_CHAIN + 2):
            counts = {port: len(sources) for port, sources in self._sources.items()}
            grown = [port for port in counts if counts[port] > before[port]]
            if not grown:
                break
            if length > LONGEST_CHAIN or (length > 2 and self._slots(counts) > _LONG_CHAIN_SLOTS):
                self._result.chain_limit, self._result.open_ports = length - 1, grown
                break
            for function in self._program.functions.values():
                ports = [port for port in function.inputs if port in counts]
                for choice in product(*(range(counts[port]) for port in ports)):
                    chosen = dict(zip(ports, choice, strict=True))
                    if length == 1 or any(chosen[port] >= before[port] for port in ports):
                        self._call(function, {p: self._sources[p][i] for p, i in chosen.items()})
            before = counts
        return self._result

    def _slots(self, counts: dict[str, int]) -> int:
        return self._geometry.slots * sum(
            prod(counts.get(port, 1) for port in function.inputs)
            * (function.count(WordOp.PRODUCT) + sum(map(len, function.inputs.values())))
            for function in self._program.functions.values()
        )

    def _encoding(self, port: str) -> _Sharing:
        slots = range(self._geometry.slots)
        occupancy = self._geometry.occupancy(self._program.port_layouts[port])
        return tuple(self._fresh(used >> slot & 1 for slot in slots) for used in occupancy)

    def _fresh(self, occupied: Iterable[object]) -> Form:
        vectors = []
        for used in occupied:
            vectors.append(1 << self._variables if used else 0)
            self._variables += bool(used)
        # These vectors are kept to the end, so this charge also bounds the memory.
        self._budget.spend(4 * len(vectors) * (1 + self._variables // VECTOR_BITS_PER_UNIT))
        return Form(tuple(vectors))

    def _call(self, function: WordFunction, inputs: dict[str, _Sharing]) -> None:
        forms: dict[int, Form] = {}
        for port, sharing in inputs.items():
            forms.update(zip(function.inputs[port], sharing, strict=True))
        exposed = _variables_in(forms.values())
        last_use = {
            operand: i for i, word in enumerate(function.words) for operand in word.operands
        }
        last_use.update((word, -1) for port in function.outputs.values() for word in port)
        self._budget.spend(len(function.words) * self._geometry.slots // 2)
        for index, word in enumerate(function.words):
            operands = [forms.get(operand, self._zero) for operand in word.operands]
            if word.op.is_gadget:
                exposed |= _variables_in(operands)
            if word.secret and word.operands:
                forms[index] = self._apply(word, operands)
            for operand in word.operands:
                if last_use[operand] == index:
                    forms.pop(operand, None)
        made = {
            port: tuple(forms.get(word, self._zero) for word in words)
            for port, words in function.outputs.items()
            if port in self._sources
        }
        made = {port: new for port, new in made.items() if new not in self._sources[port]}
        if not self._as_good_as_fresh(made, exposed):
            for port, sharing in made.items():
                self._sources[port].append(sharing)

    def _as_good_as_fresh(self, made: dict[str, _Sharing], exposed: int) -> bool:
        """Whether outputs are independent in variables that the call has used for nothing else."""
        hidden = []
        for port, sharing in made.items():
            for form, encoded in zip(sharing, self._sources[port][0], strict=True):
                exposed |= reduce(or_, _NOTHING.union(*form.optional), 0)
                hidden += [v for v, used in zip(form.vectors, encoded.vectors, strict=True) if used]
        return len(Space(vector & ~exposed for vector in hidden).rows) == len(hidden)

    def _apply(self, word: Word, operands: list[Form]) -> Form:
        a, b, lanes = operands[0], operands[-1], self._geometry.lanes
        match word.op:
            case WordOp.XOR:
                optional: tuple[frozenset[int], ...] = ()
                if a.optional or b.optional:
                    optional = tuple(map(or_, a.options(), b.options()))
                    self._budget.spend(sum(map(len, optional)))
                return Form(tuple(map(xor, a.vectors, b.vectors)), optional)
            case WordOp.FLIP:
                return a
            case WordOp.ROTATE:
                turn = word.value // lanes
                return Form(
                    a.vectors[turn:] + a.vectors[:turn], a.optional[turn:] + a.optional[:turn]
                )
            case WordOp.MASK:
                kept = [word.value >> slot * lanes & 1 for slot in range(len(a.vectors))]
                return Form(
                    tuple(vector * keep for vector, keep in zip(a.vectors, kept, strict=True)),
                    tuple(
                        o if keep else _NOTHING for o, keep in zip(a.optional, kept, strict=False)
                    ),
                )
            case WordOp.AND:  # the public operand may keep or clear any bit, and cancels nothing
                secret = b if a == self._zero else a
                slots = zip(secret.vectors, secret.options(), strict=True)
                return Form(self._zero.vectors, tuple(o | {v} if v else o for v, o in slots))
            case WordOp.PRODUCT:
                self._result.products.append(Product(word.span, a.generators(), b.generators()))
        return self._fresh(
            map(any, zip(a.vectors, b.vectors, a.options(), b.options(), strict=True))
        )


def _variables_in(forms: Iterable[Form]) -> int:
    return reduce(or_, (vector for form in forms for vector in form.generators()), 0)
