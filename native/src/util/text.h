/* What the text functions share: reading characters, and writing results that may not fit. */
#ifndef TE_TEXT_INTERNAL_H
#define TE_TEXT_INTERNAL_H

#include <string.h>

#include "explorer.h"

_Static_assert(sizeof(te_match) == 4 * sizeof(int32_t), "Python holds matches as rows of four int32");
_Static_assert(sizeof(te_edit) == 4 * sizeof(int32_t), "Python holds edits as rows of four int32");
_Static_assert((TE_PAD & 255) == 0, "a map's entry for a replacement has a low byte of 1 or more");

/* The character at text[*at], stepping past it. Never reads from `end` on, and is below TE_CODE_POINTS. */
static inline uint32_t read_character(const uint8_t *text, size_t *at, size_t end) {
    const uint8_t *p = text + *at;
    size_t left = end - *at;
    if (p[0] < 0x80) {
        *at += 1;
        return p[0];
    }
    if (p[0] < 0xE0 && left >= 2) {
        *at += 2;
        return (p[0] & 31u) << 6 | (p[1] & 63u);
    }
    if (p[0] < 0xF0 && left >= 3) {
        *at += 3;
        return (p[0] & 15u) << 12 | (p[1] & 63u) << 6 | (p[2] & 63u);
    }
    if (left < 4) {
        *at += 1;
        return 0xFFFD;
    }
    *at += 4;
    uint32_t c = (p[0] & 7u) << 18 | (p[1] & 63u) << 12 | (p[2] & 63u) << 6 | (p[3] & 63u);
    return c < TE_CODE_POINTS ? c : 0xFFFD;
}

static inline bool continues_character(uint8_t byte) { return (byte & 0xC0) == 0x80; }

/* The character that ends at text[*at], stepping back over it but not below `start`. */
static inline uint32_t read_character_before(const uint8_t *text, size_t *at, size_t start) {
    size_t end = *at, from = end - 1;
    while (from > start && end - from < 4 && continues_character(text[from])) from--;
    *at = from;
    return read_character(text, &from, end);
}

/* Unicode's White_Space, which has not changed since version 6.3. */
static inline bool is_white_space(uint32_t c) {
    if (c < 0x80) return c == ' ' || (c >= '\t' && c <= '\r');
    return c == 0x85 || c == 0xA0 || c == 0x1680 || (c >= 0x2000 && c <= 0x200A) || c == 0x2028 ||
           c == 0x2029 || c == 0x202F || c == 0x205F || c == 0x3000;
}

static inline size_t skip_white_space(const uint8_t *text, size_t at, size_t end) {
    for (size_t next = at; at < end && is_white_space(read_character(text, &next, end));) at = next;
    return at;
}

static inline size_t skip_white_space_before(const uint8_t *text, size_t at, size_t start) {
    for (size_t next = at; at > start && is_white_space(read_character_before(text, &next, start));)
        at = next;
    return at;
}

static inline bool starts_with(const uint8_t *text, size_t size, te_string prefix) {
    return prefix.size && size >= prefix.size && text[0] == prefix.bytes[0] &&
           memcmp(text, prefix.bytes, prefix.size) == 0;
}

static inline te_string mapped(const te_character_map *map, uint32_t entry) {
    return (te_string){map->pool + (entry >> 8), (entry & 255) - 1};
}

static inline void add_cut(te_cuts *cuts, size_t start, size_t end, int32_t id) {
    if (start >= end) return;
    size_t n = cuts->count++;
    if (n >= cuts->capacity) return;
    cuts->starts[n] = (int32_t)start;
    cuts->ends[n] = (int32_t)end;
    cuts->ids[n] = id;
}

static inline void add_match(te_matches *found, size_t piece, size_t start, size_t end, int32_t literal) {
    size_t n = found->count++;
    if (n < found->capacity)
        found->rows[n] = (te_match){(int32_t)piece, (int32_t)start, (int32_t)end, literal};
}

static inline te_status cuts_status(const te_cuts *cuts) {
    return cuts->count > cuts->capacity ? TE_FULL : TE_OK;
}

