/* Everything that differs between compilers. KNIGHTS_PORTABLE selects the plain C forms. */
#ifndef KNIGHTS_PORTABLE_H
#define KNIGHTS_PORTABLE_H

#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__) && !defined(KNIGHTS_PORTABLE)
#define KNIGHTS_BUILTINS 1
#else
#define KNIGHTS_BUILTINS 0
#endif

/* Baseline x86-64 has no instruction for this, and the builtin would call a slower routine. */
static inline int count_bits(uint64_t bits) {
    bits -= (bits >> 1) & 0x5555555555555555u;
    bits = (bits & 0x3333333333333333u) + ((bits >> 2) & 0x3333333333333333u);
    bits = (bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0Fu;
    return (int)((bits * 0x0101010101010101u) >> 56);
}

/* The position of the lowest set bit; `bits` is not zero. */
static inline int lowest_bit(uint64_t bits) {
#if KNIGHTS_BUILTINS
    return __builtin_ctzll(bits);
#else
    return count_bits(~bits & (bits - 1));
#endif
}

/* As Python's int.bit_length. */
static inline int bit_length(uint64_t bits) {
#if KNIGHTS_BUILTINS
    return bits ? 64 - __builtin_clzll(bits) : 0;
#else
    for (int shift = 1; shift < 64; shift *= 2) bits |= bits >> shift;
    return count_bits(bits);
#endif
}

/* The low 64 bits of a product; `high` gets the rest. */
static inline uint64_t multiply(uint64_t a, uint64_t b, uint64_t *high) {
#if KNIGHTS_BUILTINS && defined(__SIZEOF_INT128__)
    *high = (uint64_t)((unsigned __int128)a * b >> 64);
#else
    const uint64_t lower = (a >> 32) * (uint32_t)b + ((uint64_t)(uint32_t)a * (uint32_t)b >> 32);
    const uint64_t upper = (b >> 32) * (uint32_t)a + (uint32_t)lower;
    *high = (a >> 32) * (b >> 32) + (lower >> 32) + (upper >> 32);
#endif
    return a * b;
}

#if (defined(__SSE2__) || defined(_M_X64)) && !defined(KNIGHTS_PORTABLE)
#define KNIGHTS_SSE2 1 /* which every x86-64 processor has */
#include <emmintrin.h>
#else
#define KNIGHTS_SSE2 0
#endif

/* Start fetching the memory this far past `address`, which need not exist. */
static inline void prefetch(const void *address, size_t ahead) {
#if KNIGHTS_SSE2
    _mm_prefetch((const char *)((uintptr_t)address + ahead), _MM_HINT_T0);
#elif KNIGHTS_BUILTINS
    __builtin_prefetch((const void *)((uintptr_t)address + ahead));
#else
    (void)address, (void)ahead;
#endif
}

#endif
