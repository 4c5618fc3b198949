fn fold<W, N>(words: u<W>[N], turn: int) -> (sum: u<W>) {
    sum = 0;
    for i in 0..N {
        sum ^= words[i] <<< turn * i;
    }
}

export fn mix(secret state: u8[4], public tweak: u8) -> (state: u8[4]) {
    state[0] = fold(state, 1) & tweak;
}

test mix(state = "01010101", tweak = "0e") -> (state = "0e010101");
