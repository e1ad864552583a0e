/* The tokens of pieces met before. Text repeats its words, so most pieces never reach the model.
 * Both tables have a fixed size, and forget old pieces to take new ones. */
#ifndef TE_CACHE_H
#define TE_CACHE_H

#include "explorer.h"
#include "util/platform.h"

enum {
    TE_WORD_BYTES = 15,
    TE_WORD_TOKENS = 4,
    TE_WORD_BITS = 16, /* of a line's number */
    TE_LONG_BYTES = 255,
    TE_LONG_SLOTS = 1 << 18,
    TE_ID_MASK = 0xFFFFFF
};

/* A piece of up to 15 bytes, padded with zeros, and its size in the last byte. */
typedef struct {
    uint64_t low, high;
} te_word_key;

/* A token is packed as its end within the piece above its 24-bit id. The first has the count in its top
 * four bits too, so that a hit is copied out without a loop. */
typedef struct {
    te_word_key key;
    uint32_t tokens[TE_WORD_TOKENS];
} te_word_entry;

_Static_assert(TE_MAX_TOKENS - 1 <= TE_ID_MASK, "an id fits the low 24 bits of a packed token");
_Static_assert(TE_WORD_BYTES < 16 && TE_WORD_TOKENS < 16, "a word's ends and its count take four bits each");
_Static_assert(TE_WORD_BYTES < sizeof(te_word_key), "a key keeps its last byte for the size");
_Static_assert(TE_LONG_BYTES < 256, "a long piece's ends take the top byte of a packed token");
_Static_assert(2 * sizeof(te_word_entry) == 64, "two entries fill a cache line");

typedef struct {
    te_word_entry *lines; /* two entries to a cache line; the second is the one that gets replaced */
    uint64_t *index;       /* the other pieces: 32 bits of hash above the place of a record */
    uint32_t *records;     /* each is size << 16 | count, the packed tokens, then the piece's bytes */
    size_t records_used;
    void *block;
} te_cache;

te_status te_cache_init(te_cache *cache);

/* `room` is how many bytes may be read at `piece`. A longer piece gets a key that no entry has. */
TE_INLINE te_word_key te_word_key_of(const uint8_t *piece, size_t size, size_t room) {
    static const uint8_t keep[32] = {255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255};
    uint8_t padded[16];
    size = size < 16 ? size : 16;
    if (!TE_LIKELY(room >= 16)) piece = memcpy(memset(padded, 0, 16), piece, size);
    return (te_word_key){te_load64(piece) & te_load64(keep + 16 - size),
                          (te_load64(piece + 8) & te_load64(keep + 24 - size)) | (uint64_t)size << 56};
}

TE_INLINE te_word_entry *te_word_line(const te_cache *cache, te_word_key key) {
    uint64_t hash = key.low * 0x9E3779B97F4A7C15u + key.high * 0xD6E8FEB86659FD93u;
    return cache->lines + 2 * (hash >> (64 - TE_WORD_BITS));
}

TE_INLINE bool te_word_holds(const te_word_entry *entry, te_word_key key) {
    return !((entry->key.low ^ key.low) | (entry->key.high ^ key.high));
}

uint64_t te_hash(const uint8_t *bytes, size_t size);

/* Looking in the long table takes three steps, so that a batch can wait for memory together: prefetch the
 * slot; prefetch the record that it points to, if any; and see whether that is the piece's. */
TE_INLINE uint64_t *te_long_slot(const te_cache *cache, uint64_t hash) { return cache->index + hash % TE_LONG_SLOTS; }

TE_INLINE const uint32_t *te_long_record(const te_cache *cache, uint64_t hash) {
    uint64_t slot = *te_long_slot(cache, hash);
    return cache->records + (slot >> 32 == hash >> 32 ? (uint32_t)slot : 0);
}

TE_INLINE bool te_long_holds(const uint32_t *record, const uint8_t *piece, size_t size) {
    return *record >> 16 == size && !memcmp(record + 1 + (*record & 0xFFFF), piece, size);
}

/* Copies eight tokens at a time, right or wrong, which is what TE_SLACK is for. */
TE_INLINE void te_long_emit(const uint32_t *record, size_t start, te_tokens *out) {
    size_t count = *record & 0xFFFF;
    for (size_t done = 0; done < count; done += TE_SLACK) {
        uint32_t tokens[TE_SLACK];
        int32_t *ids = out->ids + out->count + done, *ends = out->ends + out->count + done;
        memcpy(tokens, record + 1 + done, sizeof tokens);
        for (int i = 0; i < TE_SLACK; i++) ids[i] = (int32_t)(tokens[i] & TE_ID_MASK);
        for (int i = 0; i < TE_SLACK; i++) ends[i] = (int32_t)((uint32_t)start + (tokens[i] >> 24));
    }
    out->count += count;
}

/* Makes room for this many more pieces. Records stay where they are until the next call. */
void te_long_make_room(te_cache *cache, size_t pieces);

/* These remember the tokens from out->ids[first] on, none of them a gap, as the piece at `start`. */
void te_word_put(te_word_entry *line, te_word_key key, size_t start, const te_tokens *out, size_t first);
void te_long_put(te_cache *cache, uint64_t hash, const uint8_t *text, size_t start, size_t end,
                 const te_tokens *out, size_t first);

#endif
