/* Where the documents of a batch lie, in its bytes and among its tokens. */
#include "explorer.h"
#include "util/platform.h"

/* A byte that starts a character is any but 10xxxxxx. */
static int64_t starts_in_eight(const uint8_t *bytes) {
    uint64_t word = te_load64(bytes);
    return (int64_t)(((~word >> 7 | word >> 6) & TE_EACH_BYTE(1)) * TE_EACH_BYTE(1) >> 56);
}

void te_byte_offsets(const uint8_t *text, size_t size, const int32_t *characters, size_t count, int32_t *bytes) {
    size_t at = 0;
    int64_t passed = 0; /* the characters that start before `at` */
    for (size_t i = 0; i < count; i++) {
        for (int64_t more; size - at >= 8 && passed + (more = starts_in_eight(text + at)) <= characters[i]; at += 8)
            passed += more;
        for (; at < size && passed + ((text[at] & 0xC0) != 0x80) <= characters[i]; at++)
            passed += (text[at] & 0xC0) != 0x80;
        bytes[i] = (int32_t)at;
    }
}

void te_counts_below(const int32_t *values, size_t value_count, const int32_t *limits, size_t count, int32_t *counts) {
    for (size_t i = 0, at = 0; i < count; i++) {
        size_t first = at;
        /* Counting 32 at a time has no branch that depends on a short document's length. */
        for (int32_t below = 32; below == 32 && value_count - at >= 32; at += (size_t)below) {
            below = 0;
            for (size_t j = 0; j < 32; j++) below += values[at + j] < limits[i];
        }
        while (at < value_count && values[at] < limits[i]) at++;
        counts[i] = (int32_t)(at - first);
    }
}
