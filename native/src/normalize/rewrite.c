/* The simple rewrites: by a table of characters, at matches, of whitespace, and from ids. */
#include "util/platform.h"
#include "util/text.h"

static const te_string NOTHING = {(const uint8_t *)"", 0}, SPACE = {(const uint8_t *)" ", 1};

typedef struct {
    te_character_map map;
    uint8_t singles[256]; /* the one byte that an ASCII character becomes, perhaps itself; or NOT_SINGLE */
} mapping;

enum { NOT_SINGLE = 0xFF };

/* Maps up to 64 bytes, eight at a time, while each becomes one byte of ASCII and there is room. Returns where it
 * stopped. Capitals and line ends are too common to branch on, so a mask notes which bytes changed. */
static size_t map_singles(te_writer *writer, const uint8_t *singles, size_t at, size_t end) {
    open_edit(writer, at);
    te_rewritten *out = &writer->out;
    if (out->size + 64 > out->capacity || out->edit_count + 64 > out->edit_capacity) return at;
    const uint8_t *text = writer->input.bytes + at;
    uint8_t *mapped_text = out->text + out->size;
    uint64_t changed = 0;
    size_t size = 0, new_at = out->size;
    for (; size < 64 && end - at - size >= 8; size += 8) {
        uint64_t bytes = te_look_up_eight(singles, text + size);
        if (bytes & TE_EACH_BYTE(0x80)) break;
        memcpy(mapped_text + size, &bytes, sizeof bytes);
        changed |= te_top_bits((bytes ^ te_load64(text + size)) + TE_EACH_BYTE(127)) << size;
    }
    te_edit *next = out->edits + out->edit_count;
    for (; changed; changed &= changed - 1) {
        size_t old = at + te_lowest_bit(changed), new = new_at + te_lowest_bit(changed);
        *next++ = (te_edit){(int32_t)old, (int32_t)(old + 1), (int32_t)new, (int32_t)(new + 1)};
    }
    out->size += size, out->edit_count = (size_t)(next - out->edits);
    return writer->copied = at + size;
}

static void map_piece(te_writer *writer, size_t index, size_t at, size_t end, void *context) {
    (void)index;
    const mapping *job = context;
    const te_character_map map = job->map;
    const uint8_t *text = writer->input.bytes;
    while (at < end) {
        size_t start = at;
        if (end - at >= 8 && te_eight_ascii(text + at) && (at = map_singles(writer, job->singles, at, end)) > start)
            continue;
        uint32_t entry = map.table[read_character(text, &at, end)];
        if (entry == TE_KEEP) continue;
        if (entry == TE_PAD) {
            edit(writer, start, start, SPACE);
            edit(writer, at, at, SPACE);
        } else {
            edit(writer, start, at, mapped(&map, entry));
        }
    }
}

te_status te_map_characters(const te_character_map *map, te_string text, const te_pieces *pieces,
                            te_rewritten *out) {
    mapping job = {.map = *map};
    memset(job.singles, NOT_SINGLE, sizeof job.singles);
    for (uint8_t byte = 0; byte < 0x80; byte++) {
        uint32_t entry = map->table[byte];
        if (entry == TE_KEEP) job.singles[byte] = byte;
        else if (entry != TE_PAD && mapped(map, entry).size == 1 && *mapped(map, entry).bytes != byte)
            job.singles[byte] = *mapped(map, entry).bytes;
    }
    return rewrite_pieces(map_piece, &job, text, pieces, out);
}

typedef struct {
    const te_matches *matches;
    size_t next;
    te_string replacement;
} replacing;

static void replace_in_piece(te_writer *writer, size_t index, size_t start, size_t end, void *context) {
    (void)start, (void)end;
    replacing *job = context;
    for (; job->next < job->matches->count && (size_t)job->matches->rows[job->next].piece <= index;
         job->next++) {
        te_match match = job->matches->rows[job->next];
        if ((size_t)match.piece == index)
            edit(writer, (size_t)match.start, (size_t)match.end, job->replacement);
    }
}

