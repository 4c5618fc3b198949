const PRESENT: u4[16] = [12, 5, 6, 11, 9, 0, 10, 13, 3, 14, 15, 8, 4, 7, 1, 2];

export fn layer(secret state: u64) -> (state: u64) {
    state = join(lookup(split(state, 4), PRESENT));
}

test layer(state = "1032547698badcfe") -> (state = "5cb609dae38f7421");
