/* The trainer's table of pairs, and the queue that orders them. */
#include <string.h>

#include "train/trainer.h"

static bool stays(const pair *cell, int64_t floor) { return cell->left >= 0 && cell->count >= floor; }

te_status te_pairs_rebuild(pair_table *table, int64_t floor, size_t more) {
    pair_table next = {NULL, 64, 0};
    for (size_t i = 0; i < table->capacity; i++) next.used += stays(&table->cells[i], floor);
    while (next.capacity / 2 < next.used + more) next.capacity *= 2;
    if (next.capacity > SIZE_MAX / sizeof(pair)) return TE_NO_MEMORY;
    next.cells = te_malloc(next.capacity * sizeof(pair));
    if (!next.cells) return TE_NO_MEMORY;
    memset(next.cells, 0xFF, next.capacity * sizeof(pair));
    for (size_t i = 0; i < table->capacity; i++) {
        const pair *cell = &table->cells[i];
        if (stays(cell, floor)) *pair_cell(&next, cell->left, cell->right) = *cell;
    }
    free(table->cells);
    *table = next;
    return TE_OK;
}

/* UTF-8 sorts by bytes as it does by code points. */
static int compare_spellings(const spellings *spelled, int32_t a, int32_t b) {
    spelling x = spelled->tokens[a], y = spelled->tokens[b];
    size_t shared = (size_t)(x.size < y.size ? x.size : y.size);
    int order = memcmp(spelled->blob + x.start, spelled->blob + y.start, shared);
    return order ? order : x.size - y.size;
}

/* Compares the tokens that two pairs would make: by length, and then by their bytes. */
static int compare_results(const spellings *spelled, candidate a, candidate b) {
    spelling a1 = spelled->tokens[a.left], a2 = spelled->tokens[a.right];
    spelling b1 = spelled->tokens[b.left], b2 = spelled->tokens[b.right];
    int64_t longer = ((int64_t)a1.length + a2.length) - ((int64_t)b1.length + b2.length);
    if (longer) return longer > 0 ? 1 : -1;
    int64_t a_size = (int64_t)a1.size + a2.size, b_size = (int64_t)b1.size + b2.size;
    for (int64_t i = 0; i < a_size && i < b_size; i++) {
        int x = spelled->blob[i < a1.size ? a1.start + (size_t)i : a2.start + (size_t)(i - a1.size)];
        int y = spelled->blob[i < b1.size ? b1.start + (size_t)i : b2.start + (size_t)(i - b1.size)];
        if (x != y) return x - y;
    }
    return (a_size > b_size) - (a_size < b_size);
}

static inline bool precedes(const pair_queue *queue, candidate a, candidate b) {
    if (a.count != b.count) return a.count > b.count;
    bool same_left = a.left == b.left;
    int32_t x = same_left ? a.right : a.left, y = same_left ? b.right : b.left;
    if (queue->tie_rule == TE_TIE_GREATEST_SPELLING) return compare_spellings(queue->spelled, x, y) > 0;
    int order = queue->tie_rule == TE_TIE_SHORTEST ? compare_results(queue->spelled, a, b) : 0;
    return order ? order < 0 : x < y;
}

te_status te_queue_push(pair_queue *queue, candidate item) {
    candidate *items = grown(queue->items, &queue->capacity, queue->size + 1, sizeof *items);
    if (!items) return TE_NO_MEMORY;
    queue->items = items;
    size_t at = queue->size++;
    for (; at && precedes(queue, item, items[(at - 1) / 2]); at = (at - 1) / 2) items[at] = items[(at - 1) / 2];
    items[at] = item;
    return TE_OK;
}

static void sink(pair_queue *queue, candidate item) {
    candidate *items = queue->items;
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < queue->size; at = child) {
        child += child + 1 < queue->size && precedes(queue, items[child + 1], items[child]);
        if (!precedes(queue, items[child], item)) break;
        items[at] = items[child];
    }
    items[at] = item;
}

candidate te_queue_pop(pair_queue *queue) {
    candidate top = queue->items[0];
    sink(queue, queue->items[--queue->size]);
    return top;
}

void te_queue_lower_top(pair_queue *queue, int64_t count) {
    sink(queue, (candidate){queue->items[0].left, queue->items[0].right, count});
}
