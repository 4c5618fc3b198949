/* Algorithm 18 of FIPS 203. What is linear runs here, on one whole share after another, each in
 * memory of its own. The rest is generated. Static functions return non-zero on failure. */
#include "kem.h"

#include "keccak_sha3_512.h"
#include "keccak_shake256.h"
#include "public.h"

enum { K = 3, U_BITS = 10, V_BITS = 4, KEY_BITS = 12 };
enum { U_BYTES = 32 * U_BITS, POLY_BYTES = 32 * KEY_BITS, EK_BYTES = K * POLY_BYTES + 32 };
enum { READY = 0x4b3e69c3 }; /* unlikely in memory that was never set up */

#define EACH_SHARE(i) for (unsigned i = 0; i < KEM_SHARES; i++)

/* All that is secret in a decapsulation, so that one wipe serves every exit. Each string of shares
 * is aligned and fills whole words, so that no word holds parts of two shares. */
typedef struct {
    poly u[KEM_SHARES][K], v[KEM_SHARES], term[KEM_SHARES];
    poly known; /* public */
    uint8_t equal;
    kem_secret seed, r, rejection;
    MASKC_ALIGNED uint8_t g[KEM_SHARES][64], coins[KEM_SHARES][128];
    union {
        keccak_sha3_512_t sha3;
        keccak_shake256_t shake;
    };
    struct {
        mlkem_message_t message;
        mlkem_coins_t coins;
        mlkem_poly_t poly;
        mlkem_u768_t u;
        mlkem_c768_t ciphertext;
        mlkem_equal_t equal;
    } port;
} workspace;

/* For objects of whole, aligned words. Volatile, so that the stores are not dropped. */
static void wipe(void *object, size_t size)
{
    typedef uint32_t __attribute__((may_alias)) word;
    for (volatile word *at = object; size != 0; size -= sizeof *at)
        *at++ = 0;
}

/* A byte at a time: wider moves would put a share in the registers that just held another. */
static void copy(volatile uint8_t *to, const volatile uint8_t *from, size_t size)
{
    while (size-- != 0)
        *to++ = *from++;
}

/* `a` if the mask is 0xff, and `b` if it is 0. Both are read either way. */
static void choose(volatile uint8_t *to, const volatile uint8_t *a, const volatile uint8_t *b, uint8_t mask)
{
    for (size_t i = 0; i < KEM_SECRET_BYTES; i++)
        to[i] = (uint8_t)((a[i] & mask) | (b[i] & ~mask));
}

/* Hardening assumes that an output holds no other secret, so these three wipe it first. */
static void take_seed(workspace *w, const mlkem_message_t *port)
{
    wipe(&w->seed, sizeof w->seed);
    mlkem_message_to_shares((uint8_t *)&w->seed, port);
}

static void take_term(workspace *w, const mlkem_poly_t *port)
{
    wipe(w->term, sizeof w->term);
    mlkem_poly_to_shares((uint8_t *)w->term, port);
}

static mlkem_poly_t *blank_poly(workspace *w)
{
    mlkem_poly_wipe(&w->port.poly);
    return &w->port.poly;
}

static int refresh_key(kem_key *key, maskc_rng *rng)
{
    for (unsigned j = 0; j < K; j++)
        if (mlkem_poly_refresh(&key->s[j], rng))
            return 1;
    return mlkem_message_refresh(&key->z, rng);
}

