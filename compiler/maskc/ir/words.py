"""A word program: the circuit packed into machine words, still unrolled and not yet shared."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import reduce
from itertools import groupby
from operator import or_
from typing import NamedTuple

from maskc.hardware.registers import Register
from maskc.ir.circuit import Circuit, Export, Port
from maskc.ir.modular import Operation
from maskc.logic.adders import Adder
from maskc.logic.bits import rotate_right, shuffle
from maskc.logic.network import Network
from maskc.support.enums import Key
from maskc.support.source import Span

Layout = tuple[int, ...]
"""The position of each bit of a value, as `word * slots + slot`."""


class Geometry(NamedTuple):
    """A word is a row of slots, and a slot holds one bit of the circuit for each of `lanes` blocks.

    Blocks are interleaved, so one rotation of the word rotates the value of every block.
    """

    word_bits: int
    lanes: int
    cyclic: bool = True
    """Whether a word can be rotated. It cannot if it is a lane of a packed scalar register."""
    register_bits: int = 32
    natural: bool = False
    """Bits lie in the order of their bytes, with each element of a field in whole bytes."""
    bytewise: bool = False
    """Bytes are multiplied and looked up. A word is then a whole register, for one block."""
    wide: bool = False
    """64-bit halves of a word are multiplied too."""
    reflected: bool = False
    """An element that fills a word has its highest term in bit 0: see `passes.fields.wide`."""

    @property
    def register(self) -> Register:
        return Register(self.register_bits, self.word_bits)

    @property
    def shuffles(self) -> bool:
        """Whether the bytes of a word can be rearranged at will."""
        return self.register.vector and self.word_bits > 8

    @property
    def slots(self) -> int:
        return self.word_bits // self.lanes

    def for_export(self, export: Export) -> Geometry:
        """Only an export that computes in a field keeps its bits as the products need them."""
        return self if export.has_fields else Geometry(*self[:4])

    def distance(self, source: int, target: int) -> int:
        """The rotation to the right, in slots, that takes one slot to the other."""
        return (source - target) % self.slots if self.cyclic else source - target

    def words_for(self, width: int) -> int:
        return -(-width // self.slots)

    def in_planes(self, port: Port) -> Layout:
        """The layout of residues: so many as a word has slots fill one word with each plane."""
        places = (divmod(item, self.slots) for item in range(port.bits // port.width))
        words = ((batch * port.width, slot) for batch, slot in places)
        return tuple(
            (w + bit) * self.slots + slot for w, slot in words for bit in range(port.width)
        )

    def words_in(self, layout: Layout) -> int:
        return max(layout) // self.slots + 1

    def passes(self, blocks: int) -> int:
        return -(-blocks // self.lanes)

    def spread(self, slots: int) -> int:
        """The mask of all bits in a set of slots, which is given with a bit for each slot."""
        lanes = (1 << self.lanes) - 1
        return sum(lanes << slot * self.lanes for slot in range(self.slots) if slots >> slot & 1)

    def occupancy(self, layout: Layout) -> list[int]:
        """The set of slots that a layout uses in each word. The others always hold zero."""
        used, slots = [0] * self.words_in(layout), self.slots
        for position in layout:
            used[position // slots] |= 1 << position % slots
        return used


class WordOp(Key):
    INPUT = "input"
    CONSTANT = "constant"
    XOR = "xor"
    FLIP = "flip"
    """XOR with a constant."""
    MASK = "mask"
    """AND with a constant."""
    ROTATE = "ror"
    SHUFFLE = "shuffle"
    """Rearranges whole bytes by a table: see `logic.bits.shuffle`."""
    AND = "and"
    """An AND with at most one secret operand, which is linear and needs no gadget."""
    MULTIPLY = "multiply"
    """A carry-less product with at most one secret operand."""
    COMB = "comb"
    """One word, by its number, of `hardware.multipliers.comb_product`. A region has all or none."""
    LOOKUP = "lookup"
    """Looks up each byte in the table of a linear map. Every byte of every share is below 16."""
    PRODUCT = "product"
    """A product of two secrets. It becomes a gadget."""
    QUADRATIC = "quadratic"
    """A product of a secret with a linear map of itself. It becomes the gadget SecH."""
    BILINEAR = "bilinear"
    """One gadget for a bilinear map of several secret words. Only its results read it."""
    MODULAR = "modular"
    """An `Operation` on the residues of one word. Only its results read it."""
    RESULT = "result"
    """One result of the `BILINEAR` or the `MODULAR` before it, by its number."""
    REFRESH = "refresh"
    ADD = "add"
    """The processor's sum of two public words, each of one block."""
    REVEAL = "reveal"
    """The sum of the shares of a word, which is public. It reads a refresh, unless there are one or
    three shares: see `security.schemes.SUMMED_SHARES`."""

    @property
    def is_gadget(self) -> bool:
        return self in _GADGETS


