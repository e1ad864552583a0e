/* The vector scanner agrees with the portable one, and a safe cut changes no piece. */
#define ROUNDS 6000
#include "harness.h"

static const char *const FRAGMENTS[] = {
    "a", "word", "Word", "UP", "s", "ll", "RE", "'", "'s", "'T", "'ve", "'lL", " ", " ", "  ", "\t", "\n", "\r\n",
    "1", "23456", "/", ".", "(", "\x1c", "\x7f", "        ", /* the rest are not ASCII */
    "\xc3\xa9", "\xc5\xbf", "\xcc\x81", "\xc2\xa0", "\xe4\xb8\xad", "\xc2\xb2", "\xe2\x80\x94", "\xf0\x9f\xa6\xa9",
    "\xe3\x80\x87", "\xe2\xba\x80", "\xf0\x96\xbf\xb0" /* a number, a symbol and a mark that are Han */};
enum { ASCII_FRAGMENTS = 26, ALL_FRAGMENTS = sizeof FRAGMENTS / sizeof *FRAGMENTS, MOST = 3000 };

static void exercise(input *in) {
    te_pattern pattern = (te_pattern)draw(in, TE_PATTERN_COUNT);
    size_t wide = draw(in, 3), parts = draw(in, 300), size = 0;
    bool malformed = !draw(in, 8);
    uint8_t buffer[MOST];
    while (parts--) {
        const char *fragment = FRAGMENTS[draw(in, draw(in, 8) < wide * wide ? ALL_FRAGMENTS : ASCII_FRAGMENTS)];
        memcpy(buffer + size, fragment, strlen(fragment));
        size += strlen(fragment);
        if (malformed && !draw(in, 4)) buffer[size++] = (uint8_t)draw(in, 256);
    }
    uint8_t *text = exactly(buffer, size);
    int32_t ends[MOST + 64], other[MOST + 64];
    size_t count = te_scan(pattern, text, 0, size, ends, size + 64);
    CHECK(size ? (size_t)ends[count - 1] == size : count == 0);

    /* With room for one piece only, the vector scanner never runs. */
    for (size_t i = 0; i < count; i++) {
        int32_t from = i ? ends[i - 1] : 0, end;
        CHECK(te_scan(pattern, text, (size_t)from, size, &end, 1) == 1 && end == ends[i] && end > from);
    }

    size_t cut = te_safe_cut(pattern, text, draw(in, size + 1), size);
    size_t head = te_scan(pattern, text, 0, cut, other, cut + 64);
    size_t both = head + te_scan(pattern, text, cut, size, other + head, size - cut + 64);
    CHECK(malformed || (both == count && !memcmp(ends, other, count * sizeof *ends)));
    free(text);
}
