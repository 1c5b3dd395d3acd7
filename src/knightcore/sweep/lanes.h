/* The meeting's inner loops, in one form for each kind of vector unit.
 *
 * Every block with the same number of loose ends takes the same additions, so each lane of a vector
 * holds a different block, and a row holds one rank of them all. This file gives each unit's few
 * operations, and lanes_form.h builds the loops from them.
 */
#ifndef KNIGHTS_LANES_H
#define KNIGHTS_LANES_H

#include <string.h>

#include "lanes_types.h"

static const size_t PAIRINGS[LANE_ENDS / 2 + 1] = {1, 1, 3, 15, 105, 945, 10395};

/* `origins[3]`, as constants, so that blocks of six ends can stay in registers. */
static const uint8_t SIX_ENDS[5][3][4] = {
    {{3, 6, 11, 14}, {4, 8, 9, 13}, {5, 7, 10, 12}},
    {{0, 6, 10, 13}, {1, 7, 9, 14}, {2, 8, 11, 12}},
    {{0, 3, 9, 12}, {2, 4, 10, 14}, {1, 5, 11, 13}},
    {{1, 4, 6, 12}, {2, 3, 7, 13}, {0, 5, 8, 14}},
    {{2, 5, 6, 9}, {1, 3, 8, 10}, {0, 4, 7, 11}},
};

static inline uint32_t digit_of(const Run *run, size_t index, int digit) {
    const size_t limbs = (run->bits + 3 * DIGIT_BITS - 1) / (3 * DIGIT_BITS);
    uint64_t word;
    if (digit >= 3 * (int)limbs) return 0;
    if (run->bits <= 8) word = ((const uint8_t *)run->counts)[index];
    else if (run->bits <= 16) word = ((const uint16_t *)run->counts)[index];
    else if (run->bits <= 32) word = ((const uint32_t *)run->counts)[index];
    else word = ((const uint64_t *)run->counts)[index * limbs + (size_t)digit / 3];
    if (digit == WHOLE) return (uint32_t)word;
    word >>= digit % 3 * DIGIT_BITS;
    return (uint32_t)(digit % 3 == 2 ? word : word & ((1u << DIGIT_BITS) - 1)); /* with any carry */
}

#if defined(__GNUC__)
#define TARGET(features) __attribute__((target(features)))
#define ALWAYS_INLINE inline __attribute__((always_inline))
#else
#define TARGET(features)
#define ALWAYS_INLINE inline
#endif

/* Plain C, which most compilers turn into vectors of four. */
typedef struct { uint32_t lane[4]; } Four;
typedef struct { uint64_t lane[2]; } Two;
#define EACH(Type, lanes, value) \
    Type result; \
    for (int x = 0; x < lanes; x++) result.lane[x] = value; \
    return result;
static inline Four four_8(const uint8_t *from) { EACH(Four, 4, from[x]) }
static inline Four four_16(const uint16_t *from) { EACH(Four, 4, from[x]) }
static inline Four four_32(const uint32_t *from) { EACH(Four, 4, from[x]) }
static inline Four four_add(Four a, Four b) { EACH(Four, 4, a.lane[x] + b.lane[x]) }
static inline Four four_digit(Four a, int shift, uint32_t mask) {
    EACH(Four, 4, a.lane[x] >> shift & mask)
}
static inline Four four_zip(Four a, Four b, int half) {
    EACH(Four, 4, (x % 2 ? b : a).lane[2 * half + x / 2])
}
static inline Two two_64(const uint64_t *from) { EACH(Two, 2, from[x]) }
static inline Two two_products(Two sum, Four a, Four b, int odd) {
    EACH(Two, 2, sum.lane[x] + (uint64_t)a.lane[2 * x + odd] * b.lane[2 * x + odd])
}
#define FORM(name) name##_portable
#define LABEL "portable"
#define FEATURES
#define LANES 4
#define Row Four
#define Wide Two
#define LOAD_8 four_8
#define LOAD_16 four_16
#define LOAD four_32
#define LOAD_WIDE two_64
#define ADD four_add
#define DIGIT four_digit
#define ZIP four_zip
#define ADD_PRODUCTS two_products
#include "lanes_form.h"

#if defined(KNIGHTS_PORTABLE)
#define VECTOR_FORMS(forms) 0

