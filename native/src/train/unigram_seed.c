/* Finding the Unigram trainer's candidates: the strings that repeat within pieces.
 *
 * The slots are sorted by their first symbol, each group of them by its second, and so on while the string is common
 * enough. A string that always goes on with the same symbol is left out, as the longer one serves wherever it would.
 */
#include <string.h>

#include "train/unigram_trainer.h"

enum { AHEAD = 16 }; /* slots fetched ahead of their use */

void te_seed_free(seed_search *search) {
    void *blocks[] = {search->order, search->spare, search->stack, search->followers, search->seen};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) free(blocks[i]);
    memset(search, 0, sizeof *search);
}

static te_status add_token(te_unigram_trainer *u, unigram_token token) {
    unigram_token *tokens = grown(u->tokens, &u->token_capacity, u->token_count + 1, sizeof *tokens);
    if (!tokens) return TE_NO_MEMORY;
    u->tokens = tokens;
    tokens[u->token_count++] = token;
    return TE_OK;
}

/* Room for `more` further strings on the stack. */
static te_status reserve_stack(seed_search *s, size_t more) {
    occurrences *stack = grown(s->stack, &s->stack_capacity, s->stack_size + more, sizeof *stack);
    if (stack) s->stack = stack;
    return stack ? TE_OK : TE_NO_MEMORY;
}

/* Whether a string that starts at this slot is looked at. Of a fixed token, only the whole matters. */
static bool is_start(const int32_t *slots, const band *run, uint32_t at) {
    return slots[at] != BOUNDARY && (run->text != FIXED_TEXT || slots[at - 1] == BOUNDARY);
}

te_status te_seed_start(te_unigram_trainer *u) {
    seed_search *s = &u->search;
    const piece_store *store = &u->store;
    size_t symbols = u->settings.symbol_count;
    u->longest = te_malloc(store->slot_count * sizeof *u->longest);
    s->order = te_calloc(store->slot_count + AHEAD, sizeof *s->order);
    s->followers = te_calloc(symbols + 1, sizeof *s->followers);
    s->seen = te_malloc((symbols + 1) * sizeof *s->seen);
    if (!u->longest || !s->order || !s->followers || !s->seen || reserve_stack(s, symbols)) return TE_NO_MEMORY;
    memset(u->longest, 0xFF, store->slot_count * sizeof *u->longest);

    occurrences *of_symbol = s->stack + symbols; /* counted downwards, so that the first symbol is on top */
    memset(s->stack, 0, symbols * sizeof *s->stack);
    uint32_t at = 1, first = 0;
    for (const band *run = store->bands; run < store->bands + store->band_count; run++) {
        for (; at < run->end; at++) {
            if (!is_start(store->slots, run, at)) continue;
            of_symbol[-1 - store->slots[at]].size++;
            of_symbol[-1 - store->slots[at]].weight += run->weight;
        }
    }
    for (int32_t symbol = 0; symbol < (int32_t)symbols; symbol++) {
        occurrences *found = &of_symbol[-1 - symbol];
        uint32_t size = found->size;
        *found = (occurrences){first, 0, 1, u->settings.groups[symbol], symbol, found->weight};
        first += size;
        if (add_token(u, (unigram_token){.shorter = NO_TOKEN, .length = 1, .uses = found->weight})) return TE_NO_MEMORY;
    }
    at = 1;
    for (const band *run = store->bands; run < store->bands + store->band_count; run++) {
        for (; at < run->end; at++) {
            if (!is_start(store->slots, run, at)) continue;
            occurrences *found = &of_symbol[-1 - store->slots[at]];
            s->order[found->first + found->size++] = at;
        }
    }
    s->stack_size = symbols;
    return TE_OK;
}

