/* What the portable scanner and the vector one share. */
#ifndef TE_SCAN_H
#define TE_SCAN_H

#include "explorer.h"
#include "util/vector.h"

/* How the heirs of cl100k differ. */
TE_INLINE bool te_splits_by_case(te_pattern p) { return p >= TE_PATTERN_O200K && p <= TE_PATTERN_TEKKEN; }
TE_INLINE bool te_joins_contractions(te_pattern p) { return p == TE_PATTERN_O200K || p == TE_PATTERN_KIMI; }
TE_INLINE bool te_symbols_keep_newlines(te_pattern p) { return p != TE_PATTERN_SEED; }
TE_INLINE bool te_symbols_keep_slashes(te_pattern p) { return p == TE_PATTERN_O200K || p == TE_PATTERN_TEKKEN; }
TE_INLINE bool te_single_digits(te_pattern p) {
    return p == TE_PATTERN_QWEN2 || p == TE_PATTERN_QWEN35 || p == TE_PATTERN_SEED || p == TE_PATTERN_TEKKEN;
}

/* The length of 's 't 'm 'd 're 've or 'll at `at`, or 0. With `any_case`, a long s (U+017F) is an s too. */
TE_INLINE size_t te_contraction(const uint8_t *at, const uint8_t *end, bool any_case) {
    if (end - at < 2 || at[0] != '\'') return 0;
    unsigned fold = any_case ? 0x20 : 0, first = at[1] | fold;
    if (first == 's' || first == 't' || first == 'm' || first == 'd') return 2;
    if (end - at < 3) return 0;
    unsigned second = at[2] | fold;
    if (((first == 'r' || first == 'v') && second == 'e') || (first == 'l' && second == 'l')) return 3;
    return any_case && at[1] == 0xC5 && at[2] == 0xBF ? 3 : 0;
}

#ifdef TE_VECTOR
/* As te_scan for the patterns up to TE_PATTERN_TEKKEN, but it stops, perhaps having written nothing, at the
 * first piece that 64 bytes of ASCII do not settle. */
TE_VECTOR size_t te_scan_vector(te_pattern pattern, const uint8_t *text, size_t from, size_t to, int32_t *ends,
                                size_t capacity);
#endif

#endif
