/*
 * A maskc_rng that expands a 32-byte seed with ChaCha20. This file is the same for every build.
 * The masks are then pseudo-random, so security is computational. The generator is not masked, and
 * is outside the probing claim. A seed must be secret, and fresh at every boot.
 */
#ifndef MASKC_CHACHA20_H_INCLUDED
#define MASKC_CHACHA20_H_INCLUDED

#include "maskc.h"

#define MASKC_CHACHA20_SEED_BYTES 32

/* Pass `&generator.rng` to a build; the other fields are private. A copy would repeat the words. */
typedef struct maskc_chacha20 {
    maskc_rng rng; /* its `refill` is NULL unless there is a key */
    uint32_t state[16]; /* constants, key, block number, 0, number of the key */
    uint32_t *buffer;
    size_t capacity, zeroed; /* the buffer is zero below `zeroed`, and from `rng.end` on */
} maskc_chacha20;

#ifdef __cplusplus
extern "C" {
#endif

/* Writes groups of words at `out` until it is past `last`, and gives the new `out`. */
static inline uint32_t *maskc_chacha20_internal_blocks(uint32_t *out, uint32_t *state, uint32_t *last)
{
#if defined(__GNUC__) && defined(__ELF__) && defined(__ARM_NEON) && defined(__ARM_FP) \
    && (defined(__ARMEL__) || (defined(__AARCH64EL__) && defined(__LP64__)))
#define MASKC_GROUP 48
    /* Three blocks at once hide the latencies. Their rows are in vectors 0-3, 4-7 and 8-11. */
    for (size_t n = 1; out <= last; state[12] += 3) __asm__ volatile(
#ifdef __aarch64__
    ".macro _add x,y; add v\\x\\().4s,v\\x\\().4s,v\\y\\().4s; .endm\n"
    ".macro _xor x,y,z; eor v\\x\\().16b,v\\y\\().16b,v\\z\\().16b; .endm\n"
    ".macro _rev x,y; rev32 v\\x\\().8h,v\\y\\().8h; .endm\n"
    ".macro _shl x,y,n; shl v\\x\\().4s,v\\y\\().4s,#\\n; .endm\n"
    ".macro _shr x,y,n; sri v\\x\\().4s,v\\y\\().4s,#32-\\n; .endm\n"
    ".macro _ext x,n; .if \\n; ext v\\x\\().16b,v\\x\\().16b,v\\x\\().16b,#\\n; .endif; .endm\n"
    ".macro _get x,y; ld1 {v\\x\\().4s-v\\y\\().4s},[%2]; .endm\n"
    ".macro _put x,y; st1 {v\\x\\().4s-v\\y\\().4s},[%0],#64; .endm\n"
    ".macro _one; fmov s12,%w1; .endm\n"
#else
    ".macro _add x,y; vadd.i32 q\\x,q\\x,q\\y; .endm\n"
    ".macro _xor x,y,z; veor q\\x,q\\y,q\\z; .endm\n"
    ".macro _rev x,y; vrev32.16 q\\x,q\\y; .endm\n"
    ".macro _shl x,y,n; vshl.i32 q\\x,q\\y,#\\n; .endm\n"
    ".macro _shr x,y,n; vsra.u32 q\\x,q\\y,#32-\\n; .endm\n"
    ".macro _ext x,n; .if \\n; vext.8 q\\x,q\\x,q\\x,#\\n; .endif; .endm\n"
    ".macro _get x,y; vldmia %2,{q\\x-q\\y}; .endm\n"
    ".macro _put x,y; vstmia %0!,{q\\x-q\\y}; .endm\n"
    ".macro _one; vmov.i32 q12,#0; vmov.32 d24[0],%1; .endm\n"
#endif
    ".macro _step n, a,e,i, b,f,j, d,h,l, t=0,x,y,z\n"
    " _add \\a,\\b; _add \\e,\\f; _add \\i,\\j; _xor 12,\\d,\\a; _xor 13,\\h,\\e; _xor 14,\\l,\\i\n"
    " .if \\n==16; _rev \\d,12; _rev \\h,13; _rev \\l,14; .else\n"
    " _shl \\d,12,\\n; _ext \\x,\\t; _shl \\h,13,\\n; _shl \\l,14,\\n; _ext \\y,\\t\n"
    " _shr \\d,12,\\n; _shr \\h,13,\\n; _ext \\z,\\t; _shr \\l,14,\\n; .endif; .endm\n"
    ".macro _round a,c; _step 16, 0,4,8, 1,5,9, 3,7,11; _step 12, 2,6,10, 3,7,11, 1,5,9\n"
    " _step 8, 0,4,8, 1,5,9, 3,7,11, \\a,0,4,8; _step 7, 2,6,10, 3,7,11, 1,5,9, 8,3,7,11\n"
    " _ext 2,\\c; _ext 6,\\c; _ext 10,\\c; .endm\n"
    ".macro _count; _one; _add 11,12; _add 7,12; _add 11,12; .endm\n"
    "_get 0,3; _get 4,7; _get 8,11; _count\n"
    "1: _round 12,4; _round 4,12; add %1,%1,#1; cmp %1,#10; bls 1b\n"
    "mov %1,#1; _count; _get 12,15\n"
    ".irp x,0,4,8; _add \\x,12; .endr; .irp x,1,5,9; _add \\x,13; .endr\n"
    ".irp x,2,6,10; _add \\x,14; .endr; .irp x,3,7,11; _add \\x,15; .endr\n"
    "_put 0,3; _put 4,7; _put 8,11\n"
    ".irp m,add,xor,rev,shl,shr,ext,get,put,one,step,round,count; .purgem _\\m; .endr"
    : "+&r"(out), "+&r"(n) : "r"(state) : "cc", "memory",
#ifdef __aarch64__
    "v0","v1","v2","v3","v4","v5","v6","v7","v8","v9","v10","v11","v12","v13","v14","v15");
#else
    "q0","q1","q2","q3","q4","q5","q6","q7","q8","q9","q10","q11","q12","q13","q14","q15");
#endif
    return out;
#elif defined(__GNUC__) && defined(__ELF__) && defined(__ARM_ARCH_ISA_THUMB) && __ARM_ARCH_ISA_THUMB == 2
#define MASKC_GROUP 16
    /* Each rotation is left to the next instruction's shifter. r9 is never touched. */
    register uint32_t *r0 __asm__("r0") = out, *r1 __asm__("r1") = state, *r2 __asm__("r2") = last;
    __asm__ volatile(".syntax unified\n"
    ".macro _rest a,b,c,d,m; add \\c,\\c,\\d,ror #16; eor \\b,\\c,\\b,ror #\\m\n"
    " add \\a,\\a,\\b,ror #20; eor \\d,\\a,\\d,ror #16\n"
    " add \\c,\\c,\\d,ror #24; eor \\b,\\c,\\b,ror #20; .endm\n"
    ".macro _quarter a,b,c,d,m=25,n=24\n"
    " add \\a,\\a,\\b,ror #\\m; eor \\d,\\a,\\d,ror #\\n; _rest \\a,\\b,\\c,\\d,\\m; .endm\n"
    ".macro _turn from,to; ldr r11,[sp,#\\from]; str lr,[sp,#\\to+8]; add r0,r0,r11,ror #25\n"
    " ldr lr,[sp,#\\from+8]; str r12,[sp,#\\to+4]; eor lr,r0,lr,ror #24\n"
    " ldr r12,[sp,#\\from+4]; _rest r0,r11,r12,lr,25; .endm\n"
    ".macro _diagonals from; _quarter r3,r11,r6,r10; str r11,[sp,#64]\n"
    " _quarter r1,r4,r7,lr; _quarter r2,r5,r12,r8; _turn \\from,64; .endm\n"
    ".macro _columns m,n; _quarter r1,r11,r6,r8,\\m,\\n; str r11,[sp,#52]\n"
    " _quarter r2,r4,r12,r10,\\m,\\n; _quarter r3,r5,r7,lr,\\m,\\n; .endm\n"
    ".macro _put x,n=0,y,p,z,q; add \\x,lr,\\x,ror #\\n; ldr lr,[r11],#4\n"
    " .ifnb \\y; ldr \\y,[sp,#\\p]; ldr \\z,[sp,#\\q]; .endif; str \\x,[r12],#4; .endm\n"
    "push {r0-r2,r4-r8,r10,r11,lr}; sub sp,#76\n"
    "ldr r11,[r1,#20]; ldr r4,[r1,#24]; ldr r5,[r1,#28]; ldr r6,[r1,#36]; ldr r12,[r1,#40]\n"
    "ldr r7,[r1,#44]; ldr r8,[r1,#52]; ldr r10,[r1,#56]; ldr lr,[r1,#60]; ldm r1,{r0-r3}\n"
    "_columns 0,0; stm sp,{r0-r8,r10-r12,lr}; ldr r11,[sp,#80]; ldr lr,[r11,#48]; .balign 4\n"
    "1: ldr r12,[r11,#32]; ldr r11,[r11,#16]; ldm sp,{r0-r8,r10}\n"
    "_quarter r0,r11,r12,lr,0,0; _diagonals 40\n"
    ".rept 9; _columns 25,24; _turn 64,52; _diagonals 52; .endr\n"
    "str r11,[sp,#52]; str r12,[sp,#56]; str lr,[sp,#60]; ror r4,r4,#25\n"
    "ldr r11,[sp,#80]; ldr r12,[sp,#76]; ldr lr,[r11],#4\n"
    "_put r0; _put r1; _put r2,0,r0,64,r1,52; _put r3\n"
    "_put r0,25,r2,68,r3,56; _put r1,25; _put r4,0,r0,72,r1,60; _put r5,25\n"
    "_put r2; _put r6; _put r3; _put r7; add r5,lr,#1\n"
    "_put r0,24; _put r8,24; _put r10,24; _put r1,24; sub r11,#68\n"
    "ldr r4,[sp,#84]; str r12,[sp,#76]; str r5,[r11,#48]; mov lr,r5; cmp r12,r4; bls 1b\n"
    "add sp,#76; pop {r0-r2,r4-r8,r10,r11,lr}\n"
    ".irp m,rest,quarter,turn,diagonals,columns,put; .purgem _\\m; .endr"
    : "+r"(r0) : "r"(r1), "r"(r2) : "r3", "r12", "cc", "memory");
    return r0;
#else
#define MASKC_GROUP 16
#define MASKC_STEP(a, b, d, n) x[a] += x[b], x[d] ^= x[a], x[d] = x[d] << n | x[d] >> (32 - n)
#define MASKC_QUARTER(a, b, c, d) \
    MASKC_STEP(a, b, d, 16), MASKC_STEP(c, d, b, 12), MASKC_STEP(a, b, d, 8), MASKC_STEP(c, d, b, 7)
    for (uint32_t x[16], i; out <= last; state[12]++) {
        for (i = 0; i < 16; i++)
            x[i] = ((volatile uint32_t *)state)[i];
        for (i = 0; i < 20; i += 2) {
            MASKC_QUARTER(0, 4, 8, 12), MASKC_QUARTER(1, 5, 9, 13);
            MASKC_QUARTER(2, 6, 10, 14), MASKC_QUARTER(3, 7, 11, 15);
            MASKC_QUARTER(0, 5, 10, 15), MASKC_QUARTER(1, 6, 11, 12);
            MASKC_QUARTER(2, 7, 8, 13), MASKC_QUARTER(3, 4, 9, 14);
        }
        for (i = 0; i < 16; i++)
            *(volatile uint32_t *)out++ = x[i] + state[i];
    }
    return out;
#undef MASKC_QUARTER
#undef MASKC_STEP
#endif
}

