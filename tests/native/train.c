/* The counter and the trainer against a trainer that counts every pair again at each step. */
#define ROUNDS 1000
#define STARVED_ROUNDS 20
#include <math.h>

#include "harness.h"

enum { MOST_BYTES = 400, MOST_MERGES = 60, LETTERS = 5, MOST_TOKENS = LETTERS + MOST_MERGES };

/* Piece i of the text ends at ends[i], and belongs to text number texts[i]. */
typedef struct {
    uint8_t text[MOST_BYTES];
    int32_t starts[MOST_BYTES], ends[MOST_BYTES], texts[MOST_BYTES];
    size_t size, count;
    int64_t scale; /* every count is multiplied by it, which raises the trainer's floor */
    int64_t weight; /* in learning, every count is multiplied by this too */
    int32_t groups[LETTERS];
    te_trainer_settings settings;
} problem;

/* The last letter is spelled like a merge of the first two, which must therefore be passed over. */
static const uint8_t BLOB[] = "abcdab";
static const int32_t OFFSETS[LETTERS + 1] = {0, 1, 2, 3, 4, 6}, LENGTHS[LETTERS] = {1, 1, 1, 1, 2};

/* Bytes below LETTERS are tokens, and LETTERS itself is a symbol that never merges. */
static int32_t symbol_of(uint8_t byte) { return byte < LETTERS ? byte : -1; }

static void draw_problem(problem *p, input *in) {
    memset(p, 0, sizeof *p);
    p->settings = (te_trainer_settings){BLOB, OFFSETS, LENGTHS, LETTERS, 0, 0, 1, TE_TIE_SMALLEST_IDS, NULL, false};
    if (draw(in, 2)) p->settings.max_length = (int32_t)draw(in, 9);
    p->settings.by_likelihood = !draw(in, 3);
    if (!p->settings.by_likelihood) p->settings.tie_rule = (te_tie_rule)draw(in, 3);
    if (!draw(in, 3))
        for (size_t id = 0; id < LETTERS; id++) p->groups[id] = (int32_t)draw(in, 4) - 1;
    p->settings.groups = p->groups;
    p->weight = 1 + (int64_t)draw(in, 3);
    p->settings.min_count += (int64_t)draw(in, 3);
    p->scale = (int64_t)1 << draw(in, 4) * 11;
    size_t letters = 1 + draw(in, LETTERS + 1), cuts = draw(in, 5), size = draw(in, MOST_BYTES + 1);
    while (p->size < size) {
        p->text[p->size++] = (uint8_t)draw(in, letters);
        if (draw(in, 12) >= cuts && p->size < size) continue;
        size_t text = draw(in, 7);
        p->starts[p->count] = p->count ? p->ends[p->count - 1] : 0;
        p->texts[p->count] = text < TE_TRAINER_TEXTS ? (int32_t)text : 0;
        p->ends[p->count++] = (int32_t)p->size;
    }
}

/* Count one text's pieces in two counters, join those, and hand the result to the trainer. */
static te_status feed(te_trainer *trainer, const problem *p, int32_t text) {
    te_counter *counters[2] = {NULL, NULL};
    te_status status = TE_OK;
    for (size_t half = 0; half < 2 && !status; half++) {
        int32_t ids[MOST_BYTES];
        for (size_t i = 0; i < p->count; i++) ids[i] = p->texts[i] == text && i % 2 == half ? -1 : 0;
        te_pieces pieces = {p->starts, p->ends, ids, p->count};
        uint8_t *bytes = exactly(p->text, p->size);
        if (!(status = te_counter_new(&counters[half]))) status = te_counter_add(counters[half], bytes, p->size, &pieces);
        free(bytes);
    }
    if (!status && !(status = te_counter_absorb(counters[0], counters[1]))) {
        uint8_t bytes[MOST_BYTES];
        int32_t symbols[MOST_BYTES], ends[MOST_BYTES];
        int64_t counts[MOST_BYTES], weights[MOST_BYTES];
        size_t count = te_counter_pieces(counters[0]);
        te_counter_read(counters[0], bytes, ends, counts);
        for (size_t i = 0; i < te_counter_bytes(counters[0]); i++) symbols[i] = symbol_of(bytes[i]);
        for (size_t i = 0; i < count; i++) counts[i] *= p->scale, weights[i] = counts[i] * p->weight;
        status = te_trainer_add(trainer, &(te_batch){text, symbols, ends, counts, text ? NULL : weights, count});
    }
    te_counter_free(counters[0]);
    te_counter_free(counters[1]);
    return status;
}

