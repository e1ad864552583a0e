/* The few things that compilers spell differently. */
#ifndef TE_PLATFORM_H
#define TE_PLATFORM_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#if defined(__GNUC__)
#define TE_INLINE static inline __attribute__((always_inline))
#define TE_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define TE_UNROLL _Pragma("GCC unroll 32")
#define TE_KEEP_SCALAR(value) __asm__("" : "+r"(value)) /* stops a vectorization that is slower */
#define te_prefetch(address) __builtin_prefetch(address)
TE_INLINE unsigned te_lowest_bit(uint64_t bits) { return (unsigned)__builtin_ctzll(bits); }
TE_INLINE unsigned te_highest_bit(uint64_t bits) { return 63u ^ (unsigned)__builtin_clzll(bits); }
#else
#include <intrin.h>
#define TE_INLINE static __forceinline
#define TE_LIKELY(condition) (condition)
#define TE_UNROLL
#define TE_KEEP_SCALAR(value) (void)0
#ifdef _M_ARM64
#define te_prefetch(address) __prefetch(address)
#else
#define te_prefetch(address) _mm_prefetch((const char *)(address), _MM_HINT_T0)
#endif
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

TE_INLINE uint64_t te_load64(const uint8_t *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

#define TE_EACH_BYTE(byte) ((uint64_t)(byte) * 0x0101010101010101u)

/* Bit i is the top bit of byte i. */
TE_INLINE uint64_t te_top_bits(uint64_t bytes) { return (bytes & TE_EACH_BYTE(0x80)) * 0x0002040810204081u >> 56; }

/* Byte i is table[bytes[i]]. */
TE_INLINE uint64_t te_look_up_eight(const uint8_t *table, const uint8_t *bytes) {
    uint64_t word = 0;
    TE_UNROLL
    for (int i = 0; i < 8; i++) word |= (uint64_t)table[bytes[i]] << 8 * i;
    return word;
}

/* Whether the eight bytes at `bytes` are all ASCII. */
TE_INLINE bool te_eight_ascii(const uint8_t *bytes) { return !(te_load64(bytes) & TE_EACH_BYTE(0x80)); }

#endif
