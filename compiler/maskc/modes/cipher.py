"""Find a block cipher in a circuit, by the shape of its exports."""

from __future__ import annotations

from typing import NamedTuple

from maskc.ir.circuit import Circuit, Export, Port
from maskc.support.errors import MaskcError, SourceError

BLOCK_BYTES = 16
_ENCRYPT = "encrypt"
_BLOCK = f"u8[{BLOCK_BYTES}]"
_SIGNATURE = (
    f"`export fn {_ENCRYPT}(secret key: u8[16], secret plaintext: {_BLOCK}) "
    f"-> (ciphertext: {_BLOCK})`"
)


class Cipher(NamedTuple):
    schedule: str | None
    """The export that makes `stored` from `key`. Without one, the two are the same port."""
    key: Port
    stored: Port
    source: Port
    result: Port
    key_first: bool


def find_cipher(circuit: Circuit, mode: str) -> Cipher:
    needs = f"--mode {mode} needs"
    if _ENCRYPT not in circuit.exports:
        message = f"{needs} a block cipher, but {circuit.sources[0].label} has no export 'encrypt'"
        raise MaskcError(message, f"drop --mode, use a cipher such as aes128, or add {_SIGNATURE}")
    refuse_residues(circuit, export := circuit.exports[_ENCRYPT], needs)
    if (len(export.inputs), len(export.outputs)) != (2, 1):
        message = f"{needs} '{_ENCRYPT}' to take a key and a block, and to give a block"
        raise SourceError(export.span, message, f"write {_SIGNATURE}")
    stored, source = _key_and_block(circuit, export, needs)
    result = circuit.ports[next(iter(export.outputs))]
    for port in (source, result):
        if not _is_block(port):
            message = f"{needs} blocks of {BLOCK_BYTES} full bytes, but '{port.name}' is a "
            raise SourceError(port.span, message + port.type_name, "use a 128-bit block cipher")
    schedule = _schedule(circuit, stored, needs)
    if schedule:
        refuse_residues(circuit, schedule, needs)
    key = circuit.ports[schedule.inputs[0]] if schedule else stored
    for port in (key, stored):
        if not port.secret:
            message = f"--mode {mode} keeps the key masked, but '{port.name}' is public"
            raise SourceError(port.span, message, f"write `secret {port.name}`")
    if not result.secret:
        message = f"{needs} a cipher, but '{result.name}' does not depend on the key"
        raise SourceError(result.span, message, f"use '{stored.name}' in '{_ENCRYPT}'")
    key_first = export.inputs[0] == stored.name
    schedule_name = schedule.name if schedule else None
    return Cipher(schedule_name, key, stored, source, result, key_first)


def find_inverse(circuit: Circuit, cipher: Cipher) -> Cipher | None:
    """The export `decrypt`, if there is one. It must work under the key of `encrypt`."""
    if (export := circuit.exports.get("decrypt")) is None:
        return None
    refuse_residues(circuit, export, "--mode cbc needs")
    others = [
        circuit.ports[p] for p in (*export.inputs, *export.outputs) if p != cipher.stored.name
    ]
    if (len(export.inputs), len(export.outputs)) != (2, 1) or list(map(_is_block, others)) != [
        True,
        True,
    ]:
        message = f"--mode cbc needs 'decrypt' to turn '{cipher.stored.name}' and a block into one"
        raise SourceError(export.span, message, "or rename it, to have only encryption")
    key_first = export.inputs[0] == cipher.stored.name
    return cipher._replace(source=others[0], result=others[1], key_first=key_first)


def refuse_residues(circuit: Circuit, export: Export, needs: str) -> None:
    """A mode would take its arithmetic shares for Boolean ones."""
    for port in (circuit.ports[name] for name in (*export.inputs, *export.outputs)):
        if port.modulus:
            message = f"{needs} words, but '{port.name}' is a {port.type_name}"
            raise SourceError(port.span, message, f"convert it within '{export.name}'")


def _is_block(port: Port) -> bool:
    return (port.bits, port.bytes) == (8 * BLOCK_BYTES, BLOCK_BYTES)


def _key_and_block(circuit: Circuit, export: Export, needs: str) -> tuple[Port, Port]:
    """Tell the key from the block, or refuse: a key mistaken for the block is given away."""
    first, second = (circuit.ports[name] for name in export.inputs)

    def signs_of_a_key(port: Port) -> tuple[bool, ...]:
        is_named = "key" in port.name.lower() and port.name not in export.outputs
        return not _is_block(port), is_named, port.secret

    if signs_of_a_key(first) == signs_of_a_key(second):
        message = f"{needs} to know whether '{first.name}' or '{second.name}' is the key"
        raise SourceError(export.span, message, "put `key` in the name of that one only")
    return (first, second) if signs_of_a_key(first) > signs_of_a_key(second) else (second, first)


def _schedule(circuit: Circuit, stored: Port, needs: str) -> Export | None:
    exports = circuit.exports.values()
    makers = [each for each in exports if stored.name in each.outputs.keys() - each.inputs]
    fitting = [each for each in makers if (len(each.inputs), len(each.outputs)) == (1, 1)]
    if len(fitting) > 1:
        names = f"'{fitting[0].name}' and '{fitting[1].name}'"
        message = f"{needs} one key schedule, but {names} both make '{stored.name}'"
        raise SourceError(fitting[1].span, message, "export only one of them")
    if makers and not fitting:
        message = f"{needs} '{makers[0].name}' to take only a key, and to give only '{stored.name}'"
        raise SourceError(makers[0].span, message, "move its other ports to another export")
    return fitting[0] if fitting else None
