"""A random message for any mode, what a library makes of it, and each way to pass it to C."""

import hashlib
import hmac
from typing import NamedTuple

from cryptography.hazmat.primitives import cmac
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.ciphers.aead import AESCCM, AESGCM

from helpers.bench import xor_all
from helpers.mode_oracles import ascon_aead, kmac
from helpers.modes import Caller, mode_bench, mode_build, pieces
from maskc.modes.table import AEAD, CIPHER, DIGEST, MAC, MODES

CIRCUITS = {
    "aes128": ("ctr", "cbc", "cmac", "ccm", "gcm"),
    "ascon": ("aead",),
    "keccak": ("sha3_256", "sha3_512", "shake128", "shake256", "kmac128", "kmac256"),
    "sha256": ("hmac",),
    "chacha20": ("stream",),
}
CIRCUIT_OF = {mode: circuit for circuit, names in CIRCUITS.items() for mode in names}
GARBAGE = b"\xa5"


def family_build(mode, source=None, **options):
    """One build for all modes of a circuit, since compiling is what takes time."""
    circuit = CIRCUIT_OF[mode]
    scheme = "pini" if circuit in ("sha256", "chacha20") else "isw"
    return mode_build(
        source or circuit, ",".join(CIRCUITS[circuit]), **{"scheme": scheme} | options
    )


def family_caller(mode, source=None, **options):
    return Caller(mode_bench(family_build(mode, source, **options), mode=mode))


class Message(NamedTuple):
    mode: str
    key: bytes
    iv: bytes
    aad: bytes
    text: bytes
    size: int
    """Of the tag or the hash."""

    def expected(self):
        """The ciphertext and the tag or hash. Either may be empty."""
        mode, key, iv, aad, text, size = self
        if MODES[mode].interface == CIPHER:
            chaining = {"ctr": modes.CTR, "cbc": modes.CBC}.get(mode)
            parts = (
                (algorithms.AES(key), chaining(iv))
                if chaining
                else (algorithms.ChaCha20(key, iv), None)
            )
            return Cipher(*parts).encryptor().update(text), b""
        if mode in ("ccm", "gcm"):
            both = (AESCCM(key, size) if mode == "ccm" else AESGCM(key)).encrypt(iv, text, aad)
            return both[: len(text)], both[len(text) :][:size]
        if mode == "aead":
            ciphertext, tag = ascon_aead(key, iv, aad, text)
            return ciphertext, tag[:size]
        return b"", self._hash()[:size]

    def _hash(self):
        mode, key, _, _, text, size = self
        if mode == "cmac":
            (mac := cmac.CMAC(algorithms.AES(key))).update(text)
            return mac.finalize()
        if mode == "hmac":
            return hmac.digest(key, text, "sha256")
        if mode.startswith("kmac"):
            return kmac(int(mode[4:]), key, text, size)
        if mode.startswith("shake"):
            return hashlib.new(f"shake_{mode[5:]}", text).digest(size)
        return hashlib.new(mode, text).digest()


def random_message(mode, generator, length):
    choose, draw = generator.choice, generator.randbytes
    key = choose([0, 1, 32, 64, 65, 200]) if mode == "hmac" or "kmac" in mode else 16
    iv = {"gcm": choose([8, 12, 12, 33]), "ccm": generator.randint(7, 13)}.get(mode, 16)
    sizes = {
        "gcm": range(12, 17),
        "ccm": range(4, 17, 2),
        "hmac": range(4, 33),
        "sha3_256": [32],
        "sha3_512": [64],
    }
    usual = [4, 32, 136, 169, 400] if CIRCUIT_OF[mode] == "keccak" else range(4, 17)
    return Message(
        mode,
        draw(32 if mode == "stream" else key),
        bytes([choose([0, 255]), 255, 255, 0]) + draw(12) if mode == "stream" else draw(iv),
        draw(choose([0, 1, 14, 16, 50])),
        draw(length - length % 16 if mode == "cbc" else length),
        choose(sizes.get(mode, usual)),
    )


