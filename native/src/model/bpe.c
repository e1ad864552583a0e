/* BPE in full: every option, any size, in O(n log n).
 *
 * A piece starts as a list of base symbols. The neighbours with the lowest rank merge, the leftmost on a tie,
 * until none can: with the merges (l, o), (lo, w), (e, r), "lower" goes l|o|w|e|r, lo|w|e|r, low|e|r, low|er. */
#include "model/model.h"

/* A symbol keeps the place of its first base symbol, and one that was merged away keeps its start. */
typedef struct {
    int32_t id, start, end;
    int32_t previous, next; /* -1 at the ends */
    uint32_t rank;          /* of merging with the next; FROZEN if it never merges */
} symbol;

enum { FROZEN = TE_NO_RANK + 1 };

/* Candidates are priority << 32 | place, in a binary min-heap. Those set aside wait right behind it. */
typedef struct {
    uint64_t *items;
    size_t count, aside;
} queue;

typedef struct {
    const te_model *model;
    symbol *symbols;
    size_t count;
    uint32_t last_rank;
} word;

static void append(word *w, int32_t id, size_t start, size_t end, uint32_t rank) {
    int32_t place = (int32_t)w->count++;
    w->symbols[place] = (symbol){id, (int32_t)start, (int32_t)end, place - 1, -1, rank};
    if (place) w->symbols[place - 1].next = place;
}

/* The token for text[at, stop) with the prefix and suffix that its place in the piece gives it, or -1. */
static int32_t find_symbol(te_encoder *e, const uint8_t *text, size_t at, size_t stop, bool first, bool last) {
    const te_model_spec *spec = &e->model->spec;
    size_t before = first ? 0 : spec->prefix_size, after = last && !spec->suffix_apart ? spec->suffix_size : 0;
    size_t size = stop - at;
    if (!before && !after) return size == 1 ? e->model->byte_ids[text[at]] : te_find_token(e->model, text + at, size);
    uint8_t *spelling = e->spelling.data;
    memcpy(spelling, spec->prefix, before);
    memcpy(spelling + before, text + at, size);
    memcpy(spelling + before + size, spec->suffix, after);
    return te_find_token(e->model, spelling, before + size + after);
}

static te_status base_symbols(te_encoder *e, const uint8_t *text, size_t start, size_t end, word *w) {
    const te_model *m = e->model;
    const te_model_spec *spec = &m->spec;
    *w = (word){m, te_reserve(&e->nodes, end - start + 1, sizeof(symbol)), 0, TE_NO_RANK};
    if (!w->symbols || !te_reserve(&e->spelling, spec->prefix_size + 4 + spec->suffix_size, 1)) return TE_NO_MEMORY;
    bool in_unknown = false;
    for (size_t at = start, stop; at < end; at = stop) {
        int32_t id = -1;
        stop = m->trie ? te_trie_longest(m->trie, 0, text, at, end, &id) : at;
        uint32_t rank = id >= 0 ? FROZEN : TE_NO_RANK;
        if (id < 0) {
            stop = at + (spec->byte_level ? 1 : te_char_size(text, at, end));
            id = find_symbol(e, text, at, stop, at == start, stop == end);
        }
        bool fuses = in_unknown && spec->fuse_unknown;
        in_unknown = false;
        if (id >= 0) {
            append(w, id, at, stop, rank);
        } else if (te_falls_back(m, text + at, stop - at)) {
            for (size_t i = at; i < stop; i++) append(w, spec->byte_fallback[text[i]], i, i + 1, rank);
        } else if (spec->unknown >= 0) {
            if (fuses) w->symbols[w->count - 1].end = (int32_t)stop;
            else append(w, spec->unknown, at, stop, rank);
            in_unknown = true;
        }
    }
    int32_t suffix = spec->suffix_apart ? te_find_token(m, spec->suffix, spec->suffix_size) : -1;
    if (suffix >= 0) append(w, suffix, end, end, TE_NO_RANK);
    return TE_OK;
}

static void set_aside(queue *q, uint64_t item) { q->items[q->count + q->aside++] = item; }

static void take_back(queue *q) {
    for (; q->aside; q->aside--) {
        size_t at = q->count++;
        uint64_t item = q->items[at];
        for (; at && q->items[(at - 1) / 2] > item; at = (at - 1) / 2) q->items[at] = q->items[(at - 1) / 2];
        q->items[at] = item;
    }
}

static uint64_t pop(queue *q) {
    uint64_t top = q->items[0], item = q->items[--q->count];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < q->count; at = child) {
        child += child + 1 < q->count && q->items[child + 1] < q->items[child];
        if (q->items[child] >= item) break;
        q->items[at] = q->items[child];
    }
    q->items[at] = item;
    q->items[q->count] = q->items[q->count + q->aside];
    return top;
}

static uint64_t candidate(const word *w, int32_t place) {
    uint32_t rank = w->symbols[place].rank;
    return (uint64_t)(w->model->priority ? w->model->priority[rank] : rank) << 32 | (uint32_t)place;
}

/* Rank the pair that starts at `place`. Its older candidate stays in the queue, and is seen to be stale. */
static void consider(word *w, queue *q, int32_t place) {
    if (place < 0 || w->symbols[place].rank == FROZEN) return;
    symbol *s = w->symbols + place;
    bool can = s->next >= 0 && w->symbols[s->next].rank != FROZEN;
    s->rank = can ? te_pair_rank(&w->model->pairs, s->id, w->symbols[s->next].id) : TE_NO_RANK;
    if (s->rank != TE_NO_RANK) set_aside(q, candidate(w, place));
}

