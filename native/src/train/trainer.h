/* What the trainer's files share: the piece counter, the table and queue of pairs, and growing arrays. */
#ifndef TE_TRAINER_H
#define TE_TRAINER_H

#include "util/alloc.h"
#include "explorer.h"
#include "util/platform.h"

_Static_assert(sizeof(te_learned) == 8 * (1 + TE_TRAINER_TEXTS) + 4 * 4, "Python reads it without padding");

/* `block` with room for `wanted` items, or NULL with the block untouched. */
static inline void *grown(void *block, size_t *capacity, size_t wanted, size_t item_size) {
    if (block && wanted <= *capacity) return block;
    if (wanted > SIZE_MAX / 4 / item_size) return NULL;
    size_t more = wanted + wanted / 2 + 16;
    block = te_realloc(block, more * item_size);
    if (block) *capacity = more;
    return block;
}

/* A counter is also a set of strings. */
te_status te_counter_insert(te_counter *counter, const uint8_t *bytes, size_t length);
bool te_counter_has(const te_counter *counter, const uint8_t *bytes, size_t length);

typedef struct {
    int32_t left, right;
    int64_t count;
} candidate;

typedef struct {
    int32_t left, right;  /* `left` is -1 in an empty cell */
    int64_t count;        /* exact */
    uint32_t first, size; /* its stretch of the trainer's `places` */
} pair;

typedef struct {
    pair *cells;
    size_t capacity, used; /* the capacity is a power of two, or 0 */
} pair_table;

/* The pair's cell, or the empty one where it would go. The table must have cells. */
static inline pair *pair_cell(const pair_table *table, int32_t left, int32_t right) {
    uint64_t key = (uint64_t)left << 32 | (uint32_t)right;
    for (size_t at = (size_t)((key ^ key >> 21) * 0x9E3779B97F4A7C15u >> 32);; at++) {
        pair *cell = &table->cells[at & (table->capacity - 1)];
        if ((cell->left == left && cell->right == right) || cell->left < 0) return cell;
    }
}

/* Move to a table with room for `more` further pairs, leaving behind those rarer than `floor`. */
te_status te_pairs_rebuild(pair_table *table, int64_t floor, size_t more);

static inline te_status pairs_reserve(pair_table *table, int64_t floor, size_t more) {
    return table->used + more < table->capacity / 4 * 3 ? TE_OK : te_pairs_rebuild(table, floor, more);
}

typedef struct {
    size_t start;
    int32_t size;   /* bytes */
    int32_t length; /* as `max_length` counts */
} spelling;

typedef struct {
    uint8_t *blob;
    spelling *tokens;
    size_t blob_size, blob_capacity, count, capacity;
} spellings;

/* A binary heap with the next merge on top. */
typedef struct {
    candidate *items;
    size_t size, capacity;
    const spellings *spelled; /* settles ties if given; otherwise the ids do */
} pair_queue;

te_status te_queue_push(pair_queue *queue, candidate item);
candidate te_queue_pop(pair_queue *queue);
/* Give the top item a lower count, and let it sink. */
void te_queue_lower_top(pair_queue *queue, int64_t count);

#endif