typedef struct {
    int32_t symbols[2 * MOST_BYTES], texts[2 * MOST_BYTES]; /* -1 after each piece */
    char spellings[MOST_TOKENS][2 * MOST_BYTES + 1];
    size_t size;
    int32_t tokens, groups[MOST_TOKENS];
} plain;

static bool allowed(const plain *s, const problem *p, int32_t left, int32_t right) {
    int32_t a = s->groups[left], b = s->groups[right];
    if (a < 0 || b < 0 || (a && b && a != b)) return false;
    size_t first = strlen(s->spellings[left]), length = first + strlen(s->spellings[right]);
    for (int32_t id = 0; id < s->tokens; id++)
        if (!strncmp(s->spellings[id], s->spellings[left], first) && !strcmp(s->spellings[id] + first, s->spellings[right]))
            return false;
    return !p->settings.max_length || length <= (size_t)p->settings.max_length;
}

/* Pairs are visited by rising ids, so under that rule a later one never wins a tie. */
static bool wins_tie(const plain *s, const problem *p, int32_t left, int32_t right, const te_learned *best) {
    if (p->settings.tie_rule == TE_TIE_SHORTEST) {
        char ours[4 * MOST_BYTES + 1], theirs[4 * MOST_BYTES + 1];
        strcat(strcpy(ours, s->spellings[left]), s->spellings[right]);
        strcat(strcpy(theirs, s->spellings[best->left]), s->spellings[best->right]);
        return strlen(ours) != strlen(theirs) ? strlen(ours) < strlen(theirs) : strcmp(ours, theirs) < 0;
    }
    int order = strcmp(s->spellings[left], s->spellings[best->left]);
    if (!order) order = strcmp(s->spellings[right], s->spellings[best->right]);
    return p->settings.tie_rule == TE_TIE_GREATEST_SPELLING && order > 0;
}

/* The next merge, with a count of 0 if there is none, and `rival_left` at 0 if there was a tie. */
static te_learned merge_plainly(plain *s, const problem *p) {
    int64_t counts[MOST_TOKENS][MOST_TOKENS] = {{0}}, uses[MOST_TOKENS] = {0}, total = 0, weight = p->scale * p->weight;
    for (size_t i = 0; i + 1 < s->size; i++) {
        if (s->texts[i] || s->symbols[i] < 0) continue;
        uses[s->symbols[i]] += weight, total += weight;
        if (s->symbols[i + 1] >= 0) counts[s->symbols[i]][s->symbols[i + 1]] += weight;
    }
    te_learned best = {0, 0, {0}, 0, 0, -1, -1};
    for (int32_t left = 0; left < s->tokens; left++) {
        for (int32_t right = 0; right < s->tokens; right++) {
            int64_t count = counts[left][right];
            if (count < p->settings.min_count) continue;
            double score = (double)count;
            if (p->settings.by_likelihood) score *= log(score * (double)total / ((double)uses[left] * (double)uses[right]));
            if (score <= 0 || score < best.score || !allowed(s, p, left, right)) continue;
            bool tie = score == best.score;
            if (!tie || wins_tie(s, p, left, right, &best)) best = (te_learned){count, score, {0}, left, right, -1, -1};
            best.rival_left = tie ? 0 : -1;
        }
    }
    if (!best.count) return best;
    size_t kept = 0;
    for (size_t i = 0; i < s->size; i++, kept++) {
        bool here = s->symbols[i] == best.left && s->symbols[i + 1] == best.right;
        s->texts[kept] = s->texts[i];
        s->symbols[kept] = here ? s->tokens : s->symbols[i];
        if (here) best.saved[s->texts[i++]] += p->scale;
    }
    s->size = kept;
    s->groups[s->tokens] = s->groups[best.left] ? s->groups[best.left] : s->groups[best.right];
    size_t first = strlen(s->spellings[best.left]);
    memmove(s->spellings[s->tokens], s->spellings[best.left], first);
    memmove(s->spellings[s->tokens++] + first, s->spellings[best.right], strlen(s->spellings[best.right]));
    return best;
}

