/* Setting up the merge trainer: its tokens and its texts. */
#include <string.h>

#include "train/trainer.h"

/* Room for one more token, of `size` bytes. */
static te_status reserve_token(te_trainer *t, size_t size) {
    spellings *s = &t->spelled;
    if (s->count >= INT32_MAX / 2 || size > INT32_MAX - s->blob_size) return TE_TOO_LARGE;
    size_t sides = 2 * (s->count + 1), zeroed = t->tally_capacity;
    void *block;
    if (!(block = grown(s->blob, &s->blob_capacity, s->blob_size + size, 1))) return TE_NO_MEMORY;
    s->blob = block;
    if (!(block = grown(s->tokens, &s->capacity, s->count + 1, sizeof(spelling)))) return TE_NO_MEMORY;
    s->tokens = block;
    if (!(block = grown(t->touched, &t->touched_capacity, sides, sizeof(uint32_t)))) return TE_NO_MEMORY;
    t->touched = block;
    if (!(block = grown(t->tallies, &t->tally_capacity, sides, sizeof(tally)))) return TE_NO_MEMORY;
    t->tallies = block;
    memset(t->tallies + zeroed, 0, (t->tally_capacity - zeroed) * sizeof(tally));
    if (!(block = grown(t->usages, &t->usage_capacity, s->count + 1, sizeof(usage)))) return TE_NO_MEMORY;
    t->usages = block;
    return TE_OK;
}

te_status te_draft_token(te_trainer *t, candidate halves, spelling *draft) {
    spellings *s = &t->spelled;
    spelling left = s->tokens[halves.left], right = s->tokens[halves.right];
    int32_t skip = right.size > t->prefix_size ? t->prefix_size : 0;
    te_status status = reserve_token(t, (size_t)left.size + (size_t)(right.size - skip));
    if (status) return status;
    memcpy(s->blob + s->blob_size, s->blob + left.start, (size_t)left.size);
    memcpy(s->blob + s->blob_size + left.size, s->blob + right.start + skip, (size_t)(right.size - skip));
    int32_t length = left.length > INT32_MAX - right.length ? INT32_MAX : left.length + right.length;
    *draft = (spelling){s->blob_size, left.size + (right.size - skip), length, joined_group(left.group, right.group)};
    return TE_OK;
}

te_status te_keep_token(te_trainer *t, spelling draft) {
    t->usages[t->spelled.count] = (usage){0, 0, NOWHERE};
    t->spelled.tokens[t->spelled.count++] = draft;
    t->spelled.blob_size += (size_t)draft.size;
    return te_counter_insert(t->taken, t->spelled.blob + draft.start, (size_t)draft.size);
}

te_status te_trainer_add(te_trainer *t, const te_batch *batch) {
    if (t->floor) return TE_BAD_ARGUMENT;
    te_status status = te_store_batch(&t->store, batch, t->spelled.count, 2);
    if (status || !t->by_likelihood || !batch->weights) return status;
    int32_t at = 0;
    for (size_t i = 0; i < batch->piece_count; i++) {
        for (; at < batch->ends[i]; at++) {
            if (batch->symbols[at] >= (int32_t)t->spelled.count) return TE_BAD_ARGUMENT;
            if (batch->symbols[at] < 0) continue;
            t->usages[batch->symbols[at]].count += batch->weights[i];
            t->total += batch->weights[i];
        }
    }
    return TE_OK;
}

static te_status start(te_trainer *t, const te_trainer_settings *settings) {
    if (settings->min_count < 1 || settings->max_length < 0 || settings->prefix_size < 0) return TE_BAD_ARGUMENT;
    t->prefix_size = settings->prefix_size;
    t->max_length = settings->max_length;
    t->min_count = settings->min_count;
    t->by_likelihood = settings->by_likelihood;
    t->queue.spelled = &t->spelled;
    t->queue.tie_rule = settings->tie_rule;
    if (t->by_likelihood && settings->tie_rule != TE_TIE_SMALLEST_IDS) return TE_BAD_ARGUMENT;
    if (te_store_start(&t->store)) return TE_NO_MEMORY;
    te_status status = te_counter_new(&t->taken);
    for (size_t id = 0; id < settings->token_count && !status; id++) {
        int32_t from = settings->offsets[id], to = settings->offsets[id + 1];
        if (from < 0 || to < from || settings->lengths[id] < 0) return TE_BAD_VOCABULARY;
        if ((status = reserve_token(t, (size_t)(to - from)))) break;
        if (to > from) memcpy(t->spelled.blob + t->spelled.blob_size, settings->blob + from, (size_t)(to - from));
        int32_t group = settings->groups ? settings->groups[id] : 0;
        status = te_keep_token(t, (spelling){t->spelled.blob_size, to - from, settings->lengths[id], group});
    }
    return status;
}

te_status te_trainer_new(const te_trainer_settings *settings, te_trainer **trainer) {
    *trainer = te_calloc(1, sizeof **trainer);
    te_status status = *trainer ? start(*trainer, settings) : TE_NO_MEMORY;
    if (status) {
        te_trainer_free(*trainer);
        *trainer = NULL;
    }
    return status;
}

void te_trainer_free(te_trainer *t) {
    if (!t) return;
    te_counter_free(t->taken);
    te_store_free(&t->store);
    void *blocks[] = {t->spelled.blob, t->spelled.tokens, t->pairs.cells, t->queue.items, t->places, t->tallies,
                      t->touched,      t->usages,         t->links,       t->examined,    t};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) free(blocks[i]);
}