te_status te_replace_matches(const te_matches *matches, te_string replacement, te_string text,
                             const te_pieces *pieces, te_rewritten *out) {
    replacing job = {matches, 0, replacement};
    return rewrite_pieces(replace_in_piece, &job, text, pieces, out);
}

static void strip_piece(te_writer *writer, size_t index, size_t start, size_t end, void *context) {
    (void)index;
    int sides = *(const int *)context;
    size_t from = sides & TE_LSTRIP ? skip_white_space(writer->input.bytes, start, end) : start;
    size_t to = sides & TE_RSTRIP ? skip_white_space_before(writer->input.bytes, end, from) : end;
    edit(writer, start, from, NOTHING);
    edit(writer, to, end, NOTHING);
}

te_status te_strip(int sides, te_string text, const te_pieces *pieces, te_rewritten *out) {
    return rewrite_pieces(strip_piece, &sides, text, pieces, out);
}

typedef struct {
    te_string marker;
    size_t prefixed;
    const te_pieces *pieces;
} marking;

static void add_prefix(te_writer *writer, const marking *job, size_t index, size_t start) {
    size_t from = start;
    if (index > 0 && (size_t)job->pieces->ends[index - 1] < start && writer->input.bytes[start - 1] == ' ') {
        from = start - 1;
        open_piece(writer, from);
    }
    edit(writer, from, start, job->marker);
}

static void mark_spaces(te_writer *writer, size_t index, size_t at, size_t end, void *context) {
    const marking *job = context;
    const te_string marker = job->marker;
    const uint8_t *text = writer->input.bytes, lead = marker.bytes[0];
    if (index < job->prefixed && text[at] != ' ' && !starts_with(text + at, end - at, marker))
        add_prefix(writer, job, index, at);
    if (lead == ' ') return;
    while (at < end) {
        size_t length = text[at] == ' ';
        if (text[at] == lead && starts_with(text + at, end - at, marker)) length = marker.size;
        if (length) edit(writer, at, at + length, marker);
        at += length ? length : 1;
    }
}

static void mark_words(te_writer *writer, size_t index, size_t start, size_t end, void *context) {
    const marking *job = context;
    const uint8_t *text = writer->input.bytes;
    for (size_t at = start; at < end;) {
        size_t word = skip_white_space(text, at, end);
        bool wanted = word < end && !starts_with(text + word, end - word, job->marker);
        if (at == start) {
            edit(writer, at, word, NOTHING);
            if (wanted && index < job->prefixed) add_prefix(writer, job, word == start ? index : 0, word);
        } else {
            /* Of a run of whitespace, the last character is the one that the marker stands for. */
            size_t last = word;
            if (wanted && word > at) read_character_before(text, &last, at);
            edit(writer, at, last, NOTHING);
            if (wanted) edit(writer, last, word, job->marker);
        }
        at = word;
        for (size_t next = at; at < end && !is_white_space(read_character(text, &next, end)); at = next)
            if (starts_with(text + at, next - at, job->marker)) edit(writer, at, next, job->marker);
    }
}

te_status te_mark_spaces(te_string marker, bool any_whitespace, size_t prefixed, te_string text,
                         const te_pieces *pieces, te_rewritten *out) {
    if (marker.size == 0) return TE_BAD_ARGUMENT;
    marking job = {marker, prefixed, pieces};
    return any_whitespace ? rewrite_pieces(mark_words, &job, text, pieces, out)
                          : rewrite_pieces(mark_spaces, &job, text, pieces, out);
}

te_status te_join(const uint8_t *blob, const int32_t *offsets, size_t count, const int32_t *order,
                  size_t order_count, uint8_t *out, size_t *size) {
    size_t at = 0;
    for (size_t k = 0; k < order_count; k++) {
        size_t i = (size_t)order[k];
        if (i >= count) return TE_BAD_ARGUMENT;
        size_t length = (size_t)(offsets[i + 1] - offsets[i]);
        if (length > INT32_MAX - at) return TE_TOO_LARGE;
        if (out && length) memcpy(out + at, blob + offsets[i], length);
        at += length;
    }
    *size = at;
    return TE_OK;
}
