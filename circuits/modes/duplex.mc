// An authenticated cipher in the manner of Ascon-AEAD128, from the four steps of the primitive.

import STATE, WINDOW, RATE, RUN, TAG, KEY, NONCE, start as started, absorb as absorbed,
    separate as separated, finish as finished from "primitive";

export fn start(secret key: u<KEY>, public nonce: u<NONCE>) -> (state: u<STATE>) {
    state = started(key, nonce);
}

export fn absorb(secret state: u<STATE>, public clear: u<WINDOW>) -> (state: u<STATE>) {
    state = absorbed(state, clear[0..RATE]);
}

export fn separate(secret state: u<STATE>) -> (state: u<STATE>) {
    state = separated(state);
}

// Whole blocks of clear text in one call. `kept` is all ones to decrypt, and zeros to encrypt.
export fn crypt(secret state: u<STATE>, public run: u<RATE>[RUN], public kept: u<WINDOW>)
    -> (state: u<STATE>, run: u<RATE>[RUN])
{
    for n in 0..RUN {
        let keystream = reveal(state[0..RATE]);
        let clear = run[n] ^ keystream & kept[0..RATE];
        run[n] ^= keystream;
        state = absorbed(state, clear);
    }
}

export fn finish(secret state: u<STATE>, secret key: u<KEY>) -> (text: u<WINDOW>) {
    text = resize(finished(state, key), WINDOW);
}
