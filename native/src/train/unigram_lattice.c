/* The Unigram trainer's two passes over a piece: over all of its splits, and for the best one. */
#include <math.h>

#include "train/unigram_trainer.h"

/* A long piece's probability is too small for a double, so its exponent is kept apart. */
static inline double shifted(double value, int64_t by) {
    if (TE_LIKELY(!by)) return value;
    return by < -2000 ? 0 : ldexp(value, (int)by);
}

/* Backwards, sum the probabilities of all the ways to spell the rest. Then forwards, share out each cut's
 * probability among the tokens that start there. */
void te_expect_uses(te_unigram_trainer *u, uint32_t start, uint32_t size, double weight) {
    const int32_t *longest = u->longest + start;
    unigram_token *tokens = u->tokens;
    position *p = u->positions;
    p[size] = (position){.all = {1, 0, 0}};
    for (uint32_t at = size; at--;) {
        double rest = 0;
        int64_t exponent = p[at + 1].all.exponent;
        for (int32_t id = longest[at]; id != NO_TOKEN; id = tokens[id].shorter) {
            const position *end = &p[at + tokens[id].length];
            if (end->all.exponent > exponent) {
                rest = shifted(rest, exponent - end->all.exponent);
                exponent = end->all.exponent;
            }
            rest += shifted(tokens[id].probability * end->all.rest, end->all.exponent - exponent);
        }
        if (rest < 0x1p-400) rest *= 0x1p400, exponent -= 400;
        else if (rest > 0x1p100) rest *= 0x1p-400, exponent += 400;
        p[at] = (position){.all = {rest, 0, exponent}};
    }
    p[0].all.cut = 1;
    for (uint32_t at = 0; at < size; at++) {
        double cut = p[at].all.cut / p[at].all.rest;
        for (int32_t id = longest[at]; id != NO_TOKEN; id = tokens[id].shorter) {
            position *end = &p[at + tokens[id].length];
            double share = shifted(tokens[id].probability * end->all.rest * cut, end->all.exponent - p[at].all.exponent);
            end->all.cut += share;
            tokens[id].uses += (int64_t)(share * weight);
        }
    }
}

/* Of two splits with equal scores, the one with the longer last token wins, as in the encoder. */
void te_split_best(te_unigram_trainer *u, uint32_t start, uint32_t size, uint32_t max_length) {
    const unigram_token *tokens = u->tokens;
    position *p = u->positions;
    for (uint32_t at = 0; at <= size; at++) p[at] = (position){.best = {at ? -INFINITY : 0, 0}};
    for (uint32_t at = 0; at < size; at++) {
        uint32_t room = size - at < max_length ? size - at : max_length;
        for (int32_t id = u->longest[start + at]; id != NO_TOKEN; id = tokens[id].shorter) {
            if (tokens[id].length > room) continue;
            position *end = &p[at + tokens[id].length];
            double score = p[at].best.score + tokens[id].score;
            if (score > end->best.score) *end = (position){.best = {score, p[at].best.length + 1}};
        }
    }
}
