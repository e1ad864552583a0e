/* Plain BPE on many short stretches of text at once. */
#ifndef TE_SHORT_H
#define TE_SHORT_H

#include "explorer.h"
#include "util/platform.h"

enum { TE_BATCH = 1024, TE_PLACES = 64 };

/* The symbols sit at places 1 to 62 at most, between two guards that never merge. */
typedef struct {
    int32_t keys[TE_PLACES]; /* rank << 6 | place for the pair that starts there, so the least merges next */
    int32_t ids[TE_PLACES];
    uint8_t ends[TE_PLACES]; /* counted from the stretch's start */
    uint64_t alive;          /* the places that hold a symbol or a guard */
    uint64_t unranked;       /* the places whose first key has yet to be looked up */
    uint64_t pairs[2];       /* what the last merge made neighbours ... */
    const uint64_t *homes[2]; /* ... their buckets ... */
    uint8_t places[2];       /* ... and where they are */
    uint8_t guard;           /* the place of the last guard */
    int32_t next;            /* the least key */
    uint32_t last_rank;      /* of the last merge made, or TE_NO_RANK */
} te_short;

/* Fills in which characters may start as one symbol. */
void te_short_prepare(te_model *m);

/* Takes as much of text[start, end) as fits, and returns where it stopped. Each byte must have a token. */
size_t te_short_load(const te_model *m, const uint8_t *text, size_t start, size_t end, te_short *s);

/* Merges up to TE_BATCH loaded stretches. */
void te_short_merge(const te_model *m, te_short *stretches, size_t count);

/* The places of a merged stretch's tokens. */
TE_INLINE uint64_t te_short_tokens(const te_short *s) { return s->alive ^ 1 ^ (uint64_t)1 << s->guard; }

TE_INLINE void te_short_emit(const te_short *s, size_t start, te_tokens *out) {
    size_t count = out->count;
    for (uint64_t places = te_short_tokens(s); places; places &= places - 1, count++) {
        out->ids[count] = s->ids[te_lowest_bit(places)];
        out->ends[count] = (int32_t)(start + s->ends[te_lowest_bit(places)]);
    }
    out->count = count;
}

#endif
