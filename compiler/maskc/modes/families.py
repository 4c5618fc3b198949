"""Find a family's primitive in a circuit, and say how the modes' files are to see it."""

from __future__ import annotations

import random
from collections.abc import Callable, Mapping, Sequence
from math import gcd
from operator import xor
from typing import Any, NamedTuple

from maskc.frontend.extend import PREFIX, flat_type
from maskc.ir.circuit import Circuit, Export
from maskc.ir.evaluate import evaluate_export
from maskc.modes import table
from maskc.modes.cipher import BLOCK_BYTES, find_cipher, find_inverse, refuse_residues
from maskc.modes.table import MODES
from maskc.support.errors import MaskcError, SourceError
from maskc.support.templating import template

_MOST_ABREAST = 8
"""More blocks in a call would make short messages too dear."""
_CHACHA_ABREAST = 4
"""With these, an addition takes two ANDs. Twice as many would save no more."""
GHASH_STRIDE = 24
"""The powers of H that GCM keeps, and so the blocks for each product of two secrets."""
_DUPLEX_RUN = 4
"""The blocks of a long text that one call takes, which spreads the cost of the call."""
_KEYSTREAM_RUN = 2
"""The registers full of counters that one pool serves. More would use each mask more often."""
_DUPLEX_STEPS = (
    "export start(key, nonce) -> state, absorb(state, block) -> state, separate(state) -> state "
    "and finish(state, key) -> tag"
)


class Request(NamedTuple):
    circuit: Circuit
    modes: Sequence[str]
    lanes: int
    """How many blocks of the circuit fill a register."""
    is_for_speed: bool
    is_pooled: bool = False

    @property
    def needs(self) -> str:
        return f"--mode {self.modes[0]} needs"


class Primitive(NamedTuple):
    text: str
    """The source that the files import as "primitive"."""
    files: tuple[str, ...]
    """In `circuits/modes/`, besides the window's."""
    exports: tuple[str, ...]
    facts: dict[str, Any]
    """For the drivers' templates."""
    ports: Mapping[str, str] = {}
    """If the drivers call the circuit's own exports: the modes' ports that are the circuit's."""


def find_primitive(request: Request) -> Primitive:
    first, *others = request.modes
    for other in (other for other in others if MODES[other].family != MODES[first].family):
        message = f"--mode {first} and --mode {other} are for different kinds of circuit"
        raise MaskcError(message, "compile each in a build of its own")
    return _FAMILIES[MODES[first].family](request)


def _exports(request: Request, *more: str) -> tuple[str, ...]:
    own = (name for mode in request.modes for name in MODES[mode].exports)
    return tuple(dict.fromkeys((*own, *more)))


def _block_cipher(request: Request) -> Primitive:
    circuit, modes = request.circuit, request.modes
    cipher = find_cipher(circuit, modes[0])
    inverse = find_inverse(circuit, cipher) if "cbc" in modes else None
    exports = _exports(request)
    if inverse is None:
        exports = tuple(name for name in exports if name != "decrypt_all")
    is_wide = request.is_for_speed and {"encrypt_all", "decrypt_all"} & {*exports}
    width = max(min(request.lanes, _MOST_ABREAST) if is_wide else 1, 2 if "ccm" in modes else 1)
    if width == 1:
        exports = tuple(name for name in exports if name not in ("turn_blocks", "copy"))
    if "gcm" in modes:
        exports += table.GCM_BY_POWERS if request.is_for_speed else table.GCM_BY_BLOCKS
    has_short = "ctr" in modes and width > 1 and request.is_for_speed
    has_runs = request.is_pooled and request.is_for_speed and {"ctr", "gcm"} & {*modes}
    if has_runs:
        exports += ("keystream",)
    facts = {
        "run_windows": _KEYSTREAM_RUN if has_runs else 0,
        "cipher": cipher,
        "inverse": inverse,
        "width": width,
        "key_bytes": cipher.key.bytes,
        "block_bytes": BLOCK_BYTES,
        "window_bytes": BLOCK_BYTES * width,
        "stride": GHASH_STRIDE if request.is_for_speed else 1,
        "has_short": has_short,
        "short_bytes": BLOCK_BYTES if has_short else 0,
    }
    types = {"key_type": flat_type(cipher.key), "stored_type": flat_type(cipher.stored)}
    return Primitive(
        template("modes/primitives/block.mc.j2").render(facts | types),
        ("block", "gcm") if "gcm" in modes else ("block",),
        tuple(dict.fromkeys((*exports, *(["encrypt_first"] if has_short else []), "set_key"))),
        facts,
    )


def _duplex(request: Request) -> Primitive:
    circuit = request.circuit
    if "start" not in circuit.exports and "p12" in circuit.exports:
        for name in ("p8", "p12"):
            _shaped(request, name, (40,), (40,), "use the circuit ascon")
        steps, (key, nonce, state, rate, tag) = "ascon steps", (16, 16, 40, 16, 16)
    else:
        hint = f"use the circuit ascon, or {_DUPLEX_STEPS}"
        key, nonce, state = _sizes(circuit, _shaped(request, "start", (0, 0), (0,), hint))
        rate = _sizes(circuit, _shaped(request, "absorb", (state, 0), (state,), hint))[1]
        _shaped(request, "separate", (state,), (state,), hint)
        finish = _shaped(request, "finish", (state, key), (0,), hint)
        steps, tag = "circuit", _sizes(circuit, finish)[2]
        _check_duplex(request, finish, state, rate, tag)
        _check_absorbing(request, state, rate)
    facts: dict[str, Any] = {
        "key_bytes": key,
        "rate": rate,
        "run_blocks": _DUPLEX_RUN,
        "window_bytes": max(rate, tag),
        "limits": dict.fromkeys(("IV_BYTES", "MIN_IV_BYTES", "MAX_IV_BYTES"), nonce)
        | {"TAG_BYTES": tag},
    }
    sizes = {"nonce_bytes": nonce, "state_bytes": state, "tag_bytes": tag, "row_bytes": gcd(8, tag)}
    text = template("modes/primitives/duplex.mc.j2").render(facts | sizes, steps=steps)
    return Primitive(text, ("duplex",), _exports(request), facts)


