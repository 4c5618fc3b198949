/* The AND of Ishai, Sahai and Wagner, at two shares. As written, no value depends on a secret. */
#include <stdint.h>

void masked_and(uint32_t c[2], const uint32_t a[2], const uint32_t b[2], const uint32_t *r)
{
    uint32_t cross = *r ^ (a[0] & b[1]); /* r comes first, and hides the sum */
    cross ^= a[1] & b[0];
    c[1] = (a[1] & b[1]) ^ cross;
    c[0] = (a[0] & b[0]) ^ *r;
}
