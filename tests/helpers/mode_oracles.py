"""Ascon-AEAD128 and KMAC, which neither `cryptography` nor `hashlib` has, from their standards."""

import struct

from helpers.bench import xor_all
from helpers.oracles import ascon, rotate_right


def _added(state, at, data):
    return xor_all([state, (bytes(at) + data).ljust(len(state), b"\0")])


def _blocks(data, rate):
    """With the padding of SP 800-232, which may take a block of its own."""
    return [(data + b"\1")[at : at + rate] for at in range(0, len(data) + 1, rate)]


def ascon_aead(key, nonce, aad, text):
    state = _added(ascon(bytes.fromhex("01008c8000100000") + key + nonce, 12), 24, key)
    for block in _blocks(aad, 16) if aad else ():
        state = ascon(_added(state, 0, block), 8)
    state, ciphertext = _added(state, 39, b"\x80"), b""
    for number, block in enumerate(_blocks(text, 16)):
        state = _added(ascon(state, 8) if number else state, 0, block)
        ciphertext += state[:16]
    return ciphertext[: len(text)], _added(ascon(_added(state, 16, key), 12), 24, key)[24:]


def keccak(state):
    lanes, lfsr = list(struct.unpack("<25Q", state)), 1
    for _ in range(24):
        sums = [
            lanes[x] ^ lanes[x + 5] ^ lanes[x + 10] ^ lanes[x + 15] ^ lanes[x + 20]
            for x in range(5)
        ]
        lanes = [
            w ^ sums[n % 5 - 1] ^ rotate_right(sums[(n + 1) % 5], 63, 64)
            for n, w in enumerate(lanes)
        ]
        x, y, moving = 1, 0, lanes[1]
        for step in range(24):
            x, y = y, (2 * x + 3 * y) % 5
            turn = -(step + 1) * (step + 2) // 2 % 64
            moving, lanes[x + 5 * y] = lanes[x + 5 * y], rotate_right(moving, turn, 64)
        rows = (lanes[start : start + 5] for start in range(0, 25, 5))
        lanes = [row[x] ^ ~row[(x + 1) % 5] & row[(x + 2) % 5] for row in rows for x in range(5)]
        for bit in range(7):
            lanes[0] ^= (lfsr & 1) << (1 << bit) - 1
            lfsr = (lfsr << 1 ^ (lfsr >> 7) * 0x71) & 0xFF
    return struct.pack("<25Q", *lanes)


def kmac(bits, key, text, size, custom=b""):
    rate = 200 - bits // 4

    def number(value):
        return value.to_bytes(max(1, -(-value.bit_length() // 8)))

    def left(value):
        return bytes([len(number(value))]) + number(value)

    def padded(*strings):
        whole = left(rate) + b"".join(left(8 * len(each)) + each for each in strings)
        return whole + bytes(-len(whole) % rate)

    data = (
        padded(b"KMAC", custom) + padded(key) + text + number(8 * size) + left(8 * size)[:1] + b"\4"
    )
    data += bytes(-len(data) % rate)
    data, state, output = _added(data, len(data) - 1, b"\x80"), bytes(200), b""
    for at in range(0, len(data), rate):
        state = keccak(_added(state, 0, data[at : at + rate]))
    while len(output) < size:
        output, state = output + state[:rate], keccak(state)
    return output[:size]
