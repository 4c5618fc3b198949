// Fantomas (Grosso, Leurent, Standaert and Varici 2014): 12 rounds on eight 16-bit rows.
//
// Row j is bytes 2j and 2j + 1 of the block or key. There is no key schedule.

import sub_rows, inv_sub_rows from "fantomas_sbox";

const ROUNDS = 12;

// The L-box and its inverse, as the images of bits 0 to 15 of a row.
const L: u16[16] = [
    0xbfff, 0x6e90, 0x4137, 0xd548, 0x5296, 0xd183, 0xc2b1, 0x496c,
    0x74c2, 0xd324, 0xce28, 0x6856, 0xe489, 0x6839, 0x5e44, 0x614b,
];
const L_INV: u16[16] = [
    0xb065, 0x8935, 0x4a95, 0xb489, 0x2857, 0x26c5, 0xc989, 0x1173,
    0x82ad, 0x4653, 0x550b, 0x6c83, 0x4339, 0xb903, 0xfffe, 0x1669,
];

fn map_rows(rows: u16[8], images: u16[16]) -> (rows: u16[8]) {
    for j in 0..8 {
        rows[j] = linear(rows[j], images);
    }
}

// Round r adds constants[r] to the first N rows.
fn encrypt_rows<R, N>(key: u16[8], rows: u16[8], constants: u16[R][N]) -> (rows: u16[8]) {
    rows ^= key;
    for r in 0..R {
        rows[0..N] ^= constants[r];
        rows = map_rows(sub_rows(rows), L) ^ key;
    }
}

fn decrypt_rows<R, N>(key: u16[8], rows: u16[8], constants: u16[R][N]) -> (rows: u16[8]) {
    for step in 0..R {
        rows = inv_sub_rows(map_rows(rows ^ key, L_INV));
        rows[0..N] ^= constants[R - 1 - step];
    }
    rows ^= key;
}

// Constant r is L(r + 1), and goes into row 0 only.
fn round_constants() -> (constants: u16[ROUNDS][1]) {
    for r in 0..ROUNDS {
        constants[r] = [linear(resize(r + 1, 16), L)];
    }
}

export fn encrypt(secret key: u16[8], secret plaintext: u16[8]) -> (ciphertext: u16[8]) {
    ciphertext = encrypt_rows(key, plaintext, round_constants());
}

export fn decrypt(secret key: u16[8], secret ciphertext: u16[8]) -> (plaintext: u16[8]) {
    plaintext = decrypt_rows(key, ciphertext, round_constants());
}

// From the FELICS benchmark (github.com/cryptolu/FELICS).
test encrypt(key = "00112233445566778899aabbccddeeff", plaintext = "000102030405060708090a0b0c0d0e0f")
    -> (ciphertext = "10219a0486518afe60d262b883491356");
test decrypt(key = "5555666678787f808000000000000000", ciphertext = "9519b543775f23dc5e9dc536166701ce")
    -> (plaintext = "aaaaccccf0f0ff000000000000000000");
