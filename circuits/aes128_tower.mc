// AES-128 with the S-box in a tower field, after Kim, Hong and Lim (2011) and Wang, Vadnala,
// Großschädl and Xu (2015). An S-box takes five products in GF(2^4).
//
// A byte is high * Y + low, where Y^2 = Y + LAMBDA. Any such basis gives the same S-box.

import gf256, ROUNDS, shift_rows, mix_columns, rot_word, next_key from "aes128_exp";

field gf16 = 0x13;

const LAMBDA: gf16 = 0xe;

// What each bit of a byte adds to its two halves in the tower.
const TO_HIGH: gf16[8] = [0x0, 0x3, 0x5, 0x5, 0x2, 0xb, 0x2, 0x9];
const TO_LOW: gf16[8]  = [0x1, 0x9, 0xe, 0x2, 0x4, 0x0, 0xb, 0xe];

// The way back, with the linear part of FIPS 197's affine map.
const FROM_HIGH: gf256[4] = [0x54, 0x45, 0x01, 0xf2];
const FROM_LOW: gf256[4]  = [0x1f, 0xad, 0xb4, 0x30];

// SecInv4: x^14.
fn invert<N>(x: gf16[N]) -> gf16[N] {
    let x2 = x ** 2;
    return (x * x2) ** 4 * x2;
}

fn sub_bytes<N>(x: gf256[N]) -> gf256[N] {
    let high = linear(x, TO_HIGH);
    let low = linear(x, TO_LOW);
    let sum = high + low;
    let inverse_norm = invert(LAMBDA * high ** 2 + low * sum);
    return linear(inverse_norm * high, FROM_HIGH) + linear(inverse_norm * sum, FROM_LOW) + 0x63;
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
