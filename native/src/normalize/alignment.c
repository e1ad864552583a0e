/* From a rewritten text back to the text before: where its spans lay, and what became of each byte. */
#include "util/alloc.h"
#include "util/text.h"

bool te_edits_move(const te_edit *edits, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (edits[i].old_end - edits[i].old_start != 1 || edits[i].new_end - edits[i].new_start != 1)
            return true;
    return false;
}

void te_map_spans(const te_edit *edits, size_t edit_count, bool exclusive, const int32_t *starts,
                  const int32_t *ends, size_t count, int32_t *old_starts, int32_t *old_ends) {
    size_t next = 0;   /* the first edit that does not end before the offset in hand */
    int32_t shift = 0; /* old minus new, between that edit and the one before */
    int32_t taken = 0;
    for (size_t i = 0; i < count; i++) {
        int32_t start = starts[i], end = ends[i];
        /* Spans that share an edit overlap in the text before it, so the next layer may have to step back. */
        for (; next > 0 && edits[next - 1].new_end > start; next--)
            shift = edits[next - 1].old_start - edits[next - 1].new_start;
        for (; next < edit_count && edits[next].new_end <= start; next++)
            shift = edits[next].old_end - edits[next].new_end;
        int32_t from =
            next < edit_count && edits[next].new_start < start ? edits[next].old_start : start + shift;
        int32_t to = from;
        if (start < end) {
            for (; next < edit_count && edits[next].new_end < end; next++)
                shift = edits[next].old_end - edits[next].new_end;
            to = next < edit_count && edits[next].new_start < end ? edits[next].old_end : end + shift;
        }
        if (exclusive) {
            if (from < taken) from = taken;
            if (to < from) to = from;
            taken = to;
        }
        old_starts[i] = from;
        old_ends[i] = to;
    }
}

void te_token_fates(const int32_t *starts, const int32_t *ends, const uint8_t *unknown, size_t count,
                    uint8_t *fates, size_t size) {
    if (size == 0) return;
    memset(fates, TE_KEPT, size);
    size_t covered = 0;
    for (size_t i = 0; i < count; i++) {
        size_t start = (size_t)starts[i], end = (size_t)ends[i];
        if (start > end || end > size) continue;
        if (covered < start) memset(fates + covered, TE_DROPPED, start - covered);
        if (unknown[i]) memset(fates + start, TE_UNKNOWN, end - start);
        if (covered < end) covered = end;
    }
    memset(fates + covered, TE_DROPPED, size - covered);
}

static inline uint8_t worse(uint8_t a, uint8_t b) { return a > b ? a : b; }

static inline uint8_t worst(const uint8_t *fates, size_t start, size_t end) {
    uint8_t fate = TE_KEPT;
    while (start < end) fate = worse(fate, fates[start++]);
    return fate;
}

/* What later steps did to the output of one edit. To drop a part of it is to change what it came from. */
static uint8_t later_fate(te_string output, const uint8_t *fates, te_string marker) {
    if (worst(fates, 0, output.size) == TE_KEPT) return TE_KEPT;
    uint8_t fate = TE_KEPT;
    bool dropped = false, survived = false;
    for (size_t at = 0; at < output.size;) {
        size_t start = at;
        bool is_marker = starts_with(output.bytes + at, output.size - at, marker);
        bool blank = is_white_space(read_character(output.bytes, &at, output.size)) || is_marker;
        uint8_t own = worst(fates, start, at);
        /* A later step takes this step's marker for one that the user typed. */
        if (is_marker && own == TE_CHANGED) own = TE_KEPT;
        if (blank && own == TE_DROPPED) own = TE_NORMALIZED;
        if (own == TE_DROPPED) dropped = true;
        else fate = worse(fate, own);
        survived |= !blank && own != TE_DROPPED;
    }
    if (!dropped) return fate;
    return worse(fate, survived ? TE_CHANGED : TE_DROPPED);
}

