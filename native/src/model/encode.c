/* The one encoder: scan a batch of pieces, answer what it can from the cache, and ask the model for the rest. */
#include "model/model.h"
#include "util/vector.h"

enum {
    KEPT_BYTES = 1 << 20,
    SCANNER_ROOM = 64, /* pieces that the vector scanner may write at once */
    AHEAD = 48         /* pieces between asking for a line of the word table and reading it */
};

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
    size_t limit; /* of what may be read */
    size_t done;  /* where the tokens emitted so far end */
    size_t count, missed;
    bool gapped; /* some piece does not start where the one before it ends */
    int32_t starts[TE_BATCH + 256], ends[TE_BATCH]; /* a copy between addresses 4 KB apart is slow */
    te_word_key keys[TE_BATCH];
    te_word_entry *lines[TE_BATCH];
    uint32_t found[TE_BATCH][TE_WORD_TOKENS];
    /* By miss: the pieces that the word table lacks. */
    uint16_t pieces[TE_BATCH + 1];
    uint64_t hashes[TE_BATCH];
    const uint32_t *records[TE_BATCH]; /* from the long table; or NULL */
    int32_t wholes[TE_BATCH];          /* the token that is the whole piece; or -1 */
    te_short *stretches[TE_BATCH];     /* merged by short.c; or NULL */
} batch;

TE_INLINE void find_line(const te_cache *cache, batch *b, size_t i, bool at_limit) {
    size_t start = (size_t)b->starts[i], size = (size_t)b->ends[i] - start;
    te_word_key key = b->keys[i] = te_word_key_of(b->text + start, size, at_limit ? b->limit - start : 16);
    te_prefetch(b->lines[i] = te_word_line(cache, key));
}

/* Returns the number of misses so far. */
TE_INLINE size_t read_line(batch *b, size_t i, size_t missed) {
    const te_word_entry *entry = b->lines[i];
    te_word_key key = b->keys[i];
    entry += !te_word_holds(entry, key);
    bool held = te_word_holds(entry, key);
    memcpy(b->found[i], entry->tokens, sizeof entry->tokens);
    b->pieces[missed] = (uint16_t)i;
    return missed + !held;
}

TE_INLINE void look_up_words(te_cache cache, batch *b) {
    size_t count = b->count, missed = 0, asked = 0, read = 0, inside = count;
    while (inside && b->limit - (size_t)b->starts[inside - 1] < 16) inside--;
    for (; asked < inside && asked < AHEAD; asked++) find_line(&cache, b, asked, false);
    for (; asked < inside; asked++) {
        find_line(&cache, b, asked, false);
        missed = read_line(b, asked - AHEAD, missed);
    }
    if (asked > AHEAD) read = asked - AHEAD;
    for (; asked < count; asked++) find_line(&cache, b, asked, true);
    for (; read < count; read++) missed = read_line(b, read, missed);
    b->pieces[b->missed = missed] = (uint16_t)count;
}

/* A missed piece is in the long table, or is one token, or is merged by short.c, or is left to the model. */
static te_status resolve_misses(te_encoder *e, batch *b) {
    const te_model *m = e->model;
    te_short *stretches = te_reserve(&e->stretches, b->missed, sizeof *stretches);
    if (!stretches) return TE_NO_MEMORY;
    te_long_make_room(&e->cache, b->missed);
    for (size_t i = 0; i < b->missed; i++) {
        size_t start = (size_t)b->starts[b->pieces[i]], size = (size_t)b->ends[b->pieces[i]] - start;
        b->hashes[i] = te_hash(b->text + start, size);
        te_prefetch(te_long_slot(&e->cache, b->hashes[i]));
        if (m->plain) te_prefetch(te_spelling_home(m, b->hashes[i]));
    }
    for (size_t i = 0; i < b->missed; i++) {
        te_prefetch(b->records[i] = te_long_record(&e->cache, b->hashes[i]));
        int32_t id = b->wholes[i] = m->plain && b->records[i] == e->cache.records ? te_likely_token(m, b->hashes[i]) : -1;
        if (id >= 0) te_prefetch(m->spec.offsets + id), te_prefetch(m->is_whole + id);
    }
    for (size_t i = 0; i < b->missed; i++) te_prefetch(te_token(m, b->wholes[i] < 0 ? 0 : b->wholes[i]));
    size_t loaded = 0;
    for (size_t i = 0; i < b->missed; i++) {
        size_t start = (size_t)b->starts[b->pieces[i]], end = (size_t)b->ends[b->pieces[i]];
        b->stretches[i] = NULL;
        if (te_long_holds(b->records[i], b->text + start, end - start)) continue;
        bool may_be_token = b->wholes[i] >= 0 || b->records[i] != e->cache.records;
        b->records[i] = NULL;
        if (!te_is_plain(m, b->text, start, end)) {
            b->wholes[i] = -1;
            continue;
        }
        b->wholes[i] = may_be_token ? te_whole_token(m, b->text + start, end - start, b->hashes[i]) : -1;
        if (b->wholes[i] < 0 && end - start <= TE_LONG_BYTES &&
            te_short_load(m, b->text, start, end, stretches + loaded) == end)
            b->stretches[i] = stretches + loaded++;
    }
    if (loaded) te_short_merge(m, stretches, loaded);
    return TE_OK;
}

