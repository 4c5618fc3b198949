// PRESENT-80 (Bogdanov et al. 2007), with the key schedule masked too.
//
// Blocks and keys are big-endian, as in the paper's vectors. The state is held as four bit planes:
// bit i of state[j] is the paper's bit 4i + j.

const ROUNDS = 31;

fn to_planes(block: u64) -> u16[4] {
    return transpose(split(block, 4));
}

fn from_planes(state: u16[4]) -> u64 {
    return join(transpose(state));
}

// W S-boxes at once, in 4 ANDs: x[j] holds bit j of each. It is the circuit of Courtois, Hulme and
// Mourouzis (2011), rearranged into steps that can be undone one by one.
fn sbox_layer<W>(x: u<W>[4]) -> u<W>[4] {
    let (a, b, c, d) = (x[0], x[1], x[2], x[3]);
    b ^= c;
    d ^= b & c;
    c ^= b & d;
    c ^= a;
    let low = a ^ d;
    b ^= low ^ (a | c);
    d ^= ~(b & c);
    return [low, b, d, ~(b ^ c)];
}

fn inv_sbox_layer<W>(y: u<W>[4]) -> u<W>[4] {
    let (low, b, d, c) = (y[0], y[1], y[2], ~(y[1] ^ y[3]));
    d ^= ~(b & c);
    let a = low ^ d;
    b ^= low ^ (a | c);
    c ^= a;
    c ^= b & d;
    d ^= b & c;
    b ^= c;
    return [a, b, c, d];
}

// Bit 4i + j moves to 16j + i: the planes, one after another, are the new block.
fn p_layer(state: u16[4]) -> u16[4] {
    return to_planes(join(state));
}

fn inv_p_layer(state: u16[4]) -> u16[4] {
    return split(from_planes(state), 16);
}

// round_keys[r] is the paper's K(r + 1), big-endian too.
export fn expand_key(secret key: u8[10]) -> (round_keys: u8[ROUNDS + 1][8]) {
    let k = join(reverse(key));
    round_keys[0] = to_bytes(k[16..80]);
    for round in 1..ROUNDS + 1 {
        k <<<= 61;
        k[76..80] = join(sbox_layer(split(k[76..80], 1)));
        k ^= round << 15;
        round_keys[round] = to_bytes(k[16..80]);
    }
}

fn to_state(bytes: u8[8]) -> u16[4] {
    return to_planes(join(reverse(bytes)));
}

fn to_bytes(block: u64) -> u8[8] {
    return reverse(split(block, 8));
}

export fn encrypt(secret round_keys: u8[ROUNDS + 1][8], secret plaintext: u8[8])
    -> (ciphertext: u8[8])
{
    let state = to_state(plaintext) ^ to_state(round_keys[0]);
    for round in 1..ROUNDS + 1 {
        state = p_layer(sbox_layer(state)) ^ to_state(round_keys[round]);
    }
    ciphertext = to_bytes(from_planes(state));
}

export fn decrypt(secret round_keys: u8[ROUNDS + 1][8], secret ciphertext: u8[8])
    -> (plaintext: u8[8])
{
    let state = to_state(ciphertext) ^ to_state(round_keys[ROUNDS]);
    for step in 1..ROUNDS + 1 {
        state = inv_sbox_layer(inv_p_layer(state)) ^ to_state(round_keys[ROUNDS - step]);
    }
    plaintext = to_bytes(from_planes(state));
}

// The paper's appendix I.
test encrypt(key = "00000000000000000000", plaintext = "0000000000000000")
    -> (ciphertext = "5579c1387b228445");
test encrypt(key = "ffffffffffffffffffff", plaintext = "ffffffffffffffff")
    -> (ciphertext = "3333dcd3213210d2");
test decrypt(key = "ffffffffffffffffffff", ciphertext = "e72c46c0f5945049")
    -> (plaintext = "0000000000000000");

// The paper's inputs read the same in any byte order. These are from another implementation.
test encrypt(key = "00010203040506070809", plaintext = "0011223344556677")
    -> (ciphertext = "582119c5af266af7");
test expand_key(key = "00010203040506070809") -> (round_keys = "
    0001020304050607 1101200020406080 c418022024000409 6182188300440481
    b0102c304310600a 0012160205860860 5180200242c040b3 d8218a300400485b
    d102db0431460084 31217a205b60862c 380206242f440b69 6218a70040c485ed
    f02dac4314e0081e 7217be05b588629a 00206e42f7c0b6b6 418a60040dc85eff
    22dac8314c0081b1 617be45b59062988 5206cc2f7c8b6b29 b8a62a40d985ef98
    5dacb714c5481b3a 07be6bb596e298a3 d06ce0f7cd76b2d7 1a629a0d9c1ef9a5
    facb434c5341b38f 2be69f5968698a64 e6ce257cd3eb2d00 c6299cd9c4af9a70
    5cb418c5339b389b de69cb968318a67d 8ce27bcd3972d06c 3299f19c4f79a721");
