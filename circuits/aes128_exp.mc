// AES-128 with the S-box as the power x^254, after Rivain and Prouff (2010) and Wang, Vadnala,
// Großschädl and Xu (2015). Powers of two are linear, so an S-box takes four products.
//
// The state is 16 elements of the field. Section numbers are those of FIPS 197.

field gf256 = 0x11b;

const ROUNDS = 10;
const RCON: gf256[10] = [0x01, 0x02, 0x04, 0x08, 0x10, 0x20, 0x40, 0x80, 0x1b, 0x36];

// 5.1.1: what each bit of the inverse adds to the result.
const AFFINE = [0x1f, 0x3e, 0x7c, 0xf8, 0xf1, 0xe3, 0xc7, 0x8f];

fn sub_bytes<N>(x: gf256[N]) -> gf256[N] {
    let x2 = x ** 2;
    let x3 = x * x2;
    let x12 = x3 ** 4;
    let x15 = x3 * x12;
    let x252 = x15 ** 16 * x12;
    return linear(x252 * x2, AFFINE) + 0x63;
}

// 5.1.2: byte 4c + r is in row r and column c, and row r moves r columns to the left.
fn shift_rows(s: gf256[16]) -> gf256[16] {
    return permute(s, [0, 5, 10, 15,  4, 9, 14, 3,  8, 13, 2, 7,  12, 1, 6, 11]);
}

const ROW_BELOW      = [1, 2, 3, 0,  5, 6, 7, 4,  9, 10, 11, 8,  13, 14, 15, 12];
const TWO_ROWS_BELOW = [2, 3, 0, 1,  6, 7, 4, 5,  10, 11, 8, 9,  14, 15, 12, 13];

// 5.1.3: s'[r] = 2 s[r] + 3 s[r+1] + s[r+2] + s[r+3] = 2 t[r] + s[r+1] + t[r+2].
fn mix_columns(s: gf256[16]) -> gf256[16] {
    let below = permute(s, ROW_BELOW);
    let t = s + below;
    return 2 * t + below + permute(t, TWO_ROWS_BELOW);
}

// 5.2: RotWord of the last column.
fn rot_word(w: gf256[16]) -> gf256[4] {
    return permute(w, [13, 14, 15, 12]);
}

// 5.2: each column is the sum of the old ones up to it, and of one word for all.
fn next_key(w: gf256[16], sub_word: gf256[4], round: int) -> gf256[16] {
    w += concat([0; 4], w[0..12]);
    w += concat([0; 8], w[0..8]);
    let temp = sub_word + [RCON[round - 1], 0, 0, 0];
    return w + concat(temp, temp, temp, temp);
}

export fn expand_key(secret key: gf256[16]) -> (round_keys: gf256[ROUNDS + 1][16]) {
    round_keys[0] = key;
    for round in 1..ROUNDS + 1 {
        let w = round_keys[round - 1];
        round_keys[round] = next_key(w, sub_bytes(rot_word(w)), round);
    }
}

export fn encrypt(secret round_keys: gf256[ROUNDS + 1][16], secret plaintext: gf256[16])
    -> (ciphertext: gf256[16])
{
    ciphertext = plaintext + round_keys[0];
    for round in 1..ROUNDS + 1 {
        ciphertext = shift_rows(sub_bytes(ciphertext));
        if round < ROUNDS {
            ciphertext = mix_columns(ciphertext);
        }
        ciphertext += round_keys[round];
    }
}

// FIPS 197, appendix A.1.
test expand_key(key = "2b7e151628aed2a6abf7158809cf4f3c") -> (round_keys = "
    2b7e1516 28aed2a6 abf71588 09cf4f3c  a0fafe17 88542cb1 23a33939 2a6c7605
    f2c295f2 7a96b943 5935807a 7359f67f  3d80477d 4716fe3e 1e237e44 6d7a883b
    ef44a541 a8525b7f b671253b db0bad00  d4d1c6f8 7c839d87 caf2b8bc 11f915bc
    6d88a37a 110b3efd dbf98641 ca0093fd  4e54f70e 5f5fc9f3 84a64fb2 4ea6dc4f
    ead27321 b58dbad2 312bf560 7f8d292f  ac7766f3 19fadc21 28d12941 575c006e
    d014f9a8 c9ee2589 e13f0cc8 b6630ca6");

// FIPS 197, appendices B and C.1.
test encrypt(key = "2b7e151628aed2a6abf7158809cf4f3c", plaintext = "3243f6a8885a308d313198a2e0370734")
    -> (ciphertext = "3925841d02dc09fbdc118597196a0b32");
test encrypt(key = "000102030405060708090a0b0c0d0e0f", plaintext = "00112233445566778899aabbccddeeff")
    -> (ciphertext = "69c4e0d86a7b0430d8cdb78070b4c55a");
