/* Bulk passes over vocabulary files. */
#include "explorer.h"

/* One more than each base64 digit's value; 0 for any other byte. */
static const uint8_t DIGITS[256] = {
    ['+'] = 63, ['/'] = 64,
    ['0'] = 53, 54, 55, 56, 57, 58, 59, 60, 61, 62,
    ['A'] = 1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26,
    ['a'] = 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 50, 51, 52,
};

static bool is_gap(uint8_t byte) { return byte == ' ' || byte == '\t'; }
static bool is_line_end(uint8_t byte) { return byte == '\n' || byte == '\r'; }

te_status te_read_ranks(const uint8_t *data, size_t size, uint8_t *blob, int32_t *offsets, int32_t *ranks,
                        size_t capacity, size_t *count, size_t *used) {
    size_t at = 0, filled = 0;
    *count = *used = 0;
    offsets[0] = 0;
    if (size > INT32_MAX) return TE_TOO_LARGE;
    for (;;) {
        while (at < size && (is_gap(data[at]) || is_line_end(data[at]))) at++;
        const size_t line = *used = at;
        if (at == size) return TE_OK;
        if (*count == capacity) return TE_FULL;

        uint32_t bits = 0;
        for (unsigned held = 0; at < size && DIGITS[data[at]]; at++) {
            bits = bits << 6 | (uint32_t)(DIGITS[data[at]] - 1);
            if ((held += 6) >= 8) blob[filled++] = (uint8_t)(bits >> (held -= 8));
        }
        const size_t digits = at - line;
        while (at < size && data[at] == '=') at++;
        /* Whisper's file spells an empty token "=", so padding may be in excess but never short. */
        if (digits % 4 == 1 || at - line < (digits + 3) / 4 * 4) return TE_BAD_VOCABULARY;
        if (at == size || !is_gap(data[at])) return TE_BAD_VOCABULARY;
        while (at < size && is_gap(data[at])) at++;

        const size_t number = at;
        int64_t rank = 0;
        for (; at < size && data[at] >= '0' && data[at] <= '9'; at++) {
            rank = rank * 10 + (data[at] - '0');
            if (rank > INT32_MAX) rank = INT32_MAX;
        }
        if (at == number) return TE_BAD_VOCABULARY;
        while (at < size && is_gap(data[at])) at++;
        if (at < size && !is_line_end(data[at])) return TE_BAD_VOCABULARY;

        ranks[*count] = (int32_t)rank;
        offsets[++*count] = (int32_t)filled;
    }
}

size_t te_read_strings(const uint8_t *data, size_t size, size_t wanted, int32_t *ends) {
    size_t at = 0, count = 0;
    while (count < wanted && size - at >= 8) {
        uint64_t length = 0;
        for (unsigned i = 0; i < 8; i++) length |= (uint64_t)data[at++] << (8 * i);
        if (length > size - at) break;
        at += (size_t)length;
        ends[count++] = (int32_t)at;
    }
    return count;
}

te_json_shape te_json_outline(const uint8_t *data, size_t size, int32_t *commas, size_t capacity) {
    te_json_shape shape = {0, 0, 0, false};
    size_t depth = 0;
    for (size_t at = 0; at < size; at++) {
        switch (data[at]) {
        case '"':
            for (at++; at < size && data[at] != '"'; at++) at += data[at] == '\\';
            if (at >= size) return shape;
            break;
        case '[':
        case '{':
            shape.values++;
            if (++depth > shape.depth) shape.depth = depth;
            break;
        case ']':
        case '}':
            depth -= depth > 0;
            break;
        case ',':
            shape.values++;
            if (depth == 1 && shape.members++ < capacity) commas[shape.members - 1] = (int32_t)at;
            break;
        default:
            break;
        }
    }
    shape.closed = depth == 0;
    return shape;
}
