/* What the files of the Unigram trainer share.
 *
 * Each slot of the text knows the longest token that starts there, and each token knows the longest one that is a
 * prefix of it. That chain lists every token that fits at a slot, so no pass over the text looks anything up.
 */
#ifndef TE_UNIGRAM_TRAINER_H
#define TE_UNIGRAM_TRAINER_H

#include "train/store.h"

enum {
    NO_TOKEN = -1,
    FIXED_TEXT = TE_TRAINER_TEXTS /* in the store, the fixed tokens; a band's count is the index of its score */
};

typedef struct {
    int32_t shorter; /* the longest token that is a prefix of this one, or NO_TOKEN for a symbol */
    uint16_t length;
    bool fixed;
    float probability, score, loss;
    uint32_t place; /* a slot where it starts, unless it is a symbol */
    int64_t uses;   /* a candidate's weight; later its expected count, times `scale` */
} unigram_token;

/* The slots at which one string starts: order[first, first + size). */
typedef struct {
    uint32_t first, size;
    int32_t length;
    int32_t group;   /* negative if the string may not be a candidate */
    int32_t shorter; /* as a token's */
    int64_t weight;
} occurrences;

/* How often one symbol follows a string. */
typedef struct {
    int64_t weight;
    uint32_t size, next; /* `next` is where its next slot goes */
    bool leads_to_fixed;
} follower;

/* Needed only while the candidates are sought. */
typedef struct {
    uint32_t *order, *spare;
    occurrences *stack;
    follower *followers; /* by symbol; all zero between strings */
    int32_t *seen;
    size_t spare_capacity, stack_size, stack_capacity;
} seed_search;

/* A place between two symbols of a piece, as each pass needs it. */
typedef union {
    struct {
        double rest;      /* the probability of the rest of the piece is rest * 2^exponent */
        double cut;       /* the probability that a token starts here */
        int64_t exponent;
    } all;
    struct {
        double score;
        int32_t length; /* how many tokens the best split up to here has */
    } best;
} position;

typedef enum { ADDING, SEEDING, FIRST_ESTIMATE, SECOND_ESTIMATE, MEASURING, WEIGHING, READY } unigram_phase;

struct te_unigram_trainer {
    te_unigram_settings settings; /* with its own copy of the groups */
    te_status failure;
    piece_store store;
    float *fixed_scores;
    size_t fixed_count, fixed_capacity;

    unigram_token *tokens;
    size_t token_count, token_capacity;
    int32_t *longest; /* by slot; NO_TOKEN at a boundary */
    seed_search search;

    unigram_phase phase;
    size_t cursor; /* the slot, or the token, that the phase has come to */
    position *positions;
    size_t position_capacity;
    double scale; /* expected counts are whole numbers, so that the order of the sum does not matter */
    te_unigram_totals totals;
};

te_status te_seed_start(te_unigram_trainer *u);
/* Look at about `budget` more slots. The search is over when its stack is empty. */
te_status te_seed_more(te_unigram_trainer *u, size_t budget);
void te_seed_free(seed_search *search);

/* These work on the slots [start, start + size), which hold no boundary. `positions` has room for size + 1. */
void te_expect_uses(te_unigram_trainer *u, uint32_t start, uint32_t size, double weight);
/* Fills `positions` with the best split into tokens of at most `max_length` symbols. */
void te_split_best(te_unigram_trainer *u, uint32_t start, uint32_t size, uint32_t max_length);

#endif