static void join(word *w, int32_t place, te_trace *trace) {
    symbol *left = w->symbols + place, *right = w->symbols + left->next;
    if (trace) {
        trace->left[trace->step_count] = place, trace->right[trace->step_count] = left->next;
        trace->ranks[trace->step_count++] = (int32_t)left->rank;
    }
    w->last_rank = left->rank;
    left->id = w->model->result[left->rank], left->end = right->end, left->next = right->next;
    if (right->next >= 0) w->symbols[right->next].previous = place;
    right->rank = TE_NO_RANK;
}

static te_status merge_all(te_encoder *e, word *w, double dropout, te_trace *trace) {
    /* Each merge takes one candidate out and puts at most two in. */
    queue q = {te_reserve(&e->queue, 2 * w->count + 2, sizeof(uint64_t)), 0, 0};
    if (!q.items) return TE_NO_MEMORY;
    for (size_t place = 0; place < w->count; place++) consider(w, &q, (int32_t)place);
    take_back(&q);
    for (bool merged = false; q.count;) {
        uint64_t top = pop(&q);
        int32_t place = (int32_t)(uint32_t)top;
        if (w->symbols[place].rank < TE_NO_RANK && candidate(w, place) == top) {
            if (dropout > 0 && te_random(e) < dropout) {
                set_aside(&q, top); /* it gets another chance after the next merge */
            } else {
                join(w, place, trace);
                consider(w, &q, w->symbols[place].previous);
                consider(w, &q, place);
                merged = true;
            }
        }
        bool more_alike = w->model->spec.all_occurrences && q.count && q.items[0] >> 32 == top >> 32;
        if (merged && !more_alike) take_back(&q), merged = false;
    }
    return TE_OK;
}

/* SentencePiece merges through its unused tokens, and then undoes any that are left. */
static void split_unused(word *w, int32_t place) {
    const te_model *m = w->model;
    symbol *s = w->symbols + place;
    while (m->spec.kinds[s->id] == TE_KIND_UNUSED) {
        int32_t rank = m->ranks[s->id], right = place + 1, limit = s->next < 0 ? (int32_t)w->count : s->next;
        int32_t middle = rank < 0 ? -1 : s->start + (int32_t)te_token_size(m, m->left[rank]);
        while (right < limit && w->symbols[right].start != middle) right++;
        if (right == limit) {
            s->id = m->spec.unknown;
            return;
        }
        w->symbols[right] = (symbol){m->right[rank], middle, s->end, place, s->next, TE_NO_RANK};
        s->id = m->left[rank], s->end = middle, s->next = right;
    }
}

te_status te_bpe_merge(te_encoder *e, const uint8_t *text, size_t start, size_t end, te_tokens *out) {
    word w;
    te_status status = base_symbols(e, text, start, end, &w);
    if (status || (status = merge_all(e, &w, e->sampling, NULL))) return status;
    for (int32_t place = w.count ? 0 : -1; place >= 0; place = w.symbols[place].next) {
        if (e->model->spec.sentencepiece) split_unused(&w, place);
        const symbol *s = w.symbols + place;
        if ((size_t)s->start > start) te_emit(out, TE_GAP, (size_t)s->start);
        te_emit(out, s->id, start = (size_t)s->end);
    }
    if (start < end) te_emit(out, TE_GAP, end);
    return TE_OK;
}

static int32_t whole_piece(const te_model *m, const uint8_t *piece, size_t size) {
    return te_whole_token(m, piece, size, te_hash(piece, size));
}

te_status te_bpe(te_encoder *e, const uint8_t *text, size_t start, size_t end, te_tokens *out) {
    if (e->sampling > 0) return te_bpe_merge(e, text, start, end, out);
    int32_t id = whole_piece(e->model, text + start, end - start);
    if (id < 0) return te_bpe_plain(e, text, start, end, out);
    te_emit(out, id, end);
    return TE_OK;
}

te_status te_bpe_parts(te_encoder *e, int32_t id, te_parts *parts) {
    word w;
    size_t size = te_token_size(e->model, id);
    te_status status = base_symbols(e, te_token(e->model, id), 0, size, &w);
    if (status || (status = merge_all(e, &w, 0, NULL))) return status;
    *parts = (te_parts){{-1, -1}, w.last_rank};
    if (!w.count) return TE_OK;
    const symbol *first = w.symbols, *second = first->next < 0 ? NULL : w.symbols + first->next;
    if (!second) parts->ids[0] = first->id;
    else if (second->next < 0 && first->rank != FROZEN && second->rank != FROZEN)
        parts->ids[0] = first->id, parts->ids[1] = second->id;
    return TE_OK;
}

te_status te_trace_piece(te_encoder *e, const uint8_t *piece, size_t size, te_trace *trace) {
    if (e->model->spec.algorithm != TE_BPE || size > INT32_MAX - 1) return TE_BAD_ARGUMENT;
    word w;
    te_status status = base_symbols(e, piece, 0, size, &w);
    if (status) return status;
    for (size_t i = 0; i < w.count; i++) trace->ids[i] = w.symbols[i].id, trace->ends[i] = w.symbols[i].end;
    trace->symbol_count = w.count;
    trace->step_count = 0;
    trace->looked_up = e->model->spec.whole_piece ? whole_piece(e->model, piece, size) : -1;
    return merge_all(e, &w, 0, trace);
}