static inline void maskc_chacha20_internal_zero(volatile uint32_t *to, size_t n)
{
    for (; n % 8; n--)
        *to++ = 0;
    for (; n; n -= 8, to += 8)
        to[0] = 0, to[1] = 0, to[2] = 0, to[3] = 0, to[4] = 0, to[5] = 0, to[6] = 0, to[7] = 0;
}

static inline void maskc_chacha20_internal_copy(volatile uint32_t *to, const volatile uint32_t *from, size_t n)
{
    for (; n % 4; n--)
        *to++ = *from++;
    for (; n; n -= 4, to += 4, from += 4) {
        uint32_t a = from[0], b = from[1], c = from[2], d = from[3];
        to[0] = a, to[1] = b, to[2] = c, to[3] = d;
    }
}

/* Moves the unread words to the front, and adds `words`. The stream's first 8 are the next key. */
static inline int maskc_chacha20_internal_make(maskc_chacha20 *g, size_t words, const uint8_t *seed)
{
    uint32_t *(*volatile blocks)(uint32_t *, uint32_t *, uint32_t *) = maskc_chacha20_internal_blocks;
    size_t ready = (size_t)(g->rng.end - g->rng.next);
    size_t head = words < MASKC_GROUP - 8 ? words : MASKC_GROUP - 8;
    uint32_t edge[8 + MASKC_GROUP], any = 0, *out = g->buffer + ready, *end = out + words;

    for (int i = 0; seed && i < 32; any |= seed[i++])
        ((volatile uint32_t *)g->state)[4 + i / 4] ^= (uint32_t)seed[i] << i % 4 * 8;
    maskc_chacha20_internal_copy(g->buffer, g->rng.next, ready);
    if (words || seed) {
        g->state[12] = 0;
        blocks(edge, g->state, edge);
        maskc_chacha20_internal_copy(out, edge + 8, head);
        out += head;
        if (end - out >= MASKC_GROUP)
            out = blocks(out, g->state, end - MASKC_GROUP);
        if (out < end) {
            blocks(edge + 8, g->state, edge + 8);
            maskc_chacha20_internal_copy(out, edge + 8, (size_t)(end - out));
        }
        maskc_chacha20_internal_copy(g->state + 4, edge, 8);
        g->state[15] += ++g->state[14] == 0;
    }
    if (end < g->rng.end)
        maskc_chacha20_internal_zero(end, (size_t)(g->rng.end - end));
    g->rng.next = g->buffer, g->rng.end = end, g->zeroed = 0;
    return any != 0;
}

