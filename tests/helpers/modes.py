"""The C API of a mode in a test's hands, and references for the counter modes."""

import re
from functools import cache
from itertools import pairwise

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

import maskc
from helpers import fields
from helpers.bench import Bench, build, xor_all
from helpers.fields import block_times

STRICT = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Wconversion", "-Wshadow", "-Werror"]
NO_RANDOMNESS, REFUSED, BAD_LENGTH, BAD_TAG = 1, 2, 3, 4

TOY = """
export fn encrypt(secret key: u32[4], secret text: u32[4]) -> (out: u32[4]) {
    let x = text ^ key;
    for i in 0..8 {
        x[i % 4] ^= (x[(i + 1) % 4] <<< 5) & (x[(i + 2) % 4] <<< 11) ^ x[(i + 3) % 4] <<< 19;
    }
    out = x ^ key;
}
"""
"""A cipher that compiles at once."""

_SIZE = """
#include "{api}.h"
size_t context_bytes(void);
size_t context_bytes(void) {{ return sizeof({api}_t); }}
"""


@cache
def mode_build(source, mode, **options):
    return build(source, mode=mode, **options)


def mode_bench(built, extra="", toolchain=None, flags=(), kind=Bench, mode=None):
    """`mode` picks one of several."""
    mode = mode or built.report["mode"]
    glue = _SIZE.format(api=f"{built.name}_{mode}") + extra
    bench = kind(built, toolchain, {"glue.c": glue}, [*STRICT, *flags])
    bench.mode = mode
    return bench


def macro(built, name):
    """The number that the header of a build's mode defines."""
    api = f"{built.name}_{built.report['mode']}"
    return int(re.search(rf"#define {api.upper()}_{name} (\d+)", built.files[f"{api}.h"])[1])


def block_function(built, key):
    """By the reference evaluator."""
    [block] = (name for name in built.circuit.exports["encrypt"].inputs if "key" not in name)

    def encrypt(text):
        [result] = maskc.evaluate(built.circuit, {"key": key, block: text}, "encrypt").values()
        return result

    return encrypt


def aes(key):
    return Cipher(algorithms.AES(key), modes.ECB()).encryptor().update


def ctr(encrypt, iv, text, counter_bits=128):
    high, low = divmod(int.from_bytes(iv), 1 << counter_bits)
    counters = ((low + n) % (1 << counter_bits) for n in range(-(-len(text) // 16)))
    stream = b"".join(encrypt((high << counter_bits | each).to_bytes(16)) for each in counters)
    return xor_all([text, stream[: len(text)]])


def ghash(h, first, second):
    padded = b"".join(part + bytes(-len(part) % 16) for part in (first, second))
    padded += (8 * len(first)).to_bytes(8) + (8 * len(second)).to_bytes(8)
    return fields.ghash(h, padded)


def first_counter(h, iv):
    return iv + b"\0\0\0\1" if len(iv) == 12 else ghash(h, b"", iv)


def gcm(encrypt, iv, aad, text):
    h = encrypt(bytes(16))
    stream = ctr(encrypt, first_counter(h, iv), bytes(16) + text, 32)
    return stream[16:], xor_all([stream[:16], ghash(h, aad, stream[16:])])


def iv_that_hashes_to(h, counter):
    """Solves (iv * H + length) * H = counter."""
    inverse, square = 1 << 127, int.from_bytes(h)
    for _ in range(127):
        square = block_times(square, square)
        inverse = block_times(inverse, square)
    return block_times(block_times(int.from_bytes(counter), inverse) ^ 128, inverse).to_bytes(16)


def pieces(generator, text):
    """Cut at three random places, which may coincide."""
    cuts = [0, *sorted(generator.randint(0, len(text)) for _ in range(3)), len(text)]
    return [text[start:end] for start, end in pairwise(cuts)]


class Caller:
    """One context, which starts as garbage. Byte strings are passed unaligned."""

    def __init__(self, bench, key=None):
        self.bench, self.emulator = bench, bench.emulator
        self.size = self.emulator.call("context_bytes")
        self.context = self.emulator.allocate(bench.random.randbytes(self.size))
        self.rng = bench.rng(refill=self._refill)
        self.refills, self.failing_refill, self.spare_words = 0, None, 1024
        if key is not None:
            assert self.call("init", key) == 0

    def _refill(self, rng, words):
        self.refills += 1
        if self.refills == self.failing_refill:
            return 1
        return self.bench.refill(rng, words + self.spare_words)

    def fail_at(self, refill):
        """From here on a refill gives only what is asked for, and just this one fails."""
        self.bench.set_unread(self.rng, 0, 0)
        self.refills, self.failing_refill, self.spare_words = 0, refill, 0

    def call(self, function, *arguments):
        values = (self.bench.unaligned(a) if isinstance(a, bytes) else a for a in arguments)
        context = () if function.startswith("digest") else (self.context,)
        return self.bench.call(f"{self.bench.mode}_{function}", *context, *values, self.rng)

    def buffer(self, contents):
        """Its address, and a function that reads it and checks the bytes behind it."""
        address = self.bench.unaligned(contents + b"end")

        def read():
            assert self.emulator.read(address + len(contents), 3) == b"end"
            return self.emulator.read(address, len(contents))

        return address, read

    def transform(self, function, text, *between, in_place=True):
        """For a function whose arguments start with `out`, and end with `in` and `size`."""
        out, read = self.buffer(text if in_place else b"\xa5" * len(text))
        return self.call(function, out, *between, out if in_place else text, len(text)), read()

    def stream(self, function, parts):
        results = [self.transform(function, part) for part in parts]
        assert not any(status for status, _ in results)
        return b"".join(text for _, text in results)

    def seal(self, iv, aad, text, tag_size=16, **how):
        tag, read = self.buffer(b"\xa5" * tag_size)
        between = tag, tag_size, iv, len(iv), aad, len(aad)
        return *self.transform("encrypt", text, *between, **how), read()

    def open(self, iv, aad, text, tag, **how):
        return self.transform("decrypt", text, tag, len(tag), iv, len(iv), aad, len(aad), **how)

    def stored(self):
        return self.emulator.read(self.context, self.size)

    def is_wiped(self):
        return not any(self.stored())
