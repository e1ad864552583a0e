/* Words lie inside their documents, whatever the bytes, and counting them loses none. */
#include "harness.h"

static const char *const FRAGMENTS[] = {"a", "low", " ", "7", "\xC3\xA9", "\xCC\x81", "\xE2\x80\x8D", "\xF0\x9F\x99\x82"};
enum { KINDS = sizeof FRAGMENTS / sizeof *FRAGMENTS, MOST = 1000 };

/* Lists `counts`, adds that to it again, and checks that this doubles every entry and makes no new one. */
static void check_doubling(te_word_counts *counts, int64_t expected) {
    static int32_t starts[MOST], ends[MOST], tokens[MOST];
    static int64_t occurrences[MOST];
    static uint8_t text[2 * MOST];
    size_t bytes, count = te_word_counts_size(counts, &bytes);
    te_word_counts_list(counts, text, starts, ends, tokens, occurrences);
    if (!succeeded(te_word_counts_add(counts, text, starts, ends, tokens, occurrences, count))) return;
    CHECK(te_word_counts_size(counts, &bytes) == count);
    te_word_counts_list(counts, text, starts, ends, tokens, occurrences);
    int64_t total = 0;
    for (size_t i = 0; i < count; i++) total += occurrences[i];
    CHECK(total == 2 * expected);
}

static void exercise(input *in) {
    static uint8_t buffer[MOST];
    static int32_t offsets[MOST], room[2 * MOST], bounds[MOST + 1], ids[MOST];
    size_t size = 0, count = 0;
    for (size_t parts = draw(in, 200); parts--;) {
        size_t kind = draw(in, KINDS + 1), length = kind == KINDS ? 1 : strlen(FRAGMENTS[kind]);
        if (kind == KINDS) buffer[size] = (uint8_t)draw(in, 256);
        else memcpy(buffer + size, FRAGMENTS[kind], length);
        size += length;
        if (!draw(in, 6)) offsets[++count] = (int32_t)size;
    }
    offsets[++count] = (int32_t)size;
    uint8_t *text = exactly(buffer, size);
    int32_t *edges = exactly(room, (size + count + 1) * sizeof *room);
    const te_documents documents = {text, offsets, count};
    size_t words = te_find_words(documents, edges), document = 0, single = 0, whole;
    for (size_t i = 0; i < words; i++) {
        while (offsets[document + 1] <= edges[2 * i]) document++;
        CHECK(edges[2 * i] < edges[2 * i + 1] && edges[2 * i + 1] <= offsets[document + 1]);
        single += edges[2 * i + 1] - edges[2 * i] == 1;
    }

    for (size_t i = 0; i <= size; i++) bounds[i] = (int32_t)i;
    const te_pieces bytes = {bounds, bounds + 1, ids, size};
    te_word_counts *counts = NULL;
    if (succeeded(te_word_counts_new(&counts)) &&
        succeeded(te_word_counts_measure(counts, documents, edges, words, bytes, -1, MOST, &whole))) {
        CHECK(whole == single);
        check_doubling(counts, (int64_t)(words - single));
    }
    te_word_counts_free(counts);
    free(text), free(edges);
}