#elif defined(__aarch64__) || defined(_M_ARM64)
#include <arm_neon.h>
static inline uint32x4_t neon_8(const uint8_t *from) {
    uint32_t word;
    memcpy(&word, from, sizeof word);
    return vmovl_u16(vget_low_u16(vmovl_u8(vcreate_u8(word))));
}
static inline uint32x2_t neon_alternate(uint32x4_t a, int odd) {
    return vget_low_u32(odd ? vuzp2q_u32(a, a) : vuzp1q_u32(a, a));
}
#define FORM(name) name##_neon
#define LABEL "NEON"
#define FEATURES
#define LANES 4
#define Row uint32x4_t
#define Wide uint64x2_t
#define LOAD_8 neon_8
#define LOAD_16(from) vmovl_u16(vld1_u16(from))
#define LOAD vld1q_u32
#define LOAD_WIDE vld1q_u64
#define ADD vaddq_u32
#define DIGIT(a, shift, mask) vandq_u32(vshlq_u32(a, vdupq_n_s32(-(shift))), vdupq_n_u32(mask))
#define ZIP(a, b, half) ((half) ? vzip2q_u32(a, b) : vzip1q_u32(a, b))
#define ADD_PRODUCTS(sum, a, b, odd) vmlal_u32(sum, neon_alternate(a, odd), neon_alternate(b, odd))
#include "lanes_form.h"
#define VECTOR_FORMS(forms) (forms[0] = form_neon, 1)

/* GCC for Windows does not align the stack for vectors this wide. */
#elif (defined(__x86_64__) || defined(_M_X64)) && !(defined(__MINGW32__) && !defined(__clang__))
#include <immintrin.h>
#define FORM(name) name##_avx2
#define LABEL "AVX2"
#define FEATURES TARGET("avx2")
#define LANES 8
#define Row __m256i
#define Wide __m256i
#define LOAD_8(from) _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)(from)))
#define LOAD_16(from) _mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i *)(from)))
#define LOAD(from) _mm256_loadu_si256((const __m256i *)(from))
#define LOAD_WIDE LOAD
#define ADD _mm256_add_epi32
#define DIGIT(a, shift, mask) \
    _mm256_and_si256(_mm256_srl_epi32(a, _mm_cvtsi32_si128(shift)), _mm256_set1_epi32((int)(mask)))
#define ZIP(a, b, half) \
    _mm256_permute2x128_si256( \
        _mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b), (half) ? 0x31 : 0x20)
#define ADD_PRODUCTS(sum, a, b, odd) \
    _mm256_add_epi64(sum, (odd) \
        ? _mm256_mul_epu32(_mm256_srli_epi64(a, 32), _mm256_srli_epi64(b, 32)) \
        : _mm256_mul_epu32(a, b))
#include "lanes_form.h"

#define FORM(name) name##_avx512
#define LABEL "AVX-512"
#define FEATURES TARGET("avx512f")
#define LANES 16
#define Row __m512i
#define Wide __m512i
#define LOAD_8(from) _mm512_cvtepu8_epi32(_mm_loadu_si128((const __m128i *)(from)))
#define LOAD_16(from) _mm512_cvtepu16_epi32(_mm256_loadu_si256((const __m256i *)(from)))
#define LOAD(from) _mm512_loadu_si512((const void *)(from))
#define LOAD_WIDE LOAD
#define ADD _mm512_add_epi32
#define DIGIT(a, shift, mask) \
    _mm512_and_si512(_mm512_srl_epi32(a, _mm_cvtsi32_si128(shift)), _mm512_set1_epi32((int)(mask)))
#define ZIP(a, b, half) \
    _mm512_permutex2var_epi32(a, _mm512_add_epi32(_mm512_set1_epi32(8 * (half)), \
        _mm512_set_epi32(23, 7, 22, 6, 21, 5, 20, 4, 19, 3, 18, 2, 17, 1, 16, 0)), b)
#define ADD_PRODUCTS(sum, a, b, odd) \
    _mm512_add_epi64(sum, (odd) \
        ? _mm512_mul_epu32(_mm512_srli_epi64(a, 32), _mm512_srli_epi64(b, 32)) \
        : _mm512_mul_epu32(a, b))
#include "lanes_form.h"

#if defined(_MSC_VER)
#include <intrin.h>
/* The processor has the feature with this bit, and the system saves these registers. */
static int has_feature(int bit, unsigned registers) {
    int basic[4], extended[4];
    __cpuid(basic, 0);
    if (basic[0] < 7) return 0;
    __cpuid(basic, 1);
    __cpuidex(extended, 7, 0);
    return basic[2] >> 27 & 1 && (_xgetbv(0) & registers) == registers && extended[1] >> bit & 1;
}
#define HAS_AVX2 has_feature(5, 0x06)
#define HAS_AVX512 has_feature(16, 0xE6)
#else
#define HAS_AVX2 __builtin_cpu_supports("avx2")
#define HAS_AVX512 __builtin_cpu_supports("avx512f")
#endif

static int VECTOR_FORMS(Form *forms) {
    int count = 0;
    if (HAS_AVX512) forms[count++] = form_avx512;
    if (HAS_AVX2) forms[count++] = form_avx2;
    return count;
}

#else
#define VECTOR_FORMS(forms) 0
#endif

#define MOST_FORMS 3

/* List the forms that this processor can run, the fastest first, and return their number. */
static int usable_forms(Form *forms) {
    const int count = VECTOR_FORMS(forms);
    forms[count] = form_portable;
    return count + 1;
}

#endif