static void compare(const problem *p, const te_learned *merges, size_t count, bool complete) {
    static plain s;
    memset(&s, 0, sizeof s);
    memcpy(s.groups, p->groups, sizeof p->groups);
    for (; s.tokens < LETTERS; s.tokens++) memcpy(s.spellings[s.tokens], BLOB + OFFSETS[s.tokens], (size_t)LENGTHS[s.tokens]);
    for (size_t i = 0; i < p->count; i++) {
        for (int32_t at = p->starts[i]; at <= p->ends[i]; at++) {
            s.texts[s.size] = p->texts[i];
            s.symbols[s.size++] = at < p->ends[i] ? symbol_of(p->text[at]) : -1;
        }
    }
    for (size_t i = 0; i < count; i++) {
        te_learned expected = merge_plainly(&s, p);
        CHECK(merges[i].left == expected.left && merges[i].right == expected.right && merges[i].score == expected.score);
        CHECK(merges[i].count == expected.count && (merges[i].rival_left < 0) == (expected.rival_left < 0));
        CHECK(!memcmp(merges[i].saved, expected.saved, sizeof expected.saved));
    }
    if (complete && count < MOST_MERGES) CHECK(!merge_plainly(&s, p).count);
}

static void refuses_bad_arguments(void) {
    te_trainer_settings settings = {BLOB, OFFSETS, LENGTHS, LETTERS, 0, 0, 0, TE_TIE_SMALLEST_IDS, NULL, false};
    te_trainer *trainer;
    CHECK(te_trainer_new(&settings, &trainer) == TE_BAD_ARGUMENT && !trainer);
    settings.min_count = 1;
    CHECK(te_trainer_new(&settings, &trainer) == TE_OK);
    const int32_t symbols[] = {0, 2, LETTERS}, two = 2, three = 3, none = -1;
    const int64_t once = 1, never = -1, too_often = INT64_MAX;
    CHECK(te_trainer_add(trainer, &(te_batch){0, symbols, &three, &once, &once, 1}) == TE_BAD_ARGUMENT);
    CHECK(te_trainer_add(trainer, &(te_batch){0, symbols, &none, &once, &once, 1}) == TE_BAD_ARGUMENT);
    CHECK(te_trainer_add(trainer, &(te_batch){0, symbols, &two, &never, &never, 1}) == TE_BAD_ARGUMENT);
    CHECK(te_trainer_add(trainer, &(te_batch){0, symbols, &two, &too_often, &too_often, 1}) == TE_TOO_LARGE);
    CHECK(te_trainer_add(trainer, &(te_batch){TE_TRAINER_TEXTS, symbols, &two, &once, &once, 1}) == TE_BAD_ARGUMENT);
    te_learned merge;
    size_t done;
    CHECK(te_trainer_merge(trainer, &merge, 1, &done) == TE_OK && done == 0);
    CHECK(te_trainer_add(trainer, &(te_batch){0, symbols, &two, &once, &once, 1}) == TE_BAD_ARGUMENT);
    te_trainer_free(trainer);

    te_counter *counter;
    CHECK(te_counter_new(&counter) == TE_OK);
    CHECK(te_counter_add(counter, BLOB, 2, &(te_pieces){symbols, &three, &none, 1}) == TE_BAD_ARGUMENT);
    te_counter_free(counter);
}

/* Whatever was learned before an allocation failed must be right too. */
static void exercise(input *in) {
    static bool refusals_checked;
    if (!refusals_checked) refuses_bad_arguments();
    refusals_checked = true;
    problem p;
    draw_problem(&p, in);
    te_trainer *trainer;
    te_status status = te_trainer_new(&p.settings, &trainer);
    for (int32_t text = 0; text < TE_TRAINER_TEXTS && !status; text++) status = feed(trainer, &p, text);
    te_learned merges[MOST_MERGES];
    size_t count = 0;
    for (size_t done = 1; done && !status && count < MOST_MERGES; count += done)
        status = te_trainer_merge(trainer, merges + count, count % 3 || count + 7 > MOST_MERGES ? 1 : 7, &done);
    te_trainer_free(trainer);
    compare(&p, merges, count, succeeded(status));
}
