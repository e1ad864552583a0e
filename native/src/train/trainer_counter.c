/* Counting distinct pieces. */
#include <string.h>

#include "train/trainer.h"

enum {
    INLINE_BYTES = 8, /* a piece this short is its own key, so counting it touches nothing but its cell */
    BATCH = 64,       /* cells fetched ahead of their use */
    RARE = 1024       /* pieces are read out grouped by count up to this one */
};

typedef struct {
    uint64_t key; /* a short piece's bytes, or a long one's hash */
    int64_t count;
    uint32_t start;  /* of a long piece, in `blob` */
    uint32_t length; /* 0 in an empty cell */
} entry;

struct te_counter {
    entry *cells;
    size_t capacity, used, bytes;
    uint8_t *blob;
    size_t blob_size, blob_capacity;
};

static uint64_t mix(uint64_t value) {
    value = (value ^ value >> 32) * 0x9E3779B97F4A7C15u;
    return value ^ value >> 29;
}

/* `readable` is how many bytes may be read from `bytes`; it is at least `length`, which is not 0. */
static inline uint64_t key_of(const uint8_t *bytes, size_t length, size_t readable) {
    uint64_t key = 0;
    if (length > INLINE_BYTES) {
        for (size_t at = 0; at + 8 < length; at += 8) key = mix(key ^ te_load64(bytes + at));
        return mix(key + length) ^ te_load64(bytes + length - 8);
    }
    if (readable >= INLINE_BYTES) return te_load64(bytes) & UINT64_MAX >> 8 * (INLINE_BYTES - length);
    memcpy(&key, bytes, length);
    return key;
}

static size_t home(const te_counter *counter, uint64_t key) {
    return (size_t)(mix(key) * 0xD6E8FEB86659FD93u >> 32) & (counter->capacity - 1);
}

static const uint8_t *bytes_of(const te_counter *counter, const entry *cell) {
    return cell->length > INLINE_BYTES ? counter->blob + cell->start : (const uint8_t *)&cell->key;
}

/* The piece's cell, or the empty one where it would go. */
static inline entry *find(const te_counter *counter, uint64_t key, const uint8_t *bytes, size_t length) {
    for (size_t at = home(counter, key);; at = (at + 1) & (counter->capacity - 1)) {
        entry *cell = &counter->cells[at];
        if (cell->key == key && cell->length == length &&
            (length <= INLINE_BYTES || !memcmp(counter->blob + cell->start, bytes, length)))
            return cell;
        if (!cell->length) return cell;
    }
}

static te_status resize(te_counter *counter, size_t capacity) {
    entry *old = counter->cells, *cells = te_calloc(capacity, sizeof *cells);
    size_t old_capacity = counter->capacity;
    if (!cells) return TE_NO_MEMORY;
    counter->cells = cells;
    counter->capacity = capacity;
    for (size_t i = 0; i < old_capacity; i++)
        if (old[i].length) *find(counter, old[i].key, bytes_of(counter, &old[i]), old[i].length) = old[i];
    free(old);
    return TE_OK;
}

static te_status add_new(te_counter *counter, uint64_t key, const uint8_t *bytes, size_t length, int64_t count) {
    if (length > INT32_MAX - counter->bytes) return TE_TOO_LARGE;
    if (counter->used >= counter->capacity / 4 * 3 && resize(counter, counter->capacity * 2)) return TE_NO_MEMORY;
    entry added = {key, count, (uint32_t)counter->blob_size, (uint32_t)length};
    if (length > INLINE_BYTES) {
        uint8_t *blob = grown(counter->blob, &counter->blob_capacity, counter->blob_size + length, 1);
        if (!blob) return TE_NO_MEMORY;
        memcpy(blob + counter->blob_size, bytes, length);
        counter->blob = blob;
        counter->blob_size += length;
    }
    *find(counter, key, bytes, length) = added;
    counter->used++;
    counter->bytes += length;
    return TE_OK;
}

