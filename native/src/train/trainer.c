/* The incremental trainer.
 *
 * Every distinct piece lies once in `slots`, between two boundaries. A token's id is in its first slot; if it
 * covers more, the second and the last hold minus their number, so both neighbours are one step away. Each pair
 * lists the places where it stood, and a merge visits only those: its cost does not depend on the length of
 * the pieces, and one huge piece is no slower than many small ones.
 *
 * A pair's count never rises after the merge that creates it. So pairs rarer than `floor`, which are most of
 * them, are simply forgotten; when no other is left, the floor is lowered and the index is built again.
 */
#include <math.h>
#include <string.h>

#include "train/trainer.h"

#define BOUNDARY INT32_MAX
#define NOWHERE UINT32_MAX
enum { LEFT, RIGHT, AHEAD = 12 };

/* A run of slots whose pieces belong to one text and occur equally often. */
typedef struct {
    uint32_t end;
    int32_t text;
    int64_t count;
} band;

/* What one merge does to the pairs with one neighbour, on one side. Summing here first spares the table. */
typedef struct {
    int64_t lost, gained;
    uint32_t places; /* how many the new pair has; later, where its next one goes */
    bool touched;
} tally;

struct te_trainer {
    int32_t prefix_size, max_length;
    int64_t min_count, floor; /* the floor is 0 until the first merge */
    te_status failure;

    spellings spelled;
    te_counter *taken; /* every token's spelling */

    int32_t *slots;
    band *bands;
    size_t slot_count, slot_capacity, band_count, band_capacity;
    int64_t weight; /* symbols in all the texts */

    pair_table pairs;
    pair_queue queue; /* its counts may be too high, and are corrected when they reach the top */
    uint32_t *places; /* each pair's are in rising order; some no longer hold the pair */
    size_t place_count, place_capacity;

    tally *tallies; /* at 2 * token + side; all zero between merges */
    uint32_t *touched;
    size_t tally_capacity, touched_capacity, touched_count;
};

static uint32_t after(const int32_t *slots, uint32_t at) {
    return at + (slots[at + 1] < 0 ? (uint32_t)-slots[at + 1] : 1);
}

static uint32_t before(const int32_t *slots, uint32_t at) {
    return at - (slots[at - 1] < 0 ? (uint32_t)-slots[at - 1] : 1);
}

static int64_t weight_of(const band *run) { return run->text ? 0 : run->count; }

/* The band that holds a slot: `from` or a later one. */
static const band *band_at(const te_trainer *t, const band *from, uint32_t at) {
    if (at < from->end) return from;
    for (size_t size = (size_t)(t->bands + t->band_count - from); size > 1; size -= size / 2)
        from += from[size / 2 - 1].end <= at ? size / 2 : 0;
    return from;
}

/* Room for one more token, of `size` bytes. */
static te_status reserve_token(te_trainer *t, size_t size) {
    spellings *s = &t->spelled;
    if (s->count >= INT32_MAX / 2 || size > INT32_MAX - s->blob_size) return TE_TOO_LARGE;
    size_t sides = 2 * (s->count + 1), zeroed = t->tally_capacity;
    void *block;
    if (!(block = grown(s->blob, &s->blob_capacity, s->blob_size + size, 1))) return TE_NO_MEMORY;
    s->blob = block;
    if (!(block = grown(s->tokens, &s->capacity, s->count + 1, sizeof(spelling)))) return TE_NO_MEMORY;
    s->tokens = block;
    if (!(block = grown(t->touched, &t->touched_capacity, sides, sizeof(uint32_t)))) return TE_NO_MEMORY;
    t->touched = block;
    if (!(block = grown(t->tallies, &t->tally_capacity, sides, sizeof(tally)))) return TE_NO_MEMORY;
    t->tallies = block;
    memset(t->tallies + zeroed, 0, (t->tally_capacity - zeroed) * sizeof(tally));
    return TE_OK;
}

