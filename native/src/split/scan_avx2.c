/* The split patterns on ASCII, 64 bytes at a time and with no branch that depends on a word's length.
 *
 * Bit i of a mask describes byte i of a window that begins at the start of a piece. So `mask << 1` reads "the
 * byte before is ...", and `mask >> 1` "the byte after is ...". */
#include "split/scan.h"

#ifdef TE_AVX2

typedef struct {
    __m256i low, high;
} window;

typedef struct {
    uint64_t letter, digit, white, space, symbol, apostrophe;
} masks;

TE_AVX2 TE_INLINE uint64_t top_bits(__m256i low, __m256i high) {
    return (uint32_t)_mm256_movemask_epi8(low) | (uint64_t)(uint32_t)_mm256_movemask_epi8(high) << 32;
}

TE_AVX2 TE_INLINE uint64_t equal(window w, char byte) {
    __m256i wanted = _mm256_set1_epi8(byte);
    return top_bits(_mm256_cmpeq_epi8(w.low, wanted), _mm256_cmpeq_epi8(w.high, wanted));
}

/* Slides the range to the bottom of the signed bytes, where one comparison finds it. */
TE_AVX2 TE_INLINE uint64_t between(window w, char first, char last) {
    __m256i slide = _mm256_set1_epi8((char)(128 - first)), top = _mm256_set1_epi8((char)(last - first - 127));
    return top_bits(_mm256_cmpgt_epi8(top, _mm256_add_epi8(w.low, slide)),
                    _mm256_cmpgt_epi8(top, _mm256_add_epi8(w.high, slide)));
}

TE_INLINE uint64_t run_starts(uint64_t mask) { return mask & ~(mask << 1); }

/* Each seed, spread to the end (or the start) of the run of `mask` that it lies in. */
TE_INLINE uint64_t spread_forward(uint64_t seeds, uint64_t mask) { return (((seeds + mask) ^ mask) | seeds) & mask; }

TE_INLINE uint64_t spread_back(uint64_t seeds, uint64_t mask) {
    for (int step = 1; step < 64; step *= 2) {
        seeds |= seeds >> step & mask;
        mask &= mask >> step;
    }
    return seeds;
}

TE_INLINE uint64_t gpt2_starts(masks m) {
    uint64_t words = run_starts(m.letter) | run_starts(m.digit) | run_starts(m.symbol);
    return (words & ~(m.space << 1)) | run_starts(m.white) | (m.white & ~(m.white >> 1));
}

TE_AVX2 TE_INLINE uint64_t cl100k_starts(te_pattern pattern, window w, masks m, uint64_t upper) {
    bool cased = pattern == TE_PATTERN_O200K || pattern == TE_PATTERN_TEKKEN;
    uint64_t newline = equal(w, '\n') | equal(w, '\r'), blank = m.white & ~newline;
    /* Symbols keep the newlines that follow them. */
    uint64_t kept = spread_forward(m.symbol << 1 & newline, cased ? newline | equal(w, '/') : newline);
    uint64_t symbols = run_starts(m.symbol & ~kept) & ~(m.space << 1);
    /* A blank or a lone symbol leads the word after it. */
    uint64_t words = run_starts(m.letter) & ~((symbols | blank) << 1);
    if (cased) words |= upper & (m.letter & ~upper) << 1;
    /* White space is cut after its last newline, and before its last blank. */
    uint64_t last_blank = blank & ~(m.white >> 1);
    uint64_t white = run_starts(m.white & ~kept) | last_blank | (spread_back(last_blank, blank) & newline << 1);
    uint64_t numbers = m.digit;
    if (pattern != TE_PATTERN_QWEN2 && pattern != TE_PATTERN_QWEN35 && pattern != TE_PATTERN_TEKKEN) {
        uint64_t fourth = m.digit & m.digit << 1 & m.digit << 2 & m.digit << 3;
        numbers = run_starts(m.digit);
        for (uint64_t next = numbers << 3 & fourth; next; next = next << 3 & fourth) numbers |= next;
    }
    return symbols | words | white | numbers;
}

/* A contraction is a piece of its own, except in o200k, where it ends the word before it. */
TE_INLINE uint64_t with_contractions(te_pattern pattern, uint64_t starts, masks m, const uint8_t *at,
                                     const uint8_t *end) {
    bool joins = pattern == TE_PATTERN_O200K;
    for (uint64_t todo = m.apostrophe & (joins ? m.letter << 1 : starts); todo; todo &= todo - 1) {
        unsigned i = te_lowest_bit(todo);
        size_t length = te_contraction(at + i, end, pattern != TE_PATTERN_GPT2);
        if (!length) continue;
        uint64_t first = (uint64_t)1 << i, after = first << length;
        starts = (starts & ~(after - (joins ? first : first << 1))) | after;
        if (joins) todo &= ~after;
    }
    return starts;
}

TE_AVX2 size_t te_scan_avx2(te_pattern pattern, const uint8_t *text, size_t from, size_t to, int32_t *ends,
                            size_t capacity) {
    size_t count = 0;
    while (to - from >= 64 && capacity - count >= 64) {
        const uint8_t *at = text + from;
        window w = {_mm256_loadu_si256((const void *)at), _mm256_loadu_si256((const void *)(at + 32))};
        uint64_t upper = between(w, 'A', 'Z'), wide = top_bits(w.low, w.high);
        masks m = {.letter = upper | between(w, 'a', 'z'), .digit = between(w, '0', '9'),
                   .space = equal(w, ' '), .apostrophe = equal(w, '\'')};
        m.white = m.space | between(w, '\t', '\r');
        m.symbol = ~(m.letter | m.digit | m.white);
        uint64_t starts = pattern == TE_PATTERN_GPT2 ? gpt2_starts(m) : cl100k_starts(pattern, w, m, upper);
        if (pattern != TE_PATTERN_TEKKEN) starts = with_contractions(pattern, starts, m, at, text + to);

        /* Only white space looks far ahead, so all is settled up to the last ASCII byte that is not white. */
        uint64_t solid = ~m.white & ~wide & (wide - 1);
        if (!solid) break;
        starts &= ((uint64_t)2 << te_highest_bit(solid)) - 1 - 1;
        if (!starts) break;
        size_t found = (size_t)__builtin_popcountll(starts), next = from + te_highest_bit(starts);
        /* Sixteen at a time, right or wrong: a loop of the exact length would be mispredicted each window. */
        for (int32_t *out = ends + count; starts; out += 16) {
#pragma GCC unroll 16
            for (int i = 0; i < 16; i++, starts &= starts - 1) out[i] = (int32_t)(from + _tzcnt_u64(starts));
        }
        count += found;
        from = next;
        if (wide) break;
    }
    return count;
}

#else
typedef int te_no_vector_scanner; /* C forbids an empty file */
#endif
