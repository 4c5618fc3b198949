// Fantomas* as Journault and Standaert time it: encryption alone.

import encrypt as whole_encrypt from "fantomas_star";

export fn encrypt(secret key: u16[8], secret plaintext: u16[8]) -> (ciphertext: u16[8]) {
    ciphertext = whole_encrypt(key, plaintext);
}

// The vector of the built-in circuit.
test encrypt(key = "00112233445566778899aabbccddeeff", plaintext = "000102030405060708090a0b0c0d0e0f")
    -> (ciphertext = "beefad51479cf5eec86e1b9a39724524");