/* port.message = m', by K-PKE.Decrypt. */
static int decrypt(workspace *w, const kem_key *key, const uint8_t *ciphertext, maskc_rng *rng)
{
    wipe(w->v, sizeof w->v);
    for (unsigned j = 0; j < K; j++) {
        poly_decode(&w->known, ciphertext + j * U_BYTES, U_BITS);
        poly_decompress(&w->known, U_BITS);
        poly_negate(&w->known); /* so that the products are subtracted */
        poly_ntt(&w->known);
        take_term(w, &key->s[j]);
        EACH_SHARE(i) poly_add_product(&w->v[i], &w->known, &w->term[i]);
    }
    EACH_SHARE(i) poly_inverse_ntt(&w->v[i]);
    poly_decode(&w->known, ciphertext + K * U_BYTES, V_BITS);
    poly_decompress(&w->known, V_BITS);
    poly_add(&w->v[0], &w->known);

    /* An export needs a uniform sharing, but a chosen ciphertext can multiply the masks by zero. */
    mlkem_poly_from_shares(blank_poly(w), (uint8_t *)w->v);
    return mlkem_poly_refresh(&w->port.poly, rng) || mlkem_to_message(&w->port.message, &w->port.poly, rng);
}

/* g = (K', r) = G(m' || h). */
static int derive(workspace *w, const kem_key *key, maskc_rng *rng)
{
    take_seed(w, &w->port.message);
    if (keccak_sha3_512_start(&w->sha3, rng)
        || keccak_sha3_512_update_shares(&w->sha3, (uint8_t *)&w->seed, 32, rng)
        || keccak_sha3_512_update(&w->sha3, key->h, sizeof key->h, rng)
        || keccak_sha3_512_finish_shares(&w->sha3, (uint8_t *)w->g, sizeof w->g[0], rng))
        return 1;
    EACH_SHARE(i) copy(w->r.share[i], w->g[i] + 32, 32);
    return 0;
}

/* SHAKE256(seed || suffix), which is both the PRF and J. */
static int shake(workspace *w, void *shares, size_t size, const kem_secret *seed, const uint8_t *suffix,
    size_t suffix_size, maskc_rng *rng)
{
    return keccak_shake256_start(&w->shake, rng)
        || keccak_shake256_update_shares(&w->shake, (const uint8_t *)seed, 32, rng)
        || keccak_shake256_update(&w->shake, suffix, suffix_size, rng)
        || keccak_shake256_squeeze_shares(&w->shake, shares, size, rng);
}

/* term = SamplePolyCBD(PRF(r, counter)). */
static int sample_noise(workspace *w, uint8_t counter, maskc_rng *rng)
{
    if (shake(w, w->coins, sizeof w->coins[0], &w->r, &counter, 1, rng))
        return 1;
    mlkem_coins_wipe(&w->port.coins);
    mlkem_coins_from_shares(&w->port.coins, (uint8_t *)w->coins);
    if (mlkem_noise(blank_poly(w), &w->port.coins, rng))
        return 1;
    take_term(w, &w->port.poly);
    return 0;
}

/* (u, v), by K-PKE.Encrypt short of its compression. One element of y is held at a time. */
static int encrypt(workspace *w, const kem_key *key, maskc_rng *rng)
{
    wipe(w->u, sizeof w->u);
    wipe(w->v, sizeof w->v);
    for (uint8_t row = 0; row < K; row++) {
        if (sample_noise(w, row, rng))
            return 1;
        EACH_SHARE(i) poly_ntt(&w->term[i]);
        for (uint8_t column = 0; column < K; column++) {
            if (public_matrix_entry(&w->known, key->ek + K * POLY_BYTES, row, column))
                return 1;
            EACH_SHARE(i) poly_add_product(&w->u[i][column], &w->known, &w->term[i]);
        }
        poly_decode(&w->known, key->ek + row * POLY_BYTES, KEY_BITS);
        EACH_SHARE(i) poly_add_product(&w->v[i], &w->known, &w->term[i]);
    }
    for (uint8_t j = 0; j <= K; j++) {
        if (sample_noise(w, K + j, rng))
            return 1;
        EACH_SHARE(i) {
            poly *sum = j < K ? &w->u[i][j] : &w->v[i];
            poly_inverse_ntt(sum);
            poly_add(sum, &w->term[i]);
        }
    }
    if (mlkem_from_message(blank_poly(w), &w->port.message, rng))
        return 1;
    take_term(w, &w->port.poly);
    EACH_SHARE(i) poly_add(&w->v[i], &w->term[i]);
    return 0;
}