/* Whether `output`, with each marker read as a space, spells `input`. */
static bool spells(te_string output, te_string input, te_string marker) {
    size_t at = 0, k = 0;
    for (; at < output.size && k < input.size; k++) {
        bool is_marker = starts_with(output.bytes + at, output.size - at, marker);
        if (input.bytes[k] != (is_marker ? ' ' : output.bytes[at])) return false;
        at += is_marker ? marker.size : 1;
    }
    return at == output.size && k == input.size;
}

te_status te_earlier_fates(const te_edit *edits, size_t edit_count, const te_form *fold, te_string marker,
                           te_string before, te_string after, const uint8_t *fates, uint8_t *earlier) {
    te_code_points old = {NULL, 0, 0}, new = {NULL, 0, 0};
    te_status status = TE_OK;
    size_t old_at = 0, new_at = 0;
    for (size_t i = 0; i < edit_count; i++) {
        te_edit e = edits[i];
        te_string input = {before.bytes + e.old_start, (size_t)(e.old_end - e.old_start)};
        te_string output = {after.bytes + e.new_start, (size_t)(e.new_end - e.new_start)};
        if (old_at < (size_t)e.old_start)
            memcpy(earlier + old_at, fates + new_at, (size_t)e.old_start - old_at);
        old_at = (size_t)e.old_end;
        new_at = (size_t)e.new_end;
        if (input.size == 0) continue;

        uint8_t fate = TE_KEPT;
        if (!spells(output, input, marker)) {
            if (!te_decompose(fold, input, (te_string){marker.bytes, 0}, &old) ||
                !te_decompose(fold, output, marker, &new)) {
                status = TE_NO_MEMORY;
                break;
            }
            bool same = old.count == new.count &&
                        (old.count == 0 || memcmp(old.items, new.items, old.count * sizeof *old.items) == 0);
            if (same) fate = TE_NORMALIZED;
            else fate = output.size ? TE_CHANGED : TE_DROPPED;
        }
        memset(earlier + e.old_start, worse(fate, later_fate(output, fates + e.new_start, marker)),
               input.size);
    }
    if (status == TE_OK && old_at < before.size)
        memcpy(earlier + old_at, fates + new_at, before.size - old_at);
    free(old.items);
    free(new.items);
    return status;
}

te_status te_fate_runs(te_string text, const uint8_t *fates, te_cuts *runs) {
    runs->count = 0;
    size_t run_start = 0, run_end = 0;
    uint8_t run_fate = TE_KEPT;
    for (size_t at = 0; at < text.size;) {
        if (fates[at] == TE_KEPT) {
            at++;
            continue;
        }
        size_t start = at;
        while (start > run_end && at - start < 3 && continues_character(text.bytes[start])) start--;
        size_t end = start;
        bool blank = is_white_space(read_character(text.bytes, &end, text.size));
        at = end > at ? end : at + 1;
        uint8_t fate = worst(fates, start, at);
        if (blank && fate == TE_DROPPED) fate = TE_NORMALIZED;
        if (start != run_end || fate != run_fate) {
            add_cut(runs, run_start, run_end, run_fate);
            run_start = start;
            run_fate = fate;
        }
        run_end = at;
    }
    add_cut(runs, run_start, run_end, run_fate);
    return cuts_status(runs);
}

te_status te_count_fates(te_string text, const int32_t *rows, size_t row_count, size_t *counts) {
    for (size_t i = 0; i < row_count; i++, rows += 3) {
        size_t start = (size_t)rows[0], end = (size_t)rows[1], fate = (size_t)rows[2], characters = 0;
        if (start > end || end > text.size || fate >= TE_FATE_COUNT) return TE_BAD_ARGUMENT;
        for (; start < end; start++) characters += !continues_character(text.bytes[start]);
        counts[fate] += characters;
    }
    return TE_OK;
}
