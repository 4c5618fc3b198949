// The block function of ChaCha20 (RFC 8439, section 2.3). Words are little-endian.

const DOUBLE_ROUNDS = 10;

// "expand 32-byte k"
const CONSTANTS: u32[4] = [0x61707865, 0x3320646e, 0x79622d32, 0x6b206574];

fn quarter_round(x: u32[16], a: int, b: int, c: int, d: int) -> (x: u32[16]) {
    x[a] += x[b];  x[d] = (x[d] ^ x[a]) <<< 16;
    x[c] += x[d];  x[b] = (x[b] ^ x[c]) <<< 12;
    x[a] += x[b];  x[d] = (x[d] ^ x[a]) <<< 8;
    x[c] += x[d];  x[b] = (x[b] ^ x[c]) <<< 7;
}

fn permutation(x: u32[16]) -> (x: u32[16]) {
    for round in 0..DOUBLE_ROUNDS {
        for i in 0..4 {
            x = quarter_round(x, i, 4 + i, 8 + i, 12 + i);
        }
        for i in 0..4 {
            x = quarter_round(x, i, 4 + (i + 1) % 4, 8 + (i + 2) % 4, 12 + (i + 3) % 4);
        }
    }
}

export fn block(secret key: u32[8], public counter: u32, public nonce: u32[3]) -> (keystream: u32[16]) {
    let state = concat(CONSTANTS, key, [counter], nonce);
    keystream = permutation(state) + state;
}

// Section 2.3.2.
test block(
    key = "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f",
    counter = "01000000",
    nonce = "000000090000004a00000000",
) -> (keystream = "
    10f1e7e4d13b5915500fdd1fa32071c4 c7d1f4c733c068030422aa9ac3d46c4e
    d2826446079faa0914c2d705d98b02a2 b5129cd1de164eb9cbd083e8a2503c4e");