/* port.equal = whether (u, v) is the ciphertext. Nothing else is ever revealed. */
static int compare(workspace *w, const uint8_t *ciphertext, maskc_rng *rng)
{
    /* Both come from y, and an export needs independent sharings. */
    mlkem_u768_from_shares(&w->port.u, (uint8_t *)w->u);
    mlkem_poly_from_shares(blank_poly(w), (uint8_t *)w->v);
    return mlkem_u768_refresh(&w->port.u, rng) || mlkem_poly_refresh(&w->port.poly, rng)
        || mlkem_c768_encode(&w->port.ciphertext, ciphertext, NULL)
        || mlkem_compare768(&w->port.equal, &w->port.u, &w->port.poly, &w->port.ciphertext, rng);
}

/* rejection = J(z || c). */
static int derive_rejection(workspace *w, const kem_key *key, const uint8_t *ciphertext, maskc_rng *rng)
{
    take_seed(w, &key->z);
    return shake(w, &w->rejection, KEM_SECRET_BYTES, &w->seed, ciphertext, KEM_CIPHERTEXT_BYTES, rng);
}

static void select_secret(kem_secret *secret, workspace *w)
{
    /* The compiler cannot see that this byte is 0 or 1, and so cannot make a branch of it. */
    mlkem_equal_decode(&w->equal, &w->port.equal);
    EACH_SHARE(i) choose(secret->share[i], w->g[i], w->rejection.share[i], (uint8_t)-w->equal);
}

int kem_decapsulate(kem_secret *secret, kem_key *key, const uint8_t *ciphertext, size_t size, maskc_rng *rng)
{
    kem_wipe_secret(secret);
    if (key->ready != READY || ciphertext == NULL || rng == NULL)
        return KEM_REFUSED;
    if (size != KEM_CIPHERTEXT_BYTES)
        return KEM_BAD_LENGTH;

    workspace w;
    wipe(&w, sizeof w);
    bool failed = refresh_key(key, rng) || decrypt(&w, key, ciphertext, rng) || derive(&w, key, rng)
        || derive_rejection(&w, key, ciphertext, rng) || encrypt(&w, key, rng) || compare(&w, ciphertext, rng);
    if (failed)
        kem_wipe_key(key);
    else
        select_secret(secret, &w);
    wipe(&w, sizeof w);
    return failed ? KEM_NO_RANDOMNESS : 0;
}

int kem_load_key(kem_key *key, const uint8_t *dk, size_t size, maskc_rng *rng)
{
    kem_wipe_key(key);
    if (dk == NULL || rng == NULL)
        return KEM_REFUSED;
    if (size != KEM_KEY_BYTES)
        return KEM_BAD_LENGTH;
    const uint8_t *ek = dk + K * POLY_BYTES, *h = ek + EK_BYTES, *z = h + 32;
    if (!public_hash_matches(h, ek, EK_BYTES))
        return KEM_BAD_KEY;

    poly clear;
    int failed = mlkem_message_encode(&key->z, z, rng);
    for (unsigned j = 0; j < K && !failed; j++) {
        poly_decode(&clear, dk + j * POLY_BYTES, KEY_BITS);
        failed = mlkem_poly_encode(&key->s[j], (uint8_t *)&clear, rng);
    }
    wipe(&clear, sizeof clear);
    if (failed) {
        kem_wipe_key(key);
        return KEM_NO_RANDOMNESS;
    }
    copy(key->ek, ek, sizeof key->ek);
    copy(key->h, h, sizeof key->h);
    key->ready = READY;
    return 0;
}

void kem_wipe_key(kem_key *key)
{
    wipe(key, sizeof *key);
}

void kem_wipe_secret(kem_secret *secret)
{
    wipe(secret, sizeof *secret);
}
