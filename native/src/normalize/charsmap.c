/* SentencePiece's character map, as SentencePiece, llama.cpp and Hugging Face each apply it. */
#include "util/text.h"

/* Real keys are a few characters long. The limit keeps a trie with a cycle from making a text quadratic. */
enum { LONGEST_KEY = 256 };

/* A unit keeps the offset of its children in its top 22 bits. Bit 9 says that it counts in steps of 256. */
static inline uint32_t unit_offset(uint32_t unit) {
    bool scaled = unit & 1u << 9;
    return unit >> 10 << (scaled ? 8 : 0);
}

/* The length of the longest key that the text starts with, or of the shortest; 0 if there is none. */
static inline size_t find_key(const te_charsmap *map, const uint8_t *text, size_t size, bool shortest,
                              te_string *replacement) {
    if (map->unit_count == 0) return 0;
    size_t length = 0, found = 0, node = unit_offset(map->units[0]);
    for (size_t k = 0; k < size && k < LONGEST_KEY && text[k]; k++) {
        node ^= text[k];
        if (node >= map->unit_count || (map->units[node] & 0x800000FFu) != text[k]) break;
        uint32_t unit = map->units[node];
        node ^= unit_offset(unit);
        if (!(unit & 256) || node >= map->unit_count || (k + 1 < size && continues_character(text[k + 1])))
            continue;
        size_t value = map->units[node] & 0x7FFFFFFFu;
        if (value >= map->pool.size || continues_character(map->pool.bytes[value])) continue;
        length = k + 1;
        found = value;
        if (shortest) break;
    }
    if (length) {
        const uint8_t *start = map->pool.bytes + found, *end = memchr(start, 0, map->pool.size - found);
        *replacement = (te_string){start, end ? (size_t)(end - start) : map->pool.size - found};
    }
    return length;
}

/* --- SentencePiece and llama.cpp ----------------------------------------------------------------------- */

typedef struct {
    te_charsmap map;
    const te_literals *spared;
    int options;
    te_string marker;
    bool plain[256]; /* ASCII that stays as it is whenever ASCII follows */
} sentence_job;

/* What the text at some offset becomes, before spaces are dealt with. */
typedef struct {
    size_t end;
    te_string output;
} stretch;

static inline stretch next_stretch(const sentence_job *job, const uint8_t *text, size_t at, size_t end) {
    int32_t literal;
    size_t length = job->spared ? te_longest_literal(job->spared, text + at, end - at, &literal) : 0;
    if (length) return (stretch){at + length, {text + at, length}};
    te_string replacement;
    if ((length = find_key(&job->map, text + at, end - at, false, &replacement)))
        return (stretch){at + length, replacement};
    size_t next = at;
    read_character(text, &next, end);
    return (stretch){next, {text + at, next - at}};
}

/* Its size without trailing spaces. SentencePiece trims after escaping, so a literal marker goes too. */
static inline size_t trimmed_size(const sentence_job *job, te_string output) {
    size_t size = output.size, marker = job->marker.size;
    while (size) {
        if (output.bytes[size - 1] == ' ') size -= 1;
        else if (!(job->options & TE_LLAMA_CPP) && size >= marker &&
                 starts_with(output.bytes + size - marker, marker, job->marker))
            size -= marker;
        else break;
    }
    return size;
}

static inline bool is_plain(const sentence_job *job, const uint8_t *text, size_t at, size_t end) {
    return job->plain[text[at]] && (at + 1 == end || text[at + 1] < 0x80);
}

/* Where the characters from `at` on that stay as they are, and are no spaces, come to an end. */
static inline size_t skip_untouched(const sentence_job *job, const uint8_t *text, size_t at, size_t end) {
    te_string replacement;
    while (at < end) {
        if (is_plain(job, text, at, end)) at++;
        else if (text[at] == ' ' || starts_with(text + at, end - at, job->marker) ||
                 (job->spared && te_starts_literal(job->spared, text[at])) ||
                 find_key(&job->map, text + at, end - at, true, &replacement))
            break;
        else read_character(text, &at, end);
    }
    return at;
}

/* Where the stretches from `at` on that trimming would remove come to an end. */
static inline size_t skip_blanks(const sentence_job *job, const uint8_t *text, size_t at, size_t end) {
    while (at < end && !is_plain(job, text, at, end)) {
        stretch next = next_stretch(job, text, at, end);
        if (trimmed_size(job, next.output)) break;
        at = next.end;
    }
    return at;
}

