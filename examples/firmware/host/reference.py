"""AES-128 as FIPS 197 gives it, with any number of rounds, to check the target's results."""


def _double(byte: int) -> int:
    return byte << 1 ^ (byte >> 7) * 0x11B


def _sbox() -> bytes:
    powers = [1]  # of {03}, which generates the field
    while len(powers) < 255:
        powers.append(powers[-1] ^ _double(powers[-1]))
    inverses = {power: powers[-exponent] for exponent, power in enumerate(powers)}
    twice = (inverses.get(byte, 0) * 0x101 for byte in range(256))
    return bytes((x ^ x >> 4 ^ x >> 5 ^ x >> 6 ^ x >> 7 ^ 0x63) & 0xFF for x in twice)


_SBOX = _sbox()


def xor(*strings: bytes) -> bytes:
    total = 0
    for string in strings:
        total ^= int.from_bytes(string)
    return total.to_bytes(len(strings[0]))


def _next_round_key(key: bytes, constant: int) -> bytes:
    word = xor((key[13:] + key[12:13]).translate(_SBOX), bytes([constant, 0, 0, 0]))
    return b"".join(word := xor(word, key[at : at + 4]) for at in range(0, 16, 4))


def _mix_columns(state: bytes) -> bytes:
    a, b, c, d = (bytes(state[i & 12 | (i + n) & 3] for i in range(16)) for n in range(4))
    return xor(bytes(map(_double, xor(a, b))), b, c, d)


def encrypt(key: bytes, plaintext: bytes, rounds: int = 10) -> bytes:
    """The last round has no MixColumns, however many there are."""
    state, constant = xor(plaintext, key), 1
    for number in range(1, rounds + 1):
        state = bytes(_SBOX[state[5 * i % 16]] for i in range(16))
        key, constant = _next_round_key(key, constant), _double(constant)
        state = xor(_mix_columns(state) if number < rounds else state, key)
    return state
