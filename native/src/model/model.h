/* The inside of a model and of an encoder, shared by the algorithms. */
#ifndef TE_MODEL_INSIDE_H
#define TE_MODEL_INSIDE_H

#include "util/alloc.h"
#include "model/cache.h"
#include "explorer.h"
#include "model/pairs.h"
#include "model/short.h"
#include "model/trie.h"

/* A character of two or three bytes that BPE joins into one token, and the rank at which that is complete. */
typedef struct {
    int32_t id;
    uint32_t rank; /* 0 if there is no such token; otherwise one more than the rank */
} te_whole_char;

struct te_model {
    te_model_spec spec; /* its arrays are the model's own copies */
    te_node *trie;      /* WordPiece and Unigram: all tokens. BPE: the added ones, which never merge; or NULL */
    size_t longest;     /* the size of the trie's longest token */
    int32_t inner_root; /* the trie's node after the prefix, or -1 */

    /* The rest is BPE's. */
    uint32_t *spellings; /* open addressing: 11 bits of hash above id + 1 */
    size_t spelling_mask;
    int32_t byte_ids[256]; /* -1 where a byte has no token */
    te_pairs pairs;
    void *pairs_block;
    int32_t *left, *right, *result; /* by rank */
    size_t merge_count;
    int32_t *ranks;     /* by id, as te_merges gives them */
    uint32_t *priority; /* by rank, the lowest rank of equal score; NULL if there are no scores */

    bool cuts_at_marker;      /* a piece may be cut before a "▁" ... */
    bool joins_marker[256];   /* ... unless it follows one of these bytes, as it does within some token */
    bool plain;               /* bytes and ranks are all there is to it, so short.c and bpe_plain.c apply */
    bool all_bytes;           /* every byte has a token */
    bool *is_whole;           /* by id: a piece that spells the token is encoded as that token */
    uint32_t *byte_pairs;     /* plain: the rank of two single bytes, by first << 8 | second */
    te_whole_char *chars;     /* plain: by code point, below U+10000 */
    uint32_t *partial_merges; /* plain: by the two bytes it joins, the lowest rank that takes part of a character */
};

/* Memory that only grows. */
typedef struct {
    void *data;
    size_t size;
} te_buffer;

struct te_encoder {
    const te_model *model;
    te_cache cache;
    te_buffer nodes, queue, spelling, stretches;
    double sampling;
    uint64_t random;
};

/* Room for `count` items, keeping what is there; NULL if there is no memory. */
void *te_reserve(te_buffer *buffer, size_t count, size_t item_size);

TE_INLINE const uint8_t *te_token(const te_model *m, int32_t id) { return m->spec.blob + m->spec.offsets[id]; }

TE_INLINE size_t te_token_size(const te_model *m, int32_t id) {
    return (size_t)(m->spec.offsets[id + 1] - m->spec.offsets[id]);
}

TE_INLINE bool te_matchable(const te_model *m, int32_t id) {
    uint8_t kind = m->spec.kinds[id];
    return te_token_size(m, id) && (kind == TE_KIND_NORMAL || kind == TE_KIND_ADDED || kind == TE_KIND_UNUSED);
}

/* The size of the character at text[at], which never reaches past `end`. */
TE_INLINE size_t te_char_size(const uint8_t *text, size_t at, size_t end) {
    size_t size = text[at] < 0xC0 ? 1 : text[at] < 0xE0 ? 2 : text[at] < 0xF0 ? 3 : 4;
    return size < end - at ? size : end - at;
}

TE_INLINE void te_emit(te_tokens *out, int32_t id, size_t end) {
    out->gaps += id == TE_GAP;
    out->ids[out->count] = id;
    out->ends[out->count++] = (int32_t)end;
}

/* Whether each of these bytes has a fallback token. */
TE_INLINE bool te_falls_back(const te_model *m, const uint8_t *bytes, size_t size) {
    if (!m->spec.byte_fallback) return false;
    while (size && m->spec.byte_fallback[bytes[size - 1]] >= 0) size--;
    return !size;
}

/* Whether the model is plain, and has a token for each of these bytes. */
TE_INLINE bool te_is_plain(const te_model *m, const uint8_t *text, size_t start, size_t end) {
    while (m->plain && !m->all_bytes && start < end && m->byte_ids[text[start]] >= 0) start++;
    return m->plain && (m->all_bytes || start == end);
}

TE_INLINE uint32_t *te_spelling_home(const te_model *m, uint64_t hash) { return m->spellings + (hash & m->spelling_mask); }

TE_INLINE uint32_t te_spelling_tag(uint64_t hash) { return (uint32_t)(hash >> 32) >> TE_ID_BITS << TE_ID_BITS; }

/* The first token whose spelling may have this hash; -1 only if none has. */
TE_INLINE int32_t te_likely_token(const te_model *m, uint64_t hash) {
    for (uint32_t tag = te_spelling_tag(hash), slot; (slot = *te_spelling_home(m, hash)); hash++)
        if (!((slot ^ tag) >> TE_ID_BITS)) return (int32_t)(slot ^ tag) - 1;
    return -1;
}

/* Uniform in [0, 1), by SplitMix64. */
TE_INLINE double te_random(te_encoder *e) {
    uint64_t z = e->random += 0x9E3779B97F4A7C15u;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9u;
    z = (z ^ z >> 27) * 0x94D049BB133111EBu;
    return (double)((z ^ z >> 31) >> 11) / 9007199254740992.0;
}

/* BPE only: the matchable token with this spelling, or -1; and the same if the piece is encoded as it. */
int32_t te_find_token(const te_model *m, const uint8_t *bytes, size_t size);
int32_t te_whole_token(const te_model *m, const uint8_t *bytes, size_t size, uint64_t hash);

te_status te_bpe_prepare(te_model *m, const te_model_spec *given);

/* Each of these appends tokens that tile text[start, end), which is not empty. */
te_status te_bpe(te_encoder *e, const uint8_t *text, size_t start, size_t end, te_tokens *out);
te_status te_wordpiece(te_encoder *e, const uint8_t *text, size_t start, size_t end, te_tokens *out);
te_status te_unigram(te_encoder *e, const uint8_t *text, size_t start, size_t end, te_tokens *out);
/* Merges alone, with no whole-piece lookup: for any model and size; and the same, faster where it is plain. */
te_status te_bpe_merge(te_encoder *e, const uint8_t *text, size_t start, size_t end, te_tokens *out);
te_status te_bpe_plain(te_encoder *e, const uint8_t *text, size_t start, size_t end, te_tokens *out);

/* What merging a token's own text leaves: one id, or two, or (both -1) more. */
typedef struct {
    int32_t ids[2];
    uint32_t last_rank; /* of the last merge made, or TE_NO_RANK */
} te_parts;

te_status te_bpe_parts(te_encoder *e, int32_t id, te_parts *parts);

/* Frees those of an encoder's buffers that are larger than this. */
void te_release(te_encoder *e, size_t larger_than);

#endif
