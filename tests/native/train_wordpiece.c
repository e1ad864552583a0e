/* WordPiece's length at every size, against splitting each word afresh at each size. */
#include "harness.h"

enum { MOST_TOKENS = 30, MOST_WORDS = 12, LONGEST_WORD = 9, LONGEST_TOKEN = 5 };

static bool has(const te_growing_wordpiece *v, size_t known, const uint8_t *bytes, size_t size, bool inner) {
    size_t skip = inner ? v->prefix_size : 0;
    for (size_t id = 0; id < known; id++) {
        const uint8_t *token = v->blob + v->offsets[id];
        if ((size_t)(v->offsets[id + 1] - v->offsets[id]) == skip + size && !memcmp(token, v->prefix, skip) &&
            !memcmp(token + skip, bytes, size))
            return true;
    }
    return false;
}

static int64_t plain_length(const te_growing_wordpiece *v, size_t known, const uint8_t *word, size_t size) {
    if (size > (size_t)v->max_chars) return 1;
    int64_t length = 0;
    for (size_t at = 0, taken; at < size; at += taken, length++) {
        for (taken = size - at; taken && !has(v, known, word + at, taken, at > 0);) taken--;
        if (!taken) return 1;
    }
    return length;
}

static void exercise(input *in) {
    uint8_t blob[MOST_TOKENS * LONGEST_TOKEN], text[MOST_WORDS * LONGEST_WORD];
    int32_t offsets[MOST_TOKENS + 1] = {0}, ends[MOST_WORDS];
    int64_t counts[MOST_WORDS], lengths[MOST_TOKENS + 1];
    te_growing_wordpiece v = {blob, offsets, 0, 0, (const uint8_t *)"#", 0, 0};
    v.prefix_size = draw(in, 2);
    v.max_chars = (int32_t)draw(in, 2 * LONGEST_WORD);
    for (size_t tries = draw(in, MOST_TOKENS + 1); tries--;) {
        uint8_t *token = blob + offsets[v.token_count];
        size_t size = 0;
        if (draw(in, 2)) token[size++] = '#';
        for (size_t letters = draw(in, LONGEST_TOKEN); letters--;) token[size++] = (uint8_t)('a' + draw(in, 2));
        if (size && has(&v, v.token_count, token, size, false)) continue;
        offsets[v.token_count + 1] = offsets[v.token_count] + (int32_t)size;
        v.token_count++;
    }
    v.first_new = draw(in, v.token_count + 1);
    size_t words = draw(in, MOST_WORDS + 1), size = 0;
    for (size_t i = 0; i < words; i++) {
        for (size_t letters = 1 + draw(in, LONGEST_WORD); letters--;) text[size++] = (uint8_t)('a' + draw(in, 2));
        ends[i] = (int32_t)size;
        counts[i] = (int64_t)draw(in, 5);
    }
    uint8_t *exact = exactly(text, size);
    te_status status = te_wordpiece_lengths(&v, exact, ends, counts, words, lengths);
    free(exact);
    if (!succeeded(status)) return;
    for (size_t known = v.first_new; known <= v.token_count; known++) {
        int64_t expected = 0;
        for (size_t i = 0, start = 0; i < words; start = (size_t)ends[i++])
            expected += counts[i] * plain_length(&v, known, text + start, (size_t)ends[i] - start);
        CHECK(lengths[known - v.first_new] == expected);
    }
}
