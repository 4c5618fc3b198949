/* Published first-order constructions, step by step. `keep` stops the compiler from regrouping. */
#include <stdint.h>

typedef uint32_t word;
#define STEP static inline __attribute__((always_inline))

STEP word keep(word x)
{
    __asm__ volatile("" : "+r"(x));
    return x;
}

#define XOR(a, b) keep((a) ^ (b))
#define AND(a, b) keep((a) & (b))

/* Daemen, Dobraunig, Eichlseder, Gross, Mendel and Primas (2020): a ^= ~b & c. */
STEP void toffoli(word *a, const word *b, const word *c)
{
    a[0] = XOR(XOR(a[0], AND(~b[0], c[1])), AND(~b[0], c[0]));
    a[1] = XOR(XOR(a[1], AND(b[1], c[1])), AND(b[1], c[0]));
}

void chi3(word x[3][2])
{
    toffoli(x[0], x[1], x[2]);
    toffoli(x[1], x[2], x[0]);
    toffoli(x[2], x[0], x[1]);
}

/* The guard is a sharing of zero. */
void chi5(word x[5][2], const word *random)
{
    word guard[2] = {*random, keep(*random)};
    toffoli(guard, x[4], x[0]);
    toffoli(x[0], x[1], x[2]);
    toffoli(x[2], x[3], x[4]);
    toffoli(x[4], x[0], x[1]);
    toffoli(x[1], x[2], x[3]);
    x[3][0] = XOR(x[3][0], guard[0]);
    x[3][1] = XOR(x[3][1], guard[1]);
}

/* Rounds like Xoodoo's, with no random word at all. */
void rounds(word x[3][2])
{
    for (int round = 0; round < 6; round++) {
        chi3(x);
        for (int share = 0; share < 2; share++) {
            word parity = XOR(XOR(x[0][share], x[1][share]), x[2][share]);
            word effect = XOR(parity << 5 | parity >> 27, parity << 14 | parity >> 18);
            for (int row = 0; row < 3; row++) {
                word sum = XOR(x[row][share], effect);
                x[row][share] = sum << (row + 1) | sum >> (31 - row);
            }
        }
    }
}

/* Coron, Grossschaedl, Tibouchi and Vadnala (2015): Kogge and Stone's adder, on masked words. */
STEP word masked_and(word x, word y, word s, word t, word u)
{
    return XOR(XOR(XOR(XOR(u, AND(x, y)), AND(x, t)), AND(s, y)), AND(s, t));
}

STEP word masked_shift(word x, word s, word t, int distance)
{
    return XOR(XOR(t, x << distance), s << distance);
}

void add(word z[2], const word x[2], const word y[2], const word random[2])
{
    word r = x[1], s = y[1], t = random[0], u = random[1];
    word p = XOR(XOR(x[0], y[0]), r);
    word g = XOR(XOR(masked_and(x[0], y[0], r, s, u), s), u);
    for (int distance = 1; distance < 32; distance *= 2) {
        g = XOR(XOR(g, masked_and(p, masked_shift(g, s, t, distance), s, t, u)), u);
        p = XOR(XOR(masked_and(p, masked_shift(p, s, t, distance), s, t, u), s), u);
    }
    z[0] = XOR(XOR(XOR(XOR(y[0], x[0]), s), g << 1), s << 1);
    z[1] = r;
}
