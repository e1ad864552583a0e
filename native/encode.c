/* The one encoder: scan a batch of pieces, answer what it can from the cache, and ask the model for the rest. */
#include "model.h"

enum { KEPT_BYTES = 1 << 20 };

te_status te_encoder_new(const te_model *model, te_encoder **encoder) {
    te_encoder *e = te_calloc(1, sizeof *e);
    if (!e || te_cache_init(&e->cache)) {
        free(e);
        return TE_NO_MEMORY;
    }
    e->model = model;
    *encoder = e;
    return TE_OK;
}

void te_encoder_free(te_encoder *e) {
    if (!e) return;
    te_release(e, 0);
    free(e->cache.block);
    free(e);
}

static te_status ask_model(te_encoder *e, const uint8_t *text, size_t start, size_t end, te_tokens *out) {
    switch (e->model->spec.algorithm) {
    case TE_BPE: return te_bpe(e, text, start, end, out);
    case TE_WORDPIECE: return te_wordpiece(e, text, start, end, out);
    default: return te_unigram(e, text, start, end, out);
    }
}

/* A batch goes through each stage as a whole, and each stage prefetches for the next. Its trips to memory
 * then overlap, where one piece at a time would wait for every one of them. */
typedef struct {
    const uint8_t *text;
    const int32_t *bounds; /* piece i is text[bounds[i], bounds[i + 1]) */
    size_t count, missed;
    te_word_key keys[TE_BATCH];
    te_word_entry *lines[TE_BATCH];
    uint32_t found[TE_BATCH][TE_WORD_TOKENS];
    /* By miss: the pieces that the word table lacks. */
    uint16_t pieces[TE_BATCH + 1];
    uint64_t hashes[TE_BATCH];
    const uint32_t *records[TE_BATCH]; /* from the long table; or NULL */
    te_short *stretches[TE_BATCH];     /* merged by short.c; or NULL */
} batch;

/* Bytes up to `limit` may be read. */
TE_INLINE void look_up_words(const te_cache *cache, batch *b, size_t limit) {
    size_t count = b->count, missed = 0;
    const uint8_t *text = b->text;
    const int32_t *bounds = b->bounds;
    for (size_t i = 0; i < count; i++) {
        size_t start = (size_t)bounds[i], size = (size_t)bounds[i + 1] - start;
        te_word_key key = b->keys[i] = te_word_key_of(text + start, size, limit - start);
        te_prefetch(b->lines[i] = te_word_line(cache, key));
    }
    for (size_t i = 0; i < count; i++) {
        const te_word_entry *entry = b->lines[i];
        entry += !te_word_holds(entry, b->keys[i]);
        memcpy(b->found[i], entry->tokens, sizeof entry->tokens);
        b->pieces[missed] = (uint16_t)i;
        missed += !te_word_holds(entry, b->keys[i]);
    }
    b->pieces[b->missed = missed] = (uint16_t)count;
}

static te_status resolve_misses(te_encoder *e, batch *b) {
    const te_model *m = e->model;
    te_short *stretches = te_reserve(&e->stretches, b->missed, sizeof *stretches);
    if (!stretches) return TE_NO_MEMORY;
    te_long_make_room(&e->cache, b->missed);
    for (size_t i = 0; i < b->missed; i++) {
        const int32_t *bounds = b->bounds + b->pieces[i];
        size_t size = (size_t)(bounds[1] - bounds[0]);
        b->hashes[i] = size <= TE_LONG_BYTES ? te_hash(b->text + bounds[0], size) : 0;
        te_prefetch(te_long_slot(&e->cache, b->hashes[i]));
    }
    for (size_t i = 0; i < b->missed; i++) te_prefetch(b->records[i] = te_long_record(&e->cache, b->hashes[i]));
    size_t loaded = 0;
    for (size_t i = 0; i < b->missed; i++) {
        size_t start = (size_t)b->bounds[b->pieces[i]], end = (size_t)b->bounds[b->pieces[i] + 1];
        b->stretches[i] = NULL;
        if (te_long_holds(b->records[i], b->text + start, end - start)) continue;
        b->records[i] = NULL;
        if (end - start <= TE_LONG_BYTES && te_is_plain(m, b->text, start, end) &&
            !te_may_look_up(m, b->hashes[i]) && te_short_load(m, b->text, start, end, stretches + loaded) == end)
            b->stretches[i] = stretches + loaded++;
    }
    if (loaded) te_short_merge(m, stretches, loaded);
    return TE_OK;
}