static inline te_status add(te_counter *counter, uint64_t key, const uint8_t *bytes, size_t length, int64_t count) {
    entry *cell = find(counter, key, bytes, length);
    if (!cell->length) return add_new(counter, key, bytes, length, count);
    cell->count += count;
    return TE_OK;
}

te_status te_counter_new(te_counter **counter) {
    *counter = te_calloc(1, sizeof **counter);
    if (*counter && resize(*counter, 64) == TE_OK) return TE_OK;
    free(*counter);
    *counter = NULL;
    return TE_NO_MEMORY;
}

void te_counter_free(te_counter *counter) {
    if (!counter) return;
    free(counter->cells);
    free(counter->blob);
    free(counter);
}

te_status te_counter_add(te_counter *counter, const uint8_t *text, size_t size, const te_pieces *pieces) {
    for (size_t next = 0; next < pieces->count;) {
        struct { uint64_t key; uint32_t start, length; } batch[BATCH];
        size_t filled = 0;
        for (; next < pieces->count && filled < BATCH; next++) {
            int32_t start = pieces->starts[next], end = pieces->ends[next];
            if (start < 0 || end < start || (size_t)end > size) return TE_BAD_ARGUMENT;
            if (pieces->ids[next] >= 0 || start == end) continue;
            batch[filled].start = (uint32_t)start;
            batch[filled].length = (uint32_t)(end - start);
            batch[filled].key = key_of(text + start, (size_t)(end - start), size - (size_t)start);
            te_prefetch(&counter->cells[home(counter, batch[filled].key)]);
            filled++;
        }
        for (size_t i = 0; i < filled; i++) {
            te_status status = add(counter, batch[i].key, text + batch[i].start, batch[i].length, 1);
            if (status) return status;
        }
    }
    return TE_OK;
}

te_status te_counter_absorb(te_counter *counter, const te_counter *other) {
    if (counter == other) return TE_BAD_ARGUMENT;
    te_status status = TE_OK;
    for (size_t i = 0; i < other->capacity && !status; i++) {
        /* A stride, since neighbouring cells of the other table would fill one end of this one first. */
        const entry *cell = &other->cells[i * 40503 & (other->capacity - 1)];
        te_prefetch(&other->cells[(i + 16) * 40503 & (other->capacity - 1)]);
        if (cell->length) status = add(counter, cell->key, bytes_of(other, cell), cell->length, cell->count);
    }
    return status;
}

te_status te_counter_insert(te_counter *counter, const uint8_t *bytes, size_t length) {
    return length ? add(counter, key_of(bytes, length, length), bytes, length, 1) : TE_OK;
}

bool te_counter_has(const te_counter *counter, const uint8_t *bytes, size_t length) {
    return length && find(counter, key_of(bytes, length, length), bytes, length)->length;
}

size_t te_counter_pieces(const te_counter *counter) { return counter->used; }

size_t te_counter_bytes(const te_counter *counter) { return counter->bytes; }

static size_t group_of(const entry *cell) { return cell->count < RARE ? (size_t)(RARE - cell->count) : 0; }

void te_counter_read(const te_counter *counter, uint8_t *text, int32_t *ends, int64_t *counts) {
    uint32_t piece_at[RARE + 1] = {0}, byte_at[RARE + 1] = {0};
    const entry *last = counter->cells + counter->capacity;
    for (const entry *cell = counter->cells; cell < last; cell++) {
        if (!cell->length) continue;
        piece_at[group_of(cell) + 1]++;
        byte_at[group_of(cell) + 1] += cell->length;
    }
    for (size_t group = 1; group <= RARE; group++) {
        piece_at[group] += piece_at[group - 1];
        byte_at[group] += byte_at[group - 1];
    }
    for (const entry *cell = counter->cells; cell < last; cell++) {
        if (!cell->length) continue;
        size_t group = group_of(cell);
        memcpy(text + byte_at[group], bytes_of(counter, cell), cell->length);
        byte_at[group] += cell->length;
        ends[piece_at[group]] = (int32_t)byte_at[group];
        counts[piece_at[group]++] = cell->count;
    }
}
