/* Merging a pair, and updating the counts of its neighbours.
 *
 * Every distinct piece lies once in `slots`, between two boundaries. A token's id is in its first slot; if it
 * covers more, the second and the last hold minus their number, so both neighbours are one step away. Each pair
 * lists the places where it stood, and a merge visits only those: its cost does not depend on the length of
 * the pieces, and one huge piece is no slower than many small ones.
 */
#include "train/trainer.h"

enum { LEFT, RIGHT };

static uint32_t after(const int32_t *slots, uint32_t at) {
    return at + (slots[at + 1] < 0 ? (uint32_t)-slots[at + 1] : 1);
}

static uint32_t before(const int32_t *slots, uint32_t at) {
    return at - (slots[at - 1] < 0 ? (uint32_t)-slots[at - 1] : 1);
}

static tally *touch(te_trainer *t, int32_t neighbour, int side) {
    uint32_t index = 2 * (uint32_t)neighbour + (uint32_t)side;
    tally *entry = &t->tallies[index];
    if (!entry->touched) t->touched[t->touched_count++] = index;
    entry->touched = true;
    return entry;
}

static void tally_up(tally *entry, int64_t lost, int64_t gained, int places) {
    entry->lost += lost;
    entry->gained += gained;
    entry->places += (uint32_t)places;
}

/* Join the pair wherever it still stands, left to right. Leaves just those places in its list, and counts them. */
static uint32_t join(te_trainer *t, pair merged, int32_t result, int64_t *saved, int64_t *times) {
    int32_t *slots = t->store.slots;
    uint32_t *places = t->places + merged.first, joined = 0;
    const band *run = t->store.bands;
    for (uint32_t i = 0; i < merged.size; i++) {
        te_prefetch(&slots[places[i + AHEAD]]);
        uint32_t at = places[i];
        if (slots[at] != merged.left) continue;
        uint32_t second = after(slots, at);
        if (slots[second] != merged.right) continue;
        uint32_t end = after(slots, second);
        int32_t previous = slots[before(slots, at)], next = slots[end];
        run = band_at(&t->store, run, at);
        int64_t weight = run->weight;
        saved[run->text] += run->count;
        *times += weight;
        if (previous == result) { /* "ab ab": the pair (result, a) that was just tallied is (result, result) */
            tally_up(touch(t, merged.left, RIGHT), 0, -weight, -1);
            tally_up(touch(t, result, RIGHT), 0, weight, 1);
        } else if (previous != BOUNDARY) {
            tally_up(touch(t, previous, LEFT), weight, weight, 1);
        }
        if (next != BOUNDARY) tally_up(touch(t, next, RIGHT), weight, weight, 1);
        slots[at] = result;
        slots[at + 1] = slots[second] = slots[end - 1] = -(int32_t)(end - at);
        places[joined++] = at;
    }
    return joined;
}

/* Take the tallies to the table and the queue, and set aside places for the new pairs. */
static te_status update_pairs(te_trainer *t, pair merged, int32_t result) {
    for (size_t i = 0; i < t->touched_count; i++) {
        tally *entry = &t->tallies[t->touched[i]];
        int32_t neighbour = (int32_t)(t->touched[i] / 2);
        bool on_left = t->touched[i] % 2 == LEFT;
        pair *old = pair_cell(&t->pairs, on_left ? neighbour : merged.right, on_left ? merged.left : neighbour);
        if (old->left >= 0) old->count -= entry->lost;

        candidate made = {on_left ? neighbour : result, on_left ? result : neighbour, entry->gained};
        uint32_t size = entry->places;
        entry->places = NOWHERE;
        if (made.count < t->floor || !fits(t, made.left, made.right)) continue;
        if (pairs_reserve(&t->pairs, t->floor, 1) || te_offer_pair(t, made)) return TE_NO_MEMORY;
        entry->places = (uint32_t)t->place_count;
        *pair_cell(&t->pairs, made.left, made.right) = (pair){made.left, made.right, made.count, entry->places, size};
        t->pairs.used++;
        t->place_count += size;
    }
    return TE_OK;
}

static void list_place(te_trainer *t, int32_t neighbour, int side, uint32_t at) {
    if (neighbour == BOUNDARY) return;
    tally *entry = &t->tallies[2 * neighbour + side];
    if (entry->places != NOWHERE) t->places[entry->places++] = at;
}

static te_status merge(te_trainer *t, choice best, te_learned *learned) {
    *learned = (te_learned){best.pair.count, best.score, {0}, best.pair.left, best.pair.right, -1, -1};
    pair *cell = pair_cell(&t->pairs, best.pair.left, best.pair.right), merged = *cell;
    cell->count = 0;
    choice rival;
    te_status status = te_best_indexed(t, &rival);
    if (status) return status;
    if (t->by_likelihood ? rival.score == best.score : rival.pair.count == best.pair.count) {
        learned->rival_left = rival.pair.left;
        learned->rival_right = rival.pair.right;
    }
    spelling draft;
    int32_t result = (int32_t)t->spelled.count;
    if ((status = te_draft_token(t, best.pair, &draft)) || (status = te_keep_token(t, draft))) return status;

    int64_t times = 0;
    uint32_t joined = join(t, merged, result, learned->saved, &times);
    if (t->by_likelihood && (status = te_likelihood_merged(t, best.pair, result, times))) return status;
    if ((status = update_pairs(t, merged, result))) return status;
    for (uint32_t i = 0; i < joined; i++) {
        te_prefetch(&t->store.slots[t->places[merged.first + i + AHEAD]]);
        uint32_t at = t->places[merged.first + i], previous = before(t->store.slots, at);
        if (t->store.slots[previous] != result) list_place(t, t->store.slots[previous], LEFT, previous);
        list_place(t, t->store.slots[after(t->store.slots, at)], RIGHT, at);
    }
    while (t->touched_count) t->tallies[t->touched[--t->touched_count]] = (tally){0, 0, 0, false};
    return TE_OK;
}

te_status te_trainer_merge(te_trainer *t, te_learned *merges, size_t wanted, size_t *done) {
    for (*done = 0; *done < wanted && !t->failure; ++*done) {
        choice best;
        if ((t->failure = te_choose_pair(t, &best)) || !best.pair.count) break;
        if ((t->failure = merge(t, best, &merges[*done]))) break;
    }
    return t->failure;
}
