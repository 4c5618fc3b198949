// AES-192 (FIPS 197), with the key schedule masked too.

import key_expansion, cipher, inv_cipher from "aes128";

const ROUNDS = 12;

export fn expand_key(secret key: u8[24]) -> (round_keys: u8[ROUNDS + 1][16]) {
    round_keys = key_expansion(key, ROUNDS);
}

export fn encrypt(secret round_keys: u8[ROUNDS + 1][16], secret plaintext: u8[16])
    -> (ciphertext: u8[16])
{
    ciphertext = cipher(round_keys, plaintext);
}

export fn decrypt(secret round_keys: u8[ROUNDS + 1][16], secret ciphertext: u8[16])
    -> (plaintext: u8[16])
{
    plaintext = inv_cipher(round_keys, ciphertext);
}

// FIPS 197, appendix A.2.
test expand_key(key = "8e73b0f7da0e6452c810f32b809079e562f8ead2522c6b7b")
    -> (round_keys = "
    8e73b0f7 da0e6452 c810f32b 809079e5  62f8ead2 522c6b7b fe0c91f7 2402f5a5
    ec12068e 6c827f6b 0e7a95b9 5c56fec2  4db7b4bd 69b54118 85a74796 e92538fd
    e75fad44 bb095386 485af057 21efb14f  a448f6d9 4d6dce24 aa326360 113b30e6
    a25e7ed5 83b1cf9a 27f93943 6a94f767  c0a69407 d19da4e1 ec1786eb 6fa64971
    485f7032 22cb8755 e26d1352 33f0b7b3  40beeb28 2f18a259 6747d26b 458c553e
    a7e1466c 9411f1df 821f750a ad07d753  ca400538 8fcc5006 282d166a bc3ce7b5
    e98ba06f 448c773c 8ecc7204 01002202");

// FIPS 197, appendix C.2.
test encrypt(key = "000102030405060708090a0b0c0d0e0f1011121314151617",
    plaintext = "00112233445566778899aabbccddeeff")
    -> (ciphertext = "dda97ca4864cdfe06eaf70a0ec0d7191");
test decrypt(key = "000102030405060708090a0b0c0d0e0f1011121314151617",
    ciphertext = "dda97ca4864cdfe06eaf70a0ec0d7191")
    -> (plaintext = "00112233445566778899aabbccddeeff");
