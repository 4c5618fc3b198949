/* Masked ML-KEM-768 decapsulation (FIPS 203). README.md says what is claimed of it. */
#ifndef KEM_H
#define KEM_H

#include "kem_shares.h" /* KEM_SHARES, from the Makefile */
#include "keccak.h"
#include "mlkem.h"

#define KEM_KEY_BYTES 2400
#define KEM_CIPHERTEXT_BYTES 1088
#define KEM_SECRET_BYTES 32

/* The most words that `refill` is asked for. The number of words in a call varies, so a maskc_rng
 * needs a `refill`. */
#define KEM_MAX_REQUEST_WORDS \
    (MLKEM_MAX_REQUEST_WORDS > KECCAK_MAX_REQUEST_WORDS ? MLKEM_MAX_REQUEST_WORDS : KECCAK_MAX_REQUEST_WORDS)

/* Functions return 0, or one of these. */
enum {
    KEM_NO_RANDOMNESS = 1, /* the random source failed, and the key is wiped */
    KEM_REFUSED,           /* no key is loaded, or the bytes or `rng` are NULL */
    KEM_BAD_LENGTH,
    KEM_BAD_KEY /* the hash in the key is not that of its public part */
};

/* Its fields are private. Do not copy it: both copies would hold the same masks. */
typedef struct {
    mlkem_poly_t s[3]; /* in the NTT domain */
    mlkem_message_t z;
    uint8_t ek[1184], h[32];
    uint32_t ready;
} kem_key;

/* The XOR of the shares is the shared secret. The `_shares` calls of a mode take this layout. */
typedef struct {
    MASKC_ALIGNED uint8_t share[KEM_SHARES][KEM_SECRET_BYTES];
} kem_secret;

/* Checks and masks a decapsulation key, which it reads in the clear. Erase `dk` afterwards.
 * An error leaves no key. */
MASKC_MUST_USE int kem_load_key(kem_key *key, const uint8_t *dk, size_t size, maskc_rng *rng);

/* Gives the key new masks, and decapsulates. A rejected ciphertext is no error: it gives a secret
 * that the sender cannot know. An error zeroes `secret`, which may not overlap the ciphertext. */
MASKC_MUST_USE int kem_decapsulate(kem_secret *secret, kem_key *key, const uint8_t *ciphertext, size_t size,
    maskc_rng *rng);

void kem_wipe_key(kem_key *key);
void kem_wipe_secret(kem_secret *secret);

#endif
