/* Cutting pieces into smaller ones. */
#include "util/platform.h"
#include "util/text.h"

/* Joins consecutive stretches of a piece, each with a class, into new pieces. */
typedef struct {
    size_t start;
    uint8_t previous;
} joiner;

/* A dropped, empty stretch: whatever comes first starts a piece. */
static inline joiner start_joining(size_t start) { return (joiner){start, TE_DROP}; }

static inline void end_run(const joiner *run, size_t end, te_cuts *cuts) {
    if (!(run->previous & TE_DROP)) add_cut(cuts, run->start, end, -1);
}

static inline void next_stretch(joiner *run, size_t at, uint8_t class, te_cuts *cuts) {
    uint8_t previous = run->previous;
    if (((class ^ previous) & (TE_GROUP | TE_DROP)) | (class & TE_CUT_BEFORE) | (previous & TE_CUT_AFTER) |
        (class & previous & TE_APART)) {
        end_run(run, at, cuts);
        run->start = at;
    }
    run->previous = class;
}

/* As next_stretch for each of up to 64 bytes of ASCII, eight at a time, so that no branch depends on the length
 * of a word. The first eight must be ASCII, and `cuts` needs room for 65 more. Returns where it stopped. */
static inline size_t next_ascii(joiner *run, const uint8_t *table, const uint8_t *text, size_t at, size_t end,
                                te_cuts *cuts) {
    uint64_t cut = 0, dropped = 0, last = run->previous;
    size_t size = 0;
    for (; size < 64 && end - at - size >= 8 && te_eight_ascii(text + at + size); size += 8) {
        uint64_t classes = te_look_up_eight(table, text + at + size), before = classes << 8 | last;
        uint64_t reasons = ((classes ^ before) & TE_EACH_BYTE(TE_GROUP | TE_DROP)) |
                           (classes & TE_EACH_BYTE(TE_CUT_BEFORE)) | (before & TE_EACH_BYTE(TE_CUT_AFTER));
        /* Adding 127 carries any reason into the top bit, where TE_APART is. */
        cut |= te_top_bits((reasons + TE_EACH_BYTE(127)) | (classes & before)) << size;
        dropped |= te_top_bits(classes << 1) << size;
        last = classes >> 56;
    }
    bool open = !(run->previous & TE_DROP);
    int32_t *starts = cuts->starts + cuts->count, *ends = cuts->ends + cuts->count, *ids = cuts->ids + cuts->count;
    *starts = (int32_t)run->start;
    starts += open;
    for (uint64_t bits = cut & ~dropped; bits; bits &= bits - 1) *starts++ = (int32_t)(at + te_lowest_bit(bits));
    for (uint64_t bits = cut & ~(dropped << 1 | !open); bits; bits &= bits - 1)
        *ends++ = (int32_t)(at + te_lowest_bit(bits)), *ids++ = -1;
    cuts->count = (size_t)(ends - cuts->ends);
    *run = (joiner){cut ? at + te_highest_bit(cut) : run->start, (uint8_t)last};
    return at + size;
}

_Static_assert(TE_APART == 128 && TE_DROP == 64, "next_ascii finds these flags by their places");

te_status te_cut_by_class(const uint8_t *table, const uint8_t *text, const te_pieces *pieces,
                          te_cuts *result) {
    te_cuts cuts = *result;
    cuts.count = 0;
    for (size_t i = 0; i < pieces->count; i++) {
        size_t at = (size_t)pieces->starts[i], end = (size_t)pieces->ends[i];
        if (pieces->ids[i] >= 0) {
            add_cut(&cuts, at, end, pieces->ids[i]);
            continue;
        }
        joiner run = start_joining(at);
        while (at < end) {
            size_t start = at;
            if (end - at >= 8 && te_eight_ascii(text + at) && cuts.count + 65 <= cuts.capacity)
                at = next_ascii(&run, table, text, at, end, &cuts);
            else next_stretch(&run, start, table[read_character(text, &at, end)], &cuts);
        }
        end_run(&run, end, &cuts);
    }
    *result = cuts;
    return cuts_status(result);
}