_GADGETS = (WordOp.PRODUCT, WordOp.REFRESH, WordOp.QUADRATIC, WordOp.BILINEAR, WordOp.MODULAR)


@dataclass(frozen=True, eq=False)
class BilinearMap:
    """Sums of ANDs, each of a linear map of the left operands with one of the right operands."""

    lefts: int
    """How many of the gadget's operands are left ones. They come first."""
    occupied: tuple[int, ...]
    """For each result, the bits that may be set."""
    words: tuple[Word, ...] = ()
    """An input for each operand, and then the operations. The verifier needs none."""
    results: tuple[int, ...] = ()


class Word(NamedTuple):
    """One operation and the word that it makes. Operands are indices of earlier words."""

    op: WordOp
    operands: tuple[int, ...]
    value: int
    """The constant or table; the rotation in bits; a `Product`'s code; or a refresh's `Side`."""
    secret: bool
    span: Span
    region: int = -1
    paired: bool = False
    """A gadget that runs in the same instructions as the one before it, in the upper halves."""
    map: BilinearMap | None = None
    operation: Operation | None = None

    def with_operands(self, operands: Iterable[int]) -> Word:
        """Three times as fast as `_replace`."""
        return Word(self.op, tuple(operands), *self[2:])

    def in_region(self, region: int, operands: Iterable[int]) -> Word:
        return Word(self.op, tuple(operands), *self[2:5], region, *self[6:])

    @property
    def refreshes_operand(self) -> bool:
        """Whether it is a refresh that was inserted for the AND that reads it."""
        return self.op is WordOp.REFRESH and self.value in (Side.LEFT, Side.RIGHT)

    def sides(self) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """The left and the right operands of a product or of a bilinear gadget."""
        lefts = self.map.lefts if self.map else 1
        return self.operands[:lefts], self.operands[lefts:]

    def occupied(self, operands: Sequence[int], bits: int) -> int:
        """The bits that may be set, given those of the operands. An AND has those of either."""
        either = reduce(or_, operands, 0)
        match self.op:
            case WordOp.XOR:  # most words, and so first
                return either
            case WordOp.CONSTANT | WordOp.FLIP:
                return either | self.value
            case WordOp.MASK:
                return either & self.value
            case WordOp.ROTATE:
                return rotate_right(either, self.value, bits)
            case WordOp.SHUFFLE:
                return shuffle(either, self.value, bits)
            case WordOp.ADD:
                return (1 << min(bits, either.bit_length() + 1)) - 1
            case WordOp.COMB | WordOp.MODULAR:
                return (1 << bits) - 1
        return either


@dataclass(frozen=True)
class WordFunction:
    """Inputs come first, then the words of each region in turn."""

    name: str
    words: tuple[Word, ...]
    inputs: dict[str, tuple[int, ...]]
    outputs: dict[str, tuple[int, ...]]
    region_names: tuple[str, ...] = ()

    def count(self, op: WordOp) -> int:
        return sum(word.op is op for word in self.words)

    def uses(self) -> Counter[int]:
        """How often each word is used, as an operand or as an output."""
        readers = (*(word.operands for word in self.words), *self.outputs.values())
        return Counter(index for indices in readers for index in indices)

    def regions(self) -> Iterator[tuple[int, list[int], list[int]]]:
        """For each region with words: its number, the words that it reads and those it makes."""
        words = self.words
        for region, group in groupby(range(len(words)), lambda index: words[index].region):
            made = list(group)
            read = (operand for i in made for operand in words[i].operands if operand < made[0])
            if region >= 0:
                yield region, list(dict.fromkeys(read)), made

    def renumbered(self, read: list[int], made: list[int], region: int) -> list[Word]:
        """The words that a region makes, in a numbering that starts with those that it reads."""
        local = {word: number for number, word in enumerate(read + made)}.__getitem__
        own = map(self.words.__getitem__, made)
        return [word.in_region(region, map(local, word.operands)) for word in own]

    def units(self) -> list[tuple[int, ...]]:
        """The indices of all words in order, grouped so that a pair of gadgets is one unit."""
        units: list[tuple[int, ...]] = []
        for index, word in enumerate(self.words):
            units.append((*units.pop(), index) if word.paired else (index,))
        return units

    def reordered(self, order: Iterable[int]) -> WordFunction:
        """Only these words, in this order, which must leave the inputs where they are."""
        renamed = {old: new for new, old in enumerate(order)}
        kept = (self.words[old] for old in renamed)
        words = tuple(w.with_operands(map(renamed.__getitem__, w.operands)) for w in kept)
        outputs = {name: tuple(renamed[w] for w in port) for name, port in self.outputs.items()}
        return replace(self, words=words, outputs=outputs)

    def without_dead_words(self) -> WordFunction:
        live = {word for port in self.outputs.values() for word in port}
        for index, word in reversed(list(enumerate(self.words))):
            if index in live or word.op is WordOp.INPUT:
                live.update((index, *word.operands))
        return self.reordered(sorted(live)) if len(live) < len(self.words) else self

    def is_refreshed(self, products: tuple[int, ...], uses: Counter[int]) -> bool:
        """Whether a unit of products has, on one side, only refreshes that nothing else reads."""
        sides = zip(*(self.words[index].operands for index in products), strict=True)
        return any(
            all(self.words[o].op is WordOp.REFRESH and uses[o] == 1 for o in side) for side in sides
        )


