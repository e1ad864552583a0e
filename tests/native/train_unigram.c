/* The Unigram trainer against plain searches for its candidates and best splits, and the sums that must hold. */
#define ROUNDS 600
#define STARVED_ROUNDS 15
#include <math.h>

#include "harness.h"

enum { MOST_SYMBOLS = 500, LETTERS = 4, MOST_LENGTH = 6, FIXED_LENGTH = 8, MOST_TOKENS = MOST_SYMBOLS * MOST_LENGTH };

typedef struct {
    int32_t symbols[MOST_SYMBOLS], ends[MOST_SYMBOLS], texts[MOST_SYMBOLS], groups[LETTERS];
    int64_t counts[MOST_SYMBOLS], weights[MOST_SYMBOLS];
    int32_t size, count, fixed[FIXED_LENGTH], fixed_length; /* 0 for no fixed token */
    size_t budget;
    te_unigram_settings settings;
} problem;

typedef struct {
    te_unigram_totals totals;
    te_unigram_token tokens[MOST_TOKENS];
    int32_t symbols[MOST_TOKENS * FIXED_LENGTH];
} state;

static const float FIXED_SCORE = -3.25f;

static void draw_problem(problem *p, input *in) {
    memset(p, 0, sizeof *p);
    p->settings = (te_unigram_settings){p->groups, LETTERS, 1, 1, 1, MOST_TOKENS};
    p->settings.max_length += (int32_t)draw(in, MOST_LENGTH);
    p->settings.min_count += (int64_t)draw(in, 4);
    p->settings.unit += (int64_t)draw(in, 2);
    if (!draw(in, 4)) p->settings.seed_size = draw(in, 30);
    if (!draw(in, 3))
        for (size_t id = 0; id < LETTERS; id++) p->groups[id] = (int32_t)draw(in, 4) - 1;
    p->fixed_length = draw(in, 2) ? (int32_t)draw(in, FIXED_LENGTH + 1) : 0;
    for (int32_t i = 0; i < p->fixed_length; i++) p->fixed[i] = (int32_t)draw(in, 2);
    p->budget = draw(in, 300);
    size_t letters = 1 + draw(in, LETTERS + 1), cuts = draw(in, 4), scale = draw(in, 3) * 20;
    for (int32_t size = (int32_t)draw(in, MOST_SYMBOLS + 1); p->size < size;) {
        int32_t symbol = (int32_t)draw(in, letters);
        p->symbols[p->size++] = symbol < LETTERS ? symbol : -1;
        if (draw(in, 12) >= cuts && p->size < size) continue;
        p->texts[p->count] = (int32_t)draw(in, TE_TRAINER_TEXTS);
        p->counts[p->count] = (int64_t)draw(in, 3);
        p->weights[p->count] = (int64_t)draw(in, 4) << scale;
        p->ends[p->count++] = p->size;
    }
}

static int32_t start_of(const problem *p, int32_t piece) { return piece ? p->ends[piece - 1] : 0; }

static bool stands_at(const problem *p, int32_t at, int32_t end, const int32_t *string, int32_t length) {
    return at + length <= end && !memcmp(p->symbols + at, string, (size_t)length * sizeof *string);
}

static int64_t weight_of(const problem *p, const int32_t *string, int32_t length) {
    int64_t weight = 0;
    for (int32_t piece = 0; piece < p->count; piece++)
        for (int32_t at = start_of(p, piece); at < p->ends[piece]; at++)
            if (stands_at(p, at, p->ends[piece], string, length)) weight += p->weights[piece];
    return weight;
}

static bool is_fixed(const problem *p, const int32_t *string, int32_t length) {
    return length == p->fixed_length && !memcmp(string, p->fixed, (size_t)length * sizeof *string);
}

/* How many tokens of two symbols or more start with the string, which has this group. */
static size_t count_candidates(const problem *p, int32_t *string, int32_t length, int32_t group) {
    int64_t weight = weight_of(p, string, length);
    if (group < 0 || length > p->settings.max_length || weight < p->settings.min_count) return 0;
    size_t found = 0;
    bool needless = false;
    for (string[length] = 0; string[length] < LETTERS; string[length]++) {
        int32_t next = p->groups[string[length]];
        if (next < 0 || (group && next && next != group) || length == p->settings.max_length) continue;
        needless |= weight_of(p, string, length + 1) == weight;
        found += count_candidates(p, string, length + 1, group ? group : next);
    }
    return found + (length > 1 && !needless && !is_fixed(p, string, length));
}

static void check_candidates(const problem *p, const state *s) {
    size_t least = LETTERS + (p->fixed_length > 1), all = least;
    int32_t string[MOST_LENGTH + 2];
    for (string[0] = 0; string[0] < LETTERS; string[0]++) all += count_candidates(p, string, 1, p->groups[string[0]]);
    size_t limit = p->settings.seed_size > least ? p->settings.seed_size : least;
    CHECK(s->totals.token_count == (all < limit ? all : limit));
}

