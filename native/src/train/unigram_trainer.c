/* The Unigram trainer (Kudo, 2018): estimate the tokens' probabilities twice, measure the texts, weigh what each
 * token is worth, and prune. explorer/reference/unigram_trainer.py does the same in plain Python. */
#include <math.h>
#include <string.h>

#include "train/unigram_trainer.h"

#define LEAST_COUNT 0.5 /* a rarer token is scored as if it were this common */

static double count_of(const te_unigram_trainer *u, const unigram_token *token) {
    return (double)token->uses / u->scale / (double)u->settings.unit;
}

/* Start a pass that estimates the counts under the present scores. */
static void start_estimate(te_unigram_trainer *u, unigram_phase phase) {
    for (unigram_token *token = u->tokens; token < u->tokens + u->token_count; token++) {
        token->probability = (float)exp(token->score < -80 ? -80 : token->score > 0 ? 0 : token->score);
        token->uses = 0;
    }
    u->phase = phase;
}

static void update_scores(te_unigram_trainer *u) {
    double total = 0;
    for (size_t id = 0; id < u->token_count; id++) total += fmax(count_of(u, &u->tokens[id]), LEAST_COUNT);
    for (unigram_token *token = u->tokens; token < u->tokens + u->token_count; token++) {
        double score = log(fmax(count_of(u, token), LEAST_COUNT) / total);
        if (u->phase == SECOND_ESTIMATE) score = floor(score * TE_SCORE_STEPS + 0.5) / TE_SCORE_STEPS;
        if (!token->fixed) token->score = (float)score;
    }
}

/* How many tokens longer the text would be if the token's uses went to its best split into other tokens.
 * Pruning by the likelihood lost instead, as SentencePiece does, leaves unseen text up to about 2% longer. */
static float loss_of(te_unigram_trainer *u, const unigram_token *token) {
    if (token->fixed || token->length == 1) return INFINITY;
    te_split_best(u, token->place, token->length, token->length - 1u);
    return (float)(count_of(u, token) * (u->positions[token->length].best.length - 1));
}