class Side(IntEnum):
    """Where a refresh sits on its AND."""

    LEFT = 0
    RIGHT = 1
    RESULT = 2
    OUTPUT = 3
    """Not on an AND, but on the outputs of an export. The site has the export's span."""
    REVEAL = 4
    """Before a `reveal`, under any policy, unless its shares may just be added up."""
    REGION = 5
    """On a word that enters a region. The site has the span of the region's first AND."""
    INPUT = 6
    """On the inputs of an export. The site has the export's span."""


class Site(NamedTuple):
    """Where a refresh can go: at an AND of the source, or at the end of an export."""

    span: Span
    side: Side
    export: str = ""
    """If set, it goes only into this export."""
    turns: int = 0
    """If set, it goes only into so many of the first regions that have the AND."""


@dataclass(frozen=True)
class Refreshing:
    """What the refresh pass did, and what its result rests on."""

    policy: str = "none"
    product_is_sni: bool = False
    reasons: dict[Site, str] = field(default_factory=dict)
    outputs: frozenset[tuple[str, str]] = frozenset()
    """The (export, port) outputs that are refreshed whole, because they can be fed back."""
    notes: tuple[str, ...] = ()
    sums_reveals: bool = False
    """Whether there are so few shares that a `reveal` needs no refresh."""

    def reason(self, export: str, span: Span, side: Side) -> str:
        if side is Side.REVEAL:
            return "the shares of what is revealed must tell nothing of other shares"
        sites = (site for site in self.reasons if site[:2] == (span, side))
        return next(self.reasons[site] for site in sites if site.export in ("", export))


class Cone(NamedTuple):
    """Says that some gates of an export compute a network of earlier values, bit by bit."""

    leaves: tuple[tuple[int, int], ...]
    """The network's inputs, each as a gate and one of its operands."""
    roots: tuple[int, ...]
    """The gates that are the network's outputs. All leaves come before the first of them."""
    network: Network


class SumShape(NamedTuple):
    """How a sum of the source is computed.

    Its terms are those of its operands, in order. The public ones are added up first, and go last.
    Then the first three become two at the end, for as long as there are three.
    """

    terms: int | None = 1
    """How many terms are left: 1, or 2 for further sums to read; None if it leaves them all."""
    adder: Adder | None = None
    public: Adder | None = None
    """The adder for public terms; None for the processor's."""


class Simplified(NamedTuple):
    """The rewritten cones of an export, and its one-bit ANDs of two secrets before and after."""

    cones: tuple[Cone, ...]
    source_ands: int
    ands: int


@dataclass(frozen=True)
class WordProgram:
    circuit: Circuit
    geometry: Geometry
    port_layouts: dict[str, Layout]
    functions: dict[str, WordFunction]
    refreshing: Refreshing = field(default_factory=Refreshing)
    simplified: dict[str, Simplified] = field(default_factory=dict)
    """What simplification did to each export: the verifier is told, and the report counts it."""
    sums: dict[str, dict[int, SumShape]] = field(default_factory=dict)
    """For each export, by the index of the source's gate."""
    lanes_given_up: int = 0
    """Lanes that no block used, and that have become slots for narrow ANDs."""

    def geometry_of(self, export: str) -> Geometry:
        return self.geometry.for_export(self.circuit.exports[export])

    def occupied(self, function: WordFunction) -> list[int]:
        """For each word of a function that has no multiplier, the bits that may be set."""
        geometry, ports = self.geometry, self.port_layouts
        inputs = {
            word: geometry.spread(slots)
            for port, words in function.inputs.items()
            for word, slots in zip(words, geometry.occupancy(ports[port]), strict=True)
        }
        occupied: list[int] = []
        for index, word in enumerate(function.words):
            given = [occupied[operand] for operand in word.operands]
            if word.op is WordOp.RESULT and (bilinear := function.words[word.operands[0]].map):
                given = [bilinear.occupied[word.value]]
            occupied.append(inputs.get(index) or word.occupied(given, geometry.word_bits))
        return occupied