class Sender:
    """Passes one message. With `shared`, all that may be shares are. Results are in the clear.

    Each function gives the first status that is not 0, the text, and the tag or hash.
    """

    def __init__(self, caller, message, shared=False):
        self.caller, self.message, self.shared = caller, message, shared
        self._interface = MODES[message.mode].interface
        self._suffix = "_shares" if shared else ""
        self._count = caller.bench.report["shares"] if shared else 1
        self._status = 0

    def _call(self, function, *arguments):
        status = self.caller.call(function, *arguments)
        self._status = self._status or status

    def _done(self, *results):
        status, self._status = self._status, 0
        return status, *results

    def split(self, data):
        masks = [self.caller.bench.random.randbytes(len(data)) for _ in range(1, self._count)]
        return b"".join([*masks, xor_all([data, *masks])])

    def _output(self, size, is_secret=True):
        count = self._count if is_secret else 1
        address, read = self.caller.buffer(GARBAGE * size * count)
        return address, lambda: self._joined(read(), size, is_secret)

    def _joined(self, data, size, is_secret):
        return xor_all([data[n * size :][:size] for n in range(self._count if is_secret else 1)])

    def _transform(self, function, text, between, decrypts):
        in_place = self.caller.bench.random.getrandbits(1)
        if not self.shared:
            status, result = self.caller.transform(function, text, *between, in_place=in_place)
            self._status = self._status or status
            return result
        given = text if decrypts else self.split(text)
        out, read = self._output(len(text), decrypts)
        if in_place:
            out, whole = self.caller.buffer(given.ljust(len(text) * self._count, GARBAGE))
        self._call(function, out, *between, out if in_place else given, len(text))
        return self._joined(whole(), len(text), decrypts) if in_place else read()

    def _verb(self, decrypts, piecewise=False):
        if self._interface == CIPHER and self.message.mode != "cbc" and not self.shared:
            return "update" if piecewise else "crypt"
        return ("decrypt" if decrypts else "encrypt") + "_update" * piecewise + self._suffix

    def _pieces(self, text):
        unit = 16 if self.message.mode == "cbc" else 1
        parts = pieces(self.caller.bench.random, range(0, len(text), unit))
        return [text[part.start : part.stop] for part in parts]

    def set_key(self):
        key = self.split(self.message.key)
        if self._interface != DIGEST:
            is_sized = self.shared or self.message.mode in ("hmac", "kmac128", "kmac256")
            self._call(f"init{self._suffix}", key, *[len(key)] * is_sized)
        return self._done()[0]

    def whole(self):
        _, _, iv, aad, text, size = self.message
        if self._interface == CIPHER:
            return self._done(self._transform(self._verb(False), text, [iv], False), b"")
        tag, read = self._output(size, self._interface != AEAD)
        if self._interface == AEAD:
            between = tag, size, iv, len(iv), aad, len(aad)
            return self._done(self._transform(self._verb(False), text, between, False), read())
        if self._interface == MAC:
            self._call(f"compute{self._suffix}", tag, size, text, len(text))
        else:
            self._call(f"digest{self._suffix}", tag, size, self.split(text), len(text))
        return self._done(b"", read())

    def opened(self, ciphertext, tag):
        """Gives a status and the plaintext."""
        _, _, iv, aad, text, _ = self.message
        if self._interface == MAC:
            self._call("verify", tag, len(tag), text, len(text))
            return self._done(b"")
        between = (tag, len(tag), iv, len(iv), aad, len(aad)) if self._interface == AEAD else [iv]
        return self._done(self._transform(self._verb(True), ciphertext, between, True))

    def in_pieces(self, ciphertext=None, tag=None):
        """Given a ciphertext and a tag, it decrypts and checks."""
        mode, _, iv, aad, text, size = self.message
        decrypts, result = tag is not None, b""
        lengths = (len(aad), len(text), size) if mode == "ccm" else ()
        self._call("start", *{CIPHER: [iv], AEAD: [iv, len(iv), *lengths]}.get(self._interface, ()))
        for part in pieces(self.caller.bench.random, aad) if self._interface == AEAD else ():
            self._call("update_aad", part, len(part))
        if self._interface in (CIPHER, AEAD):
            for part in self._pieces(ciphertext if decrypts else text):
                result += self._transform(self._verb(decrypts, True), part, (), decrypts)
        else:
            for part in self._pieces(text):
                self._call(f"update{self._suffix}", self.split(part), len(part))
        return self._done(result, self._finish(tag) if self._interface != CIPHER else b"")

    def _finish(self, received):
        mode, size = self.message.mode, self.message.size
        if received is not None:
            self._call(
                "verify_finish" if self._interface == MAC else "decrypt_finish", received, size
            )
            return b""
        function = {AEAD: "encrypt_finish", MAC: f"compute_finish{self._suffix}"}.get(
            self._interface
        )
        function = function or ("squeeze" if "shake" in mode else "finish") + self._suffix
        result = b""
        for part in self._pieces(bytes(size)) if "shake" in mode else [bytes(size)]:
            out, read = self._output(len(part), self._interface != AEAD)
            self._call(function, out, len(part))
            result += read()
        return result
