/* The domain-oriented AND, at two shares. As written, no value depends on a secret. */
#include <stdint.h>

void masked_and(uint32_t c[2], const uint32_t a[2], const uint32_t b[2], const uint32_t *r)
{
    uint32_t a0 = a[0], a1 = a[1], b0 = b[0], b1 = b[1], mask = *r;
    c[0] = (a0 & b0) ^ ((a0 & b1) ^ mask);
    c[1] = (a1 & b1) ^ ((a1 & b0) ^ mask);
}
