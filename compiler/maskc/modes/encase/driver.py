"""`maskc run` with `--mode encase`: check the inputs, and call the C API around AES."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

from maskc.ir.circuit import Circuit
from maskc.modes.cipher import BLOCK_BYTES
from maskc.modes.encase.shape import (
    BACKWARD,
    FORWARD,
    KEY_E_BYTES,
    MIN_MASTER_KEY_BYTES,
    find_shape,
)
from maskc.modes.jobs import Job, check_inputs, wrong_combination
from maskc.support.errors import MaskcError

if TYPE_CHECKING:
    from maskc.machine.emulator.device import Device

_KEYS = ("master_key", "key_e", "key_t", "legacy_key")
_KEY_SETS = (["master_key"], ["key_e", "key_t"], ["legacy_key"])
_DIRECTIONS = {
    "plaintext": ("encase_encrypt", FORWARD, "ciphertext"),
    "ciphertext": ("encase_decrypt", BACKWARD, "plaintext"),
}
_USAGE = "give master_key, or key_e and key_t, or legacy_key; and plaintext or ciphertext"
_BOOKKEEPING_BYTES = 64
"""Room for a cipher's descriptor, or for what a context holds besides the masked key."""


def plan_encase(circuit: Circuit, blocks: int, inputs: Mapping[str, bytes]) -> Job:
    key_t_bytes = find_shape(circuit).key.bytes
    values = check_inputs("encase", circuit, inputs, (*_KEYS, *_DIRECTIONS), _USAGE)
    texts = [name for name in _DIRECTIONS if name in values]
    if len(texts) != 1 or [name for name in _KEYS if name in values] not in _KEY_SETS:
        raise wrong_combination("encase", values, _USAGE)
    [given] = texts
    for name, value in values.items():
        _check_size(name, len(value), key_t_bytes)
    if len(values[given]) == BLOCK_BYTES:
        values[given] *= blocks
    function, export, _ = _DIRECTIONS[given]
    exports = [] if "legacy_key" in values else [export]
    return Job(function, exports, partial(_run, values, given))


def _check_size(name: str, size: int, key_t_bytes: int) -> None:
    if name in _DIRECTIONS:
        fits, needed = size > 0 and size % BLOCK_BYTES == 0, f"whole blocks of {BLOCK_BYTES} bytes"
    elif name == "master_key":
        fits, needed = size >= MIN_MASTER_KEY_BYTES, f"at least {MIN_MASTER_KEY_BYTES} bytes"
    else:
        exact = key_t_bytes if name == "key_t" else KEY_E_BYTES
        fits, needed = size == exact, f"{exact} bytes"
    if not fits:
        hint = "a byte is two hex digits; all blocks have the same keys, and nothing is padded"
        raise MaskcError(f"'{name}' needs {needed}, but has {size:,}", hint)


def _run(values: Mapping[str, bytes], given: str, device: Device) -> dict[str, bytes]:
    build, allocate = device.build, device.emulator.allocate
    key = build.circuit.exports[FORWARD].inputs[0]
    context = allocate(bytes(build.report["ports"][key]["object_bytes"] + _BOOKKEEPING_BYTES))
    cipher = allocate(bytes(_BOOKKEEPING_BYTES))
    round_keys = build.companions[0].report["ports"]["round_keys"]
    aes = allocate(bytes(round_keys["object_bytes"]))
    device.emulator.call(f"{build.name}_encase_use_aes", cipher, aes)
    at = {name: allocate(value) for name, value in values.items()}
    if "master_key" in values:
        size = len(values["master_key"])
        device.call("encase_init", context, cipher, at["master_key"], size, device.rng)
    elif "legacy_key" in values:
        device.call("encase_init_legacy", context, cipher, at["legacy_key"])
    else:
        device.call("encase_init_keys", context, cipher, at["key_e"], at["key_t"], device.rng)
    function, _, result = _DIRECTIONS[given]
    size = len(values[given])
    device.call(function, context, at[given], at[given], size // BLOCK_BYTES, device.rng)
    return {result: device.emulator.read(at[given], size)}
