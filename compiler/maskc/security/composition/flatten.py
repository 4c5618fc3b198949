"""Express the operands of every AND gadget as GF(2) vectors, across all the ways to call exports.

Every export is taken once for each choice of where its inputs come from: a fresh encoding, or an
export that makes that port. All encodings of a port share their variables, and so do all calls with
the same choice. Merging independent sharings like this maps an attack on any number of calls to an
attack here, unless it maps the attacked vector to zero, as it would key + key from two encodings.

That takes a call with two inputs that share variables, or one that follows such a call. In these
`merged` calls every input bit gets a tag variable too. An operand in which the tags survive a sum
that otherwise vanishes cannot be judged, and its AND is listed as doubtful.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import reduce
from itertools import count, product
from math import prod
from operator import or_
from typing import NamedTuple

from maskc.ir.words import Word, WordFunction, WordOp, WordProgram
from maskc.logic.gf2 import Space
from maskc.security.composition.linear_forms import Form, apply_linear, side_by_side, variables_in
from maskc.support.budget import Budget
from maskc.support.errors import CheckError
from maskc.support.source import Span

_LONG_CHAIN, _LONG_CHAIN_SLOTS = 8, 12_000
"""Feedback is followed for up to this many calls, while all calls together have so few slots."""
VECTOR_BITS_PER_UNIT = 128
_CALL_UNITS = 2000


class _Sharing(NamedTuple):
    """One sharing that a caller may pass for a port: a linear form for each word."""

    forms: tuple[Form, ...]
    merged: bool = False


class Product(NamedTuple):
    """An AND gadget, with the vectors that span each of its operands."""

    site: Span
    left: tuple[int, ...]
    right: tuple[int, ...]


@dataclass
class Flattened:
    products: list[Product] = field(default_factory=list)
    """The ANDs with no refreshed operand, as others take part in no attack. A pair is one AND."""
    doubtful: dict[Span, None] = field(default_factory=dict)
    chain_limit: int = 0
    """The most calls, each taking an output of the one before, that were followed; 0 for all."""
    sharings: dict[str, list[tuple[Form, ...]]] = field(default_factory=dict)
    """What may be passed for each port that is read: first, a fresh encoding."""


def flatten(program: WordProgram, budget: Budget, longest: int = 0) -> Flattened:
    """Chains of more than `longest` calls are not followed, if that is given."""
    if program.geometry.bytewise:
        raise CheckError(
            "products in a field are not sums of bits' ANDs, so they have no tight rule"
        )
    return _Flattener(program, budget).run(longest)


class _Flattener:
    def __init__(self, program: WordProgram, budget: Budget) -> None:
        self._program = program
        self._geometry = program.geometry
        self._budget = budget
        self._variables = 0
        self._result = Flattened()
        self._zero = Form((0,) * self._geometry.slots)
        self._uses = {name: function.uses() for name, function in program.functions.items()}
        self._units = {
            name: [u for u in f.units() if f.words[u[0]].secret and f.words[u[0]].operands]
            for name, f in program.functions.items()
        }
        read = {port for function in program.functions.values() for port in function.inputs}
        ports = [name for name, port in program.circuit.ports.items() if port.secret]
        self._encoded = {port: self._encoding(port) for port in ports if port in read}
        self._sources = {port: {_Sharing(forms): None} for port, forms in self._encoded.items()}

    def run(self, longest: int) -> Flattened:
        before = dict.fromkeys(self._sources, 0)
        # A chain without feedback has each export at most once, and so is always followed.
        certain = max(2, len(self._program.functions))
        for length in count(1):
            sources = {port: list(sharings) for port, sharings in self._sources.items()}
            counts = {port: len(sharings) for port, sharings in sources.items()}
            grown = [port for port in counts if counts[port] > before[port]]
            if not grown:
                break
            too_long = length > _LONG_CHAIN or self._slots(counts) > _LONG_CHAIN_SLOTS
            if (length > certain and too_long) or length > longest > 0:
                self._result.chain_limit = length - 1
                break
            for function in self._program.functions.values():
                ports = [port for port in function.inputs if port in counts]
                self._budget.spend(_CALL_UNITS * len(ports) * prod(counts[p] for p in ports))
                for choice in product(*(range(counts[port]) for port in ports)):
                    chosen = dict(zip(ports, choice, strict=True))
                    if length == 1 or any(chosen[port] >= before[port] for port in ports):
                        self._call(function, {p: sources[p][i] for p, i in chosen.items()})
            before = counts
        self._result.sharings = {p: [s.forms for s in each] for p, each in self._sources.items()}
        return self._result

    def _slots(self, counts: dict[str, int]) -> int:
        return self._geometry.slots * sum(
            prod(counts.get(port, 1) for port in function.inputs)
            * (
                function.count(WordOp.PRODUCT)
                + function.count(WordOp.RESULT)
                + sum(map(len, function.inputs.values()))
            )
            for function in self._program.functions.values()
        )

    def _encoding(self, port: str) -> tuple[Form, ...]:
        slots = range(self._geometry.slots)
        occupancy = self._geometry.occupancy(self._program.port_layouts[port])
        return tuple(self._fresh(used >> slot & 1 for slot in slots) for used in occupancy)

    def _fresh(self, occupied: Iterable[object]) -> Form:
        vectors, first = [], self._variables
        for used in occupied:
            vectors.append(1 << self._variables if used else 0)
            if used:
                self._variables += 1
        # These vectors are kept to the end, so this charge also bounds the memory.
        self._budget.spend((self._variables - first) * (1 + first // VECTOR_BITS_PER_UNIT))
        return Form(tuple(vectors))

    def _call(self, function: WordFunction, inputs: dict[str, _Sharing]) -> None:
        held = [variables_in(sharing.forms) for sharing in inputs.values()]
        exposed = reduce(or_, held, 0)
        merged = sum(held) != exposed or any(sharing.merged for sharing in inputs.values())
        forms: dict[int, Form] = {}
        tags = 0
        for port, sharing in inputs.items():
            given = sharing.forms
            if merged:
                tagged = self._encoding(port)
                tags |= variables_in(tagged)
                pairs = zip(given, tagged, strict=True)
                given = tuple(
                    f._replace(vectors=tuple(map(or_, f.vectors, t.vectors))) for f, t in pairs
                )
            forms.update(zip(function.inputs[port], given, strict=True))
        exposed |= self._run(function, forms, tags)
        made = {
            port: _Sharing(tuple(forms.get(w, self._zero).without(tags) for w in words), merged)
            for port, words in function.outputs.items()
            if port in self._sources
        }
        made = {port: new for port, new in made.items() if new not in self._sources[port]}
        together = self._are_hidden(made.values(), exposed)
        for port, sharing in made.items():
            others = (form for other in made if other != port for form in made[other].forms)
            if together or self._are_hidden([sharing], exposed | variables_in(tuple(others))):
                sharing = self._as_encoded(port, sharing)
            self._sources[port][sharing] = None

    def _run(self, function: WordFunction, forms: dict[int, Form], tags: int) -> int:
        """Run the function on `forms`, adding its outputs. Gives the variables of gadgets."""
        uses, exposed = self._uses[function.name], 0
        unread = Counter(uses)
        unknown = Space(v for form in forms.values() for v in form.all_optional() if tags)
        self._budget.spend(len(function.words) * (4 + self._geometry.slots // 2))
        for unit in self._units[function.name]:
            operands = []
            for index in unit:
                word = function.words[index]
                a, b = (forms.get(word.operands[end], self._zero) for end in (0, -1))
                if word.op is WordOp.BILINEAR:
                    a, b = (side_by_side([forms[o] for o in side]) for side in word.sides())
                    exposed |= variables_in((a, b))
                elif word.op is WordOp.RESULT:
                    forms[index] = self._result_of(function.words[word.operands[0]], word.value)
                elif word.op.is_gadget:
                    exposed |= variables_in((a, b))
                    slots = zip(a.vectors, b.vectors, a.options(), b.options(), strict=True)
                    forms[index] = self._fresh(map(any, slots))
                else:
                    forms[index] = apply_linear(word, a, b, self._geometry.lanes)
                    self._budget.spend(sum(map(len, forms[index].optional)))
                operands.append((a, b))
                for operand in word.operands:
                    unread[operand] -= 1
                    if not unread[operand]:
                        forms.pop(operand, None)
            is_bare = word.op is WordOp.PRODUCT and not function.is_refreshed(unit, uses)
            if is_bare or word.op is WordOp.BILINEAR:
                a, b = map(side_by_side, zip(*operands, strict=True))
                if tags and any(self._may_vanish(form, tags, unknown) for form in (a, b)):
                    self._result.doubtful[word.span] = None
                left, right = (f.without(tags) if tags else f for f in (a, b))
                self._result.products.append(
                    Product(word.span, left.generators(), right.generators())
                )
        return exposed

    def _result_of(self, gadget: Word, number: int) -> Form:
        assert gadget.map
        occupied, lanes = gadget.map.occupied[number], self._geometry.lanes
        return self._fresh(occupied >> lanes * slot & 1 for slot in range(self._geometry.slots))

    def _may_vanish(self, form: Form, tags: int, unknown: Space) -> bool:
        """Whether some sum of the form's slots is nothing but tags.

        `unknown` spans what public values may have added to the inputs.
        """
        self._budget.spend(8 * (len(unknown.rows) + len(form.generators())))
        with_tags, without = (
            len(Space((*unknown.rows.values(), *each.generators())).rows)
            for each in (form, form.without(tags))
        )
        return with_tags > without

    def _are_hidden(self, outputs: Iterable[_Sharing], exposed: int) -> bool:
        """Whether the outputs' bits are independent, in variables that nothing else has."""
        forms = [form for sharing in outputs for form in sharing.forms]
        exposed = reduce(or_, (vector for form in forms for vector in form.all_optional()), exposed)
        slots = (slot for form in forms for slot in zip(form.vectors, form.options(), strict=True))
        bits = [vector for vector, optional in slots if vector or optional]
        return len(Space(vector & ~exposed for vector in bits).rows) == len(bits)

    def _as_encoded(self, port: str, hidden: _Sharing) -> _Sharing:
        """Replace a sharing that is as good as fresh by the port's encoding, keeping its zero bits.

        Those are public, unless the call is merged: then they may be a sum like key + key.
        """
        forms = []
        for form, encoded in zip(hidden.forms, self._encoded[port], strict=True):
            slots = zip(form.vectors, encoded.vectors, strict=True)
            forms.append(Form(tuple(fresh if vector else 0 for vector, fresh in slots)))
        return _Sharing(tuple(forms), hidden.merged and tuple(forms) != self._encoded[port])