/* Overwrites the frames and registers that `make` has left. */
static inline void maskc_chacha20_internal_clear(void)
{
    uint32_t frames[24 * sizeof(void *) + MASKC_GROUP];
    maskc_chacha20_internal_zero(frames, sizeof frames / 4);
#if defined(__GNUC__) && defined(__aarch64__)
    size_t a, b;
    __asm__ volatile(".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17; mov x\\n,#0; .endr\n"
    "mov %x0,#0; mov %x1,#0" : "=r"(a), "=r"(b)
    :: "x0","x1","x2","x3","x4","x5","x6","x7","x8","x9","x10","x11","x12","x13","x14","x15","x16","x17");
#elif defined(__GNUC__) && defined(__arm__)
    __asm__ volatile(".syntax unified; .irp n,0,1,2,3; movs r\\n,#0; .endr; mov r12,r0"
    ::: "r0","r1","r2","r3","r12","cc");
#elif defined(__GNUC__) && defined(__riscv) && !defined(__riscv_32e)
    __asm__ volatile(".irp n,0,1,2,3,4,5,6,7; li a\\n,0; .endr; .irp n,0,1,2,3,4,5,6; li t\\n,0; .endr"
    ::: "a0","a1","a2","a3","a4","a5","a6","a7","t0","t1","t2","t3","t4","t5","t6");
#endif
#if MASKC_GROUP == 48 && defined(__aarch64__)
    __asm__ volatile(".irp n,0,1,2,3,4,5,6,7,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
    "movi v\\n\\().4s,#0; .endr" ::: "v0","v1","v2","v3","v4","v5","v6","v7",
    "v16","v17","v18","v19","v20","v21","v22","v23","v24","v25","v26","v27","v28","v29","v30","v31");
#elif MASKC_GROUP == 48
    __asm__ volatile(".irp n,0,1,2,3,8,9,10,11,12,13,14,15; vmov.i32 q\\n,#0; .endr"
    ::: "q0","q1","q2","q3","q8","q9","q10","q11","q12","q13","q14","q15");
#endif
}
#undef MASKC_GROUP

