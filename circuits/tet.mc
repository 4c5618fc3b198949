// The keyed transformation T of TET (Agosta et al. 2016), reconstructed. It is biased.
//
// Two Feistel rounds. `--mode encase` puts T before and after an unprotected block cipher.

import f from "tet_f";

fn feistel(first: u64[3], second: u64[3], block: u64[2]) -> u64[2] {
    let left = f(first, block[0]) ^ block[1];
    return [left, f(second, left) ^ block[0]];
}

export fn transform(secret key_t: u64[2][3], secret x: u64[2]) -> (y: u64[2]) {
    y = feistel(key_t[0], key_t[1], x);
}

// T is undone by T with the halves of its key exchanged.
export fn inverse(secret key_t: u64[2][3], secret y: u64[2]) -> (x: u64[2]) {
    x = feistel(key_t[1], key_t[0], y);
}

// Computed from this reconstruction.
test transform(
    key_t = "0001020304050607 08090a0b0c0d0e0f 1011121314151617
             18191a1b1c1d1e1f 2021222324252627 28292a2b2c2d2e2f",
    x = "0011223344556677 8899aabbccddeeff"
) -> (y = "8861abb5cc25eff1 fceedb32b8aa9f76");
test inverse(
    key_t = "ba941bf015ff067b ce89ed08df386add 2859f43f6322e3b5
             e263f31e004923ac 5691b00d513e887c bac2537863f63523",
    y = "46211c36561e52c5 25abea64f79b760a"
) -> (x = "21fac866b6b9e72a 62039c26c61612c7");
