"""The other instructions that compute: fields, products, and the DSP extension (A4.4.3 to A4.4.8).

Each is a function of the core, of the match of its name, and of its operands after the targets.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from maskc.logic.routing import routing
from maskc.machine.decoders import operands as parse
from maskc.machine.decoders.operands import Disassembled
from maskc.machine.foreign.alu import Step, shifted
from maskc.machine.foreign.core import ExactCore
from maskc.machine.foreign.numbers import Number, carry, joined, overflow
from maskc.machine.symbolic.graph import DIVIDE

_Name = re.Match[str]
_Long = tuple[Number, Number]
"""The low and the high word."""
_Operation = Callable[..., Number | _Long]
_REVERSALS = {"rev": 24, "rev16": 8, "revsh": 8, "rbit": 31}
"""What each XORs into the number of a bit."""


def _reverse(_: ExactCore, name: _Name, a: Number) -> Number:
    result = a.routed(routing(bit ^ _REVERSALS[name[0]] for bit in range(32)))
    return result.field(0, 16, signed=True) if name[0] == "revsh" else result


def _leading_zeros(_: ExactCore, __: _Name, a: Number) -> Number:
    count = a.like(0)
    for distance in (16, 8, 4, 2, 1):
        is_clear = (a >> 32 - distance).is_nonzero() ^ 1
        count, a = count ^ is_clear.select(distance, 0), is_clear.select(a << distance, a)
    return count + (a.sign ^ 1)


def _extend(_: ExactCore, name: _Name, *operands: Number) -> Number:
    *added, a = operands
    base, signed = added[0] if added else a.like(0), name[1] == "s"
    if name[2] != "b16":
        return base + a.field(0, 8 if name[2] == "b" else 16, signed)
    return joined(
        a, ((base.field(at, 16) + a.field(at, 8, signed)).field(0, 16) << at for at in (0, 16))
    )


def _insert(_: ExactCore, __: _Name, old: Number, *operands: Any) -> Number:
    *source, start, width = operands
    kept: Number = old & ~((1 << width) - 1 << start)
    return kept ^ old.like(source[0]).field(0, width) << start if source else kept


def _pack(_: ExactCore, name: _Name, a: Number, b: Number) -> Number:
    bottom, top = (a, b) if name[1] == "bt" else (b, a)
    return bottom & 0xFFFF ^ top & 0xFFFF_0000


def _divide(core: ExactCore, name: _Name, a: Number, b: Number) -> Number:
    for each in (a, b):
        if core.graph.taint(each.value):
            core.number(each.value, "the time of a division")
    if name[1] == "u":
        return a.apply(DIVIDE, b)
    quotient, sign = _absolute(a).apply(DIVIDE, _absolute(b)), (a ^ b).asr(31)
    return (quotient ^ sign) - sign


def _absolute(a: Number) -> Number:
    return (a ^ a.asr(31)) - a.asr(31)


def _saturated(core: ExactCore, is_over: Number) -> None:
    before = core.status["q"]
    core.set_flags(q=lambda: before() | is_over)


def _clamp(a: Number, bits: int, signed: bool) -> tuple[Number, Number]:
    """A signed value within so many bits, and whether it was beyond them."""
    if signed:
        is_over, limit = (
            (a ^ a.field(0, bits, signed=True)).is_nonzero(),
            a.asr(31) ^ (1 << bits - 1) - 1,
        )
    else:
        is_over, limit = (a >> bits).is_nonzero(), ~a.asr(31) & (1 << bits) - 1
    return is_over.select(limit, a), is_over


def _saturate(core: ExactCore, name: _Name, bits: int, a: Number) -> Number:
    width, parts = 16 if name[2] else 32, []
    for at in range(0, 32, width):
        part, is_over = _clamp(a.field(at, width, signed=True), bits, name[1] == "s")
        _saturated(core, is_over)
        parts.append(part.field(0, width) << at)
    return joined(a, parts)


def _saturating_sum(core: ExactCore, name: _Name, a: Number, b: Number) -> Number:
    def clamped(x: Number, y: Number, subtracts: bool) -> Number:
        total = x - y if subtracts else x + y
        _saturated(core, is_over := overflow(x, ~y if subtracts else y, total))
        return is_over.select(x.asr(31) ^ 0x7FFF_FFFF, total)

    return clamped(a, clamped(b, b, False) if name[1] else b, name[2] == "sub")


def _parallel(core: ExactCore, name: _Name, a: Number, b: Number) -> Number:
    kind, verb, width = name[1], name[2], 8 if name[3] == "8" else 16
    signed, parts, signs = kind[0] != "u", [], list[Number]()
    b = b.ror(16) if verb in ("asx", "sax") else b
    for at in range(0, 32, width):
        x, y = a.field(at, width, signed), b.field(at, width, signed)
        subtracts = verb == "sub" or verb == ("sax" if at else "asx")
        total = x - y if subtracts else x + y
        is_ge = total.sign ^ 1 if signed or subtracts else total >> width
        signs += (is_ge << at // 8 + byte for byte in range(width // 8))
        if "q" in kind:
            total = _clamp(total, width, signed)[0]
        parts.append(total.field(1 if "h" in kind else 0, width) << at)
    if kind in ("s", "u"):
        core.set_flags(ge=partial(joined, a, signs))
    return joined(a, parts)


def _select(core: ExactCore, _: _Name, a: Number, b: Number) -> Number:
    chosen = core.status["ge"]().routed(routing(bit // 8 for bit in range(32)))
    return a & chosen ^ b & ~chosen


def _differences(_: ExactCore, __: _Name, a: Number, b: Number, *added: Number) -> Number:
    distances = (_absolute(a.field(at, 8) - b.field(at, 8)) for at in range(0, 32, 8))
    return sum((*distances, *added), a.like(0))


def _half(a: Number, which: str) -> Number:
    return a.field(16 if which == "t" else 0, 16, signed=True)


def _plus(a: _Long, b: _Long) -> _Long:
    low = a[0] + b[0]
    return low, a[1] + b[1] + carry(a[0], b[0], low)


def _widened(a: Number) -> _Long:
    return a, a.asr(31)


def _product(a: Number, b: Number, signed: bool = True) -> _Long:
    return a * b, a.high_product(b, signed)


def _narrowed(core: ExactCore, *terms: Number) -> Number:
    """The sum of signed words, which sets Q if it does not fit."""
    total = _widened(terms[0])
    for term in terms[1:]:
        total = _plus(total, _widened(term))
    _saturated(core, (total[1] ^ total[0].asr(31)).is_nonzero())
    return total[0]


def _multiply_halves(core: ExactCore, name: _Name, a: Number, b: Number, *added: Number) -> Number:
    if name[1] != "w":
        return _narrowed(core, _half(a, name[1]) * _half(b, name[2]), *added)
    low, high = _product(a, _half(b, name[2]))
    return _narrowed(core, low >> 16 ^ high << 16, *added)


def _dual_terms(name: _Name, a: Number, b: Number) -> tuple[Number, Number]:
    b = b.ror(16) if name[2] else b
    first, second = (_half(a, which) * _half(b, which) for which in "bt")
    return first, second if name[1] == "a" else a.like(0) - second


def _dual(core: ExactCore, name: _Name, a: Number, b: Number, *added: Number) -> Number:
    return _narrowed(core, *_dual_terms(name, a, b), *added)


def _dual_long(_: ExactCore, name: _Name, low: Number, high: Number, a: Number, b: Number) -> _Long:
    first, second = map(_widened, _dual_terms(name, a, b))
    return _plus(_plus((low, high), first), second)


def _top_word(_: ExactCore, name: _Name, a: Number, b: Number, *added: Number) -> Number:
    low, high = _product(a, b)
    if name[1] == "ls":
        low, high = _plus((~low, ~high), (a.like(1), a.like(0)))
    rest = a.like(0x8000_0000 if name[2] else 0), added[0] if added else a.like(0)
    return _plus((low, high), rest)[1]


def _long(_: ExactCore, name: _Name, *operands: Number) -> _Long:
    *added, a, b = operands
    total = _product(a, b, name[0][0] == "s")
    if name[0] == "umaal":
        return _plus(_plus(total, (added[0], a.like(0))), (added[1], a.like(0)))
    return _plus(total, (added[0], added[1])) if added else total


def _halves_long(
    _: ExactCore, name: _Name, low: Number, high: Number, a: Number, b: Number
) -> _Long:
    return _plus((low, high), _widened(_half(a, name[1]) * _half(b, name[2])))


_OPERATIONS: list[tuple[str, int, bool, _Operation]] = [
    # The name, the number of targets, whether those are operands too, and the meaning.
    ("|".join(_REVERSALS), 1, False, _reverse),
    ("clz", 1, False, _leading_zeros),
    ("([su])xta?(b16|b|h)", 1, False, _extend),
    ("([su])bfx", 1, False, lambda _, name, a, start, width: a.field(start, width, name[1] == "s")),
    ("bf[ic]", 1, True, _insert),
    ("movt", 1, True, lambda _, __, old, top: old & 0xFFFF ^ top << 16),
    ("pkh(bt|tb)", 1, False, _pack),
    ("([su])div", 1, False, _divide),
    ("([su])sat(16)?", 1, False, _saturate),
    ("q(d?)(add|sub)", 1, False, _saturating_sum),
    ("(s|q|sh|u|uq|uh)(add|sub|asx|sax)(8|16)?", 1, False, _parallel),
    ("sel", 1, False, _select),
    ("usada?8", 1, False, _differences),
    ("mla", 1, False, lambda _, __, a, b, added: added + a * b),
    ("mls", 1, False, lambda _, __, a, b, added: added - a * b),
    ("sm(?:ul|la)([btw])([bt])", 1, False, _multiply_halves),
    ("sm[ul]([as])d(x?)", 1, False, _dual),
    ("smm(ul|la|ls)(r?)", 1, False, _top_word),
    ("[su]mull", 2, False, _long),
    ("[su]mlal|umaal", 2, True, _long),
    ("smlal([bt])([bt])", 2, True, _halves_long),
    ("sml([as])ld(x?)", 2, True, _dual_long),
]


def decode(found: Disassembled) -> Step | None:
    for pattern, count, reads_targets, operation in _OPERATIONS:
        if name := re.fullmatch(pattern, found.name):
            return _step(name, found.operands, count, reads_targets, operation)
    return None


def _step(
    name: _Name, texts: list[str], count: int, reads_targets: bool, operation: _Operation
) -> Step:
    targets = list(map(parse.register, texts[:count]))
    kind, _, amount = (texts[-1] if " " in texts[-1] else "").partition(" ")
    sources = texts[0 if reads_targets else count : -1 if kind else None]

    def step(core: ExactCore) -> int | None:
        given = [
            core.get(parse.register(t)) if parse.is_register(t) else parse.immediate(t)
            for t in sources
        ]
        registers = [each for each in given if isinstance(each, Number)]
        if kind:
            given[-1] = shifted(registers[-1], kind, parse.immediate(amount), core.status["c"])[0]
        result = operation(core, name, *given)
        results = result if isinstance(result, tuple) else (result,)
        # An accumulator comes after the factors, and a lone source is the second operand.
        operands = [*registers[2:], *registers[:2]] if reads_targets and count == 2 else registers
        latched = [None, *operands] if len(operands) == 1 and not reads_targets else operands
        return core.computed(latched, list(zip(targets, results, strict=True)))

    return step