/* Spell the pair's token just past the end of the vocabulary, where `keep_token` will find it. */
static te_status draft_token(te_trainer *t, candidate halves, spelling *draft) {
    spellings *s = &t->spelled;
    spelling left = s->tokens[halves.left], right = s->tokens[halves.right];
    int32_t skip = right.size > t->prefix_size ? t->prefix_size : 0;
    te_status status = reserve_token(t, (size_t)left.size + (size_t)(right.size - skip));
    if (status) return status;
    memcpy(s->blob + s->blob_size, s->blob + left.start, (size_t)left.size);
    memcpy(s->blob + s->blob_size + left.size, s->blob + right.start + skip, (size_t)(right.size - skip));
    *draft = (spelling){s->blob_size, left.size + (right.size - skip), t->max_length ? left.length + right.length : 0};
    return TE_OK;
}

static te_status keep_token(te_trainer *t, spelling draft) {
    t->spelled.tokens[t->spelled.count++] = draft;
    t->spelled.blob_size += (size_t)draft.size;
    return te_counter_insert(t->taken, t->spelled.blob + draft.start, (size_t)draft.size);
}

static bool fits(const te_trainer *t, int32_t left, int32_t right) {
    const spelling *tokens = t->spelled.tokens;
    return !t->max_length || (int64_t)tokens[left].length + tokens[right].length <= t->max_length;
}

/* Give each token one slot again, and drop the pieces that are down to one token. */
static te_status compact(te_trainer *t) {
    int32_t *slots = t->slots;
    uint32_t from = 1, to = 1, piece_start = 1;
    for (band *run = t->bands; run < t->bands + t->band_count; run++) {
        for (; from < run->end; from++) {
            int32_t symbol = slots[from];
            slots[to] = symbol;
            to += symbol >= 0;
            if (symbol == BOUNDARY) piece_start = to = to - piece_start > 2 ? to : piece_start;
        }
        run->end = to;
    }
    t->slot_count = to;
    if (!(slots = te_realloc(slots, to * sizeof *slots))) return TE_NO_MEMORY;
    t->slots = slots;
    return TE_OK;
}

