// The modes of a 128-bit block cipher. The state is as many blocks as fill the registers.

import BLOCKS, RUN, STATE, WINDOW, KEY_WIDTH, KEY_WORDS, STORED_WIDTH, STORED_WORDS,
    expand, encrypt, decrypt from "primitive";

export fn set_key(secret key: u<KEY_WIDTH>[KEY_WORDS]) -> (keys: u<STORED_WIDTH>[BLOCKS][STORED_WORDS]) {
    keys = [expand(key); BLOCKS];
}

export fn encrypt_all(secret keys: u<STORED_WIDTH>[BLOCKS][STORED_WORDS], secret state: u<STATE>)
    -> (state: u<STATE>)
{
    state = join(each(encrypt, keys, split(state, 128)));
}

export fn decrypt_all(secret keys: u<STORED_WIDTH>[BLOCKS][STORED_WORDS], secret state: u<STATE>)
    -> (state: u<STATE>)
{
    state = join(each(decrypt, keys, split(state, 128)));
}

// From counters to the keystream of a clear text. A pool's table is filled once for all of them.
export fn keystream(secret keys: u<STORED_WIDTH>[BLOCKS][STORED_WORDS], public run: u<STATE>[RUN])
    -> (run: u<STATE>[RUN])
{
    for n in 0..RUN {
        run[n] = reveal(join(each(encrypt, keys, split(run[n], 128))));
    }
}

// For a chain, or a last block. Its ANDs share the words that the other blocks leave empty.
export fn encrypt_first(secret keys: u<STORED_WIDTH>[BLOCKS][STORED_WORDS], secret state: u<STATE>)
    -> (state: u<STATE>)
{
    state = resize(encrypt(keys[0], state[0..128]), STATE);
}

// CMAC (SP 800-38B, 6.1): from E(0) to K1, and from that to K2.
export fn double(secret state: u<STATE>) -> (state: u<STATE>) {
    let x = join(reverse(split(state[0..128], 8)));
    x = (x << 1) ^ (join([x[127]; 128]) & 0x87);
    state = resize(join(reverse(split(x, 8))), STATE);
}

// CCM (SP 800-38C, 6.1) has its MAC in the first block and its counter in the second. `clear` holds
// the MAC's next input, and the new counter.
export fn next_counter(secret state: u<STATE>, public clear: u<WINDOW>) -> (state: u<STATE>) {
    state = resize(state[0..128], STATE) ^ clear;
}

export fn encrypt_mac(secret state: u<STATE>) -> (state: u<STATE>) {
    state[0..128] ^= state[128..256];
}
