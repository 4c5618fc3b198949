// The steps of Ascon-AEAD128 (SP 800-232, 4.1), on the circuit's permutations.

import p8, p12 from "circuit";

const IV: u8[8] = [0x01, 0x00, 0x8c, 0x80, 0x00, 0x10, 0x00, 0x00];

// In the standard's words, which the permutations keep their bits in.
fn add_at<N>(state: u8[40], at: int, bytes: u8[N]) -> (state: u8[40]) {
    let words = split(join(state[at..at + N]), 64) ^ split(join(bytes), 64);
    state[at..at + N] = split(join(words), 8);
}

fn start(key: u8[16], nonce: u8[16]) -> u8[40] {
    return add_at(p12(concat(IV, key, nonce)), 24, key);
}

fn absorb(state: u8[40], block: u8[16]) -> u8[40] {
    return p8(add_at(state, 0, block));
}

fn separate(state: u8[40]) -> u8[40] {
    return add_at(state, 32, split(resize(1 << 63, 64), 8));
}

fn finish(state: u8[40], key: u8[16]) -> u8[16] {
    return add_at(p12(add_at(state, 16, key)), 24, key)[24..40];
}
