/* Every model tiles any text, the same from its cache as without; the fast BPE equals the definition; and a
 * damaged spec is refused or harmless. */
#define ROUNDS 1500
#include "harness.h"
#include "random_model.h"

enum { ROOM = 2 * MOST_TEXT + 4 + TE_SLACK };

/* BPE by its definition, for a plain model. Returns the number of tokens. */
static size_t slow_bpe(const draft *d, const te_model *model, const uint8_t *text, size_t size, int32_t *ids) {
    int32_t ranks[MOST_TEXT];
    for (size_t i = 0; i < size; i++)
        for (ids[i] = 0; d->blob[d->offsets[ids[i]]] != text[i];) ids[i]++;
    for (size_t i = 0; i + 1 < size; i++) ranks[i] = te_merge_rank(model, ids[i], ids[i + 1]);
    while (size > 1) {
        size_t best = 0;
        for (size_t i = 1; i + 1 < size; i++)
            if ((uint32_t)ranks[i] < (uint32_t)ranks[best]) best = i;
        if (ranks[best] < 0) break;
        CHECK(d->left[ranks[best]] == ids[best] && d->right[ranks[best]] == ids[best + 1]);
        ids[best] = d->result[ranks[best]];
        size--;
        memmove(ids + best + 1, ids + best + 2, (size - best - 1) * sizeof *ids);
        memmove(ranks + best + 1, ranks + best + 2, (size - best - 1) * sizeof *ranks);
        if (best) ranks[best - 1] = te_merge_rank(model, ids[best - 1], ids[best]);
        if (best + 1 < size) ranks[best] = te_merge_rank(model, ids[best], ids[best + 1]);
    }
    return size;
}

/* A cut text is four pieces with gaps between them, and the third is an added token. */
static bool encode(te_encoder *encoder, const draft *d, const uint8_t *text, size_t size, bool cut,
                   te_options options, int32_t *ids, size_t *count) {
    int32_t start = 0, end = (int32_t)size, step = end / 8;
    int32_t starts[] = {0, 2 * step, 4 * step, 6 * step}, ends[] = {cut ? step : end, 3 * step, 5 * step, end};
    te_pieces pieces = {starts, ends, (int32_t[]){-1, -1, 0, -1}, cut ? 4 : 1};
    size_t room = (d->spec.suffix_apart && options.pattern ? 2 : 1) * size + pieces.count + TE_SLACK, gaps = 0;
    te_tokens out = {malloc(room * 4), malloc(room * 4), room, 0, 0};
    bool ok = succeeded(te_encode(encoder, text, 0, size, &pieces, &options, &out));
    for (size_t i = 0; ok && i < out.count; start = out.ends[i++]) {
        CHECK(out.ids[i] >= TE_GAP && out.ids[i] < (int32_t)d->spec.token_count && out.ends[i] >= start);
        gaps += (ids[i] = out.ids[i]) == TE_GAP;
    }
    CHECK(!ok || (start == end && gaps == out.gaps));
    *count = out.count;
    free(out.ids), free(out.ends);
    return ok;
}

/* It gives the same ids, unless there is a gap or memory runs out. */
static void check_short(te_encoder *encoder, te_pattern pattern, const uint8_t *text, size_t size,
                        const int32_t *ids, size_t count) {
    te_literals *none;
    if (!succeeded(te_literals_new(text, (int32_t[]){0}, 0, &none))) return;
    int32_t *packed = malloc((2 * (size + TE_SLACK + 1) + 1) * sizeof *packed);
    int32_t found = te_encode_short(encoder, none, pattern, text, (int32_t)size, packed);
    bool gapped = false;
    for (size_t i = 0; i < count; i++) gapped |= ids[i] == TE_GAP;
    if (found < 0 && !gapped) succeeded(TE_NO_MEMORY);
    CHECK(found < 0 || ((size_t)found == count && !memcmp(packed, ids, count * sizeof *ids)));
    CHECK(found < 0 || (packed[count] == 0 && (size_t)packed[2 * count] == size));
    free(packed);
    te_literals_free(none);
}

static bool check_text(input *in, te_encoder *encoder, const te_model *model, const draft *d, bool plain,
                       const uint8_t *text, size_t size) {
    static int32_t ids[ROOM], again[ROOM], rows[5][MOST_TEXT + 1];
    te_options options = {.pattern = plain ? TE_PATTERN_NONE : (te_pattern)(draw(in, 2) * draw(in, TE_PATTERN_TEKKEN + 1))};
    size_t count, count_again;
    bool cut = !plain && draw(in, 2);
    if (!encode(encoder, d, text, size, cut, options, ids, &count)) return false;
    if (!encode(encoder, d, text, size, cut, options, again, &count_again)) return false;
    CHECK(count == count_again && !memcmp(ids, again, count * sizeof *ids));
    if (plain) CHECK(slow_bpe(d, model, text, size, again) == count && !memcmp(ids, again, count * sizeof *ids));

    if (!cut && !(d->spec.suffix_apart && options.pattern)) check_short(encoder, options.pattern, text, size, ids, count);

    options.sampling = (double)(1 + draw(in, 4)) / 4;
    if (!encode(encoder, d, text, size, cut, options, again, &count_again)) return false;
    size_t start = draw(in, size + 1);
    CHECK(te_tokens_at(model, text, start, size, rows[0], rows[1]) <= size - start);
    if (d->spec.algorithm != TE_BPE) return true;
    te_trace trace = {.ids = rows[0], .ends = rows[1], .left = rows[2], .right = rows[3], .ranks = rows[4]};
    if (!succeeded(te_trace_piece(encoder, text, size, &trace))) return false;
    CHECK(!plain || trace.symbol_count - trace.step_count == count);
    return true;
}

static void exercise(input *in) {
    static draft d, damaged;
    uint8_t buffer[MOST_TEXT];
    bool plain = draw(in, 2), damage = !plain && !draw(in, 4);
    draw_model(in, &d, plain);
    te_model_spec spec = d.spec;
    if (damage) {
        damaged = d;
        int32_t *columns[] = {damaged.offsets, damaged.left, damaged.right, damaged.result, damaged.fallback};
        const int32_t values[] = {-2, -1, 0, 1, 7, (int32_t)spec.token_count, INT32_MAX, INT32_MIN};
        size_t column = draw(in, 5), row = draw(in, 24);
        columns[column][row] = values[draw(in, 8)];
        spec.offsets = damaged.offsets, spec.result = damaged.result, spec.byte_fallback = damaged.fallback;
        if (spec.left) spec.left = damaged.left, spec.right = damaged.right;
    }
    te_model *model = NULL;
    te_encoder *encoder = NULL;
    te_status status = te_model_new(&spec, &model);
    if (damage && (status == TE_BAD_VOCABULARY || status == TE_BAD_MERGE)) return;
    bool ok = succeeded(status) && succeeded(te_encoder_new(model, &encoder));
    for (int round = 0; ok && round < 2; round++) {
        size_t size = draw_text(in, &d, buffer);
        if (round) size = draw(in, size < 80 ? size : 80);
        uint8_t *text = exactly(buffer, size);
        ok = check_text(in, encoder, model, &d, plain, text, size);
        free(text);
    }
    te_encoder_free(encoder);
    te_model_free(model);
}
