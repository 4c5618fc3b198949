// AES-128 as the papers on masking time it: encryption alone, with round keys that are given.
// Exporting only what is needed keeps the generated files small.

import encrypt as whole_encrypt from "aes128";

export fn encrypt(secret round_keys: u8[11][16], secret plaintext: u8[16]) -> (ciphertext: u8[16]) {
    ciphertext = whole_encrypt(round_keys, plaintext);
}

// FIPS 197, appendix C.1.
test encrypt(plaintext = "00112233445566778899aabbccddeeff", round_keys = "
    000102030405060708090a0b0c0d0e0f d6aa74fdd2af72fadaa678f1d6ab76fe
    b692cf0b643dbdf1be9bc5006830b3fe b6ff744ed2c2c9bf6c590cbf0469bf41
    47f7f7bc95353e03f96c32bcfd058dfd 3caaa3e8a99f9deb50f3af57adf622aa
    5e390f7df7a69296a7553dc10aa31f6b 14f9701ae35fe28c440adf4d4ea9c026
    47438735a41c65b9e016baf4aebf7ad2 549932d1f08557681093ed9cbe2c974e
    13111d7fe3944a17f307a78b4d2b30c5")
    -> (ciphertext = "69c4e0d86a7b0430d8cdb78070b4c55a");
