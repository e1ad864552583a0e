/* The one encoder: scan a batch of pieces, answer what it can from the cache, and ask the model for the rest. */
#include "model.h"

enum { BATCH = 256, KEPT_BYTES = 1 << 20 };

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
    free(e->cache.block), free(e->nodes.data), free(e->queue.data), free(e->spelling.data);
    free(e);
}

static te_status ask_model(te_encoder *e, const uint8_t *text, size_t start, size_t end, te_tokens *out) {
    switch (e->model->spec.algorithm) {
    case TE_BPE: return te_bpe(e, text, start, end, out);
    case TE_WORDPIECE: return te_wordpiece(e, text, start, end, out);
    default: return te_unigram(e, text, start, end, out);
    }
}

/* A piece that is not in the short table. `line` is where it would be, if it is short enough. */
static te_status encode_missed(te_encoder *e, const uint8_t *text, size_t start, size_t end, te_short_entry *line,
                               te_short_key key, te_tokens *out) {
    size_t size = end - start, first = out->count, gaps = out->gaps;
    if (size > TE_LONG_BYTES) return ask_model(e, text, start, end, out);
    uint64_t hash = te_hash(text + start, size);
    if (te_long_get(&e->cache, hash, text, start, end, out)) return TE_OK;
    te_status status = ask_model(e, text, start, end, out);
    if (status || out->gaps != gaps) return status;
    if (size <= TE_SHORT_BYTES && out->count - first <= TE_SHORT_TOKENS) te_short_put(line, key, start, out, first);
    else te_long_put(&e->cache, hash, text, start, end, out, first);
    return TE_OK;
}

/* Pieces i = 0 .. count - 1 are text[bounds[i], bounds[i + 1]). Bytes up to `limit` may be read. */
static te_status encode_batch(te_encoder *e, const uint8_t *text, size_t limit, const int32_t *bounds, size_t count,
                              te_tokens *out) {
    te_short_key keys[BATCH];
    te_short_entry *lines[BATCH];
    /* First ask for every line, so that their trips to memory overlap. */
    for (size_t i = 0; i < count; i++) {
        size_t start = (size_t)bounds[i], size = (size_t)bounds[i + 1] - start;
        keys[i] = te_short_key_of(text + start, size <= TE_SHORT_BYTES ? size : 16, limit - start);
        keys[i].high |= size <= TE_SHORT_BYTES ? 0 : (uint64_t)1 << 63; /* no entry has such a key */
        te_prefetch(lines[i] = te_short_line(&e->cache, keys[i]));
    }
    int32_t *ids = out->ids, *ends = out->ends;
    size_t made = out->count;
    for (size_t i = 0; i < count; i++) {
        const te_short_entry *entry = lines[i];
        if (TE_LIKELY(te_short_holds(entry, keys[i])) || te_short_holds(++entry, keys[i])) {
            uint32_t tokens[TE_SHORT_TOKENS], start = (uint32_t)bounds[i];
            memcpy(tokens, entry->tokens, sizeof tokens);
            for (int j = 0; j < TE_SHORT_TOKENS; j++) ids[made + j] = (int32_t)(tokens[j] & TE_ID_MASK);
            for (int j = 0; j < TE_SHORT_TOKENS; j++) ends[made + j] = (int32_t)(start + (tokens[j] >> 24 & 15));
            made += tokens[0] >> 28;
        } else {
            out->count = made;
            te_status status = encode_missed(e, text, (size_t)bounds[i], (size_t)bounds[i + 1], lines[i], keys[i], out);
            if (status) return status;
            made = out->count;
        }
    }
    out->count = made;
    return TE_OK;
}

/* As te_scan, cutting before each "▁" that no token can reach across. */
static size_t scan_markers(const te_model *m, const uint8_t *text, size_t from, size_t to, int32_t *ends) {
    size_t count = 0;
    for (size_t at = from + 1; at + 3 <= to && count < BATCH; at++)
        if (text[at] == 0xE2 && text[at + 1] == 0x96 && text[at + 2] == 0x81 && !m->joins_marker[text[at - 1]])
            ends[count++] = (int32_t)at;
    if (count < BATCH) ends[count++] = (int32_t)to;
    return count;
}

static te_status encode_piece(te_encoder *e, const uint8_t *text, size_t from, size_t to, size_t limit,
                              const te_options *options, te_tokens *out) {
    te_status status = TE_OK;
    while (from < to && !status) {
        int32_t bounds[BATCH + 1];
        bounds[0] = (int32_t)from;
        size_t count = options->pattern == TE_PATTERN_NONE && e->model->cuts_at_marker
                           ? scan_markers(e->model, text, from, to, bounds + 1)
                           : te_scan(options->pattern, text, from, to, bounds + 1, BATCH);
        from = (size_t)bounds[count];
        if (!(e->sampling > 0)) status = encode_batch(e, text, limit, bounds, count, out);
        for (size_t i = 0; e->sampling > 0 && i < count && !status; i++) {
            e->random = options->seed * 0xD6E8FEB86659FD93u ^ (uint64_t)bounds[i] * 0xA0761D6478BD642Fu;
            status = ask_model(e, text, (size_t)bounds[i], (size_t)bounds[i + 1], out);
        }
    }
    return status;
}

/* What one huge piece needed is not kept for the encoder's whole life. */
static void trim(te_buffer *buffer) {
    if (buffer->size <= KEPT_BYTES) return;
    free(buffer->data);
    *buffer = (te_buffer){0};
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
    trim(&e->nodes), trim(&e->queue);
    return status;
}
