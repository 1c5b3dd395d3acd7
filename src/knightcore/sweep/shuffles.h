/* Adds a piece of short counts through its table, on processors that can shuffle bytes at will.
 *
 * The piece is taken a byte of each count at a time. Those bytes fit in registers, so that each
 * 64 of them are put in their new order with no access to memory.
 */
#ifndef KNIGHTS_SHUFFLES_H
#define KNIGHTS_SHUFFLES_H

#include <stddef.h>
#include <stdint.h>

/* GCC for Windows does not align the stack for vectors this wide. */
#if defined(__x86_64__) && defined(__GNUC__) && !defined(__MINGW32__) && !defined(KNIGHTS_PORTABLE)
#include <immintrin.h>

#define SHUFFLING __attribute__((target("avx512bw,avx512vl,avx512vbmi")))
#define SHUFFLING_INLINE SHUFFLING __attribute__((always_inline)) static inline
#define can_shuffle() __builtin_cpu_supports("avx512vbmi")

SHUFFLING_INLINE uint64_t first_bits(ptrdiff_t count) {
    return count >= 64 ? ~(uint64_t)0 : count > 0 ? ((uint64_t)1 << count) - 1 : 0;
}

/* The low or the high bytes of 64 pairs, of which only the first `count` may be read. */
SHUFFLING_INLINE __m512i bytes_of(const uint16_t *pairs, ptrdiff_t count, int high) {
    const __m512i evens = _mm512_set_epi64(
        0x7E7C7A7876747270, 0x6E6C6A6866646260, 0x5E5C5A5856545250, 0x4E4C4A4846444240,
        0x3E3C3A3836343230, 0x2E2C2A2826242220, 0x1E1C1A1816141210, 0x0E0C0A0806040200);
    return _mm512_permutex2var_epi8(
        _mm512_maskz_loadu_epi16((__mmask32)first_bits(count), pairs),
        _mm512_add_epi8(evens, _mm512_set1_epi8((char)high)),
        _mm512_maskz_loadu_epi16((__mmask32)first_bits(count - 32), pairs + 32));
}

/* out[x] = one byte of counts[origins[x]]. `origins` may be read up to a multiple of 64. */
SHUFFLING_INLINE void shuffle(
    uint8_t *out, const void *counts, int width, int byte, int size, const uint16_t *origins,
    int length
) {
    const int windows = size > 128 ? 8 : 1;
    __m512i from[16], picked[8];
#pragma GCC unroll 16
    for (int x = 0; x < 2 * windows; x++)
        from[x] = width == 1
            ? _mm512_maskz_loadu_epi8(first_bits(size - 64 * x), (const uint8_t *)counts + 64 * x)
            : bytes_of((const uint16_t *)counts + 64 * x, size - 64 * x, byte);
    for (int first = 0; first < length; first += 64) {
        const __m512i low = bytes_of(origins + first, 64, 0), high = bytes_of(origins + first, 64, 1);
#pragma GCC unroll 8
        for (int x = 0; x < windows; x++)
            picked[x] = _mm512_permutex2var_epi8(from[2 * x], low, from[2 * x + 1]);
#pragma GCC unroll 3
        for (int left = windows / 2, bit = 7; left; left /= 2, bit++) {
            const __mmask64 is_set =
                _mm512_test_epi8_mask(bit < 8 ? low : high, _mm512_set1_epi8((char)(1 << bit % 8)));
#pragma GCC unroll 4
            for (int x = 0; x < left; x++)
                picked[x] = _mm512_mask_blend_epi8(is_set, picked[2 * x], picked[2 * x + 1]);
        }
        _mm512_store_si512(out + first, picked[0]);
    }
}

/* Add `fan` rows of `length` counts, whose high bytes are apart from the low, to one of sums. */
SHUFFLING_INLINE void add_rows(
    char *sums, int sum_width, const uint8_t *low, const uint8_t *high, int length, int fan
) {
    for (int first = 0; first < length; first += 64 / sum_width, sums += 64) {
        const uint64_t kept = first_bits(length - first);
        __m512i total = _mm512_setzero_si512();
        for (int at = first; at < fan * length; at += length) {
#define WIDENED(row) (sum_width == 2 \
    ? _mm512_cvtepu8_epi16(_mm256_maskz_loadu_epi8((__mmask32)kept, row + at)) \
    : _mm512_cvtepu8_epi32(_mm_maskz_loadu_epi8((__mmask16)kept, row + at)))
            total = _mm512_add_epi32(total, WIDENED(low));
            if (high) total = _mm512_add_epi32(total, _mm512_slli_epi32(WIDENED(high), 8));
        }
        /* No sum overflows, so those of 16 bits can be added in pairs. The scratch has room to spare. */
        _mm512_storeu_si512(sums, _mm512_add_epi32(_mm512_loadu_si512(sums), total));
    }
}

SHUFFLING_INLINE void add_piece(
    char *sums, int sum_width, const void *counts, int width, int size, const uint16_t *origins,
    int fan, const uint32_t *bases, int runs
) {
    uint8_t bytes[2][1024] __attribute__((aligned(64)));
    const int length = fan > 1 ? size / (fan + 1) : size / runs;
    for (int byte = 0; byte < width; byte++)
        shuffle(bytes[byte], counts, width, byte, size, origins, fan * runs * length);
    for (int run = 0; run < runs; run++)
        add_rows(sums + (size_t)(uint32_t)(bases[run] + (uint32_t)(run * length)) * sum_width, sum_width,
                 bytes[0] + run * length, width > 1 ? bytes[1] + run * length : NULL, length, fan);
}

/* Constant arguments let the compiler unroll, and keep the piece in registers. */
#define BY_FORM(sum_width, width) \
    if (size < 128 && is_join) add_piece(sums, sum_width, counts, width, 105, origins, 6, bases, 1); \
    else if (size < 128) add_piece(sums, sum_width, counts, width, 105, origins, 1, bases, 1); \
    else if (is_join) add_piece(sums, sum_width, counts, width, 945, origins, 8, bases, 1); \
    else if (is_fanned) add_piece(sums, sum_width, counts, width, 945, origins, 1, bases, 9); \
    else add_piece(sums, sum_width, counts, width, 945, origins, 1, bases, 1)

/* A MOVE or a JOIN of 105 or 945 counts of 1 or 2 bytes, into sums of 2 or 4. */
SHUFFLING static void add_shuffled(
    void *sums, size_t sum_width, const void *counts, size_t width, size_t size,
    const uint16_t *origins, int is_join, int is_fanned, const uint32_t *bases
) {
    if (sum_width == 2 && width == 1) { BY_FORM(2, 1); }
    else if (sum_width == 2) { BY_FORM(2, 2); }
    else if (width == 1) { BY_FORM(4, 1); }
    else { BY_FORM(4, 2); }
}

#else
#define can_shuffle() 0
#define add_shuffled(...) ((void)0)
#endif

#endif
