// GIFT-128 (Banik et al. 2017), with the key schedule masked too.
//
// Blocks and keys are big-endian, as in the designers' vectors. GIFT-COFB orders its bits in another
// way. The state is held as four bit planes: bit i of state[j] is the paper's bit 4i + j.

const ROUNDS = 40;

fn to_state(bytes: u8[16]) -> u32[4] {
    return transpose(split(join(reverse(bytes)), 4));
}

fn to_bytes(state: u32[4]) -> u8[16] {
    return reverse(split(join(transpose(state)), 8));
}

// W S-boxes at once, in 4 ANDs: s[j] holds bit j of each.
fn sub_cells<W>(s: u<W>[4]) -> u<W>[4] {
    s[1] ^= s[0] & s[2];
    s[0] ^= s[1] & s[3];
    s[2] ^= s[0] | s[1];
    s[3] ^= s[2];
    s[1] ^= s[3];
    s[2] ^= s[0] & s[1];
    return [~s[3], s[1], s[2], s[0]];
}

fn inv_sub_cells<W>(s: u<W>[4]) -> (s: u<W>[4]) {
    s = [s[3], s[1], s[2], ~s[0]];
    s[2] ^= s[0] & s[1];
    s[1] ^= s[3];
    s[3] ^= s[2];
    s[2] ^= s[0] | s[1];
    s[0] ^= s[1] & s[3];
    s[1] ^= s[0] & s[2];
}

// PermBits keeps a bit in its plane: bit i of plane j goes to place [j][i].
fn destinations() -> int[4][32] {
    let places = [[0; 32]; 4];
    for j in 0..4 {
        for i in 0..32 {
            places[j][i] = i / 4 + 8 * ((3 * i + j) % 4);
        }
    }
    return places;
}

// The list that undoes a permutation.
fn inverse<N>(places: int[N]) -> int[N] {
    let origins = [0; N];
    for i in 0..N {
        origins[places[i]] = i;
    }
    return origins;
}

const TO = destinations();
const FROM = [inverse(TO[0]), inverse(TO[1]), inverse(TO[2]), inverse(TO[3])];

fn permute_planes(state: u32[4], origins: int[4][32]) -> (state: u32[4]) {
    for j in 0..4 {
        state[j] = permute(state[j], origins[j]);
    }
}

// What plane 3 takes in: the state of a 6-bit shift register, and a one in the top bit.
fn round_constants() -> (constants: u32[ROUNDS]) {
    let c: u6 = 0;
    for round in 0..ROUNDS {
        c = concat(~(c[5] ^ c[4]), c[0..5]);
        constants[round] = resize(c, 32) | 1 << 31;
    }
}

const ROUND_CONSTANTS = round_constants();

fn add_round_key(state: u32[4], round_key: u32[2], round: int) -> (state: u32[4]) {
    state[1..3] ^= round_key;
    state[3] ^= ROUND_CONSTANTS[round];
}

// round_keys[r] is the paper's [V, U], each a little-endian word.
export fn expand_key(secret key: u8[16]) -> (round_keys: u32[ROUNDS][2]) {
    let k = split(join(reverse(key)), 16);
    for round in 0..ROUNDS {
        round_keys[round] = [concat(k[0], k[1]), concat(k[4], k[5])];
        k = concat(k[2..8], [k[0] >>> 12, k[1] >>> 2]);
    }
}

export fn encrypt(secret round_keys: u32[ROUNDS][2], secret plaintext: u8[16])
    -> (ciphertext: u8[16])
{
    let state = to_state(plaintext);
    for round in 0..ROUNDS {
        state = permute_planes(sub_cells(state), FROM);
        state = add_round_key(state, round_keys[round], round);
    }
    ciphertext = to_bytes(state);
}

export fn decrypt(secret round_keys: u32[ROUNDS][2], secret ciphertext: u8[16])
    -> (plaintext: u8[16])
{
    let state = to_state(ciphertext);
    for step in 1..ROUNDS + 1 {
        let round = ROUNDS - step;
        state = add_round_key(state, round_keys[round], round);
        state = inv_sub_cells(permute_planes(state, TO));
    }
    plaintext = to_bytes(state);
}

// The designers' vectors 2 and 3 (github.com/giftcipher/gift).
test encrypt(key = "fedcba9876543210fedcba9876543210", plaintext = "fedcba9876543210fedcba9876543210")
    -> (ciphertext = "8422241a6dbf5a9346af468409ee0152");
test encrypt(key = "d0f5c59a7700d3e799028fa9f90ad837", plaintext = "e39c141fa57dba43f08a85b6a91f86c1")
    -> (ciphertext = "13ede67cbdcc3dbf400a62d6977265ea");
test decrypt(key = "d0f5c59a7700d3e799028fa9f90ad837", ciphertext = "13ede67cbdcc3dbf400a62d6977265ea")
    -> (plaintext = "e39c141fa57dba43f08a85b6a91f86c1");

// Not published: computed by another implementation, which gives the vectors above.
test expand_key(key = "000102030405060708090a0b0c0d0e0f") -> (round_keys = "
    0f0e0d0c07060504 0b0a090803020100 07060504f0e00343 03020100b0a00242 f0e0034370600141
    b0a0024230200040 706001410e0fc0d0 302000400a0b8090 0e0fc0d006074050 0a0b809002030010
    06074050e0f03034 02030010a0b02024 e0f0303460701014 a0b0202420300004 607010140f0e0c0d
    203000040b0a0809 0f0e0c0d07060405 0b0a080903020001 07060405f0e04303 03020001b0a04202
    f0e0430370604101 b0a0420230204000 706041010e0fd0c0 302040000a0b9080 0e0fd0c006075040
    0a0b908002031000 06075040e0f03430 02031000a0b02420 e0f0343060701410 a0b0242020300400
    607014100f0e0d0c 203004000b0a0908 0f0e0d0c07060504 0b0a090803020100 07060504f0e00343
    03020100b0a00242 f0e0034370600141 b0a0024230200040 706001410e0fc0d0 302000400a0b8090");
