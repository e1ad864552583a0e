/* What the files of the merge trainer share. trainer_merge.c says how it works. */
#ifndef TE_TRAINER_H
#define TE_TRAINER_H

#include "train/store.h"

_Static_assert(sizeof(te_learned) == 8 * (2 + TE_TRAINER_TEXTS) + 4 * 4, "Python reads it without padding");

#define NOWHERE UINT32_MAX
enum { AHEAD = 12 }; /* places fetched ahead of their use */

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
    int32_t group;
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
    const spellings *spelled;
    te_tie_rule tie_rule;
} pair_queue;

te_status te_queue_push(pair_queue *queue, candidate item);
candidate te_queue_pop(pair_queue *queue);
/* Give the top item a lower count, and let it sink. */
void te_queue_lower_top(pair_queue *queue, int64_t count);

/* What one merge does to the pairs with one neighbour, on one side. Summing here first spares the table. */
typedef struct {
    int64_t lost, gained;
    uint32_t places; /* how many the new pair has; later, where its next one goes */
    bool touched;
} tally;

/* For the likelihood rule: how often a token occurs, and the pairs that it is part of. */
typedef struct {
    int64_t count;
    int64_t assumed;     /* what the queue's keys take the count to be; never more than it is */
    uint32_t first_link; /* or NOWHERE */
} usage;

typedef struct {
    int32_t left, right;
    uint32_t next;
} pair_link;

struct te_trainer {
    int32_t prefix_size, max_length;
    int64_t min_count, floor; /* the floor is 0 until the first merge */
    bool by_likelihood;
    te_status failure;

    spellings spelled;
    te_counter *taken; /* every token's spelling */
    piece_store store;

    pair_table pairs;
    pair_queue queue; /* its counts may be too high, and are corrected when they reach the top */
    uint32_t *places; /* each pair's are in rising order; some no longer hold the pair */
    size_t place_count, place_capacity;

    tally *tallies; /* at 2 * token + side; all zero between merges */
    uint32_t *touched;
    size_t tally_capacity, touched_capacity, touched_count;

    usage *usages; /* by token */
    int64_t total; /* the sum of their counts */
    pair_link *links;
    candidate *examined; /* taken off the queue while the best is sought */
    size_t usage_capacity, link_count, link_capacity, examined_capacity;
};

/* A pair that may be merged next. Its count is 0 if there is none. */
typedef struct {
    candidate pair;
    double score;
} choice;

/* Spell the pair's token just past the end of the vocabulary, where `te_keep_token` will find it. */
te_status te_draft_token(te_trainer *t, candidate halves, spelling *draft);
te_status te_keep_token(te_trainer *t, spelling draft);

/* Whether the limit on length and the groups allow the pair. */
static inline bool fits(const te_trainer *t, int32_t left, int32_t right) {
    spelling a = t->spelled.tokens[left], b = t->spelled.tokens[right];
    return (!t->max_length || (int64_t)a.length + b.length <= t->max_length) && joined_group(a.group, b.group) >= 0;
}

/* Put a pair that fits in line to be merged. */
te_status te_offer_pair(te_trainer *t, candidate offered);
/* The best of the pairs in the index. */
te_status te_best_indexed(te_trainer *t, choice *best);
/* The best of all pairs. Afterwards `places` has room to merge it. */
te_status te_choose_pair(te_trainer *t, choice *best);

void te_likelihood_forget_pairs(te_trainer *t);
te_status te_likelihood_offer(te_trainer *t, candidate offered);
te_status te_likelihood_best(te_trainer *t, choice *best);
/* Note that the pair became `result`, `times` times. */
te_status te_likelihood_merged(te_trainer *t, candidate merged, int32_t result, int64_t times);

#endif