static inline int maskc_chacha20_internal_run(maskc_chacha20 *g, size_t words, const uint8_t *seed)
{
    int (*volatile make)(maskc_chacha20 *, size_t, const uint8_t *) = maskc_chacha20_internal_make;
    void (*volatile clear)(void) = maskc_chacha20_internal_clear;
    int seeded = make(g, words, seed);
    clear();
    return seeded;
}

static inline int maskc_chacha20_internal_refill(maskc_rng *rng, size_t words)
{
    maskc_chacha20 *g = (maskc_chacha20 *)(void *)rng;
    size_t used, ready, room, more = 0;

    if (rng->refill == NULL || words > g->capacity)
        return 1;
    used = (size_t)(rng->next - g->buffer), ready = (size_t)(rng->end - rng->next);
    if (ready < words) {
        /* A key serves 24 blocks or more if they fit, and none is cut short without need. */
        room = g->capacity - ready, words -= ready;
        more = words < 376 ? 376 : words + 15;
        more = ((more < room ? more : room) + 8) / 16 * 16;
        more = more < words + 8 ? room : more - 8;
    } else if (used % 4 == 0) { /* or else the words move, since NEON needs them aligned */
        maskc_chacha20_internal_zero(g->buffer + g->zeroed, used - g->zeroed);
        g->zeroed = used;
        return 0;
    }
    maskc_chacha20_internal_run(g, more, NULL);
    return 0;
}

