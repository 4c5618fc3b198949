/* The hashing of public data, by an unmasked build of Keccak. */
#ifndef PUBLIC_H
#define PUBLIC_H

#include <stdbool.h>

#include "poly.h"

/* Whether `hash` is H(ek). */
bool public_hash_matches(const uint8_t hash[32], const uint8_t *ek, size_t size);

/* An entry of the matrix A, in the NTT domain. Returns 0 on success. */
MASKC_MUST_USE int public_matrix_entry(poly *entry, const uint8_t rho[32], uint8_t row, uint8_t column);

#endif