static bool only_single_spaces(const sentence_job *job, const uint8_t *text, size_t at, size_t end) {
    while (at < end) {
        stretch next = next_stretch(job, text, at, end);
        if (next.output.size != 1 || next.output.bytes[0] != ' ') return false;
        at = next.end;
    }
    return true;
}

static inline bool holds_space_or_marker(const sentence_job *job, te_string output) {
    for (size_t k = 0; k < output.size; k++)
        if (output.bytes[k] == ' ' || starts_with(output.bytes + k, output.size - k, job->marker))
            return true;
    return false;
}

static inline void put_escaped(te_writer *writer, const sentence_job *job, te_string output) {
    bool merges = job->options & TE_LLAMA_CPP && job->options & TE_COLLAPSE;
    for (size_t k = 0; k < output.size; k++) {
        if (output.bytes[k] != ' ') put(writer, (te_string){output.bytes + k, 1});
        else if (!(merges && k > 0 && output.bytes[k - 1] == ' ')) put(writer, job->marker);
    }
}

static void normalize_sentence(te_writer *writer, size_t index, size_t start, size_t end, void *context) {
    (void)index;
    const sentence_job *job = context;
    const uint8_t *text = writer->input.bytes;
    const bool collapse = job->options & TE_COLLAPSE, llama_cpp = job->options & TE_LLAMA_CPP;
    const bool dummy = job->options & TE_DUMMY_MARKER, as_suffix = job->options & TE_AS_SUFFIX;

    bool prefix_due = (dummy && !as_suffix) || (llama_cpp && collapse);
    if (prefix_due && !collapse) {
        if (!llama_cpp || skip_blanks(job, text, start, end) < end) edit(writer, start, start, job->marker);
        prefix_due = false;
    }
    bool after_space = collapse, trimming = false;
    size_t looked_ahead = start;
    for (size_t at = start; at < end;) {
        size_t untouched = prefix_due ? at : skip_untouched(job, text, at, end);
        if (untouched > at) after_space = false;
        if ((at = untouched) == end) break;
        stretch next = next_stretch(job, text, at, end);
        te_string output = next.output;
        if (collapse) {
            size_t solid = trimmed_size(job, output);
            if (solid < output.size && at >= looked_ahead) {
                looked_ahead = skip_blanks(job, text, next.end, end);
                trimming = looked_ahead == end;
            }
            if (trimming) output.size = solid;
            for (; after_space && output.size && output.bytes[0] == ' '; output.size--) output.bytes++;
            if (output.size) after_space = output.bytes[output.size - 1] == ' ';
        }
        if (prefix_due && output.size) {
            edit(writer, at, at, job->marker);
            prefix_due = false;
        }
        if (output.bytes != text + at || output.size != next.end - at || holds_space_or_marker(job, output)) {
            open_edit(writer, at);
            put_escaped(writer, job, output);
            close_edit(writer, next.end);
        }
        at = next.end;
    }
    if (dummy && as_suffix && (llama_cpp || !collapse || !only_single_spaces(job, text, start, end)))
        edit(writer, end, end, job->marker);
}

/* Whether no key is this byte alone, or this byte and then ASCII. */
static bool starts_no_ascii_key(const te_charsmap *map, uint8_t byte) {
    if (map->unit_count == 0) return true;
    size_t node = unit_offset(map->units[0]) ^ byte;
    if (node >= map->unit_count || (map->units[node] & 0x800000FFu) != byte) return true;
    if (map->units[node] & 256) return false;
    node ^= unit_offset(map->units[node]);
    for (uint32_t second = 1; second < 0x80; second++)
        if ((node ^ second) < map->unit_count && (map->units[node ^ second] & 0x800000FFu) == second)
            return false;
    return true;
}

/* Finding the plain bytes costs about as much as normalizing this many without knowing them. */
enum { WORTH_A_TABLE = 1024 };

te_status te_sentencepiece_normalize(const te_charsmap *map, const te_literals *spared, int options,
                                     te_string text, const te_pieces *pieces, te_rewritten *out) {
    sentence_job job = {*map, spared, options, {(const uint8_t *)" ", 1}, {false}};
    if (options & TE_ESCAPE) job.marker = (te_string){(const uint8_t *)"\xE2\x96\x81", 3};
    for (uint8_t byte = 1; text.size >= WORTH_A_TABLE && byte < 0x80; byte++)
        job.plain[byte] =
            byte != ' ' && !(spared && te_starts_literal(spared, byte)) && starts_no_ascii_key(map, byte);
    return rewrite_pieces(normalize_sentence, &job, text, pieces, out);
}

/* --- Hugging Face -------------------------------------------------------------------------------------- */

