/* The bulk passes over vocabulary files stay inside their buffers, whatever the bytes. */
#include "harness.h"

static const char *const FRAGMENTS[] = {"YQ== 0\n", "YWI= 17\r\n", "YWJj", " ", "\n", "=", "99999999999", "{", "}",
                                        "[",        "]",           ",",    "\"", "\\", "\x02\0\0\0\0\0\0\0ab"};
enum { KINDS = sizeof FRAGMENTS / sizeof *FRAGMENTS, MOST = 2000 };

static size_t draw_file(input *in, uint8_t *file) {
    size_t size = 0, usual = draw(in, 2) ? draw(in, 2) : KINDS - 1;
    for (size_t parts = draw(in, 100); parts--;) {
        size_t kind = draw(in, 8) ? usual : draw(in, KINDS + 1);
        size_t length = kind == KINDS ? 1 : kind == KINDS - 1 ? 10 : strlen(FRAGMENTS[kind]);
        if (kind == KINDS) file[size] = (uint8_t)draw(in, 256);
        else memcpy(file + size, FRAGMENTS[kind], length);
        size += length;
    }
    return size - draw(in, size < 12 ? size : 12);
}

static void exercise(input *in) {
    static uint8_t buffer[MOST];
    static int32_t room[MOST];
    size_t size = draw_file(in, buffer), capacity = draw(in, 120), count, used;
    uint8_t *file = exactly(buffer, size), *blob = exactly(buffer, size);
    int32_t *offsets = exactly(room, (capacity + 1) * sizeof *room), *numbers = exactly(room, capacity * sizeof *room);

    te_status status = te_read_ranks(file, size, blob, offsets, numbers, capacity, &count, &used);
    CHECK(used <= size && (status || used == size));
    for (size_t i = 0; !status && i < count; i++)
        CHECK(numbers[i] >= 0 && offsets[i] <= offsets[i + 1] && (size_t)offsets[i + 1] <= size);

    count = te_read_strings(file, size, capacity, numbers);
    for (size_t i = 0; i < count; i++) CHECK(numbers[i] >= (i ? numbers[i - 1] : 0) + 8 && (size_t)numbers[i] <= size);

    te_json_shape shape = te_json_outline(file, size, numbers, capacity);
    for (size_t i = 0; i < shape.members && i < capacity; i++) CHECK(file[numbers[i]] == ',');
    free(file), free(blob), free(offsets), free(numbers);
}
