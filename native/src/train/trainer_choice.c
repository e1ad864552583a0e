/* The merge trainer's index of pairs, and its choice of the next one.
 *
 * A pair's count never rises after the merge that creates it. So pairs rarer than `floor`, which are most of
 * them, are simply forgotten; when one of them could be the best, the floor is lowered and the index is built again.
 */
#include <math.h>

#include "train/trainer.h"

te_status te_offer_pair(te_trainer *t, candidate offered) {
    return t->by_likelihood ? te_likelihood_offer(t, offered) : te_queue_push(&t->queue, offered);
}

/* Give each token one slot again, and drop the pieces that are down to one token. */
static te_status compact(te_trainer *t) {
    int32_t *slots = t->store.slots;
    uint32_t from = 1, to = 1, piece_start = 1;
    for (band *run = t->store.bands; run < t->store.bands + t->store.band_count; run++) {
        for (; from < run->end; from++) {
            int32_t symbol = slots[from];
            slots[to] = symbol;
            to += symbol >= 0;
            if (symbol == BOUNDARY) piece_start = to = to - piece_start > 2 ? to : piece_start;
        }
        run->end = to;
    }
    t->store.slot_count = to;
    if (!(slots = te_realloc(slots, to * sizeof *slots))) return TE_NO_MEMORY;
    t->store.slots = slots;
    return TE_OK;
}

static te_status count_pairs(te_trainer *t) {
    const int32_t *slots = t->store.slots;
    uint32_t at = 1;
    for (const band *run = t->store.bands; run < t->store.bands + t->store.band_count; run++) {
        for (; at < run->end; at++) {
            if (slots[at] == BOUNDARY || slots[at + 1] == BOUNDARY) continue;
            if (pairs_reserve(&t->pairs, 0, 1)) return TE_NO_MEMORY;
            pair *cell = pair_cell(&t->pairs, slots[at], slots[at + 1]);
            if (cell->left < 0) {
                *cell = (pair){slots[at], slots[at + 1], 0, 0, 0};
                t->pairs.used++;
            }
            cell->count += run->weight;
            cell->size++;
        }
    }
    return te_pairs_rebuild(&t->pairs, t->floor, 0);
}

/* Index every pair at or above the floor afresh. Afterwards `places` has room for any one merge. */
static te_status reindex(te_trainer *t) {
    free(t->places);
    free(t->pairs.cells);
    t->places = NULL;
    t->pairs = (pair_table){NULL, 0, 0};
    t->queue.size = t->place_count = 0;
    if (t->by_likelihood) te_likelihood_forget_pairs(t);
    te_status status = compact(t);
    if (status || (status = count_pairs(t))) return status;
    size_t spare = t->store.slot_count / 2;
    for (size_t i = 0; i < t->pairs.capacity && !status; i++) {
        pair *cell = &t->pairs.cells[i];
        if (cell->left < 0) continue;
        if (2 * (size_t)cell->size > spare) spare = 2 * (size_t)cell->size;
        cell->first = (uint32_t)t->place_count;
        t->place_count += cell->size;
        cell->size = 0;
        if (fits(t, cell->left, cell->right)) status = te_offer_pair(t, (candidate){cell->left, cell->right, cell->count});
    }
    if (status) return status;
    t->place_capacity = t->place_count + spare;
    if (!(t->places = te_calloc(t->place_capacity + AHEAD, sizeof *t->places))) return TE_NO_MEMORY;
    for (uint32_t at = 1; at < t->store.slot_count; at++) {
        if (t->store.slots[at] == BOUNDARY || t->store.slots[at + 1] == BOUNDARY) continue;
        pair *cell = pair_cell(&t->pairs, t->store.slots[at], t->store.slots[at + 1]);
        if (cell->left >= 0) t->places[cell->first + cell->size++] = at;
    }
    return TE_OK;
}

static choice most_frequent(te_trainer *t) {
    while (t->queue.size) {
        candidate top = t->queue.items[0];
        const pair *cell = pair_cell(&t->pairs, top.left, top.right);
        if (cell->left < 0 || cell->count < t->floor) te_queue_pop(&t->queue);
        else if (cell->count < top.count) te_queue_lower_top(&t->queue, cell->count);
        else return (choice){top, (double)top.count};
    }
    return (choice){{0, 0, 0}, 0};
}

te_status te_best_indexed(te_trainer *t, choice *best) {
    for (;;) {
        te_status status = TE_OK;
        if (t->by_likelihood) status = te_likelihood_best(t, best);
        else *best = most_frequent(t);
        spelling draft;
        if (status || !best->pair.count || (status = te_draft_token(t, best->pair, &draft))) return status;
        if (!te_counter_has(t->taken, t->spelled.blob + draft.start, (size_t)draft.size)) return TE_OK;
        pair_cell(&t->pairs, best->pair.left, best->pair.right)->count = 0; /* it spells a token that exists */
    }
}

/* Whether a pair that is rarer than the floor could be better than `best`. */
static bool floor_too_high(const te_trainer *t, choice best) {
    if (t->floor == t->min_count) return false;
    if (!best.pair.count) return true;
    /* Each half occurs at least as often as the pair, so one occurrence gains at most log(total). */
    return t->by_likelihood && best.score <= (double)(t->floor - 1) * log((double)t->total);
}

static int64_t next_floor(const te_trainer *t) {
    int64_t floor = (int64_t)sqrt((double)(t->floor ? t->floor : t->store.volume / 16)) / 2;
    if (t->by_likelihood && t->floor) floor = t->floor / 3;
    return floor > t->min_count ? floor : t->min_count;
}

te_status te_choose_pair(te_trainer *t, choice *best) {
    for (;;) {
        te_status status = te_best_indexed(t, best);
        if (status) return status;
        if (floor_too_high(t, *best)) {
            t->floor = next_floor(t);
        } else {
            size_t needed = best->pair.count ? pair_cell(&t->pairs, best->pair.left, best->pair.right)->size : 0;
            if (2 * needed <= t->place_capacity - t->place_count) return TE_OK;
        }
        if ((status = reindex(t))) return status;
    }
}