static inline bool hangul_continues(int before, int after) {
    if (before == TE_GB_L)
        return after == TE_GB_L || after == TE_GB_V || after == TE_GB_LV || after == TE_GB_LVT;
    if (before == TE_GB_V || before == TE_GB_LV) return after == TE_GB_V || after == TE_GB_T;
    return (before == TE_GB_T || before == TE_GB_LVT) && after == TE_GB_T;
}

/* The end of the extended grapheme cluster that starts at `at`, by the rules of UAX #29. */
static inline size_t cluster_end(const uint8_t *table, const uint8_t *text, size_t at, size_t end) {
    if (at + 1 < end && text[at] == '\r' && text[at + 1] == '\n') return at + 2;
    int current = table[read_character(text, &at, end)];
    if (current == TE_GB_CONTROL) return at;
    bool pictograph = false, consonant = false, linked = false, odd_regionals = false;
    while (at < end) {
        int before = current & TE_GB_VALUE;
        bool joined_pictograph = pictograph && before == TE_GB_ZWJ;
        pictograph = before == TE_GB_PICTOGRAPH || (pictograph && before == TE_GB_EXTEND);
        consonant =
            before == TE_GB_CONSONANT || (consonant && current & (TE_GB_LINKS | TE_GB_CONTINUES_CONJUNCT));
        linked = consonant && before != TE_GB_CONSONANT && (linked || current & TE_GB_LINKS);
        odd_regionals = before == TE_GB_REGIONAL && !odd_regionals;

        size_t next = at;
        current = table[read_character(text, &next, end)];
        int after = current & TE_GB_VALUE;
        bool joins = after == TE_GB_EXTEND || after == TE_GB_ZWJ || after == TE_GB_SPACING_MARK ||
                     (before == TE_GB_PREPEND && after != TE_GB_CONTROL) ||
                     (linked && after == TE_GB_CONSONANT) ||
                     (joined_pictograph && after == TE_GB_PICTOGRAPH) ||
                     (odd_regionals && after == TE_GB_REGIONAL) || hangul_continues(before, after);
        if (!joins) break;
        at = next;
    }
    return at;
}

typedef struct {
    te_charsmap map;
    const uint8_t *break_table;
    bool plain[256]; /* ASCII that is a cluster, and stays as it is, whenever ASCII follows */
} grapheme_job;

enum { LONGEST_WHOLE_CLUSTER = 5 };

/* The first offset from `at` on where a key starts, or `end`. Moves `*cluster` on to a cluster's start that
 * is not after it. Most text has few keys, and this is much cheaper than finding every cluster. */
static inline size_t next_key(const grapheme_job *job, const uint8_t *text, size_t at, size_t end,
                              size_t *cluster) {
    te_string replacement;
    for (int previous = TE_GB_PREPEND; at < end;) {
        size_t start = at;
        while (at + 1 < end && job->plain[text[at]] && text[at + 1] < 0x80) at++;
        if (at > start) *cluster = start = at;
        int current = job->break_table[read_character(text, &at, end)];
        if (current == TE_GB_OTHER && previous != TE_GB_PREPEND) *cluster = start;
        if (find_key(&job->map, text + start, end - start, true, &replacement)) return start;
        previous = current;
    }
    return end;
}

static void map_clusters(te_writer *writer, size_t index, size_t at, size_t end, void *context) {
    (void)index;
    const grapheme_job *job = context;
    const uint8_t *text = writer->input.bytes;
    te_string replacement;
    for (size_t key = at; at < end;) {
        if (key < at && (key = next_key(job, text, at, end, &at)) == end) break;
        size_t cluster = cluster_end(job->break_table, text, at, end);
        /* The key may be only the cluster's start: the rest is then lost, as it is in tokenizers. */
        if (cluster - at <= LONGEST_WHOLE_CLUSTER &&
            find_key(&job->map, text + at, cluster - at, true, &replacement)) {
            edit(writer, at, cluster, replacement);
            at = cluster;
        }
        for (size_t first = at; at < cluster;) {
            size_t start = at;
            read_character(text, &at, cluster);
            if (start == first && at == cluster) break;
            if (find_key(&job->map, text + start, at - start, true, &replacement))
                edit(writer, start, at, replacement);
        }
    }
}

te_status te_map_graphemes(const te_charsmap *map, const uint8_t *break_table, te_string text,
                           const te_pieces *pieces, te_rewritten *out) {
    grapheme_job job = {*map, break_table, {false}};
    te_string replacement;
    for (uint8_t byte = ' '; byte < 0x80; byte++)
        job.plain[byte] = !find_key(map, &byte, 1, true, &replacement);
    return rewrite_pieces(map_clusters, &job, text, pieces, out);
}
