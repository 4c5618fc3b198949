// The Ascon permutation (NIST SP 800-232), with 8 and with 12 rounds.
//
// The state is five little-endian words. Ascon v1.2 has the same permutation, but loads its words
// big-endian.

// A permutation of n rounds takes the last n.
const ROUND_CONSTANTS: u64[16] = [
    0x3c, 0x2d, 0x1e, 0x0f, 0xf0, 0xe1, 0xd2, 0xc3, 0xb4, 0xa5, 0x96, 0x87, 0x78, 0x69, 0x5a, 0x4b,
];

const ROTATIONS = [[19, 28], [61, 39], [1, 6], [10, 17], [7, 41]];

// W S-boxes at once, in 5 ANDs: x[i] holds input i of each.
fn substitute<W>(x: u<W>[5]) -> (y: u<W>[5]) {
    x[0] ^= x[4];
    x[4] ^= x[3];
    x[2] ^= x[1];
    for i in 0..5 {
        y[i] = x[i] ^ (~x[(i + 1) % 5] & x[(i + 2) % 5]);
    }
    y[1] ^= y[0];
    y[0] ^= y[4];
    y[3] ^= y[2];
    y[2] = ~y[2];
}

fn diffuse(x: u64[5]) -> (x: u64[5]) {
    for i in 0..5 {
        x[i] ^= (x[i] >>> ROTATIONS[i][0]) ^ (x[i] >>> ROTATIONS[i][1]);
    }
}

fn permutation(state: u64[5], rounds: int) -> (state: u64[5]) {
    for round in 16 - rounds..16 {
        state[2] ^= ROUND_CONSTANTS[round];
        state = diffuse(substitute(state));
    }
}

export fn p8(secret state: u64[5]) -> (state: u64[5]) {
    state = permutation(state, 8);
}

export fn p12(secret state: u64[5]) -> (state: u64[5]) {
    state = permutation(state, 12);
}

// SP 800-232: from the initial value of Ascon-Hash256 to its precomputed state.
test p12(state = "0200cc0001080000 0000000000000000 0000000000000000 0000000000000000 0000000000000000")
    -> (state = "81d634e994541e9b d25137331ea0c34b 1ab8346b6c3965ae b34d6ad5a4d47f3c 6d97c50649465c1a");

// From the tests of CLAASP (github.com/Crypto-TII/claasp).
test p12(state = "efcdab8967452301 efcdab8967452301 efcdab8967452301 efcdab8967452301 efcdab8967452301")
    -> (state = "967c180dca688657 2fd7049f8e53b2bd 5707f9392c6fc339 31a8bae91714ea8b 478358d79ffa274f");

// Not published: computed by another implementation, which gives the vectors above.
test p8(state = "0001020304050607 08090a0b0c0d0e0f 1011121314151617 18191a1b1c1d1e1f 2021222324252627")
    -> (state = "5e07caf80e7ce0c6 703a053dac2a9d56 2d914f4bdda4df4e 954ec9a22d197efd 1b8d85aec2754324");