te_status te_cut_by_script(const uint8_t *table, const uint8_t *text, const te_pieces *pieces,
                           te_cuts *result) {
    te_cuts cuts = *result;
    cuts.count = 0;
    for (size_t i = 0; i < pieces->count; i++) {
        size_t start = (size_t)pieces->starts[i], end = (size_t)pieces->ends[i];
        uint8_t previous = 0;
        for (size_t at = start; pieces->ids[i] < 0 && at < end;) {
            size_t here = at;
            uint8_t script = table[read_character(text, &at, end)];
            bool starts_word = text[here] == ' ' || text[here] == '\n';
            if (here > start && (starts_word || (script && previous && script != previous))) {
                add_cut(&cuts, start, here, -1);
                start = here;
            }
            previous = script;
        }
        add_cut(&cuts, start, end, pieces->ids[i]);
    }
    *result = cuts;
    return cuts_status(result);
}

te_status te_find_runs(const uint8_t *table, size_t shortest, const uint8_t *text, const te_pieces *pieces,
                       te_matches *found) {
    uint64_t any_ascii = 0;
    for (size_t byte = 0; byte < 0x80; byte += 8) any_ascii |= te_load64(table + byte);
    found->count = 0;
    for (size_t i = 0; i < pieces->count; i++) {
        size_t at = (size_t)pieces->starts[i], end = (size_t)pieces->ends[i];
        while (pieces->ids[i] < 0 && at < end) {
            while (!any_ascii && end - at > 8 && te_eight_ascii(text + at)) at += 8;
            size_t start = at, length = 1;
            if (!table[read_character(text, &at, end)]) continue;
            for (size_t next = at; shortest && at < end && table[read_character(text, &next, end)]; at = next)
                length++;
            if (length >= shortest) add_match(found, i, start, at, 0);
        }
    }
    return found->count > found->capacity ? TE_FULL : TE_OK;
}

te_status te_cut_at_matches(const te_matches *matches, uint8_t match_class, uint8_t other_class,
                            const te_pieces *pieces, te_cuts *cuts) {
    cuts->count = 0;
    size_t next = 0;
    for (size_t i = 0; i < pieces->count; i++) {
        size_t at = (size_t)pieces->starts[i], end = (size_t)pieces->ends[i];
        if (pieces->ids[i] >= 0) {
            add_cut(cuts, at, end, pieces->ids[i]);
            continue;
        }
        joiner run = start_joining(at);
        for (; next < matches->count && (size_t)matches->rows[next].piece == i; next++) {
            te_match match = matches->rows[next];
            if (at < (size_t)match.start) next_stretch(&run, at, other_class, cuts);
            next_stretch(&run, (size_t)match.start, match_class, cuts);
            at = (size_t)match.end;
        }
        if (at < end) next_stretch(&run, at, other_class, cuts);
        end_run(&run, end, cuts);
    }
    return cuts_status(cuts);
}

static bool touches_word(const uint8_t *word_table, const uint8_t *text, te_match match, size_t start,
                         size_t end) {
    size_t before = (size_t)match.start, after = (size_t)match.end;
    return (before > start && word_table[read_character_before(text, &before, start)]) ||
           (after < end && word_table[read_character(text, &after, end)]);
}

te_status te_cut_added(const te_matches *matches, const int32_t *ids, const uint8_t *flags,
                       const uint8_t *word_table, const uint8_t *text, const te_pieces *pieces,
                       te_cuts *cuts) {
    cuts->count = 0;
    size_t next = 0;
    for (size_t i = 0; i < pieces->count; i++) {
        size_t start = (size_t)pieces->starts[i], end = (size_t)pieces->ends[i];
        size_t at = start;        /* where the text that is in no piece yet begins */
        size_t swallowed = start; /* remembered, so that a long run of whitespace is read once */
        for (; next < matches->count && (size_t)matches->rows[next].piece == i; next++) {
            te_match match = matches->rows[next];
            size_t from = (size_t)match.start, to = (size_t)match.end;
            int32_t id = ids[match.literal];
            uint8_t flag = flags[match.literal];
            if (id < 0 || (flag & TE_SINGLE_WORD && touches_word(word_table, text, match, start, end)))
                continue;
            if (flag & TE_RSTRIP && swallowed <= to) swallowed = skip_white_space(text, to, end);
            size_t resume = flag & TE_RSTRIP ? swallowed : to;
            /* A token that strips leftwards cannot begin inside what the token before it swallowed. */
            if (flag & TE_LSTRIP && resume <= at) continue;
            add_cut(cuts, at, flag & TE_LSTRIP ? skip_white_space_before(text, from, at) : from, -1);
            add_cut(cuts, from, to, id);
            at = resume;
        }
        add_cut(cuts, at, end, pieces->ids[i]);
    }
    return cuts_status(cuts);
}
