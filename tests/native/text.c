/* Random chains of text functions, on any bytes. Every buffer is exactly as large as the function asked for,
 * so the sanitizers see each stray write. That the results are the references' is tested from Python. */
#define ROUNDS 20000
#define STARVED_ROUNDS 300
#include "harness.h"

enum { MOST_STEPS = 4, MOST_BYTES = 300, UNITS = 256, LITERALS = 4 };

/* --- Small tables that reach every branch -------------------------------------------------------------- */

static const char *const ALPHABET[] = {
    " ",
    " ",
    "a",
    "e",
    "E",
    "\n",
    "\r",
    "\xE2\x96\x81" /* ▁ */,
    "\xC3\xA9" /* é */,
    "\xCC\x81" /* acute */,
    "\xCC\x96" /* a mark below */,
    "\xE4\xB8\xAD" /* 中 */,
    "\xED\x95\x9C" /* 한 */,
    "\xE1\x84\x92",
    "\xE1\x85\xA1",
    "\xE1\x86\xAB" /* its jamo */,
    "\xE3\x80\x80" /* a wide space */,
    "\xF0\x9F\x98\x80",
    "\x01",
    "Eyes, a set\nof ASCII.. It Ends In I",
    "\xCC\x81\xCC\x96\xCC\x81\xCC\x96\xCC\x81\xCC\x96\xCC\x81\xCC\x96\xCC\x81\xCC\x96\xCC\x81\xCC\x96"};

static uint32_t replacements[TE_CODE_POINTS], decompositions[TE_CODE_POINTS], properties[TE_CODE_POINTS];
static uint8_t classes[TE_CODE_POINTS], breaks[TE_CODE_POINTS];
static const uint8_t POOL[] = "e\xCC\x81 a \0\xE2\x96\x81\0\0x";
static const uint64_t COMPOSITIONS[] = {(uint64_t)'e' << 42 | 0x301 << 21 | 0xE9};
static const te_character_map MAP = {replacements, POOL};
static const te_form COMPOSING = {{decompositions, POOL}, properties, COMPOSITIONS, 1};
static const te_form DECOMPOSING = {{decompositions, POOL}, properties, NULL, 0};
static const te_string MARKER = {(const uint8_t *)"\xE2\x96\x81", 3};

static uint32_t entry(uint32_t offset, uint32_t size) { return offset << 8 | (size + 1); }

static void fill_tables(void) {
    replacements['E'] = entry(0, 1), replacements['a'] = entry(0, 6), replacements[1] = entry(0, 0);
    replacements[0x4E2D] = TE_PAD, replacements['I'] = entry(0, 1);
    decompositions[0xE9] = entry(0, 3), decompositions[0x3000] = entry(3, 1);
    properties[0xE9] = properties[0x3000] = properties[0xD55C] = TE_UNSTABLE;
    properties[0x1161] = properties[0x11AB] = TE_UNSTABLE | TE_JOINS;
    properties[0x301] = 230 | TE_UNSTABLE | TE_JOINS, properties[0x316] = 220 | TE_JOINS;
    classes[' '] = TE_DROP, classes['a'] = 1, classes['e'] = TE_CUT_AFTER, classes[0x2581] = TE_CUT_BEFORE;
    classes['.'] = TE_APART, classes['s'] = TE_CUT_BEFORE | 2;
    breaks['\r'] = breaks['\n'] = TE_GB_CONTROL, breaks['E'] = TE_GB_PREPEND,
    breaks[0x4E2D] = TE_GB_CONSONANT;
    breaks[0x301] = TE_GB_EXTEND | TE_GB_LINKS, breaks[0x316] = TE_GB_ZWJ, breaks[0x1F600] = TE_GB_PICTOGRAPH;
    breaks[0x1112] = TE_GB_L, breaks[0x1161] = TE_GB_V, breaks[0x11AB] = TE_GB_T, breaks[0xD55C] = TE_GB_LVT;
}

/* --- The input ----------------------------------------------------------------------------------------- */

static uint8_t draw_byte(input *from) { return (uint8_t)draw(from, 256); }

static void *block(size_t count, size_t size) {
    void *memory = malloc(count ? count * size : 1);
    CHECK(memory);
    return memory;
}

static te_cuts new_cuts(size_t room) {
    return (te_cuts){block(room, sizeof(int32_t)), block(room, sizeof(int32_t)), block(room, sizeof(int32_t)),
                     room, 0};
}

