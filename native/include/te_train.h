/* Learning merges. Part of explorer.h. */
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

/* Merges the most frequent pair of neighbours, again and again. Overlaps count: "aaa" holds (a, a) twice.
 * A pair that would spell a token that exists is passed over, so every merge makes exactly one new token. */
typedef struct te_trainer te_trainer;

typedef enum {
    TE_TIE_SMALLEST_IDS = 0, /* the smallest (left id, right id), as in tokenizers' BpeTrainer */
    TE_TIE_GREATEST_SPELLING /* the greatest (left, right) by code point, as in subword-nmt */
} te_tie_rule;

/* Merges are learned from text 0. They are applied to the others too, which shows how well they carry over. */
enum { TE_TRAINER_TEXTS = 3 };

typedef struct {
    const uint8_t *blob; /* the starting vocabulary: token i is blob[offsets[i], offsets[i + 1]) */
    const int32_t *offsets;
    const int32_t *lengths; /* of each token, in whatever unit `max_length` counts */
    size_t token_count;
    int32_t prefix_size; /* bytes dropped from the start of a merge's right half, such as "##" */
    int32_t max_length;  /* no new token is longer; 0 for no limit */
    int64_t min_count;   /* no rarer pair is merged; at least 1 */
    te_tie_rule tie_rule;
} te_trainer_settings;

typedef struct {
    int64_t count;                   /* of the pair in text 0, just before the merge */
    int64_t saved[TE_TRAINER_TEXTS]; /* how many tokens shorter each text became */
    int32_t left, right;             /* the result takes the next free id */
    int32_t rival_left, rival_right; /* the next pair in line if its count was the same; otherwise -1 */
} te_learned;

te_status te_trainer_new(const te_trainer_settings *settings, te_trainer **trainer);
void te_trainer_free(te_trainer *trainer);

/* Give one of the texts more pieces, before the first merge. Piece i is symbols[ends[i - 1], ends[i]) and occurs
 * counts[i] times. A symbol is a token's id, or negative for one that must never be merged. */
te_status te_trainer_add(te_trainer *trainer, int32_t text, const int32_t *symbols, const int32_t *ends,
                         const int64_t *counts, size_t piece_count);

/* Learn up to `wanted` more merges. `*done` is smaller only if the pairs ran out or the call failed; after a
 * failure, the merges written are good, and every later call fails in the same way. */
te_status te_trainer_merge(te_trainer *trainer, te_learned *merges, size_t wanted, size_t *done);

#endif
