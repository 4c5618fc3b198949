const ROUNDS = 6;
const RC: u32[ROUNDS] = [0x9e3779b9, 0x3c6ef372, 0xdaa66d2b, 0x78dde6e4, 0x1715609d, 0xb54cda56];

fn f(x: u32) -> u32 {
    return ((x <<< 1) & (x <<< 8)) ^ (x <<< 2);
}

export fn encrypt(secret key: u32[4], secret plaintext: u32[2]) -> (ciphertext: u32[2]) {
    let l = plaintext[0];
    let r = plaintext[1];
    for i in 0..ROUNDS {
        (l, r) = (r ^ f(l) ^ key[i % 4] ^ RC[i], l);
    }
    ciphertext = [l, r];
}

test encrypt(key = "000102030405060708090a0b0c0d0e0f", plaintext = "0011223344556677")
    -> (ciphertext = "db2176a68f8fe30d");
