/* Vector instructions: AVX2 on x86-64, NEON on 64-bit ARM. Only this file names either.
 *
 * TE_VECTOR is defined where there are any, and marks a function that uses them. Such a function may be
 * called only if te_has_vectors(), so one binary fits every x86-64. TE_PORTABLE leaves them out, which is
 * how the tests reach the portable path on any machine.
 *
 * A te_window is 64 bytes. Each test of it gives a mask, whose bit i describes byte i. */
#ifndef TE_VECTOR_H
#define TE_VECTOR_H

#include "util/platform.h"

#if (defined(__x86_64__) || defined(_M_X64)) && !defined(_M_ARM64EC) && !defined(TE_PORTABLE)
#include <immintrin.h>

#if defined(__GNUC__) || defined(__clang__)
#define TE_VECTOR __attribute__((target("avx2,bmi,bmi2,popcnt")))
#else
#define TE_VECTOR /* MSVC takes any intrinsic in any function */
#endif

#ifdef _MSC_VER
extern int __isa_available; /* set by the C runtime as it starts; 5 is AVX2 */
TE_INLINE bool te_has_vectors(void) { return __isa_available >= 5; }
#else
TE_INLINE bool te_has_vectors(void) { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"); }
#endif

typedef struct {
    __m256i low, high;
} te_window;

TE_VECTOR TE_INLINE te_window te_window_at(const uint8_t *at) {
    return (te_window){_mm256_loadu_si256((const void *)at), _mm256_loadu_si256((const void *)(at + 32))};
}

TE_VECTOR TE_INLINE uint64_t te_not_ascii(te_window w) {
    return (uint32_t)_mm256_movemask_epi8(w.low) | (uint64_t)(uint32_t)_mm256_movemask_epi8(w.high) << 32;
}

TE_VECTOR TE_INLINE uint64_t te_equal(te_window w, char byte) {
    __m256i wanted = _mm256_set1_epi8(byte);
    return te_not_ascii((te_window){_mm256_cmpeq_epi8(w.low, wanted), _mm256_cmpeq_epi8(w.high, wanted)});
}

/* Slides the range to the bottom of the signed bytes, where one comparison finds it. */
TE_VECTOR TE_INLINE uint64_t te_between(te_window w, char first, char last) {
    __m256i slide = _mm256_set1_epi8((char)(128 - first)), top = _mm256_set1_epi8((char)(last - first - 127));
    return te_not_ascii((te_window){_mm256_cmpgt_epi8(top, _mm256_add_epi8(w.low, slide)),
                                    _mm256_cmpgt_epi8(top, _mm256_add_epi8(w.high, slide))});
}

TE_VECTOR TE_INLINE unsigned te_count_bits(uint64_t bits) { return (unsigned)_mm_popcnt_u64(bits); }

/* As te_lowest_bit, but `bits` may be 0, and the result then means nothing. */
TE_VECTOR TE_INLINE unsigned te_first_bit(uint64_t bits) { return (unsigned)_tzcnt_u64(bits); }

#elif (defined(__aarch64__) || defined(_M_ARM64)) && !defined(TE_PORTABLE)
#include <arm_neon.h>

#define TE_VECTOR /* every such processor has NEON */

TE_INLINE bool te_has_vectors(void) { return true; }

/* Interleaved: lane i of row r is byte 4i + r. */
typedef uint8x16x4_t te_window;

TE_INLINE te_window te_window_at(const uint8_t *at) { return vld4q_u8(at); }

/* NEON cannot gather a bit from each byte. Shifts stack the four rows' top bits in both halves of each lane,
 * and narrowing keeps one half of each. */
TE_INLINE uint64_t te_not_ascii(te_window w) {
    uint8x16_t stacked = vsriq_n_u8(vsriq_n_u8(w.val[3], w.val[2], 1), vsriq_n_u8(w.val[1], w.val[0], 1), 2);
    uint8x8_t halves = vshrn_n_u16(vreinterpretq_u16_u8(vsriq_n_u8(stacked, stacked, 4)), 4);
    return vget_lane_u64(vreinterpret_u64_u8(halves), 0);
}

TE_INLINE uint64_t te_equal(te_window w, char byte) {
    TE_UNROLL
    for (int row = 0; row < 4; row++) w.val[row] = vceqq_u8(w.val[row], vdupq_n_u8((uint8_t)byte));
    return te_not_ascii(w);
}

TE_INLINE uint64_t te_between(te_window w, char first, char last) {
    uint8x16_t bottom = vdupq_n_u8((uint8_t)first), width = vdupq_n_u8((uint8_t)(last - first));
    TE_UNROLL
    for (int row = 0; row < 4; row++) w.val[row] = vcleq_u8(vsubq_u8(w.val[row], bottom), width);
    return te_not_ascii(w);
}

TE_INLINE unsigned te_count_bits(uint64_t bits) { return vaddv_u8(vcnt_u8(vcreate_u8(bits))); }

TE_INLINE unsigned te_first_bit(uint64_t bits) { return te_lowest_bit(bits | (uint64_t)1 << 63); }

#endif

#endif