static void free_cuts(te_cuts cuts) { free(cuts.starts), free(cuts.ends), free(cuts.ids); }

/* A trie that a damaged file might hold: most bytes are keys, some go on for ever, and some lead outside. */
static void draw_units(input *from, uint32_t *units) {
    uint32_t seed = draw_byte(from);
    for (uint32_t i = 0; i < UNITS; i++) {
        seed = seed * 1664525 + 1013904223;
        uint32_t offset = seed >> 28 < 8 ? i : seed >> 19 & 511;
        units[i] =
            (seed >> 12) % 3 == 0 ? (seed >> 16) % (sizeof POOL + 2) : offset << 10 | (seed >> 6 & 256) | i;
    }
    units[0] = 0;
}

typedef struct {
    uint8_t *text;
    size_t size;
    te_cuts cuts;
} stream;

static stream draw_stream(input *from) {
    bool any_bytes = draw_byte(from) % 8 == 0;
    uint8_t text[MOST_BYTES + 32];
    size_t size = 0, copies = draw_byte(from) % 32 ? 1 : 8; /* a long text takes another path */
    for (size_t wanted = draw(from, copies > 1 ? MOST_BYTES : 60); size < wanted;) {
        uint8_t byte = draw_byte(from);
        const char *part = ALPHABET[byte % (sizeof ALPHABET / sizeof *ALPHABET)];
        size_t length = any_bytes ? 1 : strlen(part);
        memcpy(text + size, any_bytes ? (const char *)&byte : part, length);
        size += length;
    }
    stream s = {block(size * copies, 1), size * copies, new_cuts(1)};
    for (size_t i = 0; i < copies; i++) memcpy(s.text + i * size, text, size);
    s.cuts.starts[0] = 0, s.cuts.ends[0] = (int32_t)s.size, s.cuts.ids[0] = -1, s.cuts.count = size > 0;
    return s;
}

/* --- What must hold ------------------------------------------------------------------------------------ */

static void check_spans(const int32_t *starts, const int32_t *ends, size_t count, size_t size) {
    for (size_t i = 0; i < count; i++)
        CHECK((i ? ends[i - 1] : 0) <= starts[i] && starts[i] <= ends[i] && (size_t)ends[i] <= size);
}

static void check_copies(te_string before, const te_rewritten *out) {
    size_t old_at = 0, new_at = 0;
    for (size_t i = 0; i <= out->edit_count; i++) {
        int32_t old_size = (int32_t)before.size, new_size = (int32_t)out->size;
        te_edit e = i < out->edit_count ? out->edits[i] : (te_edit){old_size, old_size, new_size, new_size};
        CHECK(old_at <= (size_t)e.old_start && e.old_start <= e.old_end && e.new_start <= e.new_end);
        CHECK((size_t)e.old_start - old_at == (size_t)e.new_start - new_at);
        CHECK(!memcmp(before.bytes + old_at, out->text + new_at, (size_t)e.old_start - old_at));
        old_at = (size_t)e.old_end, new_at = (size_t)e.new_end;
    }
}

/* Take the pieces, as tokens, back through the edits. */
static te_status check_way_back(te_string before, const te_rewritten *out) {
    const te_cuts *tokens = &out->pieces;
    te_cuts spans = new_cuts(tokens->count), runs = new_cuts(before.size);
    te_map_spans(out->edits, out->edit_count, true, tokens->starts, tokens->ends, tokens->count, spans.starts,
                 spans.ends);
    check_spans(spans.starts, spans.ends, tokens->count, before.size);
    if (!te_edits_move(out->edits, out->edit_count))
        for (size_t i = 0; i < tokens->count; i++)
            CHECK(spans.starts[i] == tokens->starts[i] && spans.ends[i] == tokens->ends[i]);

    uint8_t *unknown = block(tokens->count, 1), *fates = block(out->size, 1),
            *earlier = block(before.size, 1);
    for (size_t i = 0; i < tokens->count; i++) unknown[i] = i % 5 == 4;
    memset(earlier, TE_FATE_COUNT, before.size);
    te_token_fates(tokens->starts, tokens->ends, unknown, tokens->count, fates, out->size);
    te_string after = {out->text, out->size};
    te_status status =
        te_earlier_fates(out->edits, out->edit_count, &DECOMPOSING, MARKER, before, after, fates, earlier);
    if (!status) {
        CHECK(!memchr(earlier, TE_FATE_COUNT, before.size));
        CHECK(te_fate_runs(before, earlier, &runs) == TE_OK);
        check_spans(runs.starts, runs.ends, runs.count, before.size);
        size_t counts[TE_FATE_COUNT] = {0};
        for (size_t i = 0; i < runs.count; i++)
            CHECK(te_count_fates(before, (int32_t[]){runs.starts[i], runs.ends[i], runs.ids[i]}, 1, counts) ==
                  TE_OK);
        CHECK(counts[TE_KEPT] == 0);
    }
    free_cuts(spans), free_cuts(runs), free(unknown), free(fates), free(earlier);
    return status;
}

