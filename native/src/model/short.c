/* The same result as bpe.c, sooner, for short stretches under a plain model.
 *
 * Among so few pairs, looking at them all is quicker than a heap. What is slow is that each merge waits for
 * memory twice, for its result and for its new pairs. So many stretches advance together, one merge a round,
 * and each asks for what it needs well before its turn comes again. */
#include "model/model.h"
#include "util/vector.h"

enum { PLACE_BITS = 6, NO_KEY = TE_NO_RANK << PLACE_BITS, KEY_BLOCK = 16 };

_Static_assert(TE_PLACES == 1 << PLACE_BITS && TE_PLACES == 64, "a place is 6 bits of a key, 1 bit of a mask");
_Static_assert(TE_RANK_BITS + PLACE_BITS < 32, "a rank and a place fit a non-negative int32_t");
_Static_assert(TE_PLACES % KEY_BLOCK == 0, "the keys are whole blocks");

/* Starting from whole characters.
 *
 * Most merges in non-Latin text only put characters back together. A character may start as its token if
 * that is certain to be made and nothing can happen to it sooner: its own merges all rank below every merge
 * that uses the token, and below every merge that could take one of its bytes for a neighbour. */

static bool is_continuation(uint8_t byte) { return (byte & 0xC0) == 0x80; }

TE_INLINE unsigned code_point(const uint8_t *at, size_t size) {
    if (size == 2) return (at[0] & 31u) << 6 | (at[1] & 63u);
    return (at[0] & 15u) << 12 | (at[1] & 63u) << 6 | (at[2] & 63u);
}

/* Where a token is in `chars`, if it is one well-formed character of two or three bytes. */
static te_whole_char *as_char(const te_model *m, int32_t id) {
    const uint8_t *token = te_token(m, id);
    size_t size = te_token_size(m, id);
    if (size < 2 || size > 3 || token[0] < 0xC2 || te_char_size(token, 0, 4) != size) return NULL;
    if (!is_continuation(token[1]) || !is_continuation(token[size - 1])) return NULL;
    return size == 2 || code_point(token, 3) >= 0x800 ? m->chars + code_point(token, size) : NULL;
}

void te_short_prepare(te_model *m) {
    for (size_t i = 0; i < 0x10000; i++) m->partial_merges[i] = TE_NO_RANK;
    for (uint32_t rank = 0; rank < m->merge_count; rank++) {
        int32_t id = m->result[rank];
        te_whole_char *c = m->ranks[id] == (int32_t)rank ? as_char(m, id) : NULL;
        if (c && m->ranks[m->left[rank]] < (int32_t)rank && m->ranks[m->right[rank]] < (int32_t)rank)
            *c = (te_whole_char){id, rank + 1};
    }
    for (uint32_t rank = (uint32_t)m->merge_count; rank--;) {
        const int32_t halves[2] = {m->left[rank], m->right[rank]};
        const uint8_t *left = te_token(m, halves[0]), *right = te_token(m, halves[1]);
        size_t left_size = te_token_size(m, halves[0]), right_size = te_token_size(m, halves[1]);
        unsigned joint = (unsigned)left[left_size - 1] << 8 | right[0];
        if ((left_size < 3 && is_continuation(left[0])) || right_size < te_char_size(right, 0, 4))
            m->partial_merges[joint] = rank;
        for (int side = 0; side < 2; side++) {
            te_whole_char *c = as_char(m, halves[side]);
            if (c && c->rank > rank) c->rank = 0;
        }
    }
}

/* The token for the character at text[at] if it may start whole, and its size; or else its first byte's. */
TE_INLINE size_t first_symbol(const te_model *m, const uint8_t *text, size_t start, size_t at, size_t end,
                              int32_t *id) {
    size_t size = text[at] < 0xE0 ? 2 : 3, stop = at + size;
    *id = m->byte_ids[text[at]];
    if (text[at] < 0xC2 || text[at] >= 0xF0 || stop > end) return 1;
    te_whole_char c = m->chars[code_point(text + at, size)];
    uint32_t before = at > start ? m->partial_merges[text[at - 1] << 8 | text[at]] : TE_NO_RANK;
    uint32_t after = stop < end ? m->partial_merges[text[stop - 1] << 8 | text[stop]] : TE_NO_RANK;
    if (c.rank - 1 >= (before < after ? before : after)) return 1;
    *id = c.id;
    return size;
}