/* Floats that are not negative sort as their bits do. */
static uint32_t sort_key(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static size_t count_from(const uint32_t *keys, size_t count, uint64_t least) {
    size_t found = 0;
    for (size_t i = 0; i < count; i++) found += keys[i] >= least;
    return found;
}

/* Keep the `size` tokens with the highest loss. `stays` may be NULL. */
static te_status keep_best(te_unigram_trainer *u, size_t size, uint8_t *stays) {
    size_t count = u->token_count, kept = 0;
    uint32_t *keys = te_malloc((count + 1) * sizeof *keys), lowest = 0;
    if (!keys) return TE_NO_MEMORY;
    for (size_t id = 0; id < count; id++) keys[id] = sort_key(u->tokens[id].loss);
    for (uint32_t bit = 1u << 31; bit; bit >>= 1) /* find the lowest key that stays, a bit at a time */
        if (count_from(keys, count, lowest | bit) >= size) lowest |= bit;
    size_t tied = size - count_from(keys, count, (uint64_t)lowest + 1);

    int32_t *renumbered = (int32_t *)keys; /* a token that goes gives way to its longest prefix that stays */
    for (size_t id = 0; id < count; id++) {
        unigram_token token = u->tokens[id];
        bool keep = keys[id] > lowest || (keys[id] == lowest && tied) || token.loss == INFINITY;
        if (keys[id] == lowest && tied) tied--;
        if (token.shorter != NO_TOKEN) token.shorter = renumbered[token.shorter];
        renumbered[id] = keep ? (int32_t)kept : token.shorter;
        if (keep) u->tokens[kept++] = token;
        if (stays) stays[id] = keep;
    }
    u->token_count = kept;
    for (size_t at = 0; at < u->store.slot_count; at++)
        if (u->longest[at] != NO_TOKEN) u->longest[at] = renumbered[u->longest[at]];
    free(keys);
    return TE_OK;
}

/* The candidates that cover the most text stay, and start with probabilities in proportion to that. */
static te_status finish_seed(te_unigram_trainer *u) {
    te_seed_free(&u->search);
    for (unigram_token *token = u->tokens; token < u->tokens + u->token_count; token++)
        token->loss = token->fixed || token->length == 1 ? INFINITY : (float)((double)token->uses * token->length);
    if (keep_best(u, u->settings.seed_size, NULL)) return TE_NO_MEMORY;
    unigram_token *tokens = te_realloc(u->tokens, (u->token_count + 1) * sizeof *tokens);
    if (!tokens) return TE_NO_MEMORY;
    u->tokens = tokens;
    double total = 0, weight = 1;
    for (size_t id = 0; id < u->token_count; id++) total += fmax((double)tokens[id].uses, 1) * tokens[id].length;
    for (size_t id = 0; id < u->token_count; id++)
        if (!tokens[id].fixed) tokens[id].score = (float)log(fmax((double)tokens[id].uses, 1) * tokens[id].length / total);
    for (size_t id = 0; id < u->settings.symbol_count; id++) weight += (double)tokens[id].uses;
    u->scale = 0x1p30;
    while (u->scale * weight > 0x1p62) u->scale /= 2;
    start_estimate(u, FIRST_ESTIMATE);
    return TE_OK;
}

static te_status reserve_positions(te_unigram_trainer *u, size_t size) {
    position *positions = grown(u->positions, &u->position_capacity, size + 1, sizeof *positions);
    if (positions) u->positions = positions;
    return positions ? TE_OK : TE_NO_MEMORY;
}

/* Go on with the phase's pass over the pieces. */
static te_status pass_more(te_unigram_trainer *u, size_t budget) {
    const piece_store *store = &u->store;
    const band *run = store->bands;
    for (size_t first = u->cursor; u->cursor < store->slot_count && u->cursor - first <= budget;) {
        uint32_t start = (uint32_t)u->cursor, size = 0;
        for (; u->longest[start + size] != NO_TOKEN; size++) te_prefetch(&u->tokens[u->longest[start + size]]);
        u->cursor += size + 1;
        if (!size) continue;
        run = band_at(store, run, start);
        if (run->text == FIXED_TEXT) continue;
        if (reserve_positions(u, size)) return TE_NO_MEMORY;
        if (u->phase == MEASURING) {
            te_split_best(u, start, size, size);
            u->totals.lengths[run->text] += run->count * u->positions[size].best.length;
            u->totals.log_likelihood += (double)run->weight * u->positions[size].best.score;
        } else if (run->weight) {
            te_expect_uses(u, start, size, (double)run->weight * u->scale);
        }
    }
    return TE_OK;
}

static void finish_pass(te_unigram_trainer *u) {
    u->cursor = 0;
    if (u->phase == MEASURING) {
        u->totals.log_likelihood /= (double)u->settings.unit;
        u->phase = WEIGHING;
        return;
    }
    update_scores(u);
    u->totals = (te_unigram_totals){u->token_count, {0}, 0};
    if (u->phase == FIRST_ESTIMATE) start_estimate(u, SECOND_ESTIMATE);
    else u->phase = MEASURING;
}

static te_status work(te_unigram_trainer *u, size_t budget) {
    te_status status = TE_OK;
    switch (u->phase) {
    case ADDING:
        u->phase = SEEDING;
        return reserve_positions(u, TE_UNIGRAM_LONGEST) ? TE_NO_MEMORY : te_seed_start(u);
    case SEEDING:
        return u->search.stack_size ? te_seed_more(u, budget) : finish_seed(u);
    case FIRST_ESTIMATE:
    case SECOND_ESTIMATE:
    case MEASURING:
        if (!(status = pass_more(u, budget)) && u->cursor >= u->store.slot_count) finish_pass(u);
        break;
    case WEIGHING:
        for (size_t spent = 0; u->cursor < u->token_count && spent <= budget; u->cursor++) {
            u->tokens[u->cursor].loss = loss_of(u, &u->tokens[u->cursor]);
            spent += u->tokens[u->cursor].length;
        }
        if (u->cursor == u->token_count) u->phase = READY, u->cursor = 0;
        break;
    case READY:
        break;
    }
    return status;
}

static bool is_ready(const te_unigram_trainer *u) { return !u->failure && u->phase == READY; }

te_status te_unigram_trainer_work(te_unigram_trainer *u, size_t budget, bool *ready) {
    if (!u->failure) u->failure = work(u, budget);
    *ready = is_ready(u);
    return u->failure;
}

te_status te_unigram_trainer_prune(te_unigram_trainer *u, size_t size, uint8_t *stays) {
    if (!is_ready(u)) return TE_BAD_ARGUMENT;
    te_status status = keep_best(u, size, stays);
    if (!status) start_estimate(u, FIRST_ESTIMATE);
    return status;
}

te_status te_unigram_trainer_totals(const te_unigram_trainer *u, te_unigram_totals *totals) {
    if (!is_ready(u)) return TE_BAD_ARGUMENT;
    *totals = u->totals;
    return TE_OK;
}

te_status te_unigram_trainer_read(const te_unigram_trainer *u, te_unigram_token *tokens) {
    if (!is_ready(u)) return TE_BAD_ARGUMENT;
    for (const unigram_token *token = u->tokens; token < u->tokens + u->token_count; token++)
        *tokens++ = (te_unigram_token){token->score, (float)count_of(u, token), token->loss, token->length};
    return TE_OK;
}

te_status te_unigram_trainer_spell(const te_unigram_trainer *u, int32_t *symbols) {
    if (!is_ready(u)) return TE_BAD_ARGUMENT;
    for (size_t id = 0; id < u->token_count; symbols += u->tokens[id++].length) {
        if (id < u->settings.symbol_count) *symbols = (int32_t)id;
        else memcpy(symbols, u->store.slots + u->tokens[id].place, u->tokens[id].length * sizeof *symbols);
    }
    return TE_OK;
}

te_status te_unigram_trainer_add(te_unigram_trainer *u, const te_batch *batch) {
    return u->phase == ADDING ? te_store_batch(&u->store, batch, u->settings.symbol_count, 1) : TE_BAD_ARGUMENT;
}

te_status te_unigram_trainer_fix(te_unigram_trainer *u, const int32_t *symbols, const int32_t *ends,
                                 const float *scores, size_t count) {
    if (u->phase != ADDING) return TE_BAD_ARGUMENT;
    float *kept = grown(u->fixed_scores, &u->fixed_capacity, u->fixed_count + count, sizeof *kept);
    if (!kept) return TE_NO_MEMORY;
    u->fixed_scores = kept;
    te_status status = TE_OK;
    for (size_t i = 0; i < count && !status; i++) {
        int32_t start = i ? ends[i - 1] : 0;
        if (ends[i] <= start || ends[i] - start > TE_UNIGRAM_LONGEST || !isfinite(scores[i])) return TE_BAD_ARGUMENT;
        for (int32_t at = start; at < ends[i]; at++)
            if (symbols[at] < 0) return TE_BAD_ARGUMENT;
        kept[u->fixed_count] = scores[i];
        band like = {0, FIXED_TEXT, (int64_t)u->fixed_count++, 0};
        status = te_store_piece(&u->store, like, symbols + start, (size_t)(ends[i] - start), u->settings.symbol_count);
    }
    return status;
}

te_status te_unigram_trainer_new(const te_unigram_settings *settings, te_unigram_trainer **trainer) {
    *trainer = NULL;
    if (settings->max_length < 1 || settings->max_length > TE_UNIGRAM_LONGEST || settings->min_count < 1 ||
        settings->unit < 1 || settings->symbol_count < 1 || settings->symbol_count > INT32_MAX / 2)
        return TE_BAD_ARGUMENT;
    te_unigram_trainer *u = te_calloc(1, sizeof *u);
    if (!u) return TE_NO_MEMORY;
    int32_t *groups = te_calloc(settings->symbol_count, sizeof *groups);
    u->settings = *settings;
    u->settings.groups = groups;
    if (!groups || te_store_start(&u->store)) {
        te_unigram_trainer_free(u);
        return TE_NO_MEMORY;
    }
    if (settings->groups) memcpy(groups, settings->groups, settings->symbol_count * sizeof *groups);
    *trainer = u;
    return TE_OK;
}

void te_unigram_trainer_free(te_unigram_trainer *u) {
    if (!u) return;
    te_store_free(&u->store);
    te_seed_free(&u->search);
    void *blocks[] = {(void *)u->settings.groups, u->fixed_scores, u->tokens, u->longest, u->positions, u};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) free(blocks[i]);
}
