/* The offsets of a batch against counting one at a time. */
#include "harness.h"

enum { MOST = 300 };

static void exercise(input *in) {
    uint8_t buffer[MOST];
    int32_t starts[MOST], limits[MOST], found[MOST];
    size_t size = draw(in, MOST), count = draw(in, 20), characters = 0;
    for (size_t at = 0; at < size; at++)
        if (((buffer[at] = (uint8_t)draw(in, 256)) & 0xC0) != 0x80) starts[characters++] = (int32_t)at;
    for (size_t i = 0; i < count; i++) limits[i] = (i ? limits[i - 1] : 0) + (int32_t)draw(in, 70);
    uint8_t *text = exactly(buffer, size);
    te_byte_offsets(text, size, limits, count, found);
    for (size_t i = 0; i < count; i++)
        CHECK(found[i] == ((size_t)limits[i] < characters ? starts[limits[i]] : (int32_t)size));

    int32_t *values = (void *)exactly((void *)starts, characters * sizeof *starts);
    te_counts_below(values, characters, limits, count, found);
    for (size_t i = 0, at = 0; i < count; i++) {
        for (; at < characters && starts[at] < limits[i]; at++) found[i]--;
        CHECK(found[i] == 0);
    }
    free(text), free(values);
}