/* Fill `followers` and `seen`, and return how many symbols were seen. `*score` is set if the string is fixed. */
static size_t count_followers(te_unigram_trainer *u, occurrences string, const float **score) {
    seed_search *s = &u->search;
    const int32_t *slots = u->store.slots;
    const uint32_t *order = s->order + string.first;
    const band *run = u->store.bands;
    size_t seen = 0;
    for (uint32_t i = 0; i < string.size; i++) {
        te_prefetch(&slots[order[i + AHEAD]]);
        int32_t symbol = slots[order[i] + (uint32_t)string.length];
        run = band_at(&u->store, run, order[i]);
        if (symbol == BOUNDARY) {
            if (run->text == FIXED_TEXT) *score = &u->fixed_scores[run->count];
            continue;
        }
        follower *next = &s->followers[symbol];
        if (!next->size++) s->seen[seen++] = symbol;
        next->weight += run->weight;
        next->leads_to_fixed |= run->text == FIXED_TEXT;
    }
    return seen;
}

static int descending(const void *a, const void *b) { return *(const int32_t *)b - *(const int32_t *)a; }

/* The group of the string with one more symbol; negative if that is no candidate. */
static int32_t longer_group(const te_unigram_trainer *u, occurrences string, int32_t symbol) {
    if (string.length >= u->settings.max_length || u->search.followers[symbol].weight < u->settings.min_count) return -1;
    return joined_group(string.group, u->settings.groups[symbol]);
}

/* Make the string a token if it should be one, and put its longer forms on the stack. */
static te_status visit(te_unigram_trainer *u, occurrences string) {
    seed_search *s = &u->search;
    const float *fixed_score = NULL;
    size_t seen = count_followers(u, string, &fixed_score), longer = 0;
    bool wanted = string.group >= 0;
    for (size_t i = 0; i < seen; i++) {
        int32_t symbol = s->seen[i];
        bool is_candidate = longer_group(u, string, symbol) >= 0;
        if (is_candidate && s->followers[symbol].weight == string.weight) wanted = false;
        if (is_candidate || s->followers[symbol].leads_to_fixed) s->seen[longer++] = symbol;
        else s->followers[symbol] = (follower){0, 0, 0, false};
    }
    uint32_t *order = s->order + string.first, *spare = grown(s->spare, &s->spare_capacity, string.size, sizeof *spare);
    if (spare) s->spare = spare;
    if (!spare || reserve_stack(s, longer)) return TE_NO_MEMORY;

    int32_t token = string.shorter; /* of a single symbol, that is the symbol itself */
    if (string.length > 1 && (wanted || fixed_score)) {
        unigram_token made = {.shorter = token, .length = (uint16_t)string.length, .place = order[0], .uses = string.weight};
        token = (int32_t)u->token_count;
        if (token == INT32_MAX) return TE_TOO_LARGE;
        if (add_token(u, made)) return TE_NO_MEMORY;
    }
    if (fixed_score) u->tokens[token].fixed = true, u->tokens[token].score = *fixed_score;

    if (longer > 1) qsort(s->seen, longer, sizeof *s->seen, descending);
    uint32_t filled = 0;
    for (size_t i = 0; i < longer; i++) {
        follower *next = &s->followers[s->seen[i]];
        int32_t group = longer_group(u, string, s->seen[i]);
        s->stack[s->stack_size++] =
            (occurrences){string.first + filled, next->size, string.length + 1, group, token, next->weight};
        next->next = filled;
        filled += next->size;
    }
    for (uint32_t i = 0; i < string.size; i++) {
        int32_t symbol = u->store.slots[order[i] + (uint32_t)string.length];
        if (symbol != BOUNDARY && s->followers[symbol].size) spare[s->followers[symbol].next++] = order[i];
        else u->longest[order[i]] = token;
    }
    memcpy(order, spare, filled * sizeof *order);
    while (longer) s->followers[s->seen[--longer]] = (follower){0, 0, 0, false};
    return TE_OK;
}

te_status te_seed_more(te_unigram_trainer *u, size_t budget) {
    seed_search *s = &u->search;
    te_status status = TE_OK;
    for (size_t spent = 0; s->stack_size && spent <= budget && !status;) {
        occurrences string = s->stack[--s->stack_size];
        spent += string.size;
        status = visit(u, string);
    }
    return status;
}