/* Writes a rewritten text. Input is copied only when an edit follows it, so no edits cost no copy. */
typedef struct {
    te_string input;
    te_rewritten out;
    size_t copied;     /* the input before this offset is accounted for */
    size_t edit_start; /* where the open edit begins in the output */
    size_t piece_start;
} te_writer;

static inline te_writer start_writing(te_string input, const te_rewritten *out) {
    te_writer writer = {input, *out, 0, 0, 0};
    writer.out.size = writer.out.edit_count = writer.out.pieces.count = 0;
    return writer;
}

static inline void put(te_writer *writer, te_string string) {
    size_t at = writer->out.size;
    /* Saturates, so that a size too large to report cannot wrap round to a small one. */
    writer->out.size = at > INT32_MAX ? at : at + string.size;
    if (string.size && at + string.size <= writer->out.capacity && at <= INT32_MAX)
        memcpy(writer->out.text + at, string.bytes, string.size);
}

/* An edit: open it at an input offset, `put` what replaces the input, and close it at another. */
static inline void open_edit(te_writer *writer, size_t start) {
    put(writer, (te_string){writer->input.bytes + writer->copied, start - writer->copied});
    writer->copied = start;
    writer->edit_start = writer->out.size;
}

static inline void close_edit(te_writer *writer, size_t end) {
    size_t n = writer->out.edit_count++;
    if (n < writer->out.edit_capacity)
        writer->out.edits[n] = (te_edit){(int32_t)writer->copied, (int32_t)end, (int32_t)writer->edit_start,
                                         (int32_t)writer->out.size};
    writer->copied = end;
}

static inline void edit(te_writer *writer, size_t start, size_t end, te_string replacement) {
    if (start == end && replacement.size == 0) return;
    open_edit(writer, start);
    put(writer, replacement);
    close_edit(writer, end);
}

static inline void open_piece(te_writer *writer, size_t start) {
    writer->piece_start = writer->out.size + (start - writer->copied);
}

static inline void close_piece(te_writer *writer, size_t end, int32_t id) {
    add_cut(&writer->out.pieces, writer->piece_start, writer->out.size + (end - writer->copied), id);
}

static inline te_status finish_writing(te_writer *writer, te_rewritten *out) {
    if (writer->out.edit_count) open_edit(writer, writer->input.size);
    *out = writer->out;
    if (out->size > INT32_MAX) return TE_TOO_LARGE;
    return out->size > out->capacity || out->edit_count > out->edit_capacity ? TE_FULL
                                                                             : cuts_status(&out->pieces);
}

/* Records the edits of the piece [start, end), the `index`th. */
typedef void te_piece_rewriter(te_writer *writer, size_t index, size_t start, size_t end, void *context);

static inline te_status rewrite_pieces(te_piece_rewriter *rewrite, void *context, te_string text,
                                       const te_pieces *pieces, te_rewritten *out) {
    te_writer writer = start_writing(text, out);
    for (size_t i = 0; i < pieces->count; i++) {
        size_t start = (size_t)pieces->starts[i], end = (size_t)pieces->ends[i];
        open_piece(&writer, start);
        if (pieces->ids[i] < 0 && start < end) rewrite(&writer, i, start, end, context);
        close_piece(&writer, end, pieces->ids[i]);
    }
    return finish_writing(&writer, out);
}

/* The length of the longest literal that the text starts with, or 0; its number goes to `*literal`. */
size_t te_longest_literal(const te_literals *literals, const uint8_t *text, size_t size, int32_t *literal);

bool te_starts_literal(const te_literals *literals, uint8_t byte);

/* A growing array of code points, each with its combining class in the top byte. Free `items` when done. */
typedef struct {
    uint32_t *items;
    size_t capacity, count;
} te_code_points;

/* Replace `points` by the text's decomposition in canonical order, less any `omitted`. False if out of
 * memory. */
bool te_decompose(const te_form *form, te_string text, te_string omitted, te_code_points *points);

#endif
