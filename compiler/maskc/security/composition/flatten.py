"""Follow the summaries of exports through all the ways to call them.

Every export is taken once for each choice of where its inputs come from: a fresh encoding, or an
export that makes that port. All encodings of a port share their variables, and so do all calls with
the same choice. Merging independent sharings like this maps an attack on any number of calls to an
attack here, unless it maps the attacked vector to zero, as it would key + key from two encodings.

That takes a call with two inputs that share variables, or one that follows such a call. In these
`merged` calls every input bit gets a tag variable too. An operand in which the tags survive a sum
that otherwise vanishes cannot be judged, and its AND is listed as doubtful.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, reduce
from itertools import count, product
from math import prod
from operator import or_, xor
from typing import NamedTuple

from maskc.ir.words import WordProgram
from maskc.logic.gf2 import Space, set_bits
from maskc.security.composition.linear_forms import Form, variables_in
from maskc.security.composition.parts import (
    BITS_PER_UNIT,
    And,
    Part,
    Product,
    Vector,
    independent_parts,
    vectors_of,
)
from maskc.security.composition.summary import Slot, Summary
from maskc.support.budget import Budget

_LONG_CHAIN, _LONG_CHAIN_SLOTS = 8, 12_000
"""Feedback is followed for up to this many calls, while all calls together have so few slots."""
_CALL_UNITS = 2000
_KEPT_BITS_PER_UNIT = 128

Output = tuple[str, str]
"""An export, and a port that it makes."""


class _Sharing(NamedTuple):
    """One sharing that a caller may pass for a port: a linear form for each word."""

    forms: tuple[Form, ...]
    merged: bool = False


class _Call(NamedTuple):
    summary: Summary
    vectors: dict[int, int]
    """What each axis of the summary stands for in this call."""
    optional: dict[int, frozenset[int]]
    inputs: frozenset[int]
    """The axes of the inputs. They are their own tags."""
    merged: bool

    def vector(self, axes: Vector) -> int:
        return reduce(xor, map(self.vectors.__getitem__, axes), 0)

    def options(self, axes: Iterable[int]) -> set[int]:
        return set().union(*(self.optional.get(axis, ()) for axis in axes if self.optional))

    def generators(self, vectors: Sequence[Vector]) -> list[int]:
        optional = sorted(self.options(axis for axes in vectors for axis in axes))
        return list(filter(None, (*map(self.vector, vectors), *optional)))

    def form(self, slots: Sequence[Slot]) -> Form:
        optional = tuple(
            frozenset(self.options(slot.vector).union(self.generators(slot.optional)))
            for slot in slots
        )
        vectors = tuple(self.vector(slot.vector) for slot in slots)
        return Form(vectors, optional if any(optional) else ())


class Flattened:
    def __init__(
        self,
        program: WordProgram,
        summaries: Mapping[str, Summary],
        budget: Budget,
        longest: int = 0,
        refreshed: Collection[Output] = (),
    ) -> None:
        """Chains of over `longest` calls are not followed, if that is given. The outputs in
        `refreshed` are taken to be so, whatever the summaries say."""
        self._geometry = geometry = program.geometry
        self._summaries = summaries
        self._budget = budget
        self._refreshed = refreshed
        self._variables = 0
        self._calls: list[_Call] = []
        read = dict.fromkeys(port for summary in summaries.values() for port in summary.inputs)
        self._encoded = {
            port: tuple(map(self._fresh_word, geometry.occupancy(program.port_layouts[port])))
            for port in read
        }
        self._sources = {port: {_Sharing(forms): None} for port, forms in self._encoded.items()}
        self.chain_limit = self._follow_chains(longest)
        """The most calls, each taking an output of the one before, that were followed; 0 for all.
        """

    @property
    def sharings(self) -> dict[str, list[tuple[Form, ...]]]:
        """What may be passed for each port that is read: first, a fresh encoding."""
        return {port: [each.forms for each in found] for port, found in self._sources.items()}

    @property
    def open_chain(self) -> int:
        """`chain_limit`, unless no AND can take part in an attack across calls."""
        return self.chain_limit if any(each.products for each in self._summaries.values()) else 0

    @cached_property
    def parts(self) -> list[Part]:
        def sparse(vectors: list[int]) -> list[Vector]:
            self._budget.spend(self._unit * sum(2 + vector.bit_count() for vector in vectors))
            return [tuple(set_bits(vector)) for vector in vectors]

        products = [
            Product(site, sparse(call.generators(left)), sparse(call.generators(right)))
            for call in self._calls
            for site, left, right in call.summary.products
        ]
        inner = (part for summary in self._summaries.values() for part in summary.inner)
        return [*inner, *independent_parts(products, self._budget)]

    def doubtful(self) -> Iterator[And]:
        for call in (call for call in self._calls if call.merged):
            unknown = Space(call.options(call.optional))
            for site, *sides in call.summary.products:
                if any(self._may_vanish(call, side, unknown) for side in sides):
                    yield site

    @property
    def _unit(self) -> int:
        return 1 + self._variables // BITS_PER_UNIT

    def _follow_chains(self, longest: int) -> int:
        before = dict.fromkeys(self._sources, 0)
        # A chain without feedback has each export at most once, and so is always followed.
        certain = max(2, len(self._summaries))
        for length in count(1):
            sources = {port: list(sharings) for port, sharings in self._sources.items()}
            counts = {port: len(sharings) for port, sharings in sources.items()}
            if counts == before:
                break
            too_long = length > _LONG_CHAIN or self._slots(counts) > _LONG_CHAIN_SLOTS
            if (length > certain and too_long) or length > longest > 0:
                return length - 1
            for name, summary in self._summaries.items():
                ports = list(summary.inputs)
                self._budget.spend(_CALL_UNITS * len(ports) * prod(counts[p] for p in ports))
                for choice in product(*(range(counts[port]) for port in ports)):
                    chosen = dict(zip(ports, choice, strict=True))
                    if length == 1 or any(chosen[port] >= before[port] for port in ports):
                        self._call(name, {port: sources[port][n] for port, n in chosen.items()})
            before = counts
        return 0

    def _slots(self, counts: dict[str, int]) -> int:
        return self._geometry.slots * sum(
            prod(counts[port] for port in summary.inputs)
            * (len(summary.products) + sum(map(len, summary.inputs.values())))
            for summary in self._summaries.values()
        )

    def _fresh(self) -> int:
        # These vectors are kept to the end, so this charge also bounds the memory.
        self._budget.spend(1 + self._variables // _KEPT_BITS_PER_UNIT)
        self._variables += 1
        return 1 << self._variables - 1

    def _fresh_word(self, occupied: int) -> Form:
        slots = range(self._geometry.slots)
        return Form(tuple(self._fresh() if occupied >> slot & 1 else 0 for slot in slots))

    def _call(self, name: str, inputs: dict[str, _Sharing]) -> None:
        summary = self._summaries[name]
        held = [variables_in(sharing.forms) for sharing in inputs.values()]
        exposed = reduce(or_, held, 0)
        merged = sum(held) != exposed or any(sharing.merged for sharing in inputs.values())
        vectors, optional = dict[int, int](), dict[int, frozenset[int]]()
        for port, sharing in inputs.items():
            for axes, form in zip(summary.inputs[port], sharing.forms, strict=True):
                vectors.update((axis, form.vectors[slot]) for slot, axis in axes.items())
                if form.optional:
                    optional.update((axis, form.optional[slot]) for slot, axis in axes.items())
        self._budget.spend(self._unit * len(vectors))
        call = _Call(summary, vectors, optional, frozenset(vectors), merged)
        self._calls.append(call)
        exposed |= self._make_axes(call, vectors_of(summary.products))
        made = {
            port: self._output(call, port, words, (name, port) in self._refreshed)
            for port, words in summary.outputs.items()
        }
        made = {port: new for port, new in made.items() if new not in self._sources[port]}
        together = self._are_hidden(made.values(), exposed)
        for port, sharing in made.items():
            others = (form for other in made if other != port for form in made[other].forms)
            if together or self._are_hidden([sharing], exposed | variables_in(tuple(others))):
                sharing = self._as_encoded(port, sharing)
            self._sources[port][sharing] = None

    def _make_axes(self, call: _Call, vectors: Iterable[Vector]) -> int:
        """Give a new variable to each axis that has none yet. Gives all of those."""
        first = self._variables
        for vector in vectors:
            self._budget.spend(self._unit * len(vector))
            call.vectors.update(
                (axis, self._fresh()) for axis in vector if axis not in call.vectors
            )
        return (1 << self._variables) - (1 << first)

    def _output(
        self, call: _Call, port: str, words: list[list[Slot] | None], is_refreshed: bool
    ) -> _Sharing:
        forms = []
        for slots in words:
            if slots is None:
                forms.append(self._fresh_word(0))
            elif is_refreshed:
                used = (bool(slot.vector or slot.optional) << n for n, slot in enumerate(slots))
                forms.append(self._fresh_word(sum(used)))
            else:
                self._make_axes(call, (v for slot in slots for v in (slot.vector, *slot.optional)))
                forms.append(call.form(slots))
        return _Sharing(tuple(forms), call.merged)

    def _may_vanish(self, call: _Call, operand: Sequence[Vector], unknown: Space) -> bool:
        """Whether some sum of the operand's slots is nothing but tags.

        `unknown` spans what public values may have added to the inputs.
        """
        self._budget.spend(8 * self._unit * sum(map(len, operand)))
        tags = [sum(1 << axis for axis in axes if axis in call.inputs) for axes in operand]
        width = max(tags).bit_length()
        rows = (
            unknown.remainder(call.vector(axes)) << width | own
            for axes, own in zip(operand, tags, strict=True)
        )
        return any(Space().extend(rows, width))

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
