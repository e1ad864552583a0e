/* Finds words, and counts those that a vocabulary cuts. */
#include <string.h>

#include "explorer.h"
#include "split/classes.h"
#include "util/alloc.h"

/* Marks alone are no word if they are this short: they are an emoji's joiner or variation selector. */
enum { LONE_MARK_BYTES = 6 };

TE_INLINE bool is_ascii_letter(uint8_t byte) { return (uint8_t)((byte | 0x20) - 'a') < 26; }

/* As character_at, but the two joiners, U+200C and U+200D, are marks. Persian and Hindi words hold them. */
TE_INLINE character word_character(const uint8_t *at, const uint8_t *end) {
    character found = character_at(at, end);
    if (found.width == 3 && at[0] == 0xE2 && at[1] == 0x80 && (at[2] & 0xFE) == 0x8C) found.class = MARK;
    return found;
}

static bool is_lone_mark(const uint8_t *start, const uint8_t *end) {
    if (*start < 0x80 || end - start > LONE_MARK_BYTES) return false;
    const uint8_t *last = end - 1;
    while (last > start && (*last & 0xC0) == 0x80) last--;
    return word_character(start, end).class == MARK && word_character(last, end).class == MARK;
}

size_t te_find_words(te_documents documents, int32_t *edges) {
    const uint8_t *text = documents.text;
    size_t found = 0, kept = 0;
    for (size_t document = 0; document < documents.count; document++) {
        const int32_t end = documents.offsets[document + 1];
        bool inside = false;
        /* Every offset is written, and stays only if it is an edge: a branch here would often be mispredicted. */
        for (int32_t at = documents.offsets[document]; at < end;) {
            bool is_part = is_ascii_letter(text[at]);
            edges[found] = at;
            if (text[at] < 0x80) {
                at++;
            } else {
                character next = word_character(text + at, text + end);
                is_part = next.class & (LETTER | MARK);
                at += (int32_t)next.width;
            }
            found += is_part != inside;
            inside = is_part;
        }
        edges[found] = end;
        found += inside;
    }
    for (size_t at = 0; at < found; at += 2) {
        if (is_lone_mark(text + edges[at], text + edges[at + 1])) continue;
        edges[kept++] = edges[at];
        edges[kept++] = edges[at + 1];
    }
    return kept / 2;
}

typedef struct {
    int64_t occurrences;
    int32_t start, end, tokens;
    uint32_t hash;
} entry;

struct te_word_counts {
    entry *entries;
    uint32_t *slots; /* open addressing, twice `capacity` of them: an entry's index plus one, or 0 */
    uint8_t *text;
    size_t count, capacity, bytes, text_capacity;
};

te_status te_word_counts_new(te_word_counts **counts) {
    *counts = te_calloc(1, sizeof **counts);
    return *counts ? TE_OK : TE_NO_MEMORY;
}

void te_word_counts_free(te_word_counts *counts) {
    if (!counts) return;
    free(counts->entries);
    free(counts->slots);
    free(counts->text);
    free(counts);
}

static uint32_t hash_of(const uint8_t *word, size_t size) {
    const uint64_t odd = 0x9E3779B97F4A7C15u;
    uint64_t hash = size, chunk;
    for (; size >= 8; word += 8, size -= 8) {
        memcpy(&chunk, word, 8);
        hash = (hash ^ chunk) * odd;
        hash ^= hash >> 32;
    }
    for (chunk = 0; size; size--) chunk = chunk << 8 | *word++;
    hash = (hash ^ chunk) * odd;
    return (uint32_t)((hash ^ hash >> 32) * odd >> 32);
}

