#include "model/cache.h"

#include "util/table.h"

enum { RECORD_WORDS = (6 << 20) / 4, LARGEST_RECORD = 2 * TE_LONG_BYTES };

te_status te_cache_init(te_cache *cache) {
    size_t entries = (size_t)2 << TE_WORD_BITS;
    size_t size = entries * sizeof *cache->lines + TE_LONG_SLOTS * sizeof *cache->index + RECORD_WORDS * 4;
    cache->lines = te_table_new(size, &cache->block);
    if (!cache->lines) return TE_NO_MEMORY;
    cache->index = (uint64_t *)(cache->lines + entries);
    cache->records = (uint32_t *)(cache->index + TE_LONG_SLOTS);
    /* Any text reaches all over the two hashed tables. Mapping them now spares the first one the faults. */
    for (volatile char *at = (char *)cache->lines; at < (char *)cache->records; at += 4096) *at = 0;
    cache->records_used = 1; /* so that an empty slot points at a record of size 0 */
    return TE_OK;
}

TE_INLINE uint64_t stir(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9E3779B97F4A7C15u;
    return hash ^ hash >> 32;
}

/* The last load overlaps those before it, rather than loop over the bytes left. */
uint64_t te_hash(const uint8_t *bytes, size_t size) {
    uint64_t hash = size * 0xD6E8FEB86659FD93u, last = 0;
    if (size >= 8) {
        for (size_t at = 0; at + 8 < size; at += 8) hash = stir(hash, te_load64(bytes + at));
        last = te_load64(bytes + size - 8);
    } else if (size >= 4) {
        uint32_t head, tail;
        memcpy(&head, bytes, 4), memcpy(&tail, bytes + size - 4, 4);
        last = (uint64_t)head << 32 | tail;
    } else if (size) {
        last = (uint64_t)bytes[0] << 16 | (uint64_t)bytes[size / 2] << 8 | bytes[size - 1];
    }
    return stir(stir(hash, last), 0);
}

static void pack(uint32_t *packed, size_t start, const te_tokens *out, size_t first) {
    for (size_t i = first; i < out->count; i++)
        *packed++ = (uint32_t)((size_t)out->ends[i] - start) << 24 | (uint32_t)out->ids[i];
}

void te_word_put(te_word_entry *line, te_word_key key, size_t start, const te_tokens *out, size_t first) {
    te_word_entry *entry = line + (line->key.high && !te_word_holds(line, key));
    entry->key = key;
    pack(entry->tokens, start, out, first);
    entry->tokens[0] |= (uint32_t)(out->count - first) << 28;
}

void te_long_make_room(te_cache *cache, size_t pieces) {
    if (cache->records_used + pieces * LARGEST_RECORD <= RECORD_WORDS) return;
    memset(cache->index, 0, TE_LONG_SLOTS * sizeof *cache->index);
    cache->records_used = 1;
}

void te_long_put(te_cache *cache, uint64_t hash, const uint8_t *text, size_t start, size_t end,
                 const te_tokens *out, size_t first) {
    size_t size = end - start, count = out->count - first, words = 1 + count + (size + 3) / 4;
    uint32_t *record = cache->records + cache->records_used;
    *record = (uint32_t)(size << 16 | count);
    pack(record + 1, start, out, first);
    memcpy(record + 1 + count, text + start, size);
    *te_long_slot(cache, hash) = hash >> 32 << 32 | cache->records_used;
    cache->records_used += words;
}
