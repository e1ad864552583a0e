/* The public header of the C core.
 *
 * Rules for every function here:
 * - Handles are opaque. A `const` handle may be used from any number of threads; any other belongs to one
 *   thread at a time. Each `_free` accepts NULL.
 * - The caller owns every buffer, and none is kept after the call returns.
 * - There are no globals, no I/O and no aborts. A failure is a status, and leaks nothing.
 * - Text is UTF-8 and under 2 GiB; offsets count its bytes. Malformed UTF-8 is safe but means nothing.
 */
#ifndef TE_EXPLORER_H
#define TE_EXPLORER_H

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

/* Stretches of a text, in order and never overlapping. Piece i is an added token if ids[i] >= 0. */
typedef struct {
    const int32_t *starts, *ends, *ids;
    size_t count;
} te_pieces;

#include "te_split.h"
#include "te_model.h"
#include "te_text.h"
#include "te_train.h"
#include "te_read.h"

#endif
