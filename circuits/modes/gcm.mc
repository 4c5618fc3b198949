// All of GCM (SP 800-38D) that depends on H. The driver keeps powers of H, so that a run of blocks
// takes one product of two secrets.

import gf128, to_field, to_block from "ghash";
import STATE from "primitive";

export fn to_hash(secret state: u<STATE>) -> (hash: gf128) {
    hash = to_field(split(state[0..128], 8));
}

// Makes the hash the highest of four powers, which come highest first.
export fn push_power(secret powers: gf128[4], secret hash: gf128) -> (powers: gf128[4]) {
    powers = concat([hash], powers[0..3]);
}

export fn carry(secret hash: gf128, secret powers: gf128[4]) -> (hash: gf128) {
    hash *= powers[3];
}

export fn add_products(secret hash: gf128, secret powers: gf128[4], public blocks: u128[4]) -> (hash: gf128) {
    for n in 0..4 {
        hash += powers[n] * to_field(split(blocks[n], 8));
    }
}

// For small code, these two replace the four above: each block takes a product of secrets.
export fn to_factor(secret state: u<STATE>) -> (factor: gf128) {
    factor = to_field(split(state[0..128], 8));
}

export fn hash_block(secret hash: gf128, secret factor: gf128, public block: u128) -> (hash: gf128) {
    hash = (hash + to_field(split(block, 8))) * factor;
}

// To E(J0) for a tag, or to zeros as a counter from a hashed IV.
export fn add_hash(secret state: u<STATE>, secret hash: gf128) -> (state: u<STATE>) {
    state[0..128] ^= join(to_block(hash));
}

export fn turn_blocks(secret state: u<STATE>) -> (state: u<STATE>) {
    state = state >>> 128 % STATE;
}

// 6.2: inc32. The counter's lowest bit is the element's highest. A bit flips if all below it are set.
export fn count(secret hash: gf128) -> (hash: gf128) {
    let flips = (hash[96..128] >> 1) | 1 << 31;
    for step in 0..5 {
        flips &= (flips >> (1 << step)) | ~(0xffffffff >> (1 << step)) & 0xffffffff;
    }
    hash = concat(hash[0..96], hash[96..128] ^ flips);
}
