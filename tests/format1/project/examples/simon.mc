// Simon64/128 (Beaulieu et al. 2013): a circuit of your own, with a masked key schedule.
//
//     maskc run examples/simon.mc --shares 3

const ROUNDS = 44;
const Z3: u62 = 0b11011011101011000110010111100000010010001010011100110100001111;

export fn expand_key(secret key: u32[4]) -> (round_keys: u32[ROUNDS]) {
    let k: u32[ROUNDS];
    k[0..4] = key;
    for i in 4..ROUNDS {
        let t = (k[i - 1] >>> 3) ^ k[i - 3];
        k[i] = ~k[i - 4] ^ t ^ (t >>> 1) ^ 3 ^ resize(reverse(Z3)[i - 4], 32);
    }
    round_keys = k;
}

export fn encrypt(secret round_keys: u32[ROUNDS], secret plaintext: u32[2])
    -> (ciphertext: u32[2])
{
    let (y, x) = (plaintext[0], plaintext[1]);
    for i in 0..ROUNDS {
        // Both operands are rotations of x, so maskc refreshes one of them.
        (x, y) = (y ^ ((x <<< 1) & (x <<< 8)) ^ (x <<< 2) ^ round_keys[i], x);
    }
    ciphertext = [y, x];
}

// The designers' test vector, as little-endian words from the lowest up.
test encrypt(key = "00010203 08090a0b 10111213 18191a1b", plaintext = "756e6420 6c696b65")
    -> (ciphertext = "7aa0dfb9 20fcc844");
