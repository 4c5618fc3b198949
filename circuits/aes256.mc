// AES-256 (FIPS 197), with the key schedule masked too.

import key_expansion, cipher, inv_cipher from "aes128";

const ROUNDS = 14;

export fn expand_key(secret key: u8[32]) -> (round_keys: u8[ROUNDS + 1][16]) {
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

// FIPS 197, appendix A.3.
test expand_key(key = "603deb1015ca71be2b73aef0857d77811f352c073b6108d72d9810a30914dff4")
    -> (round_keys = "
    603deb10 15ca71be 2b73aef0 857d7781  1f352c07 3b6108d7 2d9810a3 0914dff4
    9ba35411 8e6925af a51a8b5f 2067fcde  a8b09c1a 93d194cd be49846e b75d5b9a
    d59aecb8 5bf3c917 fee94248 de8ebe96  b5a9328a 2678a647 98312229 2f6c79b3
    812c81ad dadf48ba 24360af2 fab8b464  98c5bfc9 bebd198e 268c3ba7 09e04214
    68007bac b2df3316 96e939e4 6c518d80  c814e204 76a9fb8a 5025c02d 59c58239
    de136967 6ccc5a71 fa256395 9674ee15  5886ca5d 2e2f31d7 7e0af1fa 27cf73c3
    749c47ab 18501dda e2757e4f 7401905a  cafaaae3 e4d59b34 9adf6ace bd10190d
    fe4890d1 e6188d0b 046df344 706c631e");

// FIPS 197, appendix C.3.
test encrypt(key = "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f",
    plaintext = "00112233445566778899aabbccddeeff")
    -> (ciphertext = "8ea2b7ca516745bfeafc49904b496089");
test decrypt(key = "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f",
    ciphertext = "8ea2b7ca516745bfeafc49904b496089")
    -> (plaintext = "00112233445566778899aabbccddeeff");