/* Zeroes the key and the buffer. The generator then refuses until it is seeded again. */
static inline void maskc_chacha20_wipe(maskc_chacha20 *g)
{
    g->rng.next = g->rng.end = g->buffer;
    g->rng.refill = NULL;
    maskc_chacha20_internal_zero(g->state + 4, 8);
    maskc_chacha20_internal_zero(g->buffer, g->capacity);
}

/* Starts without a seed. `words` is at least NAME_MAX_REQUEST_WORDS; NEON needs MASKC_ALIGNED. */
static inline void maskc_chacha20_init(maskc_chacha20 *g, uint32_t *buffer, size_t words)
{
    volatile uint32_t *x = g->state;
    x[0] = 0x61707865, x[1] = 0x3320646e, x[2] = 0x79622d32, x[3] = 0x6b206574;
    x[13] = 0, x[14] = 0, x[15] = 0;
    g->buffer = buffer;
    g->capacity = buffer ? words : 0;
    maskc_chacha20_wipe(g);
}

/* Mixes a seed into the key, and zeroes all words. With zeros or no buffer, wipes and gives 1. */
MASKC_MUST_USE static inline int maskc_chacha20_seed(maskc_chacha20 *g, const uint8_t seed[32])
{
    g->rng.next = g->rng.end;
    if (g->capacity == 0 || !maskc_chacha20_internal_run(g, 0, seed)) {
        maskc_chacha20_wipe(g);
        return 1;
    }
    g->rng.refill = maskc_chacha20_internal_refill;
    return 0;
}

/* Zeroes the used words, and makes `words` readable. With no seed or too little room, gives 1. */
MASKC_MUST_USE static inline int maskc_chacha20_reserve(maskc_chacha20 *g, size_t words)
{
    return maskc_chacha20_internal_refill(&g->rng, words);
}

#ifdef __cplusplus
}
#endif

#endif
