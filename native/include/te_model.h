/* Models: from pieces to tokens. Part of explorer.h. */
#ifndef TE_PUBLIC_MODEL_H
#define TE_PUBLIC_MODEL_H

#include <te_split.h>
#include <te_text.h>

enum {
    TE_MAX_TOKENS = 2000000, /* two ids and a rank share 64 bits */
    TE_MAX_MERGES = 4000000,
    TE_GAP = -1, /* in place of an id: text that no token stands for */
    TE_SLACK = 8 /* entries past the last token that te_encode may scribble on */
};

typedef enum { TE_BPE, TE_WORDPIECE, TE_UNIGRAM } te_algorithm;

/* Text can match only normal, added and unused tokens. */
typedef enum {
    TE_KIND_ABSENT,
    TE_KIND_NORMAL,
    TE_KIND_UNKNOWN,
    TE_KIND_SPECIAL,
    TE_KIND_ADDED,
    TE_KIND_UNUSED,
    TE_KIND_BYTE
} te_kind;

typedef struct {
    te_algorithm algorithm;

    /* Token i is blob[offsets[i], offsets[i + 1]). */
    const uint8_t *blob;
    size_t blob_size;
    const int32_t *offsets;
    const uint8_t *kinds;
    size_t token_count;
    const double *scores; /* by id. Unigram needs them; in BPE, merges of equal score go leftmost first */

    /* A character without a token becomes its bytes' tokens, or else `unknown`, or else a gap. */
    const int32_t *byte_fallback; /* 256 ids, -1 where there is none; or NULL */
    int32_t unknown;              /* or -1 */
    bool fuse_unknown;            /* BPE: one unknown for a run of such characters */
    bool byte_level;              /* start from bytes, not characters */
    bool sentencepiece;           /* its rules for added and unused tokens, and its float32 sums */

    const uint8_t *prefix, *suffix; /* on every symbol but the first of a piece; on the last */
    size_t prefix_size, suffix_size;

    /* BPE. Merges are listed by rank, and a repeated pair takes its last. If `left` is NULL, any two
     * neighbours that spell a token may merge, `result` lists those tokens by priority, and the merges that
     * this comes to are recovered. */
    const int32_t *left, *right, *result;
    size_t merge_count;
    bool whole_piece;     /* a piece that is a token is that token, whatever the merges would do.
                           * In WordPiece, any other piece is unknown: that is WordLevel */
    bool suffix_apart;    /* the suffix starts as a symbol of its own */
    bool all_occurrences; /* merge a pair everywhere before looking at the pairs which that creates */

    int32_t max_chars; /* WordPiece: a longer piece is unknown */
    double unknown_score; /* Unigram */
} te_model_spec;

typedef struct te_model te_model;

/* Copies and validates the whole spec, so that nothing later has to. */
te_status te_model_new(const te_model_spec *spec, te_model **model);
void te_model_free(te_model *model);

/* A BPE model's merges by rank, listed or recovered; and, by id, the rank of the merge that completes each
 * token when its own text is encoded, or -1 (always, in a model with a prefix or suffix). */
size_t te_merge_count(const te_model *model);
void te_merges(const te_model *model, int32_t *left, int32_t *right, int32_t *result, int32_t *ranks);

/* The rank at which two tokens merge, or -1. */
int32_t te_merge_rank(const te_model *model, int32_t left, int32_t right);

/* Working memory and a bounded cache of pieces, for one thread and one model, which must outlive it. */
typedef struct te_encoder te_encoder;

te_status te_encoder_new(const te_model *model, te_encoder **encoder);
void te_encoder_free(te_encoder *encoder);

typedef struct {
    te_pattern pattern; /* cuts the pieces further */
    double sampling;    /* if over 0: BPE's dropout probability, or the alpha that Unigram samples with */
    uint64_t seed;      /* a piece's draws depend on this and on its offset alone */
} te_options;

/* Entry i covers the text from where entry i - 1 ended up to ends[i]. */
typedef struct {
    int32_t *ids, *ends;
    size_t capacity, count;
    size_t gaps; /* how many of the ids are TE_GAP */
} te_tokens;

/* Encode the pieces, which lie in text[from, to), so that `tokens` tiles that range.
 * The capacity must be at least (to - from) + pieces->count + TE_SLACK, and with `suffix_apart` and a
 * pattern another (to - from). */
te_status te_encode(te_encoder *encoder, const uint8_t *text, size_t from, size_t to, const te_pieces *pieces,
                    const te_options *options, te_tokens *tokens);

/* Encode a whole text with no options, in the one call that a short text can afford. Returns the count n, having
 * written n ids and then the n + 1 offsets round them; `packed` needs room for 2 * (size + TE_SLACK + 1) + 1.
 * Returns -1 if the text holds one of `added` or would have a gap, or on any failure: te_encode tells more. */
int32_t te_encode_short(te_encoder *encoder, const te_literals *added, te_pattern pattern, const uint8_t *text,
                        int32_t size, int32_t *packed);

/* The tokens that are not gaps, with their spans. Token i lies from bounds[i] to bounds[i + 1]. The outputs
 * need room for one more than are kept. */
void te_drop_gaps(const int32_t *ids, const int32_t *bounds, size_t count, int32_t *kept, int32_t *starts,
                  int32_t *ends);

/* How BPE gets from a piece's base symbols to its tokens. Each array needs room for size + 1 entries. */
typedef struct {
    int32_t *ids, *ends; /* the base symbols */
    size_t symbol_count;
    int32_t *left, *right, *ranks; /* the steps: each half's first base symbol, and the merge */
    size_t step_count;
    int32_t looked_up; /* the token that whole-piece lookup gives instead, or -1 */
} te_trace;

te_status te_trace_piece(te_encoder *encoder, const uint8_t *piece, size_t size, te_trace *trace);

/* The WordPiece or Unigram tokens that fit at piece[start], shortest first. Returns how many; the arrays
 * need room for size - start. */
size_t te_tokens_at(const te_model *model, const uint8_t *piece, size_t start, size_t size, int32_t *ids,
                  int32_t *ends);

#endif
