/* Choosing the pair that most raises the text's likelihood, as WordPiece first did.
 *
 * A pair's score rises when one of its halves becomes rarer, so the queue cannot hold exact scores. Its keys are
 * upper bounds, which assume that each token is a little rarer than it is. Only when a token falls below that are
 * its pairs queued again. The best pair is among those whose keys are no lower than the best exact score.
 */
#include <math.h>
#include <string.h>

#include "train/trainer.h"

enum { SLACK = 128 }; /* a token is assumed to be rarer by one part in so many */

static double gain(const te_trainer *t, int64_t count, int64_t left, int64_t right) {
    return (double)count * log((double)count * (double)t->total / ((double)left * (double)right));
}

/* Positive doubles sort as their bits do, which lets the queue of counts hold scores. */
static int64_t as_key(double score) {
    int64_t key = 0;
    if (score > 0) memcpy(&key, &score, sizeof key);
    return key;
}

/* 0 if the pair cannot raise the likelihood. */
static int64_t key_of(const te_trainer *t, candidate c) {
    return as_key(gain(t, c.count, t->usages[c.left].assumed, t->usages[c.right].assumed));
}

static te_status enqueue(te_trainer *t, candidate c) {
    c.count = key_of(t, c);
    return c.count ? te_queue_push(&t->queue, c) : TE_OK;
}

/* The pair with its present count, which is 0 if it has left the index. */
static candidate current(const te_trainer *t, int32_t left, int32_t right) {
    const pair *cell = pair_cell(&t->pairs, left, right);
    return (candidate){left, right, cell->left >= 0 && cell->count >= t->floor ? cell->count : 0};
}

static void assume_rarer(usage *token) { token->assumed = token->count - token->count / SLACK; }

void te_likelihood_forget_pairs(te_trainer *t) {
    t->link_count = 0;
    for (usage *token = t->usages; token && token < t->usages + t->spelled.count; token++) {
        token->first_link = NOWHERE;
        assume_rarer(token);
    }
}

te_status te_likelihood_offer(te_trainer *t, candidate offered) {
    if (t->link_count >= NOWHERE - 2) return TE_TOO_LARGE;
    pair_link *links = grown(t->links, &t->link_capacity, t->link_count + 2, sizeof *links);
    if (!links) return TE_NO_MEMORY;
    t->links = links;
    for (int side = 0; side < (offered.left == offered.right ? 1 : 2); side++) {
        usage *token = &t->usages[side ? offered.right : offered.left];
        links[t->link_count] = (pair_link){offered.left, offered.right, token->first_link};
        token->first_link = (uint32_t)t->link_count++;
    }
    return enqueue(t, offered);
}

/* Queue a token's pairs again if it has become rarer than was assumed, and unlink those that are gone. */
static te_status requeue_pairs_of(te_trainer *t, usage *token) {
    if (token->count >= token->assumed) return TE_OK;
    assume_rarer(token);
    for (uint32_t *next = &token->first_link; *next != NOWHERE;) {
        pair_link *link = &t->links[*next];
        candidate c = current(t, link->left, link->right);
        /* The table does not show the latest merge yet, so it may hold a pair whose half is used up. */
        if (!c.count || !t->usages[c.left].count || !t->usages[c.right].count) {
            *next = link->next;
            continue;
        }
        if (enqueue(t, c)) return TE_NO_MEMORY;
        next = &link->next;
    }
    return TE_OK;
}

/* Start the queue afresh, without the keys that later ones have replaced. */
static te_status requeue_all(te_trainer *t) {
    t->queue.size = 0;
    for (const pair *cell = t->pairs.cells; cell < t->pairs.cells + t->pairs.capacity; cell++) {
        if (cell->left < 0 || cell->count < t->floor || !fits(t, cell->left, cell->right)) continue;
        if (enqueue(t, (candidate){cell->left, cell->right, cell->count})) return TE_NO_MEMORY;
    }
    return TE_OK;
}

te_status te_likelihood_merged(te_trainer *t, candidate merged, int32_t result, int64_t times) {
    t->usages[merged.left].count -= times;
    t->usages[merged.right].count -= times;
    t->usages[result].count = times;
    t->total -= times;
    assume_rarer(&t->usages[result]);
    te_status status = requeue_pairs_of(t, &t->usages[merged.left]);
    return status ? status : requeue_pairs_of(t, &t->usages[merged.right]);
}

static bool has_smaller_ids(candidate a, candidate b) { return a.left != b.left ? a.left < b.left : a.right < b.right; }

te_status te_likelihood_best(te_trainer *t, choice *best) {
    *best = (choice){{0, 0, 0}, 0};
    if (t->queue.size > 2 * t->pairs.capacity && requeue_all(t)) return TE_NO_MEMORY;
    size_t count = 0;
    while (t->queue.size && t->queue.items[0].count >= as_key(best->score)) {
        candidate queued = te_queue_pop(&t->queue), c = current(t, queued.left, queued.right);
        int64_t key = c.count ? key_of(t, c) : 0;
        if (!key || key > queued.count) continue; /* if its key has risen, it was queued again */
        candidate *examined = grown(t->examined, &t->examined_capacity, count + 1, sizeof *examined);
        if (!examined) return TE_NO_MEMORY;
        t->examined = examined;
        examined[count++] = (candidate){c.left, c.right, key};
        double score = gain(t, c.count, t->usages[c.left].count, t->usages[c.right].count);
        if (score > best->score || (score == best->score && has_smaller_ids(c, best->pair))) *best = (choice){c, score};
    }
    while (count)
        if (te_queue_push(&t->queue, t->examined[--count])) return TE_NO_MEMORY;
    return TE_OK;
}
