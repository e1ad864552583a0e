/* The same result as bpe.c, sooner, for the byte-level models that have no other option set. */
#include "model.h"

enum { SHORT = 64, PLACE_BITS = 6, NO_KEY = TE_NO_RANK << PLACE_BITS };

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

te_status te_bpe_plain_prepare(te_model *m) {
    m->byte_pairs = te_malloc(0x10000 * sizeof *m->byte_pairs);
    m->partial_merges = te_malloc(0x10000 * sizeof *m->partial_merges);
    m->chars = te_calloc(0x10000, sizeof *m->chars);
    if (!m->byte_pairs || !m->partial_merges || !m->chars) return TE_NO_MEMORY;
    for (size_t i = 0; i < 0x10000; i++) m->byte_pairs[i] = m->partial_merges[i] = TE_NO_RANK;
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
        if (left_size == 1 && right_size == 1)
            m->byte_pairs[joint] = te_pair_rank(&m->pairs, m->byte_ids[left[0]], m->byte_ids[right[0]]);
        if ((left_size < 3 && is_continuation(left[0])) || right_size < te_char_size(right, 0, 4))
            m->partial_merges[joint] = rank;
        for (int side = 0; side < 2; side++) {
            te_whole_char *c = as_char(m, halves[side]);
            if (c && c->rank > rank) c->rank = 0;
        }
    }
    return TE_OK;
}

/* A short stretch, with no heap: among so few pairs, looking at them all is quicker. */
typedef struct {
    int32_t ids[SHORT], ends[SHORT];
    int32_t keys[SHORT]; /* rank << PLACE_BITS | place, so that the least is the next merge */
    size_t count;
} stretch;

/* Takes as much of text[start, end) as makes SHORT symbols, and returns where it stopped. */
TE_INLINE size_t load(const te_model *m, const uint8_t *text, size_t start, size_t end, stretch *s) {
    size_t at = start, count = 0;
    for (bool after_byte = false; at < end && count < SHORT; count++) {
        size_t size = text[at] < 0xE0 ? 2 : 3;
        int32_t id = m->byte_ids[text[at]];
        bool whole = false;
        if (text[at] >= 0xC2 && text[at] < 0xF0 && size <= end - at) {
            te_whole_char c = m->chars[code_point(text + at, size)];
            uint32_t before = at > start ? m->partial_merges[text[at - 1] << 8 | text[at]] : TE_NO_RANK;
            uint32_t after = at + size < end ? m->partial_merges[text[at + size - 1] << 8 | text[at + size]] : TE_NO_RANK;
            whole = c.rank - 1 < (before < after ? before : after);
            if (whole) id = c.id;
        }
        if (count) {
            uint32_t rank = after_byte && !whole ? m->byte_pairs[text[at - 1] << 8 | text[at]]
                                                 : te_pair_rank(&m->pairs, s->ids[count - 1], id);
            s->keys[count - 1] = (int32_t)(rank << PLACE_BITS | (count - 1));
        }
        at += whole ? size : 1;
        s->ids[count] = id, s->ends[count] = (int32_t)at;
        after_byte = !whole;
    }
    s->keys[count - 1] = NO_KEY;
    s->count = count;
    return at;
}

static size_t merge_short(const te_model *m, const uint8_t *text, size_t start, size_t end, te_tokens *out) {
    stretch s;
    size_t stop = load(m, text, start, end, &s);
    uint64_t alive = ~(uint64_t)0 >> (SHORT - s.count);
    for (;;) {
        int32_t best = NO_KEY;
        for (size_t i = 0; i < s.count; i++) best = s.keys[i] < best ? s.keys[i] : best;
        if (best >= NO_KEY) break;
        unsigned place = (unsigned)best % SHORT;
        uint64_t before = alive & (((uint64_t)1 << place) - 1), after = alive >> place >> 1 << place << 1;
        unsigned gone = te_lowest_bit(after);
        int32_t id = s.ids[place] = m->result[best >> PLACE_BITS];
        s.ends[place] = s.ends[gone];
        s.keys[place] = s.keys[gone] = NO_KEY;
        alive ^= (uint64_t)1 << gone, after &= after - 1;
        if (after)
            s.keys[place] = (int32_t)(te_pair_rank(&m->pairs, id, s.ids[te_lowest_bit(after)]) << PLACE_BITS | place);
        if (before) {
            unsigned previous = te_highest_bit(before);
            s.keys[previous] = (int32_t)(te_pair_rank(&m->pairs, s.ids[previous], id) << PLACE_BITS | previous);
        }
    }
    size_t count = out->count;
    for (; alive; alive &= alive - 1, count++)
        out->ids[count] = s.ids[te_lowest_bit(alive)], out->ends[count] = s.ends[te_lowest_bit(alive)];
    out->count = count;
    return stop;
}

/* Long pieces, a window at a time.
 *
 * A row of tokens is the encoding of its text exactly when each two neighbours are the encoding of theirs.
 * Each window starts at a token of the one before, the anchor. If that token comes out again, it fits both
 * its neighbours, and the two rows are one. If not, the window reaches further back. */

enum { UNSURE = 2 /* tokens at a window's end, which the text beyond it is likely to change */ };

/* Two equal neighbours fit each other, so they repeat for as long as the text does. */
static void repeat_last(const uint8_t *text, size_t end, te_tokens *out) {
    int32_t id = out->ids[out->count - 1];
    if (id != out->ids[out->count - 2]) return;
    size_t at = (size_t)out->ends[out->count - 1], size = at - (size_t)out->ends[out->count - 2];
    while (end - at >= (UNSURE + 1) * size && !memcmp(text + at, text + at - size, (UNSURE + 1) * size))
        te_emit(out, id, at += size);
}

te_status te_bpe_plain(te_encoder *e, const uint8_t *text, size_t start, size_t end, te_tokens *out) {
    const te_model *m = e->model;
    for (size_t at = start; !m->all_bytes && at < end; at++)
        if (m->byte_ids[text[at]] < 0) return te_bpe_merge(e, text, start, end, out);

    size_t first = out->count, width = 0 /* or the bytes of a window too wide to be short */, back = 1;
    int32_t anchor = -1;
    /* A vocabulary could be built to make windows fail again and again. The heap then bounds the time. */
    for (uint64_t work = 0; work < 8 * (uint64_t)(end - start);) {
        size_t base = out->count, at = base > first ? (size_t)out->ends[base - 1] : start, stop;
        if (width) {
            stop = end - at < width ? end : at + width;
            te_status status = te_bpe_merge(e, text, at, stop, out);
            if (status) return status;
        } else {
            stop = merge_short(m, text, at, end, out);
        }
        size_t made = out->count - base;
        work += stop - at;
        if (base > first && out->ids[base] != anchor) {
            out->count = base - first > back ? base - back : first;
            width = back > 1 ? 2 * (stop - (out->count > first ? (size_t)out->ends[out->count - 1] : start)) : width;
            back *= 2;
        } else if (stop == end) {
            return TE_OK;
        } else if (made < 2 * UNSURE + back) {
            out->count = base;
            width = 2 * (stop - at);
        } else {
            out->count -= UNSURE;
            repeat_last(text, end, out);
            out->count--;
            width = made < 8 * UNSURE ? width : width / 2 > SHORT ? width / 2 : 0;
            back = 1;
        }
        anchor = out->ids[out->count];
    }
    out->count = first;
    return te_bpe_merge(e, text, start, end, out);
}
