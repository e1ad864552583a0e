/* Plain BPE on a piece of any length, in linear time. */
#include "model/model.h"

/* A window at a time.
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
    if (!te_is_plain(m, text, start, end)) return te_bpe_merge(e, text, start, end, out);

    size_t first = out->count;
    size_t width = 0; /* the bytes of a window, or 0 while a short one will do */
    size_t back = 1;  /* the tokens to take back if the anchor does not come out again */
    int32_t anchor = -1;
    /* A vocabulary could be built to make windows fail again and again. The heap then bounds the time. */
    for (uint64_t work = 0; work < 8 * (uint64_t)(end - start);) {
        size_t base = out->count, at = base > first ? (size_t)out->ends[base - 1] : start, stop;
        if (width) {
            stop = end - at < width ? end : at + width;
            te_status status = te_bpe_merge(e, text, at, stop, out);
            if (status) return status;
        } else {
            te_short window;
            stop = te_short_load(m, text, at, end, &window);
            te_short_merge(m, &window, 1);
            te_short_emit(&window, at, out);
        }
        size_t made = out->count - base;
        work += stop - at;
        bool anchor_lost = base > first && out->ids[base] != anchor, too_narrow = made < 2 * UNSURE + back;
        if (anchor_lost) {
            out->count = base - first > back ? base - back : first;
            size_t restart = out->count > first ? (size_t)out->ends[out->count - 1] : start;
            bool failed_before = back > 1;
            if (failed_before) width = 2 * (stop - restart);
            back *= 2;
        } else if (stop == end) {
            return TE_OK;
        } else if (too_narrow) {
            out->count = base;
            width = 2 * (stop - at);
        } else {
            out->count -= UNSURE;
            repeat_last(text, end, out);
            out->count--;
            bool wider_than_needed = made >= 8 * UNSURE, half_is_short = width / 2 <= TE_PLACES;
            if (wider_than_needed) width = half_is_short ? 0 : width / 2;
            back = 1;
        }
        anchor = out->ids[out->count];
    }
    out->count = first;
    return te_bpe_merge(e, text, start, end, out);
}