static te_status count_pairs(te_trainer *t) {
    const int32_t *slots = t->slots;
    uint32_t at = 1;
    for (const band *run = t->bands; run < t->bands + t->band_count; run++) {
        for (; at < run->end; at++) {
            if (slots[at] == BOUNDARY || slots[at + 1] == BOUNDARY) continue;
            if (pairs_reserve(&t->pairs, 0, 1)) return TE_NO_MEMORY;
            pair *cell = pair_cell(&t->pairs, slots[at], slots[at + 1]);
            if (cell->left < 0) {
                *cell = (pair){slots[at], slots[at + 1], 0, 0, 0};
                t->pairs.used++;
            }
            cell->count += weight_of(run);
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
    te_status status = compact(t);
    if (status || (status = count_pairs(t))) return status;
    size_t spare = t->slot_count / 2;
    for (size_t i = 0; i < t->pairs.capacity && !status; i++) {
        pair *cell = &t->pairs.cells[i];
        if (cell->left < 0) continue;
        if (2 * (size_t)cell->size > spare) spare = 2 * (size_t)cell->size;
        cell->first = (uint32_t)t->place_count;
        t->place_count += cell->size;
        cell->size = 0;
        if (fits(t, cell->left, cell->right))
            status = te_queue_push(&t->queue, (candidate){cell->left, cell->right, cell->count});
    }
    if (status) return status;
    t->place_capacity = t->place_count + spare;
    if (!(t->places = te_calloc(t->place_capacity + AHEAD, sizeof *t->places))) return TE_NO_MEMORY;
    for (uint32_t at = 1; at < t->slot_count; at++) {
        if (t->slots[at] == BOUNDARY || t->slots[at + 1] == BOUNDARY) continue;
        pair *cell = pair_cell(&t->pairs, t->slots[at], t->slots[at + 1]);
        if (cell->left >= 0) t->places[cell->first + cell->size++] = at;
    }
    return TE_OK;
}

/* Bring the best pair that may be merged to the top of the queue, with its true count; or empty the queue. */
static te_status settle(te_trainer *t) {
    while (t->queue.size) {
        candidate top = t->queue.items[0];
        const pair *cell = pair_cell(&t->pairs, top.left, top.right);
        if (cell->left >= 0 && cell->count >= t->floor) {
            if (cell->count < top.count) {
                te_queue_lower_top(&t->queue, cell->count);
                continue;
            }
            spelling draft;
            te_status status = draft_token(t, top, &draft);
            if (status || !te_counter_has(t->taken, t->spelled.blob + draft.start, (size_t)draft.size)) return status;
        }
        te_queue_pop(&t->queue);
    }
    return TE_OK;
}

static int64_t floor_below(const te_trainer *t, int64_t count) {
    int64_t floor = (int64_t)sqrt((double)count) / 2;
    return floor > t->min_count ? floor : t->min_count;
}

/* As `settle`, but index again as long as that finds more pairs or is needed to make room. */
static te_status choose(te_trainer *t) {
    for (;;) {
        te_status status = settle(t);
        if (status) return status;
        if (t->queue.size) {
            const pair *best = pair_cell(&t->pairs, t->queue.items[0].left, t->queue.items[0].right);
            if (2 * (size_t)best->size <= t->place_capacity - t->place_count) return TE_OK;
        } else if (t->floor == t->min_count) {
            return TE_OK;
        } else {
            t->floor = floor_below(t, t->floor ? t->floor : t->weight / 16);
        }
        if ((status = reindex(t))) return status;
    }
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
static uint32_t join(te_trainer *t, pair merged, int32_t result, int64_t *saved) {
    int32_t *slots = t->slots;
    uint32_t *places = t->places + merged.first, joined = 0;
    const band *run = t->bands;
    for (uint32_t i = 0; i < merged.size; i++) {
        te_prefetch(&slots[places[i + AHEAD]]);
        uint32_t at = places[i];
        if (slots[at] != merged.left) continue;
        uint32_t second = after(slots, at);
        if (slots[second] != merged.right) continue;
        uint32_t end = after(slots, second);
        int32_t previous = slots[before(slots, at)], next = slots[end];
        run = band_at(t, run, at);
        int64_t weight = weight_of(run);
        saved[run->text] += run->count;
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
        if (pairs_reserve(&t->pairs, t->floor, 1) || te_queue_push(&t->queue, made)) return TE_NO_MEMORY;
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

static te_status merge_best(te_trainer *t, te_learned *learned) {
    candidate best = te_queue_pop(&t->queue);
    *learned = (te_learned){best.count, {0}, best.left, best.right, -1, -1};
    te_status status = settle(t);
    if (t->queue.size && t->queue.items[0].count == best.count) {
        learned->rival_left = t->queue.items[0].left;
        learned->rival_right = t->queue.items[0].right;
    }
    spelling draft;
    int32_t result = (int32_t)t->spelled.count;
    if (status || (status = draft_token(t, best, &draft)) || (status = keep_token(t, draft))) return status;

    pair *cell = pair_cell(&t->pairs, best.left, best.right), merged = *cell;
    cell->count = 0;
    uint32_t joined = join(t, merged, result, learned->saved);
    if ((status = update_pairs(t, merged, result))) return status;
    for (uint32_t i = 0; i < joined; i++) {
        te_prefetch(&t->slots[t->places[merged.first + i + AHEAD]]);
        uint32_t at = t->places[merged.first + i], previous = before(t->slots, at);
        if (t->slots[previous] != result) list_place(t, t->slots[previous], LEFT, previous);
        list_place(t, t->slots[after(t->slots, at)], RIGHT, at);
    }
    while (t->touched_count) t->tallies[t->touched[--t->touched_count]] = (tally){0, 0, 0, false};
    return TE_OK;
}

te_status te_trainer_merge(te_trainer *t, te_learned *merges, size_t wanted, size_t *done) {
    for (*done = 0; *done < wanted && !t->failure; ++*done) {
        if ((t->failure = choose(t)) || !t->queue.size) break;
        if ((t->failure = merge_best(t, &merges[*done]))) break;
    }
    return t->failure;
}

static te_status add_piece(te_trainer *t, int32_t text, const int32_t *symbols, size_t size, int64_t count) {
    /* Three places a slot must fit 32 bits. */
    if (size >= UINT32_MAX / 4 - t->slot_count || count > (INT64_MAX / 4 - t->weight) / (int64_t)size)
        return TE_TOO_LARGE;
    int32_t *slots = grown(t->slots, &t->slot_capacity, t->slot_count + size + 1, sizeof *slots);
    if (slots) t->slots = slots;
    band *bands = grown(t->bands, &t->band_capacity, t->band_count + 1, sizeof *bands);
    if (bands) t->bands = bands;
    if (!slots || !bands) return TE_NO_MEMORY;
    for (size_t i = 0; i < size; i++) {
        if (symbols[i] >= (int32_t)t->spelled.count) return TE_BAD_ARGUMENT;
        slots[t->slot_count + i] = symbols[i] < 0 ? BOUNDARY : symbols[i];
    }
    t->slot_count += size;
    slots[t->slot_count++] = BOUNDARY;
    const band *last = t->band_count ? &bands[t->band_count - 1] : NULL;
    t->band_count += !last || last->text != text || last->count != count;
    bands[t->band_count - 1] = (band){(uint32_t)t->slot_count, text, count};
    t->weight += count * (int64_t)size;
    return TE_OK;
}

te_status te_trainer_add(te_trainer *t, int32_t text, const int32_t *symbols, const int32_t *ends,
                         const int64_t *counts, size_t piece_count) {
    if (t->floor || text < 0 || text >= TE_TRAINER_TEXTS) return TE_BAD_ARGUMENT;
    te_status status = TE_OK;
    for (size_t i = 0; i < piece_count && !status; i++) {
        int32_t start = i ? ends[i - 1] : 0;
        if (ends[i] < start || counts[i] < 1) return TE_BAD_ARGUMENT;
        if (ends[i] - start > 1) status = add_piece(t, text, symbols + start, (size_t)(ends[i] - start), counts[i]);
    }
    return status;
}

static te_status start(te_trainer *t, const te_trainer_settings *settings) {
    if (settings->min_count < 1 || settings->max_length < 0 || settings->prefix_size < 0) return TE_BAD_ARGUMENT;
    t->prefix_size = settings->prefix_size;
    t->max_length = settings->max_length;
    t->min_count = settings->min_count;
    t->queue.spelled = settings->tie_rule == TE_TIE_GREATEST_SPELLING ? &t->spelled : NULL;
    t->slots = grown(NULL, &t->slot_capacity, 1, sizeof *t->slots);
    t->bands = grown(NULL, &t->band_capacity, 1, sizeof *t->bands);
    if (!t->slots || !t->bands) return TE_NO_MEMORY;
    t->slots[t->slot_count++] = BOUNDARY;
    te_status status = te_counter_new(&t->taken);
    for (size_t id = 0; id < settings->token_count && !status; id++) {
        int32_t from = settings->offsets[id], to = settings->offsets[id + 1];
        if (from < 0 || to < from || settings->lengths[id] < 0) return TE_BAD_VOCABULARY;
        if ((status = reserve_token(t, (size_t)(to - from)))) break;
        if (to > from) memcpy(t->spelled.blob + t->spelled.blob_size, settings->blob + from, (size_t)(to - from));
        status = keep_token(t, (spelling){t->spelled.blob_size, to - from, settings->lengths[id]});
    }
    return status;
}

te_status te_trainer_new(const te_trainer_settings *settings, te_trainer **trainer) {
    *trainer = te_calloc(1, sizeof **trainer);
    te_status status = *trainer ? start(*trainer, settings) : TE_NO_MEMORY;
    if (status) {
        te_trainer_free(*trainer);
        *trainer = NULL;
    }
    return status;
}

void te_trainer_free(te_trainer *t) {
    if (!t) return;
    te_counter_free(t->taken);
    void *blocks[] = {t->spelled.blob, t->spelled.tokens, t->slots,   t->bands,   t->pairs.cells,
                      t->queue.items,  t->places,         t->tallies, t->touched, t};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) free(blocks[i]);
}
