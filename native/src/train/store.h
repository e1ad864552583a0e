/* What every trainer shares: the pieces of its texts as one array of symbols, and growing arrays. */
#ifndef TE_STORE_H
#define TE_STORE_H

#include "util/alloc.h"
#include "explorer.h"
#include "util/platform.h"

/* `block` with room for `wanted` items, or NULL with the block untouched. */
static inline void *grown(void *block, size_t *capacity, size_t wanted, size_t item_size) {
    if (block && wanted <= *capacity) return block;
    if (wanted > SIZE_MAX / 4 / item_size) return NULL;
    size_t more = wanted + wanted / 2 + 16;
    block = te_realloc(block, more * item_size);
    if (block) *capacity = more;
    return block;
}

#define BOUNDARY INT32_MAX

/* A run of slots whose pieces belong to one text, and have the same count and weight. */
typedef struct {
    uint32_t end;
    int32_t text;
    int64_t count, weight;
} band;

/* Every piece lies in `slots` between two boundaries. A symbol that must stay alone is a boundary too. */
typedef struct {
    int32_t *slots;
    band *bands;
    size_t slot_count, slot_capacity, band_count, band_capacity;
    int64_t volume; /* symbols in all, each times the larger of its count and weight; it bounds every sum */
} piece_store;

te_status te_store_start(piece_store *store);
void te_store_free(piece_store *store);

/* Append one piece, which is not empty. `like` gives its text, count and weight. */
te_status te_store_piece(piece_store *store, band like, const int32_t *symbols, size_t size, size_t symbol_count);

/* Check a batch, and append those of its pieces that have `shortest` symbols or more. */
te_status te_store_batch(piece_store *store, const te_batch *batch, size_t symbol_count, int32_t shortest);

/* The band that holds a slot: `from` or a later one. */
static inline const band *band_at(const piece_store *store, const band *from, uint32_t at) {
    if (at < from->end) return from;
    for (size_t size = (size_t)(store->bands + store->band_count - from); size > 1; size -= size / 2)
        from += from[size / 2 - 1].end <= at ? size / 2 : 0;
    return from;
}

/* The group of a token made of two parts; negative if there may be no such token. te_train.h has the rule. */
static inline int32_t joined_group(int32_t left, int32_t right) {
    if (left < 0 || right < 0 || (left && right && left != right)) return -1;
    return left ? left : right;
}

#endif
