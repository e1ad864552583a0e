/* Learning vocabularies. Part of explorer.h. */
#ifndef TE_PUBLIC_TRAIN_H
#define TE_PUBLIC_TRAIN_H

#include <te_base.h>

/* How often each distinct piece occurs. Its memory follows the distinct pieces, not the text. */
typedef struct te_counter te_counter;

te_status te_counter_new(te_counter **counter);
void te_counter_free(te_counter *counter);

/* Count the pieces of text[0, size), passing over added tokens and empty pieces. */
te_status te_counter_add(te_counter *counter, const uint8_t *text, size_t size, const te_pieces *pieces);

/* Add the counts of another counter, so that each thread can count by itself. */
te_status te_counter_absorb(te_counter *counter, const te_counter *other);

/* The number of distinct pieces, and their bytes in all. */
size_t te_counter_pieces(const te_counter *counter);
size_t te_counter_bytes(const te_counter *counter);

/* Write the distinct pieces end to end. Rare pieces of equal count stand together, as the trainer likes them. */
void te_counter_read(const te_counter *counter, uint8_t *text, int32_t *ends, int64_t *counts);

/* A trainer measures up to three texts, which shows how well what it learns carries over. */
enum { TE_TRAINER_TEXTS = 3 };

/* Pieces of one text. Piece i is symbols[ends[i - 1], ends[i]). A symbol is a token's id, or negative for one that
 * is never part of a longer token. */
typedef struct {
    int32_t text;
    const int32_t *symbols, *ends;
    const int64_t *counts;  /* how often each piece occurs in the text; this is what is measured */
    const int64_t *weights; /* how often it counts in learning; NULL for not at all */
    size_t piece_count;
} te_batch;

/* Each starting token may have a group, such as its script. A new token never holds two different groups. Group 0
 * goes with any other, and a token of a negative group goes with none. */

/* Merges the best pair of neighbours, again and again. Overlaps count: "aaa" holds (a, a) twice.
 * A pair that would spell a token that exists is passed over, so every merge makes exactly one new token. */
typedef struct te_trainer te_trainer;

typedef enum {
    TE_TIE_SMALLEST_IDS = 0,  /* the smallest (left id, right id), as in tokenizers' BpeTrainer */
    TE_TIE_GREATEST_SPELLING, /* the greatest (left, right) by code point, as in subword-nmt */
    TE_TIE_SHORTEST           /* the shortest result, then the first by its bytes, as in SentencePiece */
} te_tie_rule;

typedef struct {
    const uint8_t *blob; /* the starting vocabulary: token i is blob[offsets[i], offsets[i + 1]) */
    const int32_t *offsets;
    const int32_t *lengths; /* of each token, in whatever unit `max_length` counts */
    size_t token_count;
    int32_t prefix_size; /* bytes dropped from the start of a merge's right half, such as "##" */
    int32_t max_length;  /* no new token is longer; 0 for no limit */
    int64_t min_count;   /* no rarer pair is merged; at least 1 */
    te_tie_rule tie_rule;
    const int32_t *groups; /* of each token, or NULL */
    /* The best pair is the most frequent. With this, it is the one with the highest positive
     * count(ab) * log(count(ab) * total / (count(a) * count(b))), and the tie rule must be the first. */
    bool by_likelihood;
} te_trainer_settings;

typedef struct {
    int64_t count;                   /* of the pair, weighted, just before the merge */
    double score;                    /* what it was chosen by: that count, or the gain in likelihood */
    int64_t saved[TE_TRAINER_TEXTS]; /* how many tokens shorter each text became */
    int32_t left, right;             /* the result takes the next free id */
    int32_t rival_left, rival_right; /* the next pair in line if its score was the same; otherwise -1 */
} te_learned;

te_status te_trainer_new(const te_trainer_settings *settings, te_trainer **trainer);
void te_trainer_free(te_trainer *trainer);

/* Give one of the texts more pieces, before the first merge. */
te_status te_trainer_add(te_trainer *trainer, const te_batch *batch);

/* Learn up to `wanted` more merges. `*done` is smaller only if the pairs ran out or the call failed; after a
 * failure, the merges written are good, and every later call fails in the same way. */
