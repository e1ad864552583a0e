/* The few things that compilers spell differently. */
#ifndef TE_PLATFORM_H
#define TE_PLATFORM_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#if defined(__GNUC__)
#define TE_INLINE static inline __attribute__((always_inline))
#define TE_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define te_prefetch(address) __builtin_prefetch(address)
TE_INLINE unsigned te_lowest_bit(uint64_t bits) { return (unsigned)__builtin_ctzll(bits); }
TE_INLINE unsigned te_highest_bit(uint64_t bits) { return 63u ^ (unsigned)__builtin_clzll(bits); }
#else
#include <intrin.h>
#define TE_INLINE static __forceinline
#define TE_LIKELY(condition) (condition)
#define te_prefetch(address) ((void)(address))
TE_INLINE unsigned te_lowest_bit(uint64_t bits) {
    unsigned long at;
    _BitScanForward64(&at, bits);
    return at;
}
TE_INLINE unsigned te_highest_bit(uint64_t bits) {
    unsigned long at;
    _BitScanReverse64(&at, bits);
    return at;
}
#endif

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "The core packs bytes into words, and needs a little-endian machine."
#endif

/* Vector code is compiled function by function and chosen at run time, so one binary fits every x86-64.
 * TE_PORTABLE leaves it out, which is how the tests reach the portable path on any machine. */
#if defined(__GNUC__) && defined(__x86_64__) && !defined(TE_PORTABLE)
#include <immintrin.h>
#define TE_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))
TE_INLINE bool te_has_avx2(void) { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"); }
#endif

TE_INLINE uint64_t te_load64(const uint8_t *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

#endif
