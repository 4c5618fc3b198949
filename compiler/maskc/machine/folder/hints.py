"""`NAME.hints.json`: the source of a build, and what else its machine code does not show."""

from __future__ import annotations

import re
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from maskc.frontend.language.modules import StoredSource
from maskc.frontend.limits import MAX_INDEX_BITS
from maskc.frontend.load import restore_circuit
from maskc.frontend.netlists.formats import FORMATS
from maskc.frontend.table_cache import StoredTableCache
from maskc.ir.circuit import Circuit, Extension, NetlistOrigin
from maskc.ir.modular import MAX_MODULUS_BITS, Kind, Operation, WorkArea
from maskc.ir.words import Cone, Geometry, Layout, SumShape
from maskc.logic.adders import DESIGNS, Adder
from maskc.logic.binary_fields import MAX_DEGREE
from maskc.logic.network import Network
from maskc.machine.targets import TARGETS
from maskc.options import MAX_BLOCKS, NetlistOptions, Options
from maskc.security.schemes import Design
from maskc.support.documents import Items, Mistake, Natural, Pair, Structure, one_of


class _Source(Structure):
    file: str
    text: str
    imports: dict[str, Natural]


class _Netlist(Structure):
    format: Annotated[str, one_of(FORMATS)]
    reverse: Items[str]
    rename: dict[str, str]
    public: Items[str]
    top: str | None
    gates: str
    by_index: bool = False

    def origin(self) -> NetlistOrigin:
        options = NetlistOptions(
            reverse=self.reverse, rename=self.rename, public=self.public, top=self.top or None
        )
        return NetlistOrigin(self.format, options, self.gates, self.by_index)


class _Fields(Structure):
    bytewise: bool
    limbs: dict[str, Natural]


class _Modes(Structure):
    files: Items[Natural]
    exports: Items[str]
    ports: dict[str, str]
    blocks: Annotated[int, Field(ge=1, le=MAX_BLOCKS)]
    blocks_per_pass: Annotated[int, Field(ge=1)]


class _Cone(Structure):
    leaves: Items[Pair]
    roots: Items[Natural]
    products: Items[Pair]
    outputs: Items[Natural]


class _Adder(Structure):
    design: Annotated[str, one_of(DESIGNS)]
    group: Annotated[int, Field(ge=1)]

    def adder(self) -> Adder:
        return Adder(self.design, self.group)


class _Sums(Structure):
    gates: Items[Natural]
    terms: Literal[1, 2] | None
    adder: _Adder | None
    public: _Adder | None


class _Operation(Structure):
    kind: Annotated[str, one_of([kind.value for kind in Kind])]
    modulus: Annotated[int, Field(ge=2, le=1 << MAX_MODULUS_BITS)]
    bits: Annotated[int, Field(ge=0, le=MAX_MODULUS_BITS)]
    secret: Natural
    public: Natural

    @model_validator(mode="after")
    def _check_bits(self) -> Self:
        has_word = Kind(self.kind) in (Kind.ADD_PUBLIC, Kind.MULTIPLY, Kind.COMPRESS, Kind.TO_MOD)
        if has_word != bool(self.bits):
            raise Mistake("has bits that do not suit its kind")
        return self

    def work_area(self) -> WorkArea:
        return WorkArea(
            Operation(Kind(self.kind), self.modulus, self.bits), self.secret, self.public
        )


class _Table(Structure):
    """The network that was found for a table, kept so that verifying depends on no search."""

    inputs: Natural
    products: Items[Pair]
    outputs: Items[Natural]

    @model_validator(mode="after")
    def _check_terms(self) -> Self:
        if self.inputs > MAX_INDEX_BITS or len(self.products) >= 1 << self.inputs:
            raise Mistake("is too large")
        # A sum is a set of bits: the constant 1, the inputs, and the products that come before it.
        for terms, sums in enumerate((*self.products, self.outputs), 1 + self.inputs):
            if any(each >> terms for each in sums):
                raise Mistake("adds a term that is not there")
        return self


class Hints(Structure):
    """The methods raise a `Mistake` where the hints do not fit each other, or the report."""

    sources: Items[_Source]
    netlist: _Netlist = None  # type: ignore[assignment]  # may be missing, but not null
    modes: _Modes = None  # type: ignore[assignment]  # likewise
    define: dict[str, Natural]
    register_bits: Natural
    lanes: Natural
    ports: dict[str, Items[Natural]]
    cones: dict[str, Items[_Cone]]
    fields: _Fields = _Fields(bytewise=False, limbs={})
    tables: Items[_Table] = ()
    sums: dict[str, Items[_Sums]] = Field(default_factory=dict)
    operations: dict[str, _Operation] = Field(default_factory=dict)

    def circuit(self, name: str) -> Circuit:
        if not self.sources:
            raise Mistake("is empty", path=("sources",))
        for index, source in enumerate(self.sources):
            if max(source.imports.values(), default=0) >= len(self.sources):
                raise Mistake("imports a source that is not there", path=("sources", index))
        sources = [StoredSource(each.file, each.text, each.imports) for each in self.sources]
        book = StoredTableCache(
            Network(each.inputs, each.products, each.outputs) for each in self.tables
        )
        origin = self.netlist.origin() if self.netlist else None
        if self.modes and not all(0 < number < len(sources) for number in self.modes.files):
            raise Mistake("names a source that is not there", path=("modes", "files"))
        extension = Extension(**dict(self.modes)) if self.modes else None
        return restore_circuit(name, sources, book, origin, self.define, extension)

    def geometry(self, options: Options, chosen: Design) -> Geometry:
        bits, lanes, bytewise = self.register_bits, self.lanes, self.fields.bytewise
        if bits not in TARGETS[options.target].register_bits or (bits == 64 and not chosen.packed):
            raise Mistake("does not suit the target and the scheme", path=("register_bits",))
        share_bits = bits // options.shares if chosen.packed else bits
        if not lanes or share_bits % lanes:
            raise Mistake("does not divide the width of a share", path=("lanes",))
        may_be_bytewise = (bits, lanes, options.scheme) == (128, 1, "isw")
        if bytewise and not may_be_bytewise:
            raise Mistake("does not suit the target and the scheme", path=("fields", "bytewise"))
        return Geometry(share_bits, lanes, True, bits, bytewise=bytewise)

    def limbs(self) -> dict[int, int]:
        for degree, size in self.fields.limbs.items():
            if not (re.fullmatch("[0-9]{1,3}", degree) and 0 < size <= MAX_DEGREE):
                raise Mistake("is no size of a limb", path=("fields", "limbs", degree))
        return {int(degree): size for degree, size in self.fields.limbs.items()}

    def layout(self, port: str, bits: int) -> Layout:
        layout = self.ports.get(port, ())
        if not len(layout) == len(set(layout)) == bits or max(layout) >= 128 * bits:
            raise Mistake("does not give each bit a place of its own", path=("ports", port))
        return layout

    def sums_of(self, export: str) -> dict[int, SumShape]:
        return {
            gate: SumShape(
                each.terms, *(a.adder() if a else None for a in (each.adder, each.public))
            )
            for each in self.sums.get(export, ())
            for gate in each.gates
        }

    def cones_of(self, export: str) -> list[Cone]:
        if export not in self.cones:
            raise Mistake("is missing", path=("cones", export))
        return [
            Cone(each.leaves, each.roots, Network(len(each.leaves), each.products, each.outputs))
            for each in self.cones[export]
        ]