/* --- Steps --------------------------------------------------------------------------------------------- */

typedef struct {
    uint8_t kind, option;
    uint8_t blob[3 * LITERALS];
    int32_t offsets[LITERALS + 1];
    uint32_t units[UNITS];
    te_literals *literals;
    te_matches matches;
} step;

enum { REWRITES = 7, KINDS = REWRITES + 3 };

static void draw_step(input *from, step *s) {
    memset(s, 0, sizeof *s);
    s->kind = draw_byte(from) % KINDS, s->option = draw_byte(from);
    for (size_t i = 0; i < LITERALS; i++) {
        uint8_t letters = draw_byte(from);
        int32_t at = s->offsets[i];
        for (int length = letters & 3; length--;) s->blob[at++] = (uint8_t) " ae\n"[(letters >>= 2) & 3];
        s->offsets[i + 1] = at;
    }
    draw_units(from, s->units);
}

static te_status find(step *s, const stream *in, const te_pieces *pieces) {
    return s->option & 128 ? te_find_runs(classes, s->option % 3, in->text, pieces, &s->matches)
                           : te_find_literals(s->literals, in->text, pieces, &s->matches);
}

/* The plain way: at each offset, try every literal. */
static void check_literal_matches(const step *s, const stream *in) {
    size_t next = 0;
    for (size_t i = 0; i < in->cuts.count; i++)
        for (int32_t at = in->cuts.starts[i], longest; in->cuts.ids[i] < 0 && at < in->cuts.ends[i];
             at += longest ? longest : 1) {
            int32_t literal = 0;
            longest = 0;
            for (int32_t k = 0; k < LITERALS; k++) {
                int32_t size = s->offsets[k + 1] - s->offsets[k];
                if (size > longest && size <= in->cuts.ends[i] - at &&
                    !memcmp(in->text + at, s->blob + s->offsets[k], (size_t)size))
                    longest = size, literal = k;
            }
            if (!longest) continue;
            te_match expected = {(int32_t)i, at, at + longest, literal};
            CHECK(next < s->matches.count && !memcmp(&s->matches.rows[next++], &expected, sizeof expected));
        }
    CHECK(next == s->matches.count);
}

static void check_join(const step *s) {
    const int32_t order[] = {2, 0, 2, LITERALS};
    size_t size, first = (size_t)(s->offsets[3] - s->offsets[2]);
    CHECK(te_join(s->blob, s->offsets, LITERALS, order, 4, NULL, &size) == TE_BAD_ARGUMENT);
    CHECK(te_join(s->blob, s->offsets, LITERALS, order, 3, NULL, &size) == TE_OK);
    uint8_t *joined = block(size, 1);
    CHECK(te_join(s->blob, s->offsets, LITERALS, order, 3, joined, &size) == TE_OK);
    CHECK(size == 2 * first + (size_t)s->offsets[1] && !memcmp(joined + first, s->blob, size - 2 * first));
    free(joined);
}

/* With room for under 65 pieces, te_cut_by_class goes a character at a time; with more, eight at a time. */
static void check_both_cutters(const uint8_t *text, const te_pieces *pieces) {
    te_cuts slow = new_cuts(64);
    te_cut_by_class(classes, text, pieces, &slow);
    te_cuts fast = new_cuts(slow.count + 65);
    CHECK(te_cut_by_class(classes, text, pieces, &fast) == TE_OK && fast.count == slow.count);
    for (size_t i = 0; i < slow.count && i < slow.capacity; i++)
        CHECK(fast.starts[i] == slow.starts[i] && fast.ends[i] == slow.ends[i] && fast.ids[i] == slow.ids[i]);
    free_cuts(slow), free_cuts(fast);
}