size_t te_short_load(const te_model *m, const uint8_t *text, size_t start, size_t end, te_short *s) {
    size_t at = start, place = 1;
    uint64_t whole = 0;
    for (size_t i = 0; i < TE_PLACES; i++) s->keys[i] = NO_KEY;
    for (; at < end && place < TE_PLACES - 1; place++) {
        size_t size = first_symbol(m, text, start, at, end, s->ids + place);
        whole |= (uint64_t)(size > 1) << place;
        if (place > 1 && !(whole >> (place - 1)))
            s->keys[place - 1] = (int32_t)(m->byte_pairs[text[at - 1] << 8 | text[at]] << PLACE_BITS | (place - 1));
        else if (place > 1)
            te_pair_prefetch(&m->pairs, te_pair_key(s->ids[place - 1], s->ids[place]));
        at += size;
        s->ends[place] = (uint8_t)(at - start);
    }
    s->ids[0] = s->ids[place] = 0;
    s->guard = (uint8_t)place;
    s->alive = ((uint64_t)2 << place) - 1;
    s->unranked = (whole | whole >> 1) & s->alive >> 2 & ~(uint64_t)1;
    s->pairs[0] = s->pairs[1] = TE_NO_PAIR;
    s->homes[0] = s->homes[1] = te_pair_prefetch(&m->pairs, TE_NO_PAIR);
    s->places[0] = s->places[1] = 0;
    s->last_rank = TE_NO_RANK;
    return at;
}

TE_INLINE int32_t least(int32_t a, int32_t b) { return a < b ? a : b; }

TE_INLINE int32_t key_of(const te_model *m, uint64_t pair, unsigned place) {
    return (int32_t)(te_key_rank(&m->pairs, pair) << PLACE_BITS | place);
}

/* Rank the two new pairs and choose the next merge. Returns whether there is one. */
TE_INLINE bool choose(const te_model *m, te_short *s) {
    /* Before the new keys are stored: a vector load would have to wait for them. */
    int32_t best = NO_KEY;
    for (const int32_t *block = s->keys; block < s->keys + s->guard - 1; block += KEY_BLOCK)
        for (int i = 0; i < KEY_BLOCK; i++) best = least(best, block[i]);
    TE_UNROLL
    for (int side = 0; side < 2; side++) {
        uint32_t place = s->places[side], rank = te_rank_from(&m->pairs, s->homes[side], s->pairs[side]);
        best = least(best, s->keys[place] = (int32_t)(rank << PLACE_BITS | place));
    }
    s->next = best;
    te_prefetch(m->result + (best < NO_KEY ? best >> PLACE_BITS : 0));
    return best < NO_KEY;
}

TE_INLINE void merge(const te_model *m, te_short *s) {
    unsigned place = (unsigned)s->next % TE_PLACES;
    uint64_t after = s->alive & ~(uint64_t)1 << place;
    unsigned gone = te_lowest_bit(after), following = te_lowest_bit(after & (after - 1));
    unsigned previous = te_highest_bit(s->alive & (((uint64_t)1 << place) - 1));
    int32_t id = s->ids[place] = m->result[s->last_rank = (uint32_t)s->next >> PLACE_BITS];
    s->ends[place] = s->ends[gone];
    s->alive ^= (uint64_t)1 << gone;
    s->keys[previous] = s->keys[place] = s->keys[gone] = NO_KEY;
    s->places[0] = (uint8_t)previous, s->places[1] = (uint8_t)place;
    /* Masks, not branches: whether a neighbour is a guard cannot be predicted. */
    s->pairs[0] = te_pair_key(s->ids[previous], id) | (TE_NO_PAIR & -(uint64_t)(previous == 0));
    s->pairs[1] = te_pair_key(id, s->ids[following]) | (TE_NO_PAIR & -(uint64_t)(following == s->guard));
    s->homes[0] = te_pair_prefetch(&m->pairs, s->pairs[0]);
    s->homes[1] = te_pair_prefetch(&m->pairs, s->pairs[1]);
}

TE_INLINE void merge_rounds(const te_model *m, te_short *stretches, size_t count) {
    te_short *active[TE_BATCH];
    for (size_t i = 0; i < count; i++) {
        te_short *s = active[i] = stretches + i;
        for (uint64_t places = s->unranked; places; places &= places - 1) {
            unsigned place = te_lowest_bit(places);
            s->keys[place] = key_of(m, te_pair_key(s->ids[place], s->ids[place + 1]), place);
        }
    }
    while (count) {
        size_t kept = 0;
        for (size_t i = 0; i < count; i++) {
            te_short *s = active[kept] = active[i];
            kept += choose(m, s);
        }
        count = kept;
        for (size_t i = 0; i < count; i++) merge(m, active[i]);
    }
}

#ifdef TE_VECTOR
/* The same source; the compiler finds the least key eight at a time. */
TE_VECTOR static void merge_rounds_vector(const te_model *m, te_short *stretches, size_t count) {
    merge_rounds(m, stretches, count);
}
#endif

void te_short_merge(const te_model *m, te_short *stretches, size_t count) {
#ifdef TE_VECTOR
    if (te_has_vectors()) {
        merge_rounds_vector(m, stretches, count);
        return;
    }
#endif
    merge_rounds(m, stretches, count);
}