static te_status emit_miss(te_encoder *e, const batch *b, size_t miss, te_tokens *out) {
    size_t i = b->pieces[miss], start = (size_t)b->starts[i], end = (size_t)b->ends[i];
    size_t first = out->count, gaps = out->gaps;
    te_status status = TE_OK;
    if (b->stretches[miss]) te_short_emit(b->stretches[miss], start, out);
    else if (b->wholes[miss] >= 0) te_emit(out, b->wholes[miss], end);
    else status = ask_model(e, b->text, start, end, out);
    if (status || out->gaps != gaps || end - start > TE_LONG_BYTES) return status;
    if (end - start <= TE_WORD_BYTES && out->count - first <= TE_WORD_TOKENS)
        te_word_put(b->lines[i], b->keys[i], start, out, first);
    else te_long_put(&e->cache, b->hashes[miss], b->text, start, end, out, first);
    return TE_OK;
}

static void emit_gap(batch *b, size_t start, te_tokens *out) {
    if (start > b->done) te_emit(out, TE_GAP, start);
}

/* Pieces `first` to `last`, which the word table held. Each is written as four tokens, right or wrong. */
TE_INLINE void emit_words(batch *b, size_t first, size_t last, bool gapped, te_tokens *out) {
    int32_t *ids = out->ids, *ends = out->ends;
    size_t made = out->count, gaps = 0;
    for (size_t i = first; i < last; i++) {
        uint32_t start = (uint32_t)b->starts[i], tokens[TE_WORD_TOKENS];
        if (gapped) {
            bool gap = start > (i > first ? (size_t)b->ends[i - 1] : b->done);
            ids[made] = TE_GAP, ends[made] = (int32_t)start;
            made += gap, gaps += gap;
        }
        memcpy(tokens, b->found[i], sizeof tokens);
        for (int j = 0; j < TE_WORD_TOKENS; j++) ids[made + j] = (int32_t)(tokens[j] & TE_ID_MASK);
        for (int j = 0; j < TE_WORD_TOKENS; j++) ends[made + j] = (int32_t)(start + (tokens[j] >> 24 & 15));
        made += tokens[0] >> 28;
    }
    out->count = made, out->gaps += gaps;
    if (last > first) b->done = (size_t)b->ends[last - 1];
}

TE_INLINE te_status encode_cached(te_encoder *e, batch *b, te_tokens *out) {
    look_up_words(e->cache, b);
    te_status status = b->missed ? resolve_misses(e, b) : TE_OK;
    for (size_t miss = 0, i = 0; !status; miss++, i++) {
        if (b->gapped) emit_words(b, i, b->pieces[miss], true, out);
        else emit_words(b, i, b->pieces[miss], false, out);
        if ((i = b->pieces[miss]) == b->count) break;
        emit_gap(b, (size_t)b->starts[i], out);
        if (b->records[miss]) te_long_emit(b->records[miss], (size_t)b->starts[i], out);
        else status = emit_miss(e, b, miss, out);
        b->done = (size_t)b->ends[i];
    }
    return status;
}

static te_status encode_sampled(te_encoder *e, batch *b, uint64_t seed, te_tokens *out) {
    te_status status = TE_OK;
    for (size_t i = 0; i < b->count && !status; i++) {
        emit_gap(b, (size_t)b->starts[i], out);
        e->random = seed * 0xD6E8FEB86659FD93u ^ (uint64_t)b->starts[i] * 0xA0761D6478BD642Fu;
        status = ask_model(e, b->text, (size_t)b->starts[i], b->done = (size_t)b->ends[i], out);
    }
    return status;
}

#ifdef TE_VECTOR
/* The same source, in the shorter instructions that come with the vector ones. */
TE_VECTOR static te_status encode_cached_vector(te_encoder *e, batch *b, te_tokens *out) {
    return encode_cached(e, b, out);
}
#endif

static te_status encode_batch(te_encoder *e, batch *b, uint64_t seed, te_tokens *out) {
    if (e->sampling > 0) return encode_sampled(e, b, seed, out);
#ifdef TE_VECTOR
    if (te_has_vectors()) return encode_cached_vector(e, b, out);
#endif
    return encode_cached(e, b, out);
}

static te_status flush(te_encoder *e, batch *b, const te_options *options, te_tokens *out) {
    te_status status = encode_batch(e, b, options->seed, out);
    b->count = 0, b->gapped = false;
    return status;
}

/* As te_scan, cutting before each "▁" that no token can reach across. */
static size_t scan_markers(const te_model *m, const uint8_t *text, size_t from, size_t to, int32_t *ends,
                           size_t capacity) {
    size_t count = 0;
    for (size_t at = from + 1; at + 3 <= to && count < capacity; at++)
        if (text[at] == 0xE2 && text[at + 1] == 0x96 && text[at + 2] == 0x81 && !m->joins_marker[text[at - 1]])
            ends[count++] = (int32_t)at;
    if (count < capacity) ends[count++] = (int32_t)to;
    return count;
}