def _check_duplex(request: Request, finish: Export, state: int, rate: int, tag: int) -> None:
    circuit, least = request.circuit, MODES["aead"].limits["MIN_TAG_BYTES"]
    if rate >= state or not least <= tag <= state:
        message = f"{request.needs} a block that is less than the state, and a tag that fits in it"
        raise SourceError(finish.span, message, f"a tag has {least} bytes or more")
    if not (key := circuit.ports[circuit.exports["start"].inputs[0]]).secret:
        message = f"{request.needs} the key first, but '{key.name}' is public"
        raise SourceError(key.span, message, "write start(secret key, public nonce)")


def _check_absorbing(request: Request, state_bytes: int, rate: int) -> None:
    """For shares, `absorb` runs on zeros after they were added. One trial shows any difference."""
    export, draw = request.circuit.exports["absorb"], random.Random(0).randbytes

    def absorbed(*inputs: bytes) -> dict[str, bytes]:
        given = dict(zip(export.inputs, inputs, strict=True))
        return evaluate_export(request.circuit, export.name, given)

    state, block = draw(state_bytes), draw(rate)
    added = bytes(map(xor, state, block)) + state[rate:]
    if absorbed(state, block) != absorbed(added, bytes(rate)):
        message = f"{request.needs} 'absorb' to XOR its block into the first bytes of the state"
        raise SourceError(export.span, message, "do that first, and use the block for nothing else")


def _keccak(request: Request) -> Primitive:
    export = _shaped(request, "f1600", (200,), (200,), "use the circuit keccak")
    window = max(MODES[mode].rate for mode in request.modes)
    [state] = _in_place(request, export)
    text = _sizes_text(STATE=1600, WINDOW=8 * window, TAG=8 * window, ROW=64)
    facts = {"window_bytes": window}
    return Primitive(text, (), _exports(request), facts, {"state": state})


def _sha256(request: Request) -> Primitive:
    export = _shaped(request, "compress", (32, 64), (32,), "use the circuit sha256")
    chain, block = _in_place(request, export)
    facts = {"window_bytes": 64, "chain": chain}
    text = _sizes_text(STATE=512, WINDOW=512, TAG=256, ROW=32)
    return Primitive(text, ("hmac",), _exports(request), facts, {"state": block, "chain": chain})


def _chacha20(request: Request) -> Primitive:
    _shaped(request, "block", (32, 4, 12), (64,), "use the circuit chacha20")
    width = _CHACHA_ABREAST if request.is_for_speed else 1
    facts = {
        "width": width,
        "run_windows": 0,
        "key_bytes": 32,
        "block_bytes": 64,
        "window_bytes": 64 * width,
        "has_short": width > 1,
        "short_bytes": 32 * width if width > 1 else 0,
    }
    text = _sizes_text(BLOCKS=width, STATE=512 * width, WINDOW=512 * width, TAG=512, ROW=32)
    return Primitive(text, ("stream",), _exports(request, *["encrypt_first"][: width - 1]), facts)


def _sizes_text(**sizes: int) -> str:
    return template("modes/primitives/sizes.mc.j2").render(sizes=sizes)


def _sizes(circuit: Circuit, export: Export) -> list[int]:
    return [circuit.ports[name].bytes for name in (*export.inputs, *export.outputs)]


def _shaped(
    request: Request, name: str, inputs: Sequence[int], outputs: Sequence[int], hint: str
) -> Export:
    """The export, if its ports are whole bytes of these sizes. A size of 0 stands for any."""
    circuit = request.circuit
    if (export := circuit.exports.get(name)) is None:
        message = f"{request.needs} an export '{name}', which {circuit.sources[0].label} lacks"
        raise MaskcError(message, hint)
    if (len(export.inputs), len(export.outputs)) != (len(inputs), len(outputs)):
        message = f"{request.needs} '{name}' to have {len(inputs)} input(s) and one output"
        raise SourceError(export.span, message, hint)
    refuse_residues(circuit, export, request.needs)
    for port, size in zip((*export.inputs, *export.outputs), (*inputs, *outputs), strict=True):
        found = circuit.ports[port]
        if found.bits != 8 * (size or found.bytes) or found.width % 8:
            wanted = f"{size} full bytes" if size else "full bytes"
            message = (
                f"{request.needs} '{port}' of '{name}' to be {wanted}, not a {found.type_name}"
            )
            raise SourceError(export.span, message, hint)
    return export


def _in_place(request: Request, export: Export) -> tuple[str, ...]:
    """The inputs of an export that a driver calls as it is."""
    ports = [request.circuit.ports[name] for name in export.inputs]
    if list(export.outputs) != [ports[0].name] or not all(port.secret for port in ports):
        message = f"{request.needs} '{export.name}' to update its first input, and all to be secret"
        raise SourceError(export.span, message, f"name its output '{ports[0].name}'")
    return export.inputs


def state_port(primitive: Primitive) -> str:
    return primitive.ports.get("state", PREFIX + "state")


_FAMILIES: dict[str, Callable[[Request], Primitive]] = {
    table.BLOCK_CIPHER: _block_cipher,
    table.DUPLEX: _duplex,
    table.KECCAK: _keccak,
    table.SHA256: _sha256,
    table.CHACHA20: _chacha20,
}