static void check_lengths(const problem *p, const state *s) {
    int64_t lengths[TE_TRAINER_TEXTS] = {0};
    double likelihood = 0;
    for (int32_t piece = 0; piece < p->count; piece++) {
        double scores[MOST_SYMBOLS + 1];
        int32_t sizes[MOST_SYMBOLS + 1], start = start_of(p, piece), end = p->ends[piece];
        for (int32_t at = start; at <= end; at++) scores[at] = at > start ? -INFINITY : 0, sizes[at] = 0;
        for (int32_t at = start; at < end; at++) {
            if (p->symbols[at] < 0) scores[at + 1] = scores[at], sizes[at + 1] = sizes[at];
            const int32_t *string = s->symbols;
            for (const te_unigram_token *t = s->tokens; t < s->tokens + s->totals.token_count; string += t++->length)
                if (*string == p->symbols[at] && stands_at(p, at, end, string, t->length) &&
                    scores[at] + t->score > scores[at + t->length])
                    scores[at + t->length] = scores[at] + t->score, sizes[at + t->length] = sizes[at] + 1;
        }
        lengths[p->texts[piece]] += p->counts[piece] * sizes[end];
        likelihood += (double)p->weights[piece] * scores[end] / (double)p->settings.unit;
    }
    CHECK(!memcmp(lengths, s->totals.lengths, sizeof lengths));
    CHECK(fabs(likelihood - s->totals.log_likelihood) <= 1e-9 * fabs(likelihood));
}

/* However the text is split, the tokens cover each symbol once. */
static void check_tokens(const problem *p, const state *s) {
    double covered = 0, text = 0;
    int fixed = 0;
    const int32_t *string = s->symbols;
    for (const te_unigram_token *t = s->tokens; t < s->tokens + s->totals.token_count; string += t++->length) {
        covered += (double)t->count * t->length * (double)p->settings.unit;
        bool stays = is_fixed(p, string, t->length);
        fixed += stays;
        CHECK(stays ? t->score == FIXED_SCORE : t->score <= 0 && fmod(t->score * TE_SCORE_STEPS, 1) == 0);
        CHECK(stays || t->length == 1 ? t->loss == INFINITY : isfinite(t->loss));
    }
    for (int32_t symbol = 0; symbol < LETTERS; symbol++) text += (double)weight_of(p, &symbol, 1);
    CHECK(fixed == (p->fixed_length > 0) && fabs(covered - text) <= 1e-4 * text);
}

static te_status feed(te_unigram_trainer *trainer, const problem *p) {
    te_status status = TE_OK;
    for (int32_t piece = 0; piece < p->count && !status; piece++) {
        int32_t size = p->ends[piece] - start_of(p, piece);
        int32_t *symbols = exactly(p->symbols + start_of(p, piece), (size_t)size * sizeof *symbols);
        te_batch batch = {p->texts[piece], symbols, &size, &p->counts[piece], &p->weights[piece], 1};
        status = te_unigram_trainer_add(trainer, &batch);
        free(symbols);
    }
    if (status || !p->fixed_length) return status;
    return te_unigram_trainer_fix(trainer, p->fixed, &p->fixed_length, &FIXED_SCORE, 1);
}

static te_status run(te_unigram_trainer *trainer, const problem *p) {
    static state s;
    uint8_t stays[MOST_TOKENS];
    CHECK(te_unigram_trainer_read(trainer, s.tokens) == TE_BAD_ARGUMENT);
    CHECK(te_unigram_trainer_prune(trainer, 1, stays) == TE_BAD_ARGUMENT);
    te_status status = feed(trainer, p);
    for (size_t round = 0, kept = 0; round < 3 && !status; round++) {
        for (bool ready = false; !ready;)
            if ((status = te_unigram_trainer_work(trainer, p->budget, &ready))) return status;
        CHECK(!te_unigram_trainer_totals(trainer, &s.totals) && !te_unigram_trainer_read(trainer, s.tokens));
        CHECK(!te_unigram_trainer_spell(trainer, s.symbols));
        CHECK(te_unigram_trainer_add(trainer, &(te_batch){0}) == TE_BAD_ARGUMENT);
        if (round) CHECK(s.totals.token_count == kept);
        else check_candidates(p, &s);
        check_tokens(p, &s);
        check_lengths(p, &s);

        size_t wanted = s.totals.token_count / 2, least = LETTERS + (p->fixed_length > 1);
        if ((status = te_unigram_trainer_prune(trainer, wanted, stays))) break;
        float cheapest_kept = INFINITY, dearest_gone = -INFINITY;
        kept = 0;
        for (size_t id = 0; id < s.totals.token_count; kept += stays[id++]) {
            if (stays[id]) cheapest_kept = fminf(cheapest_kept, s.tokens[id].loss);
            else dearest_gone = fmaxf(dearest_gone, s.tokens[id].loss);
        }
        CHECK(kept == (wanted > least ? wanted : least) && dearest_gone <= cheapest_kept);
    }
    return status;
}

static void exercise(input *in) {
    problem p;
    draw_problem(&p, in);
    te_unigram_trainer *trainer;
    te_status status = te_unigram_trainer_new(&p.settings, &trainer);
    if (!status) status = run(trainer, &p);
    te_unigram_trainer_free(trainer);
    succeeded(status);
}