static te_status emit_miss(te_encoder *e, const batch *b, size_t miss, te_tokens *out) {
    size_t i = b->pieces[miss], start = (size_t)b->bounds[i], end = (size_t)b->bounds[i + 1];
    size_t first = out->count, gaps = out->gaps;
    te_status status = TE_OK;
    if (b->stretches[miss]) te_short_emit(b->stretches[miss], start, out);
    else status = ask_model(e, b->text, start, end, out);
    if (status || out->gaps != gaps || end - start > TE_LONG_BYTES) return status;
    if (end - start <= TE_WORD_BYTES && out->count - first <= TE_WORD_TOKENS)
        te_word_put(b->lines[i], b->keys[i], start, out, first);
    else te_long_put(&e->cache, b->hashes[miss], b->text, start, end, out, first);
    return TE_OK;
}

static te_status encode_batch(te_encoder *e, const uint8_t *text, size_t limit, const int32_t *bounds, size_t count,
                              te_tokens *out) {
    batch b;
    b.text = text, b.bounds = bounds, b.count = count;
    look_up_words(&e->cache, &b, limit);
    te_status status = b.missed ? resolve_misses(e, &b) : TE_OK;
    int32_t *ids = out->ids, *ends = out->ends;
    for (size_t miss = 0, i = 0; !status; miss++, i++) {
        size_t made = out->count;
        for (size_t stop = b.pieces[miss]; i < stop; i++) {
            uint32_t start = (uint32_t)bounds[i], tokens[TE_WORD_TOKENS];
            memcpy(tokens, b.found[i], sizeof tokens);
            for (int j = 0; j < TE_WORD_TOKENS; j++) ids[made + j] = (int32_t)(tokens[j] & TE_ID_MASK);
            for (int j = 0; j < TE_WORD_TOKENS; j++) ends[made + j] = (int32_t)(start + (tokens[j] >> 24 & 15));
            made += tokens[0] >> 28;
        }
        out->count = made;
        if (i == count) break;
        if (b.records[miss]) te_long_emit(b.records[miss], (size_t)bounds[i], out);
        else status = emit_miss(e, &b, miss, out);
    }
    return status;
}

/* As te_scan, cutting before each "▁" that no token can reach across. */
static size_t scan_markers(const te_model *m, const uint8_t *text, size_t from, size_t to, int32_t *ends) {
    size_t count = 0;
    for (size_t at = from + 1; at + 3 <= to && count < TE_BATCH; at++)
        if (text[at] == 0xE2 && text[at + 1] == 0x96 && text[at + 2] == 0x81 && !m->joins_marker[text[at - 1]])
            ends[count++] = (int32_t)at;
    if (count < TE_BATCH) ends[count++] = (int32_t)to;
    return count;
}

static te_status encode_piece(te_encoder *e, const uint8_t *text, size_t from, size_t to, size_t limit,
                              const te_options *options, te_tokens *out) {
    te_status status = TE_OK;
    while (from < to && !status) {
        int32_t bounds[TE_BATCH + 1];
        bounds[0] = (int32_t)from;
        size_t count = options->pattern == TE_PATTERN_NONE && e->model->cuts_at_marker
                           ? scan_markers(e->model, text, from, to, bounds + 1)
                           : te_scan(options->pattern, text, from, to, bounds + 1, TE_BATCH);
        from = (size_t)bounds[count];
        if (!(e->sampling > 0)) status = encode_batch(e, text, limit, bounds, count, out);
        for (size_t i = 0; e->sampling > 0 && i < count && !status; i++) {
            e->random = options->seed * 0xD6E8FEB86659FD93u ^ (uint64_t)bounds[i] * 0xA0761D6478BD642Fu;
            status = ask_model(e, text, (size_t)bounds[i], (size_t)bounds[i + 1], out);
        }
    }
    return status;
}

te_status te_encode(te_encoder *e, const uint8_t *text, size_t from, size_t to, const te_pieces *pieces,
                    const te_options *options, te_tokens *out) {
    if (from > to || options->pattern >= TE_PATTERN_COUNT) return TE_BAD_ARGUMENT;
    if (to > INT32_MAX - 256) return TE_TOO_LARGE;
    size_t per_byte = e->model->spec.suffix_apart && options->pattern != TE_PATTERN_NONE ? 2 : 1;
    if (out->capacity < per_byte * (to - from) + pieces->count + TE_SLACK) return TE_FULL;
    out->count = out->gaps = 0;
    e->sampling = options->sampling;
    te_status status = TE_OK;
    for (size_t i = 0; i < pieces->count && !status; i++) {
        size_t start = (size_t)pieces->starts[i], end = (size_t)pieces->ends[i];
        if (start < from || end < start || end > to) return TE_BAD_ARGUMENT;
        if (start > from) te_emit(out, TE_GAP, start);
        if (pieces->ids[i] >= 0) te_emit(out, pieces->ids[i], end);
        else status = encode_piece(e, text, start, end, to, options, out);
        from = end;
    }
    if (!status && from < to) te_emit(out, TE_GAP, to);
    te_release(e, KEPT_BYTES); /* what one huge piece needed is not kept for good */
    return status;
}
