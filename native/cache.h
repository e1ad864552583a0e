/* The tokens of pieces met before. Text repeats its words, so most pieces never reach the model.
 * Both tables have a fixed size, and forget old pieces to take new ones. */
#ifndef TE_CACHE_H
#define TE_CACHE_H

#include "explorer.h"
#include "platform.h"

enum {
    TE_SHORT_BYTES = 15,
    TE_SHORT_TOKENS = 4,
    TE_SHORT_BITS = 17, /* of a line's number */
    TE_LONG_BYTES = 255,
    TE_ID_MASK = 0xFFFFFF
};

/* A piece of up to 15 bytes, padded with zeros, and its size in the last byte. */
typedef struct {
    uint64_t low, high;
} te_short_key;

/* A token is packed as its end within the piece above its 24-bit id. The first has the count in its top
 * four bits too, so that a hit is copied out without a loop. */
typedef struct {
    te_short_key key;
    uint32_t tokens[TE_SHORT_TOKENS];
} te_short_entry;

typedef struct {
    te_short_entry *lines; /* two entries to a cache line; the second is the one that gets replaced */
    uint64_t *index;       /* the other pieces: 32 bits of hash above the place of a record */
    uint32_t *records;     /* each is size << 16 | count, the packed tokens, then the piece's bytes */
    size_t records_used;
    void *block;
} te_cache;

te_status te_cache_init(te_cache *cache);

/* `room` is how many bytes may be read at `piece`. */
TE_INLINE te_short_key te_short_key_of(const uint8_t *piece, size_t size, size_t room) {
    static const uint8_t keep[32] = {255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255};
    uint8_t padded[16];
    if (!TE_LIKELY(room >= 16)) piece = memcpy(memset(padded, 0, 16), piece, size);
    return (te_short_key){te_load64(piece) & te_load64(keep + 16 - size),
                          (te_load64(piece + 8) & te_load64(keep + 24 - size)) | (uint64_t)size << 56};
}

TE_INLINE te_short_entry *te_short_line(const te_cache *cache, te_short_key key) {
    uint64_t hash = (key.low ^ key.low >> 29) * 0x9E3779B97F4A7C15u + key.high * 0xD6E8FEB86659FD93u;
    return cache->lines + 2 * (hash >> (64 - TE_SHORT_BITS));
}

TE_INLINE bool te_short_holds(const te_short_entry *entry, te_short_key key) {
    return !((entry->key.low ^ key.low) | (entry->key.high ^ key.high));
}

uint64_t te_hash(const uint8_t *bytes, size_t size);

/* Appends the tokens of a piece from the long table, if it is there. */
bool te_long_get(const te_cache *cache, uint64_t hash, const uint8_t *text, size_t start, size_t end,
                 te_tokens *out);

/* These remember the tokens from out->ids[first] on, none of them a gap, as the piece at `start`. */
void te_short_put(te_short_entry *line, te_short_key key, size_t start, const te_tokens *out, size_t first);
void te_long_put(te_cache *cache, uint64_t hash, const uint8_t *text, size_t start, size_t end,
                 const te_tokens *out, size_t first);

#endif
