/* Status codes, offsets and pieces, which every part of explorer.h uses. */
#ifndef TE_BASE_H
#define TE_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    TE_OK = 0,
    TE_NO_MEMORY,
    TE_BAD_ARGUMENT,
    TE_BAD_VOCABULARY, /* an id, offset or length points outside the data it describes */
    TE_BAD_MERGE,      /* a merge's result is not its two halves joined */
    TE_TOO_LARGE,      /* a result would not fit 32-bit offsets */
    TE_FULL            /* the caller's output buffer is too small */
} te_status;

/* One sentence for a person. Never NULL. */
const char *te_status_message(te_status status);

/* Asks the system to back this memory with huge pages, where it can. They cost a fraction as much to touch
 * first, and to read at random. The contents do not change. */
void te_prefer_huge_pages(void *memory, size_t size);

/* Turns ascending offsets in characters into offsets in bytes. One past the end becomes `size`. */
void te_byte_offsets(const uint8_t *text, size_t size, const int32_t *characters, size_t count, int32_t *bytes);

/* For each limit, how many values lie below it and not below the one before. Both arrays are ascending. */
void te_counts_below(const int32_t *values, size_t value_count, const int32_t *limits, size_t count, int32_t *counts);

/* Stretches of a text, in order and never overlapping. Piece i is an added token if ids[i] >= 0. */
typedef struct {
    const int32_t *starts, *ends, *ids;
    size_t count;
} te_pieces;

#endif
