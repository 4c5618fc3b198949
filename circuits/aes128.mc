// AES-128 (FIPS 197), with the key schedule masked too.
//
// The 4x4 state is held as eight bit planes: bit 4r + c of state[b] is bit b of the standard's
// s[r, c]. One operation on a plane thus acts on all 16 bytes. Section numbers are the standard's.

import sub_planes, inv_sub_planes from "aes_sbox";

const ROUNDS = 10;
const RCON: u8[10] = [0x01, 0x02, 0x04, 0x08, 0x10, 0x20, 0x40, 0x80, 0x1b, 0x36];

// 3.4: s[r, c] = in[r + 4c], and the same on the way out.
const BY_ROWS = [0, 4, 8, 12,  1, 5, 9, 13,  2, 6, 10, 14,  3, 7, 11, 15];

fn to_state(bytes: u8[16]) -> u16[8] {
    return transpose(permute(bytes, BY_ROWS));
}

fn to_bytes(state: u16[8]) -> u8[16] {
    return permute(transpose(state), BY_ROWS);
}

// Byte i of the result is byte from[i] of the argument.
fn move_bytes<W, N>(planes: u<W>[8], from: int[N]) -> u<N>[8] {
    return transpose(permute(transpose(planes), from));
}

// 5.1.2 and 5.3.1: row r moves r columns to the left, or to the right.
const SHIFT_ROWS     = [0, 1, 2, 3,  5, 6, 7, 4,  10, 11, 8, 9,  15, 12, 13, 14];
const INV_SHIFT_ROWS = [0, 1, 2, 3,  7, 4, 5, 6,  10, 11, 8, 9,  13, 14, 15, 12];

// 4.2.1: every byte times {02}. The bit that falls out comes back as {1b}.
fn xtime(a: u16[8]) -> u16[8] {
    return [a[7], a[0] ^ a[7], a[1], a[2] ^ a[7], a[3] ^ a[7], a[4], a[5], a[6]];
}

// Row r of the result is row r + n of the argument, counted mod 4.
fn rows_below(state: u16[8], n: int) -> (moved: u16[8]) {
    for b in 0..8 {
        moved[b] = state[b] >>> 4 * n;
    }
}

// 5.1.3: s'[r] = {02} s[r] + {03} s[r+1] + s[r+2] + s[r+3]
//              = {02} t[r] + s[r+1] + t[r+2],  where t[r] = s[r] + s[r+1].
fn mix_columns(s: u16[8]) -> u16[8] {
    let t = s ^ rows_below(s, 1);
    return xtime(t) ^ rows_below(s, 1) ^ rows_below(t, 2);
}

// 5.3.3: the polynomial {0b}x^3 + {0d}x^2 + {09}x + {0e} is that of 5.1.3 times {04}x^2 + {05}.
fn inv_mix_columns(s: u16[8]) -> u16[8] {
    return mix_columns(s ^ xtime(xtime(s ^ rows_below(s, 2))));
}

// One of the key schedule's words w[i]: a column of a round key.
fn column(state: u16[8], c: int) -> u4[8] {
    return move_bytes(state, [c, 4 + c, 8 + c, 12 + c]);
}

// A state that holds `word` in column c, and zeros elsewhere.
fn in_column(word: u4[8], c: int) -> (state: u16[8]) {
    state = [0; 8];
    for b in 0..8 {
        for r in 0..4 {
            state[b][4 * r + c] = word[b][r];
        }
    }
}