/* Makes room for one more entry of `size` bytes. */
static te_status reserve(te_word_counts *counts, size_t size) {
    if (counts->bytes + size >= counts->text_capacity) {
        const size_t capacity = 2 * (counts->bytes + size) + 64;
        if (capacity > INT32_MAX) return TE_TOO_LARGE;
        uint8_t *text = te_realloc(counts->text, capacity);
        if (!text) return TE_NO_MEMORY;
        counts->text = text, counts->text_capacity = capacity;
    }
    if (counts->count < counts->capacity) return TE_OK;
    const size_t capacity = counts->capacity ? 4 * counts->capacity : 16, mask = 2 * capacity - 1;
    if (capacity > INT32_MAX / sizeof(entry)) return TE_TOO_LARGE;
    entry *entries = te_realloc(counts->entries, capacity * sizeof *entries);
    if (!entries) return TE_NO_MEMORY;
    counts->entries = entries;
    uint32_t *slots = te_calloc(2 * capacity, sizeof *slots);
    if (!slots) return TE_NO_MEMORY;
    for (size_t index = 0; index < counts->count; index++) {
        size_t slot = entries[index].hash & mask;
        while (slots[slot]) slot = (slot + 1) & mask;
        slots[slot] = (uint32_t)index + 1;
    }
    free(counts->slots);
    counts->slots = slots, counts->capacity = capacity;
    return TE_OK;
}

static te_status add(te_word_counts *counts, const uint8_t *word, int32_t size, int32_t tokens, int64_t occurrences) {
    const te_status status = reserve(counts, (size_t)size);
    if (status) return status;
    const uint32_t hash = hash_of(word, (size_t)size);
    const size_t mask = 2 * counts->capacity - 1;
    size_t slot = hash & mask;
    for (; counts->slots[slot]; slot = (slot + 1) & mask) {
        entry *known = &counts->entries[counts->slots[slot] - 1];
        if (known->hash == hash && known->tokens == tokens && known->end - known->start == size &&
            !memcmp(counts->text + known->start, word, (size_t)size)) {
            known->occurrences += occurrences;
            return TE_OK;
        }
    }
    const int32_t start = (int32_t)counts->bytes;
    memcpy(counts->text + start, word, (size_t)size);
    counts->bytes += (size_t)size;
    counts->entries[counts->count] = (entry){occurrences, start, start + size, tokens, hash};
    counts->slots[slot] = (uint32_t)++counts->count;
    return TE_OK;
}

te_status te_word_counts_measure(te_word_counts *counts, te_documents documents, const int32_t *edges, size_t words,
                                 te_pieces tokens, int32_t unknown, int32_t longest, size_t *whole) {
    size_t first = 0, document = 0, covered = 0;
    *whole = 0;
    for (size_t word = 0; word < words; word++) {
        int32_t start = edges[2 * word];
        const int32_t end = edges[2 * word + 1];
        while (first < tokens.count && tokens.ends[first] <= start) first++;
        if (first == tokens.count) break;
        size_t after = first + 1;
        if (after == tokens.count || tokens.starts[after] >= end) {
            covered += tokens.starts[first] <= start && tokens.ends[first] >= end && tokens.ids[first] != unknown;
        } else if (end - start <= longest) {
            while (after < tokens.count && tokens.starts[after] < end) after++;
            while (documents.offsets[document + 1] <= start) document++;
            if (start > documents.offsets[document] && documents.text[start - 1] == ' ') start--;
            const te_status status = add(counts, documents.text + start, end - start, (int32_t)(after - first), 1);
            if (status) return status;
        }
    }
    *whole = covered;
    return TE_OK;
}

te_status te_word_counts_add(te_word_counts *counts, const uint8_t *text, const int32_t *starts, const int32_t *ends,
                             const int32_t *tokens, const int64_t *occurrences, size_t count) {
    te_status status = TE_OK;
    for (size_t i = 0; i < count && !status; i++)
        status = add(counts, text + starts[i], ends[i] - starts[i], tokens[i], occurrences[i]);
    return status;
}

size_t te_word_counts_size(const te_word_counts *counts, size_t *bytes) {
    *bytes = counts->bytes;
    return counts->count;
}

void te_word_counts_list(const te_word_counts *counts, uint8_t *text, int32_t *starts, int32_t *ends, int32_t *tokens,
                         int64_t *occurrences) {
    if (counts->bytes) memcpy(text, counts->text, counts->bytes);
    for (size_t i = 0; i < counts->count; i++) {
        const entry *each = &counts->entries[i];
        starts[i] = each->start, ends[i] = each->end, tokens[i] = each->tokens, occurrences[i] = each->occurrences;
    }
}
