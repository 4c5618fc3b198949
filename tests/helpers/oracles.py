"""Ascon, PRESENT and GIFT on integers, with S-boxes as tables: nothing is shared with circuits/.

The tables and equations are those of NIST SP 800-232, Bogdanov et al. 2007 and Banik et al. 2017.
"""

import struct

ASCON_SBOX = bytes.fromhex("040b1f141a1509021b0508121d03061c1e13070e000d1118100c0119160a0f17")
PRESENT_SBOX = [int(digit, 16) for digit in "c56b90ad3ef84712"]
GIFT_SBOX = [int(digit, 16) for digit in "1a4c6f392db7508e"]


def rotate_right(word, amount, width):
    return (word >> amount | word << width - amount) & (1 << width) - 1


def ascon(state, rounds):
    words = list(struct.unpack("<5Q", state))
    for step in range(12 - rounds, 12):
        words[2] ^= 0xF0 - 0x0F * step
        # Word 0 holds the top bit of each column.
        columns = [sum((words[i] >> z & 1) << 4 - i for i in range(5)) for z in range(64)]
        for i, turns in enumerate([(19, 28), (61, 39), (1, 6), (10, 17), (7, 41)]):
            word = sum((ASCON_SBOX[column] >> 4 - i & 1) << z for z, column in enumerate(columns))
            words[i] = word ^ rotate_right(word, turns[0], 64) ^ rotate_right(word, turns[1], 64)
    return struct.pack("<5Q", *words)


def substitute_and_move(state, width, sbox, destination):
    state = sum(sbox[state >> low & 15] << low for low in range(0, width, 4))
    return sum((state >> bit & 1) << destination(bit) for bit in range(width))


def present_round_keys(key):
    register, keys = int.from_bytes(key, "big"), b""
    for counter in range(1, 33):
        keys += (register >> 16).to_bytes(8, "big")
        top, rest = divmod(rotate_right(register, 19, 80), 1 << 76)
        register = (PRESENT_SBOX[top] << 76 | rest) ^ counter << 15
    return keys


def present(key, plaintext):
    *keys, last = struct.unpack(">32Q", present_round_keys(key))
    state = int.from_bytes(plaintext, "big")
    for round_key in keys:
        state = substitute_and_move(
            state ^ round_key, 64, PRESENT_SBOX, lambda i: 63 if i == 63 else 16 * i % 63
        )
    return (state ^ last).to_bytes(8, "big")


def gift_round_keys(key):
    k7, k6, k5, k4, k3, k2, k1, k0 = struct.unpack(">8H", key)
    keys = b""
    for _ in range(40):
        keys += struct.pack("<4H", k0, k1, k4, k5)
        turned = rotate_right(k1, 2, 16), rotate_right(k0, 12, 16)
        k7, k6, k5, k4, k3, k2, k1, k0 = *turned, k7, k6, k5, k4, k3, k2
    return keys


def gift(key, plaintext):
    def destination(i):
        return 4 * (i // 16) + 32 * ((3 * (i % 16 // 4) + i % 4) % 4) + i % 4

    state, constant = int.from_bytes(plaintext, "big"), 0
    for v, u in struct.iter_unpack("<2I", gift_round_keys(key)):
        state = substitute_and_move(state, 128, GIFT_SBOX, destination) ^ 1 << 127
        constant = constant << 1 & 63 | (constant >> 5 ^ constant >> 4 ^ 1) & 1
        for i in range(32):
            nibble = (v >> i & 1) << 1 | (u >> i & 1) << 2 | (constant >> i & 1) << 3
            state ^= nibble << 4 * i
    return state.to_bytes(16, "big")


def speck(key, plaintext):
    def step(x, y, k):
        x = (rotate_right(x, 8, 32) + y) % 2**32 ^ k
        return x, rotate_right(y, 29, 32) ^ x

    (k, *words), (y, x) = struct.unpack("<4I", key), struct.unpack("<2I", plaintext)
    for number in range(27):
        x, y = step(x, y, k)
        word, k = step(words.pop(0), k, number)
        words.append(word)
    return struct.pack("<2I", y, x)