// 5.2, for any key length. round_keys[n] is w[4n] to w[4n + 3].
fn key_expansion<K>(key: u8[K], rounds: int) -> (round_keys: u8[rounds + 1][16]) {
    const NK = K / 4;
    for round in 0..NK / 4 {
        round_keys[round] = key[16 * round..16 * round + 16];
    }
    for round in NK / 4..rounds + 1 {
        let earlier: u8[16];  // w[i - Nk], or w[i] if that is part of the key
        for byte in 0..16 {
            let at = 16 * round + byte;
            if at < K {
                earlier[byte] = key[at];
            } else if at < 2 * K {
                earlier[byte] = key[at - K];
            } else {
                earlier[byte] = round_keys[(at - K) / 16][(at - K) % 16];
            }
        }
        let w = to_state(earlier);
        let temp = column(to_state(round_keys[round - 1]), 3);
        // The column whose temp goes through the S-box, or 4 for none. It is 0 unless Nk is 6.
        let boxed = 0;
        if NK == 6 {
            boxed = -4 * round % NK;
        }
        for c in 0..boxed {
            if 4 * round + c >= NK {
                w ^= in_column(temp, c);
            }
            temp = column(w, c);
        }
        let i = 4 * round + boxed;
        if i % NK != 0 {
            temp = sub_planes(temp);
        } else if boxed < 4 {
            let rot_word = move_bytes(temp, [1, 2, 3, 0]);
            temp = sub_planes(rot_word) ^ transpose([RCON[i / NK - 1], 0, 0, 0]);
        }
        for c in boxed..4 {
            w ^= in_column(temp, c);  // w[i] = w[i - Nk] ^ temp
            temp = column(w, c);
        }
        round_keys[round] = to_bytes(w);
    }
}

// 5.1, in N - 1 rounds.
fn cipher<N>(round_keys: u8[N][16], block: u8[16]) -> u8[16] {
    let state = to_state(block) ^ to_state(round_keys[0]);
    for round in 1..N {
        state = sub_planes(state);
        state = move_bytes(state, SHIFT_ROWS);
        if round < N - 1 {
            state = mix_columns(state);
        }
        state ^= to_state(round_keys[round]);
    }
    return to_bytes(state);
}

// 5.3
fn inv_cipher<N>(round_keys: u8[N][16], block: u8[16]) -> u8[16] {
    let state = to_state(block) ^ to_state(round_keys[N - 1]);
    for step in 1..N {
        let round = N - 1 - step;
        state = move_bytes(state, INV_SHIFT_ROWS);
        state = inv_sub_planes(state);
        state ^= to_state(round_keys[round]);
        if round > 0 {
            state = inv_mix_columns(state);
        }
    }
    return to_bytes(state);
}

export fn expand_key(secret key: u8[16]) -> (round_keys: u8[ROUNDS + 1][16]) {
    round_keys = key_expansion(key, ROUNDS);
}

export fn encrypt(secret round_keys: u8[ROUNDS + 1][16], secret plaintext: u8[16])
    -> (ciphertext: u8[16])
{
    ciphertext = cipher(round_keys, plaintext);
}

export fn decrypt(secret round_keys: u8[ROUNDS + 1][16], secret ciphertext: u8[16])
    -> (plaintext: u8[16])
{
    plaintext = inv_cipher(round_keys, ciphertext);
}

// FIPS 197, appendix A.1.
test expand_key(key = "2b7e151628aed2a6abf7158809cf4f3c") -> (round_keys = "
    2b7e1516 28aed2a6 abf71588 09cf4f3c  a0fafe17 88542cb1 23a33939 2a6c7605
    f2c295f2 7a96b943 5935807a 7359f67f  3d80477d 4716fe3e 1e237e44 6d7a883b
    ef44a541 a8525b7f b671253b db0bad00  d4d1c6f8 7c839d87 caf2b8bc 11f915bc
    6d88a37a 110b3efd dbf98641 ca0093fd  4e54f70e 5f5fc9f3 84a64fb2 4ea6dc4f
    ead27321 b58dbad2 312bf560 7f8d292f  ac7766f3 19fadc21 28d12941 575c006e
    d014f9a8 c9ee2589 e13f0cc8 b6630ca6");

// FIPS 197, appendix B.
test encrypt(key = "2b7e151628aed2a6abf7158809cf4f3c", plaintext = "3243f6a8885a308d313198a2e0370734")
    -> (ciphertext = "3925841d02dc09fbdc118597196a0b32");

// FIPS 197, appendix C.1.
test encrypt(key = "000102030405060708090a0b0c0d0e0f", plaintext = "00112233445566778899aabbccddeeff")
    -> (ciphertext = "69c4e0d86a7b0430d8cdb78070b4c55a");
test decrypt(key = "000102030405060708090a0b0c0d0e0f", ciphertext = "69c4e0d86a7b0430d8cdb78070b4c55a")
    -> (plaintext = "00112233445566778899aabbccddeeff");
