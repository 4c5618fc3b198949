// What every driver does to a mode's state. Texts and tags pass through its first WINDOW bits, and
// `kept` has ones in the bytes that a call is about.

import STATE, WINDOW, TAG, ROW from "primitive";

export fn add_clear(secret state: u<STATE>, public clear: u<WINDOW>) -> (state: u<STATE>) {
    state[0..WINDOW] ^= clear;
}

export fn add_text(secret state: u<STATE>, secret text: u<WINDOW>) -> (state: u<STATE>) {
    state[0..WINDOW] ^= text;
}

export fn show(secret state: u<STATE>, public kept: u<WINDOW>) -> (clear: u<WINDOW>) {
    clear = reveal(state[0..WINDOW] & kept);
}

export fn take(secret state: u<STATE>) -> (text: u<WINDOW>) {
    text = state[0..WINDOW];
}

export fn copy(secret state: u<STATE>) -> (state: u<STATE>) {}

// For a state to which a received tag was added. More than this bit would tell a forger how near
// the guess was. Rows, and then the bit planes of one, are what lies together in words.
export fn is_zero(secret state: u<STATE>, public kept: u<WINDOW>) -> (valid: u1) {
    let rows = split(state[0..TAG] & kept[0..TAG], ROW);
    let any = rows[0];
    for n in 1..TAG / ROW {
        any |= rows[n];
    }
    valid = reveal(join(transpose(split(any, 8))) == 0);
}
