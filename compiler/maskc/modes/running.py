"""`maskc run` with a mode: check the inputs, and call the C functions for a whole message."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from maskc.frontend.extend import PREFIX
from maskc.ir.circuit import Circuit
from maskc.ir.port_values import split_blocks
from maskc.machine.script import BAD_LENGTH, BAD_TAG, RNG, Script
from maskc.modes import table
from maskc.modes.drivers import limits_of
from maskc.modes.families import GHASH_STRIDE, Primitive
from maskc.modes.jobs import MAX_INPUT_BYTES, Job, check_inputs, wrong_combination
from maskc.modes.table import MODES
from maskc.support.errors import AuthenticationError, CheckError, MaskcError, plural

if TYPE_CHECKING:
    from maskc.machine.emulator.device import Device

_OTHER_TEXT = {"plaintext": "ciphertext", "ciphertext": "plaintext"}
_INPUTS = {
    table.CIPHER: (("key", "iv", *_OTHER_TEXT), "give key, iv, and plaintext or ciphertext"),
    table.AEAD: (
        ("key", "iv", "aad", "tag", "size", *_OTHER_TEXT),
        "give key, iv and any aad; then any plaintext, or else tag and any ciphertext",
    ),
    table.MAC: (
        ("key", "message", "tag", "size"),
        "give key and message; then the tag to check, or its size",
    ),
    table.DIGEST: (("message", "size"), "give message, and for SHAKE any size of the output"),
}
_BOOKKEEPING_BYTES = 1024
"""Room for what a context holds besides ports."""


def plan_mode(
    name: str, circuit: Circuit, primitive: Primitive, inputs: Mapping[str, bytes]
) -> Job:
    mode, limits = MODES[name], limits_of(name, primitive)
    known, usage = _INPUTS[mode.interface]
    known += ("customization",) if mode.is_customized else ()
    values = check_inputs(name, circuit, inputs, known, usage)
    checks, texts = "tag" in values, [text for text in _OTHER_TEXT if text in values]
    fits = values.keys() >= {"key", "iv"} & {*known} and not (checks and "size" in values)
    if mode.interface == table.CIPHER:
        fits &= len(texts) == 1
    elif mode.interface == table.AEAD:
        fits &= texts in ([], ["ciphertext" if checks else "plaintext"])
    if not fits:
        raise wrong_combination(name, values, usage)
    _check_sizes(name, primitive, limits, values)
    if mode.interface == table.CIPHER:
        verb = "encrypt" if "plaintext" in values else "decrypt"
        verb = verb if name == "cbc" else "crypt"
        if verb == "decrypt" and not primitive.facts["inverse"]:
            raise MaskcError("the circuit has no export 'decrypt'", "CBC needs it to decrypt")
    else:
        verbs = {table.AEAD: ("encrypt", "decrypt"), table.MAC: ("compute", "verify")}
        verb = verbs.get(mode.interface, ("digest",))[checks]
    size = _output_bytes(name, limits, values) if mode.interface != table.CIPHER else 0
    run = _Run(name, verb, {key: value for key, value in values.items() if key != "size"}, size)
    heavy = {table.KECCAK: "f1600", table.SHA256: "compress"}.get(mode.family)
    return Job(f"{name}_{verb}", [heavy or PREFIX + mode.exports[0]], run, run.script)


def _check_sizes(
    name: str, primitive: Primitive, limits: Mapping[str, int], values: Mapping[str, bytes]
) -> None:
    if size := primitive.facts.get("key_bytes"):
        _check_size("key", len(values["key"]), [size], "all blocks have the same key")
    if cipher := primitive.facts.get("cipher"):
        split_blocks(cipher.key, values["key"], 1)  # refuses a key that sets a word's spare bits
    if "MIN_IV_BYTES" in limits:
        sizes = range(limits["MIN_IV_BYTES"], min(limits["MAX_IV_BYTES"], MAX_INPUT_BYTES) + 1)
        _check_size("iv", len(values["iv"]), sizes, "under one key, never use one twice")
    elif "iv" in values:
        hints = {"ctr": "it is the first counter block, big-endian", "cbc": "it is one block"}
        hint = hints.get(name, "it is a little-endian counter of 4 bytes, and then the nonce")
        _check_size("iv", len(values["iv"]), [limits["IV_BYTES"]], hint)
    for text in (text for text in _OTHER_TEXT if name == "cbc" and len(values.get(text, b"")) % 16):
        message = f"'{text}' needs whole blocks of 16 bytes, but has {len(values[text]):,}"
        raise MaskcError(message, "nothing is padded")


def _output_bytes(name: str, limits: Mapping[str, int], values: Mapping[str, bytes]) -> int:
    """The size of the tag or hash. `size` is a big-endian number."""
    mode, what = MODES[name], "tag" if "tag" in values else "size"
    # A sponge's usual output is as long as its capacity.
    usual = limits.get("TAG_BYTES") or limits.get("DIGEST_BYTES") or 200 - mode.rate
    size = int.from_bytes(values["size"], "big") if "size" in values else usual
    size = len(values["tag"]) if "tag" in values else size
    least, most = limits.get("MIN_TAG_BYTES") or limits.get("DIGEST_BYTES", 1), usual
    if mode.family == table.KECCAK and "DIGEST_BYTES" not in limits:
        most = limits["MAX_VERIFY_BYTES"] if "tag" in values else MAX_INPUT_BYTES
    hint = "a shorter one would be too easy to forge" if size < least and mode.has_tags else ""
    sizes = range(least, most + 1, 2 if name == "ccm" else 1)
    _check_size(what, size, sizes, hint or "size is a number of bytes, in hex")
    return size


def _check_size(name: str, size: int, sizes: Sequence[int], hint: str) -> None:
    if size not in sizes:
        needed = plural(sizes[-1], "byte")
        if len(sizes) > 1:
            needed = f"{sizes[0]} to {needed}" + (", even" if sizes[1] - sizes[0] > 1 else "")
        raise MaskcError(f"'{name}' needs {needed}, but has {size:,}", hint)


class _Run:
    def __init__(self, name: str, verb: str, values: Mapping[str, bytes], size: int) -> None:
        self._name = name
        self._verb = verb
        self._values = values
        self._size = size

    def __call__(self, device: Device) -> dict[str, bytes]:
        emulator, ports = device.emulator, device.build.report["ports"]
        script = self.script({name: port["object_bytes"] for name, port in ports.items()})
        at = {name: emulator.allocate(value) for name, value in script.buffers.items()}
        at[RNG] = device.rng
        for function, arguments in script.calls:
            symbol = f"{device.build.name}_{function}"
            values = (at[each] if isinstance(each, str) else each for each in arguments)
            _check_status(symbol, emulator.call(symbol, *values))
        outputs = script.outputs.items()
        return {name: emulator.read(at[each], len(script.buffers[each])) for name, each in outputs}

    def script(self, object_bytes: Mapping[str, int]) -> Script:
        mode, opens = MODES[self._name], "ciphertext" in self._values or self._verb == "decrypt"
        interface, text = mode.interface, "ciphertext" if opens else "plaintext"
        empty = dict.fromkeys((text, "aad", "message", "customization"), b"")
        buffers = empty | {"tag": bytes(self._size)} | dict(self._values)

        def spans(*names: str) -> list[str | int]:
            return [part for name in names for part in (name, len(buffers[name]))]

        calls: list[tuple[str, list[str | int]]] = []
        arguments: list[str | int] = []
        if mode.is_keyed:
            buffers["context"] = bytes(_context_bytes(object_bytes))
            if mode.is_customized:
                function, given = "init_custom", spans("key", "customization")
            else:
                function, given = "init", spans("key")[: 2 if self._name == "hmac" else 1]
            calls.append((f"{self._name}_{function}", ["context", *given, RNG]))
            arguments.append("context")
        outputs = {"digest" if interface == table.DIGEST else "tag": "tag"}
        if interface == table.CIPHER:
            arguments += text, "iv", *spans(text)
        elif interface == table.AEAD:
            arguments += text, *spans("tag", "iv", "aad", text)
        else:
            arguments += spans("tag", "message")
        if interface == table.CIPHER or self._verb in ("decrypt", "verify"):
            outputs = {}
        if interface in (table.CIPHER, table.AEAD):
            outputs = {_OTHER_TEXT[text]: text} | outputs
        return Script(buffers, [*calls, (f"{self._name}_{self._verb}", [*arguments, RNG])], outputs)


def _context_bytes(object_bytes: Mapping[str, int]) -> int:
    """No port is in a context more than three times, but for the powers of H."""
    powers = GHASH_STRIDE // 4 * object_bytes.get(PREFIX + "powers", 0)
    return 3 * sum(object_bytes.values()) + powers + _BOOKKEEPING_BYTES


def _check_status(symbol: str, status: int) -> None:
    if status == BAD_TAG:
        raise AuthenticationError(
            "the tag is wrong", "some input is not the sender's; nothing is given out"
        )
    if status == BAD_LENGTH:
        raise MaskcError("the text is too long for this iv", "its counter would wrap")
    if status:
        raise CheckError(f"{symbol} returned {status}")