te_status te_trainer_merge(te_trainer *trainer, te_learned *merges, size_t wanted, size_t *done);

/* A WordPiece vocabulary that grows by one token at a time, in the order of the ids. */
typedef struct {
    const uint8_t *blob; /* token i is blob[offsets[i], offsets[i + 1]) */
    const int32_t *offsets;
    size_t token_count, first_new;
    const uint8_t *prefix; /* such as "##" */
    size_t prefix_size;
    int32_t max_chars; /* a longer word is one unknown token */
} te_growing_wordpiece;

/* lengths[k] becomes the number of tokens in the words when the vocabulary has its first k new tokens, for k from 0
 * to token_count - first_new. Word i is text[ends[i - 1], ends[i]), and occurs counts[i] times. */
te_status te_wordpiece_lengths(const te_growing_wordpiece *vocabulary, const uint8_t *text, const int32_t *ends,
                               const int64_t *counts, size_t word_count, int64_t *lengths);

/* Learns a Unigram vocabulary: it starts from many candidate tokens, estimates their probabilities, and prunes.
 *
 * Give it the texts, then call te_unigram_trainer_work until it is ready. Then read it, prune it, and work again.
 * Its first tokens are the symbols, and the rest follow in the order of their symbols. Nothing that it learns
 * depends on the order of the pieces. */
typedef struct te_unigram_trainer te_unigram_trainer;

enum {
    TE_UNIGRAM_LONGEST = 512, /* symbols in a token */
    /* Learned scores are multiples of 1 / 128. Their sums are then exact in float32 as in float64, so that
     * SentencePiece and tokenizers split every text alike. */
    TE_SCORE_STEPS = 128
};

typedef struct {
    const int32_t *groups; /* of each symbol, or NULL */
    size_t symbol_count;
    int32_t max_length; /* symbols in a candidate */
    int64_t min_count;  /* the least weight of a candidate; at least 1 */
    int64_t unit;       /* the weight that stands for one occurrence; at least 1 */
    size_t seed_size;   /* the most tokens to start from */
} te_unigram_settings;

typedef struct {
    float score; /* its log probability */
    float count; /* how often it is expected to be used */
    float loss;  /* tokens that the text would gain if it were pruned; infinite if it never is */
    int32_t length;
} te_unigram_token;

typedef struct {
    size_t token_count;
    int64_t lengths[TE_TRAINER_TEXTS]; /* tokens in each text, without its negative symbols */
    double log_likelihood;             /* of the best split of what is learned from */
} te_unigram_totals;

te_status te_unigram_trainer_new(const te_unigram_settings *settings, te_unigram_trainer **trainer);
void te_unigram_trainer_free(te_unigram_trainer *trainer);

/* Before any work: give one of the texts more pieces. */
te_status te_unigram_trainer_add(te_unigram_trainer *trainer, const te_batch *batch);

/* Before any work: give tokens that always stay and keep these scores, such as those of a vocabulary to extend.
 * Token i is symbols[ends[i - 1], ends[i]). It may be a single symbol, and no limit but TE_UNIGRAM_LONGEST applies. */
te_status te_unigram_trainer_fix(te_unigram_trainer *trainer, const int32_t *symbols, const int32_t *ends,
                                 const float *scores, size_t count);

/* Work through about `budget` symbols. After a failure, every later call fails in the same way. */
te_status te_unigram_trainer_work(te_unigram_trainer *trainer, size_t budget, bool *ready);

/* These need a trainer that is ready. `tokens` has room for `token_count`, and `symbols` for all their lengths. */
te_status te_unigram_trainer_totals(const te_unigram_trainer *trainer, te_unigram_totals *totals);
te_status te_unigram_trainer_read(const te_unigram_trainer *trainer, te_unigram_token *tokens);
te_status te_unigram_trainer_spell(const te_unigram_trainer *trainer, int32_t *symbols);

/* Keep the `size` tokens with the highest loss, the earlier on a tie, and any more whose loss is infinite.
 * stays[i] becomes whether token i is kept. */
te_status te_unigram_trainer_prune(te_unigram_trainer *trainer, size_t size, uint8_t *stays);

#endif
