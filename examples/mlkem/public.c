#include "public.h"

#include "plain_sha3_256.h"
#include "plain_shake128.h"

bool public_hash_matches(const uint8_t hash[32], const uint8_t *ek, size_t size)
{
    uint8_t found[32];
    int differs = plain_sha3_256_digest(found, sizeof found, ek, size, NULL);
    for (size_t i = 0; i < sizeof found; i++)
        differs |= found[i] ^ hash[i];
    return !differs;
}

/* SampleNTT. Its branches depend only on rho. */
int public_matrix_entry(poly *entry, const uint8_t rho[32], uint8_t row, uint8_t column)
{
    plain_shake128_t xof;
    const uint8_t position[2] = {column, row};
    MASKC_ALIGNED uint8_t block[168];
    if (plain_shake128_start(&xof, NULL) || plain_shake128_update(&xof, rho, 32, NULL)
        || plain_shake128_update(&xof, position, sizeof position, NULL))
        return 1;
    for (unsigned count = 0; count < N;) {
        if (plain_shake128_squeeze(&xof, block, sizeof block, NULL))
            return 1;
        for (const uint8_t *b = block; b != block + sizeof block && count < N; b += 3) {
            int first = b[0] | (b[1] & 15) << 8, second = b[1] >> 4 | b[2] << 4;
            if (first < Q)
                entry->at[count++] = (uint16_t)first;
            if (second < Q && count < N)
                entry->at[count++] = (uint16_t)second;
        }
    }
    return 0;
}
