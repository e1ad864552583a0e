/* Split patterns as linear scanners, on Unicode 16. Part of explorer.h. */
#ifndef TE_PUBLIC_SPLIT_H
#define TE_PUBLIC_SPLIT_H

#include <te_base.h>

typedef enum {
    TE_PATTERN_NONE = 0, /* the whole text is one piece */
    TE_PATTERN_GPT2,
    TE_PATTERN_CL100K,
    TE_PATTERN_LLAMA3,
    TE_PATTERN_QWEN2,
    TE_PATTERN_QWEN35,
    TE_PATTERN_SEED,
    TE_PATTERN_O200K,
    TE_PATTERN_KIMI,
    TE_PATTERN_TEKKEN,
    TE_PATTERN_DIGIT_TRIPLES, /* DeepSeek's three passes; text that they do not match is a piece too */
    TE_PATTERN_HAN_KANA,
    TE_PATTERN_DEEPSEEK,
    TE_PATTERN_COUNT
} te_pattern;

/* Cut text[from, to) into pieces, which tile it. Writes the ends of the first of them, at most `capacity`,
 * and returns how many it wrote; to go on, call again with `from` at the last end. With room for one piece
 * a byte and 64 more, one call writes them all. `to` counts as the end of the text. */
size_t te_scan(te_pattern pattern, const uint8_t *text, size_t from, size_t to, int32_t *ends, size_t capacity);

/* Scan every piece that is not an added token. The outputs need room for one piece a byte, and one more for
 * each empty piece. Returns the number of pieces. */
size_t te_split(te_pattern pattern, const uint8_t *text, const te_pieces *pieces, int32_t *starts,
                int32_t *ends, int32_t *ids);

/* The first offset in (from, to) at which the text can be cut in two without changing any piece, whatever
 * comes before `from` and after `to`; or `to` if none is found. */
size_t te_safe_cut(te_pattern pattern, const uint8_t *text, size_t from, size_t to);

#endif
