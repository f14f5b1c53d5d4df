/* Eight lanes, for kernels (see cpu.h). Arithmetic uses the compiler's vector types; the rest has
 * an AVX2 form and a portable one, which give the same bits. */
#ifndef SBM_BASE_SIMD_H
#define SBM_BASE_SIMD_H

#include <string.h>

#include "base/common.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

enum { SBM_LANES = 8 };

typedef float sbm_floats __attribute__((vector_size(32)));
typedef int32_t sbm_ints __attribute__((vector_size(32)));

/* Picks lanes: 0 to 7 from a, and 8 to 15 from b. GCC has Clang's builtin only from version 12. */
#ifdef __clang__
#define SBM_SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SBM_SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (sbm_ints){__VA_ARGS__})
#endif

SBM_INLINE sbm_floats sbm_splat(float x)
{
    return (sbm_floats){x, x, x, x, x, x, x, x};
}

SBM_INLINE sbm_floats sbm_load(const float *from)
{
    sbm_floats x;
    memcpy(&x, from, sizeof x);
    return x;
}

SBM_INLINE void sbm_put(float *to, sbm_floats x)
{
    memcpy(to, &x, sizeof x);
}

SBM_INLINE sbm_floats sbm_to_floats(sbm_ints x)
{
    return __builtin_convertvector(x, sbm_floats);
}

SBM_INLINE sbm_floats sbm_lanes_max(sbm_floats a, sbm_floats b)
{
#ifdef __AVX2__
    return _mm256_max_ps(a, b);
#else
    for (int i = 0; i < SBM_LANES; i++)
        a[i] = a[i] > b[i] ? a[i] : b[i];
    return a;
#endif
}

/* Bit i is set if lane i is at least `bound`. */
SBM_INLINE unsigned sbm_lanes_from(sbm_floats x, float bound)
{
#ifdef __AVX2__
    return (unsigned)_mm256_movemask_ps(_mm256_cmp_ps(x, sbm_splat(bound), _CMP_GE_OQ));
#else
    unsigned bits = 0;
    for (int i = 0; i < SBM_LANES; i++)
        bits |= (unsigned)(x[i] >= bound) << i;
    return bits;
#endif
}

SBM_INLINE sbm_ints sbm_load_bytes(const int8_t *from)
{
#ifdef __AVX2__
    return (sbm_ints)_mm256_cvtepi8_epi32(_mm_loadl_epi64((const __m128i *)from));
#else
    return (sbm_ints){from[0], from[1], from[2], from[3], from[4], from[5], from[6], from[7]};
#endif
}

/* Each lane must fit in a byte. */
SBM_INLINE void sbm_put_bytes(int8_t *to, sbm_ints x)
{
#ifdef __AVX2__
    const __m128i words = _mm_packs_epi32(_mm256_castsi256_si128((__m256i)x),
                                          _mm256_extracti128_si256((__m256i)x, 1));
    _mm_storel_epi64((__m128i *)to, _mm_packs_epi16(words, words));
#else
    for (int i = 0; i < SBM_LANES; i++)
        to[i] = (int8_t)x[i];
#endif
}

/* sums[i] += weight × x[i], in 64 bits. */
SBM_INLINE void sbm_add_weighted(int64_t *sums, sbm_ints x, int32_t weight)
{
#ifdef __AVX2__
    const __m256i factor = _mm256_set1_epi64x(weight);
    const __m128i halves[2] = {_mm256_castsi256_si128((__m256i)x),
                               _mm256_extracti128_si256((__m256i)x, 1)};
    for (int half = 0; half < 2; half++) {
        __m256i *at = (__m256i *)sums + half;
        const __m256i product = _mm256_mul_epi32(_mm256_cvtepi32_epi64(halves[half]), factor);
        _mm256_storeu_si256(at, _mm256_add_epi64(_mm256_loadu_si256(at), product));
    }
#else
    for (int i = 0; i < SBM_LANES; i++)
        sums[i] += (int64_t)weight * x[i];
#endif
}

SBM_INLINE float sbm_across_max(sbm_floats x)
{
    x = sbm_lanes_max(x, SBM_SHUFFLE(x, x, 4, 5, 6, 7, 0, 1, 2, 3));
    x = sbm_lanes_max(x, SBM_SHUFFLE(x, x, 2, 3, 0, 1, 6, 7, 4, 5));
    return sbm_lanes_max(x, SBM_SHUFFLE(x, x, 1, 0, 3, 2, 5, 4, 7, 6))[0];
}

SBM_INLINE float sbm_across_sum(sbm_floats x)
{
    x += SBM_SHUFFLE(x, x, 4, 5, 6, 7, 0, 1, 2, 3);
    x += SBM_SHUFFLE(x, x, 2, 3, 0, 1, 6, 7, 4, 5);
    return x[0] + x[1];
}

/* To the nearest integer, for |x| < 2^22: adding 1.5 × 2^23 leaves it in the low bits. */
SBM_INLINE sbm_ints sbm_round(sbm_floats x)
{
    return (sbm_ints)(x + 0x1.8p23F) - 0x4B400000;
}

/* For normal x > 0, to about one part in 10^7. With x = 2^e m and m near 1,
 * ln m = 2 atanh z for z = (m − 1)/(m + 1), and |z| < 0.172 needs four terms. */
SBM_INLINE sbm_floats sbm_log(sbm_floats x)
{
    const int32_t root_half = 0x3F3504F3;
    const sbm_ints shifted = (sbm_ints)x - root_half;
    const sbm_floats m = (sbm_floats)((shifted & 0x7FFFFF) + root_half);
    const sbm_floats z = (m - 1) / (m + 1);
    const sbm_floats square = z * z;
    const sbm_floats series = 2 + square * (2 / 3.F + square * (2 / 5.F + square * (2 / 7.F)));
    return sbm_to_floats(shifted >> 23) * 0.69314718F + z * series;
}

#endif