/* Cuts text[from, to) into the batch, encoding that whenever it is nearly full. */
static te_status add_piece(te_encoder *e, batch *b, size_t from, size_t to, const te_options *options,
                           te_tokens *out) {
    te_status status = TE_OK;
    while (from < to && !status) {
        int32_t *starts = b->starts + b->count, *ends = b->ends + b->count;
        size_t room = TE_BATCH - b->count, count = 1;
        b->gapped |= from > (b->count ? (size_t)ends[-1] : b->done);
        if (options->pattern != TE_PATTERN_NONE) count = te_scan(options->pattern, b->text, from, to, ends, room);
        else if (e->model->cuts_at_marker) count = scan_markers(e->model, b->text, from, to, ends, room);
        else *ends = (int32_t)to;
        *starts = (int32_t)from;
        if (count > 1) memcpy(starts + 1, ends, (count - 1) * sizeof *ends);
        from = (size_t)ends[count - 1];
        b->count += count;
        if (TE_BATCH - b->count < SCANNER_ROOM) status = flush(e, b, options, out);
    }
    return status;
}

/* Takes pieces as they are, from the `i`th on, until the batch is full or one is an added token, is empty or
 * lies outside [*from, limit). Returns the number of the first that it left. */
static size_t add_whole_pieces(batch *b, const te_pieces *pieces, size_t i, size_t *from) {
    size_t count = b->count, end = *from, previous = count ? (size_t)b->ends[count - 1] : b->done;
    size_t last = pieces->count - i < TE_BATCH - count ? pieces->count : i + TE_BATCH - count;
    bool gapped = false;
    for (; i < last; i++, count++) {
        size_t start = (size_t)pieces->starts[i], stop = (size_t)pieces->ends[i];
        if (pieces->ids[i] >= 0 || start < end || stop <= start || stop > b->limit) break;
        gapped |= start > previous;
        b->starts[count] = (int32_t)start, b->ends[count] = (int32_t)(previous = end = stop);
    }
    b->count = count, b->gapped |= gapped, *from = end;
    return i;
}

te_status te_encode(te_encoder *e, const uint8_t *text, size_t from, size_t to, const te_pieces *pieces,
                    const te_options *options, te_tokens *out) {
    if (from > to || options->pattern >= TE_PATTERN_COUNT) return TE_BAD_ARGUMENT;
    if (to > INT32_MAX - 256) return TE_TOO_LARGE;
    size_t per_byte = e->model->spec.suffix_apart && options->pattern != TE_PATTERN_NONE ? 2 : 1;
    if (out->capacity < per_byte * (to - from) + pieces->count + TE_SLACK) return TE_FULL;
    out->count = out->gaps = 0;
    e->sampling = options->sampling;
    batch b;
    b.text = text, b.limit = to, b.done = from, b.count = 0, b.gapped = false;
    te_status status = TE_OK;
    bool whole_pieces = options->pattern == TE_PATTERN_NONE && !e->model->cuts_at_marker;
    for (size_t i = 0; i < pieces->count && !status; i++) {
        if (whole_pieces && (i = add_whole_pieces(&b, pieces, i, &from)) == pieces->count) break;
        if (b.count == TE_BATCH && (status = flush(e, &b, options, out))) break;
        size_t start = (size_t)pieces->starts[i], end = (size_t)pieces->ends[i];
        if (start < from || end < start || end > to) return TE_BAD_ARGUMENT;
        if (pieces->ids[i] < 0) {
            status = add_piece(e, &b, start, end, options, out);
        } else if (!(status = flush(e, &b, options, out))) {
            emit_gap(&b, start, out);
            te_emit(out, pieces->ids[i], b.done = end);
        }
        from = end;
    }
    if (!status && !(status = flush(e, &b, options, out))) emit_gap(&b, to, out);
    te_release(e, KEPT_BYTES); /* what one huge piece needed is not kept for good */
    return status;
}

int32_t te_encode_short(te_encoder *e, const te_literals *added, te_pattern pattern, const uint8_t *text,
                        int32_t size, int32_t *packed) {
    if (size < 0) return -1;
    size_t room = (size_t)size + TE_SLACK + 1;
    te_pieces whole = {&(int32_t){0}, &size, &(int32_t){-1}, 1};
    te_tokens out = {packed, packed + room + 1, room, 0, 0};
    /* With no room for a match, any match is a failure. */
    if (te_find_literals(added, text, &whole, &(te_matches){0})) return -1;
    if (te_encode(e, text, 0, (size_t)size, &whole, &(te_options){.pattern = pattern}, &out) || out.gaps) return -1;
    packed[out.count] = 0;
    memmove(packed + out.count + 1, out.ends, out.count * sizeof *packed);
    return (int32_t)out.count;
}

void te_drop_gaps(const int32_t *ids, const int32_t *bounds, size_t count, int32_t *kept, int32_t *starts,
                  int32_t *ends) {
    for (size_t i = 0, at = 0; i < count; i++) {
        int32_t id = ids[i];
        kept[at] = id, starts[at] = bounds[i], ends[at] = bounds[i + 1];
        at += id != TE_GAP;
    }
}
