// Speck-64/128 (Beaulieu et al. 2013), with the key schedule masked too.
//
// Words are little-endian, as in the designers' implementation guide: a block is y and then x, and
// a key is k0, l0, l1 and l2.

const ROUNDS = 27;

fn round(x: u32, y: u32, key: u32) -> (x: u32, y: u32) {
    x = ((x >>> 8) + y) ^ key;
    y = (y <<< 3) ^ x;
}

export fn expand_key(secret key: u32[4]) -> (round_keys: u32[ROUNDS]) {
    let (k, l) = (key[0], key[1..4]);
    round_keys[0] = k;
    for i in 0..ROUNDS - 1 {
        (l[0], k) = round(l[0], k, i);
        l = [l[1], l[2], l[0]];
        round_keys[i + 1] = k;
    }
}

export fn encrypt(secret round_keys: u32[ROUNDS], secret plaintext: u32[2]) -> (ciphertext: u32[2]) {
    let (y, x) = (plaintext[0], plaintext[1]);
    for i in 0..ROUNDS {
        (x, y) = round(x, y, round_keys[i]);
    }
    ciphertext = [y, x];
}

export fn decrypt(secret round_keys: u32[ROUNDS], secret ciphertext: u32[2]) -> (plaintext: u32[2]) {
    let (y, x) = (ciphertext[0], ciphertext[1]);
    for i in 0..ROUNDS {
        y = (y ^ x) >>> 3;
        x = ((x ^ round_keys[ROUNDS - 1 - i]) - y) <<< 8;
    }
    plaintext = [y, x];
}

// The paper's appendix C, and the round keys of its key.
test expand_key(key = "0001020308090a0b1011121318191a1b") -> (round_keys = "
    0001020309031d13530dd8bbf34d330d6535a47f55cee667d2b38ce9bd6cc7aac851597fc282fa03ad3335318208f7df
    937c489e28b934a9f5de2edd8d38e68b896b701ff8aa872b176cd7126ccdac6e12b91a6aca6bbc1032dd576081b3c9d3
    3d8147b3353c118c3a526bfe");
test encrypt(key = "0001020308090a0b1011121318191a1b", plaintext = "2d4375747465723b")
    -> (ciphertext = "8b024e4548a56f8c");
test decrypt(key = "0001020308090a0b1011121318191a1b", ciphertext = "8b024e4548a56f8c")
    -> (plaintext = "2d4375747465723b");
