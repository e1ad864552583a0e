/* How long a text is under WordPiece at every size of a growing vocabulary.
 *
 * WordPiece takes the longest match, so the merges that made its tokens do not give the length. But a word splits
 * differently only once a token arrives that is longer than one it took. Each word is split once for each such token.
 */
#include "model/trie.h"
#include "train/store.h"

#define NEVER INT32_MAX

static te_status build_trie(const te_growing_wordpiece *v, te_node **trie) {
    te_key *keys = te_malloc((v->token_count + 1) * sizeof *keys);
    if (!keys) return TE_NO_MEMORY;
    size_t count = 0;
    te_status status = TE_OK;
    for (size_t id = 0; id < v->token_count && !status; id++) {
        int32_t from = v->offsets[id], to = v->offsets[id + 1];
        if (from < 0 || to < from) status = TE_BAD_VOCABULARY;
        else if (to > from) keys[count++] = (te_key){v->blob + from, to - from, (int32_t)id};
    }
    if (!status) status = te_trie_new(keys, count, trie);
    free(keys);
    return status;
}

/* The word's tokens when only the ids below `known` exist. `*next` becomes the first id that changes its split. */
static int64_t split(const te_node *trie, int32_t inner, const uint8_t *word, size_t size, int32_t known,
                     int32_t *next) {
    int64_t length = 0;
    *next = NEVER;
    for (size_t start = 0, end = 0; start < size; start = end, length++) {
        int32_t node = start ? inner : 0, longer = NEVER;
        for (size_t at = start; node >= 0 && at < size && (node = te_trie_step(trie, node, word[at++])) >= 0;) {
            int32_t id = trie[node].id;
            if (id >= 0 && id < known) end = at, longer = NEVER;
            else if (id >= 0 && id < longer) longer = id;
        }
        if (longer < *next) *next = longer;
        if (end == start) return 1; /* the whole word is unknown */
    }
    return length;
}

static bool too_long(const uint8_t *word, size_t size, int32_t max_chars) {
    int64_t characters = 0;
    for (size_t at = 0; at < size; at++) characters += (word[at] & 0xC0) != 0x80;
    return characters > max_chars;
}

te_status te_wordpiece_lengths(const te_growing_wordpiece *v, const uint8_t *text, const int32_t *ends,
                               const int64_t *counts, size_t word_count, int64_t *lengths) {
    if (v->first_new > v->token_count || v->token_count >= NEVER) return TE_BAD_ARGUMENT;
    int64_t volume = 0;
    for (size_t i = 0; i < word_count; i++) {
        int32_t start = i ? ends[i - 1] : 0;
        if (ends[i] <= start || counts[i] < 0) return TE_BAD_ARGUMENT;
        if (counts[i] > (INT64_MAX / 4 - volume) / (ends[i] - start)) return TE_TOO_LARGE;
        volume += counts[i] * (ends[i] - start);
    }
    te_node *trie;
    te_status status = build_trie(v, &trie);
    if (status) return status;
    int32_t inner = 0; /* where the tokens that continue a word start */
    for (size_t i = 0; i < v->prefix_size && inner >= 0; i++) inner = te_trie_step(trie, inner, v->prefix[i]);

    size_t steps = v->token_count - v->first_new;
    memset(lengths, 0, (steps + 1) * sizeof *lengths); /* changes at first, summed at the end */
    for (size_t i = 0; i < word_count; i++) {
        const uint8_t *word = text + (i ? ends[i - 1] : 0);
        size_t size = (size_t)(text + ends[i] - word);
        if (too_long(word, size, v->max_chars)) {
            lengths[0] += counts[i];
            continue;
        }
        int64_t before = 0;
        for (int32_t known = (int32_t)v->first_new, next;; known = next + 1) {
            int64_t length = split(trie, inner, word, size, known, &next);
            lengths[(size_t)known - v->first_new] += counts[i] * (length - before);
            before = length;
            if (next == NEVER) break;
        }
    }
    for (size_t step = 1; step <= steps; step++) lengths[step] += lengths[step - 1];
    free(trie);
    return TE_OK;
}
