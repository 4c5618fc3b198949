// The keystream of ChaCha20 (RFC 8439, 2.4). Each item of `counters` is a counter and the nonce.

import block from "circuit";
import BLOCKS, STATE from "primitive";

fn keystream(key: u8[32], counter: u8[16]) -> u512 {
    return join(block(key, counter[0..4], counter[4..16]));
}

export fn encrypt_all(secret keys: u8[32], public counters: u8[BLOCKS][16]) -> (state: u<STATE>) {
    state = join(each(keystream, [keys; BLOCKS], counters));
}

export fn encrypt_first(secret keys: u8[32], public counters: u8[BLOCKS][16]) -> (state: u<STATE>) {
    state = resize(keystream(keys, counters[0]), STATE);
}
