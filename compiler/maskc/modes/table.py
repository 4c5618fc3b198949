"""The modes, with their standards' limits and the calls that their drivers make."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

BLOCK_CIPHER, DUPLEX, KECCAK, SHA256, CHACHA20 = "block", "duplex", "keccak", "sha256", "chacha20"
CIPHER, AEAD, MAC, DIGEST = "cipher", "aead", "mac", "digest"
_LEAST_TAG = 4
"""No standard allows a tag of under 32 bits."""


class Mode(NamedTuple):
    title: str
    family: str
    interface: str
    """A pair of templates in `templates/modes/interfaces/`."""
    core: str
    """A template in `templates/modes/cores/`."""
    exports: tuple[str, ...]
    """Those that it needs besides the window's, if the circuit allows for them."""
    limits: Mapping[str, int]
    """The header's macros. The primitive may add some."""
    rate: int = 0
    """The bytes of input between two calls of the primitive, if that does not decide it."""
    suffix: int = 0
    """A sponge's first byte of padding."""

    @property
    def is_keyed(self) -> bool:
        return self.interface != DIGEST

    @property
    def has_tags(self) -> bool:
        return self.interface in (AEAD, MAC)

    @property
    def fixes_tags(self) -> bool:
        """Whether a key has one length of tag. KMAC needs none, since it hashes the length."""
        return self.has_tags and self.family != KECCAK

    @property
    def is_customized(self) -> bool:
        return self.is_keyed and self.family == KECCAK

    @property
    def absorbs(self) -> bool:
        return self.core not in ("counter", "gcm")

    @property
    def crypts(self) -> bool:
        """Whether its state is keystream."""
        return self.interface == AEAD or self.core == "counter"


def _sha3(bits: int) -> Mode:
    limits = {"DIGEST_BYTES": bits // 8}
    return Mode(f"SHA3-{bits}", KECCAK, DIGEST, "sponge", (), limits, 200 - bits // 4, 0x06)


def _shake(bits: int) -> Mode:
    return Mode(f"SHAKE{bits}", KECCAK, DIGEST, "sponge", (), {}, 200 - bits // 4, 0x1F)


def _kmac(bits: int) -> Mode:
    rate = 200 - bits // 4
    limits = {"TAG_BYTES": bits // 4, "MIN_TAG_BYTES": _LEAST_TAG, "MAX_VERIFY_BYTES": rate}
    return Mode(f"KMAC{bits}", KECCAK, MAC, "sponge", ("copy",), limits, rate, 0x04)


GCM_BY_POWERS = ("to_hash", "push_power", "carry", "add_products")
GCM_BY_BLOCKS = ("to_factor", "hash_block")
_GCM_EXPORTS = ("add_hash", "turn_blocks", "count")
COMPACT = ("set_key", *GCM_BY_POWERS, *GCM_BY_BLOCKS, *_GCM_EXPORTS)
"""Exports whose code is made small, as it takes a small part of a mode's time."""
# SP 800-38D, 5.2.1. Tags of 4 and 8 bytes need limits on a key's life, which no context can keep.
_GCM_LIMITS = {
    "IV_BYTES": 12,
    "MIN_IV_BYTES": 1,
    "MAX_IV_BYTES": 2**61 - 1,
    "TAG_BYTES": 16,
    "MIN_TAG_BYTES": 12,
    "MAX_TEXT_BYTES": 2**36 - 32,
    "MAX_AAD_BYTES": 2**61 - 1,
}
# SP 800-38C, A.1.
_CCM_LIMITS = {"MIN_IV_BYTES": 7, "MAX_IV_BYTES": 13, "TAG_BYTES": 16, "MIN_TAG_BYTES": _LEAST_TAG}
# SP 800-232, 4.3, gives a key 2^54 bytes.
_DUPLEX_LIMITS = {"MIN_TAG_BYTES": _LEAST_TAG, "MAX_TEXT_BYTES": 2**54, "MAX_AAD_BYTES": 2**54}
# The padded key counts towards the 2^64 bits of FIPS 180-4.
_HMAC_LIMITS = {"TAG_BYTES": 32, "MIN_TAG_BYTES": _LEAST_TAG, "MAX_MESSAGE_BYTES": 2**61 - 65}

MODES = {
    "ctr": Mode("CTR", BLOCK_CIPHER, CIPHER, "counter", ("encrypt_all",), {"IV_BYTES": 16}),
    "cbc": Mode(
        "CBC", BLOCK_CIPHER, CIPHER, "cbc", ("encrypt_first", "decrypt_all"), {"IV_BYTES": 16}, 16
    ),
    "cmac": Mode(
        "CMAC",
        BLOCK_CIPHER,
        MAC,
        "cmac",
        ("encrypt_first", "double"),
        {"TAG_BYTES": 16, "MIN_TAG_BYTES": _LEAST_TAG},
        16,
    ),
    "ccm": Mode(
        "CCM",
        BLOCK_CIPHER,
        AEAD,
        "ccm",
        ("encrypt_all", "next_counter", "encrypt_mac"),
        _CCM_LIMITS,
        16,
    ),
    "gcm": Mode(
        "GCM", BLOCK_CIPHER, AEAD, "gcm", ("encrypt_all", "copy", *_GCM_EXPORTS), _GCM_LIMITS
    ),
    "aead": Mode(
        "Authenticated encryption by a duplex",
        DUPLEX,
        AEAD,
        "duplex",
        ("absorb", "crypt", "start", "finish", "separate"),
        _DUPLEX_LIMITS,
    ),
    "sha3_256": _sha3(256),
    "sha3_512": _sha3(512),
    "shake128": _shake(128),
    "shake256": _shake(256),
    "kmac128": _kmac(128),
    "kmac256": _kmac(256),
    "hmac": Mode("HMAC-SHA-256", SHA256, MAC, "hmac", ("to_block",), _HMAC_LIMITS, 64),
    "stream": Mode(
        "ChaCha20",
        CHACHA20,
        CIPHER,
        "counter",
        ("encrypt_all",),
        {"IV_BYTES": 16, "MAX_TEXT_BYTES": 2**38},
    ),
}
