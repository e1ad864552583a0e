/* The split patterns on ASCII, 64 bytes at a time and with no branch that depends on a word's length.
 *
 * Bit i of a mask describes byte i of a window that begins at the start of a piece. So `mask << 1` reads "the
 * byte before is ...", and `mask >> 1` "the byte after is ...". */
#include "split/scan.h"

#ifdef TE_VECTOR

enum { AT_ONCE = 20, THEN = 11 };
_Static_assert((64 - AT_ONCE) % THEN == 0, "a window writes 64 ends at most");

typedef struct {
    uint64_t letter, digit, white, space, symbol, apostrophe;
} masks;

TE_INLINE uint64_t run_starts(uint64_t mask) { return mask & ~(mask << 1); }

/* Each seed, spread to the end (or the start) of the run of `mask` that it lies in. */
TE_INLINE uint64_t spread_forward(uint64_t seeds, uint64_t mask) { return (((seeds + mask) ^ mask) | seeds) & mask; }

TE_INLINE uint64_t spread_back(uint64_t seeds, uint64_t mask) {
    TE_UNROLL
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

TE_VECTOR TE_INLINE uint64_t cl100k_starts(te_pattern pattern, te_window w, masks m, uint64_t upper) {
    uint64_t newline = te_equal(w, '\n') | te_equal(w, '\r'), blank = m.white & ~newline;
    /* Symbols keep the newlines that follow them. */
    uint64_t tail = te_symbols_keep_slashes(pattern) ? newline | te_equal(w, '/') : newline;
    uint64_t kept = te_symbols_keep_newlines(pattern) ? spread_forward(m.symbol << 1 & newline, tail) : 0;
    uint64_t symbols = run_starts(m.symbol & ~kept) & ~(m.space << 1);
    /* A blank or a lone symbol leads the word after it. */
    uint64_t words = run_starts(m.letter) & ~((symbols | blank) << 1);
    if (te_splits_by_case(pattern)) words |= upper & (m.letter & ~upper) << 1;
    /* White space is cut after its last newline, and before its last blank. */
    uint64_t last_blank = blank & ~(m.white >> 1);
    uint64_t white = run_starts(m.white & ~kept) | last_blank | (spread_back(last_blank, blank) & newline << 1);
    uint64_t numbers = m.digit;
    if (!te_single_digits(pattern)) {
        uint64_t fourth = m.digit & m.digit << 1 & m.digit << 2 & m.digit << 3;
        numbers = run_starts(m.digit);
        for (uint64_t next = numbers << 3 & fourth; next; next = next << 3 & fourth) numbers |= next;
    }
    return symbols | words | white | numbers;
}

/* A contraction is a piece of its own, except where it ends the word before it. */
TE_INLINE uint64_t with_contractions(te_pattern pattern, uint64_t starts, masks m, const uint8_t *at,
                                     const uint8_t *end) {
    bool joins = te_joins_contractions(pattern);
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

TE_VECTOR TE_INLINE size_t scan(te_pattern pattern, const uint8_t *text, size_t from, size_t to, int32_t *ends,
                                size_t capacity) {
    size_t count = 0;
    uint8_t padded[64];
    while (from < to && capacity - count >= 64) {
        const uint8_t *at = text + from;
        size_t left = to - from;
        /* What lies past the end reads as not ASCII, so nothing is concluded from it. */
        te_window w = te_window_at(TE_LIKELY(left >= 64) ? at : memcpy(memset(padded, 0x80, 64), at, left));
        uint64_t upper = te_between(w, 'A', 'Z'), wide = te_not_ascii(w);
        masks m = {.letter = upper | te_between(w, 'a', 'z'), .digit = te_between(w, '0', '9'),
                   .space = te_equal(w, ' '), .apostrophe = te_equal(w, '\'')};
        m.white = m.space | te_between(w, '\t', '\r');
        m.symbol = ~(m.letter | m.digit | m.white);
        uint64_t starts = pattern == TE_PATTERN_GPT2 ? gpt2_starts(m) : cl100k_starts(pattern, w, m, upper);
        if (pattern != TE_PATTERN_TEKKEN) starts = with_contractions(pattern, starts, m, at, text + to);

        /* Only white space looks far ahead, so all is settled up to the last ASCII byte that is not white. */
        uint64_t solid = ~m.white & ~wide & (wide - 1);
        if (!solid) break;
        unsigned last = te_highest_bit(solid);
        starts &= ((uint64_t)2 << last) - 1 - 1;
        if (left < 64 && last + 1 == left) starts |= (uint64_t)1 << left;
        if (!starts) break;
        size_t found = te_count_bits(starts), next = from + te_highest_bit(starts);
        /* Twenty at a time, right or wrong: a loop of the exact length would be mispredicted each window. */
        int32_t *out = ends + count;
        TE_UNROLL
        for (int i = 0; i < AT_ONCE; i++, starts &= starts - 1) *out++ = (int32_t)(from + te_first_bit(starts));
        while (starts) {
            TE_UNROLL
            for (int i = 0; i < THEN; i++, starts &= starts - 1) *out++ = (int32_t)(from + te_first_bit(starts));
        }
        count += found;
        from = next;
        if (wide) break;
    }
    return count;
}

TE_VECTOR size_t te_scan_vector(te_pattern pattern, const uint8_t *text, size_t from, size_t to, int32_t *ends,
                                size_t capacity) {
    switch (pattern) { /* the commonest get a copy of the loop with no tests of the pattern in it */
    case TE_PATTERN_GPT2: return scan(TE_PATTERN_GPT2, text, from, to, ends, capacity);
    case TE_PATTERN_CL100K: /* differs only in white space at the very end, which is never settled here */
    case TE_PATTERN_LLAMA3: return scan(TE_PATTERN_LLAMA3, text, from, to, ends, capacity);
    case TE_PATTERN_O200K: return scan(TE_PATTERN_O200K, text, from, to, ends, capacity);
    default: return scan(pattern, text, from, to, ends, capacity);
    }
}

#else
typedef int te_no_vector_scanner; /* C forbids an empty file */
#endif