static te_status apply(const step *s, te_string text, const te_pieces *pieces, te_rewritten *out) {
    te_charsmap charsmap = {s->units, s->option & 64 ? UNITS : UNITS / 2, {POOL, sizeof POOL - 1}};
    const int32_t ids[LITERALS] = {7, 8, -1, 9};
    const uint8_t flags[LITERALS] = {s->option & 7, s->option >> 3 & 7, 0, TE_RSTRIP};
    te_string marker = s->option & 2 ? MARKER : (te_string){(const uint8_t *)" ", 1};
    switch (s->kind) {
    case 0: return te_map_characters(&MAP, text, pieces, out);
    case 1: return te_replace_matches(&s->matches, (te_string){POOL + 3, s->option % 4}, text, pieces, out);
    case 2: return te_strip(s->option & 3, text, pieces, out);
    case 3: return te_mark_spaces(marker, s->option & 1, s->option >> 2, text, pieces, out);
    case 4: return te_normalize(s->option & 1 ? &COMPOSING : &DECOMPOSING, text, pieces, out);
    case 5:
        return te_sentencepiece_normalize(&charsmap, s->option & 32 ? s->literals : NULL, s->option, text,
                                          pieces, out);
    case 6: return te_map_graphemes(&charsmap, breaks, text, pieces, out);
    case 7: return (s->option & 1 ? te_cut_by_script : te_cut_by_class)(classes, text.bytes, pieces, &out->pieces);
    case 8: return te_cut_at_matches(&s->matches, s->option, s->units[1] & 255, pieces, &out->pieces);
    default: return te_cut_added(&s->matches, ids, flags, classes, text.bytes, pieces, &out->pieces);
    }
}

/* Ask with no room, then with just the room that was asked for. The map goes faster with some to spare. */
static te_status take_step(step *s, stream *current) {
    te_string text = {current->text, current->size};
    te_pieces pieces = {current->cuts.starts, current->cuts.ends, current->cuts.ids, current->cuts.count};
    te_status status = te_literals_new(s->blob, s->offsets, LITERALS, &s->literals);
    if (status) return status;
    status = find(s, current, &pieces);
    CHECK(status == (s->matches.count ? TE_FULL : TE_OK));
    s->matches = (te_matches){block(s->matches.count, sizeof(te_match)), s->matches.count, 0};
    CHECK(find(s, current, &pieces) == TE_OK);
    if (!(s->option & 128)) check_literal_matches(s, current);
    check_join(s);
    check_both_cutters(current->text, &pieces);

    te_rewritten out = {0};
    status = apply(s, text, &pieces, &out);
    size_t size = out.size, edit_count = out.edit_count, spare = s->kind == 0 && s->option & 1 ? 64 : 0;
    out = (te_rewritten){.text = block(size + spare, 1), .capacity = size + spare,
                         .edits = block(edit_count + spare, sizeof(te_edit)), .edit_capacity = edit_count + spare,
                         .pieces = new_cuts(out.pieces.count)};
    if (status != TE_NO_MEMORY) status = apply(s, text, &pieces, &out);
    CHECK(status == TE_OK || status == TE_NO_MEMORY);
    if (!status) {
        CHECK(out.edit_count == edit_count && (!edit_count || s->kind || out.size == size));
        check_spans(out.pieces.starts, out.pieces.ends, out.pieces.count,
                    out.edit_count ? out.size : text.size);
        CHECK(s->kind >= REWRITES || out.pieces.count <= pieces.count);
    }
    if (!status && out.edit_count) {
        check_copies(text, &out);
        status = check_way_back(text, &out);
        uint8_t *before = current->text;
        current->text = out.text, current->size = out.size, out.text = before;
    }
    free_cuts(current->cuts);
    current->cuts = out.pieces;
    free(out.text), free(out.edits), free(s->matches.rows);
    te_literals_free(s->literals);
    return status;
}

static void exercise(input *in) {
    if (!classes[' ']) fill_tables();
    step steps[MOST_STEPS];
    for (size_t i = 0; i < MOST_STEPS; i++) draw_step(in, &steps[i]);
    stream current = draw_stream(in);
    for (size_t i = 0; i < MOST_STEPS && succeeded(take_step(&steps[i], &current));) i++;
    free(current.text);
    free_cuts(current.cuts);
}
