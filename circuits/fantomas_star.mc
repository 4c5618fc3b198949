// Fantomas* (Journault and Standaert 2017): Fantomas with round constants in every row.
//
// The constants are maskc's choice. The paper says only that they are like those of Robin*, and no
// code or test vector of it was found, so results may differ from its authors'.

import ROUNDS, encrypt_rows, decrypt_rows from "fantomas";

// The rule of Robin*: in round r, row j gets 2199 r, rotated left by j.
fn round_constants() -> (constants: u16[ROUNDS][8]) {
    for r in 0..ROUNDS {
        for j in 0..8 {
            constants[r][j] = resize(2199 * r % 65536, 16) <<< j;
        }
    }
}

export fn encrypt(secret key: u16[8], secret plaintext: u16[8]) -> (ciphertext: u16[8]) {
    ciphertext = encrypt_rows(key, plaintext, round_constants());
}

export fn decrypt(secret key: u16[8], secret ciphertext: u16[8]) -> (plaintext: u16[8]) {
    plaintext = decrypt_rows(key, ciphertext, round_constants());
}

// Computed from this definition by another implementation; none is published.
test encrypt(key = "00112233445566778899aabbccddeeff", plaintext = "000102030405060708090a0b0c0d0e0f")
    -> (ciphertext = "beefad51479cf5eec86e1b9a39724524");
test decrypt(key = "02e49f7aebebe81162679af8c904b10d", ciphertext = "5253254f9757e7d9a219abd2291418a3")
    -> (plaintext = "241307b6950891542a0b7192f93d7c4f");
