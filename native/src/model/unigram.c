/* Unigram: of all the ways to spell a piece, the one whose tokens' scores have the highest sum (Viterbi).
 *
 * Near-ties are settled by rounding, so the sums are made exactly as each reference makes them: in float64
 * for tokenizers; in float32 for SentencePiece, which also moves them back to zero when they grow large. */
#include <math.h>

#include "model/model.h"

enum { UNREACHED = -1, NO_TOKEN = -2, PART = 1024 };
typedef enum { FLOAT64, FLOAT32, SAMPLED } summing;

/* The best way found to spell the piece up to here. */
typedef struct {
    double score;
    int32_t from; /* where its last token starts, or UNREACHED */
    int32_t id;   /* that token, or NO_TOKEN for a character that has none */
} path;

/* Sampling keeps the log of the total weight of all ways, and each new way with its share of that. Read
 * backwards, that draws a spelling with probability proportional to exp(alpha * its score). */
static void offer_sample(te_encoder *e, path *to, double score, int32_t from, int32_t id) {
    double total = score;
    if (to->from != UNREACHED) total = fmax(score, to->score) + log1p(exp(-fabs(score - to->score)));
    if (to->from == UNREACHED || te_random(e) < exp(score - total)) to->from = from, to->id = id;
    to->score = total;
}

TE_INLINE void offer(te_encoder *e, summing how, path *to, double before, size_t from, int32_t id, double score) {
    if (how == SAMPLED) {
        offer_sample(e, to, before + e->sampling * score, (int32_t)from, id);
        return;
    }
    double sum = how == FLOAT32 ? (float)before + (float)score : before + score;
    if (to->from == UNREACHED || sum > to->score) *to = (path){sum, (int32_t)from, id};
}

/* Returns how much of the piece it settled. A long piece goes in parts, which end where no token reaches
 * across, so that the paths in use stay few enough for the processor's cache. */
TE_INLINE size_t find_paths(te_encoder *e, summing how, const uint8_t *piece, size_t size, path *paths) {
    const te_model *m = e->model;
    const te_node *trie = m->trie;
    const double *scores = m->spec.scores;
    for (size_t from = 0, next, frontier = 0, ready = 0; from < size; from = next) {
        if (from >= PART && from == frontier && paths[from].id >= 0 && paths[from].id != m->spec.unknown) return from;
        if (ready < size && ready < from + m->longest + 4) {
            size_t wanted = from + m->longest + PART / 8;
            while (ready < (wanted < size ? wanted : size)) paths[++ready] = (path){0, UNREACHED, NO_TOKEN};
        }
        if (how == FLOAT32 && fabs(paths[from].score) > 100000) {
            float offset = (float)paths[from].score;
            for (size_t i = from; i <= frontier; i++) paths[i].score = (float)paths[i].score - offset;
        }
        next = from + (m->spec.byte_level ? 1 : te_char_size(piece, from, size));
        double before = paths[from].score;
        bool has_token = false;
        size_t reached = next;
        size_t to = from;
        for (int32_t node = 0; to < size && (node = te_trie_step(trie, node, piece[to++])) >= 0;) {
            int32_t id = trie[node].id;
            if (id < 0) continue;
            offer(e, how, paths + to, before, from, id, scores[id]);
            has_token |= to == next;
            reached = to > reached ? to : reached;
        }
        if (!has_token) offer(e, how, paths + next, before, from, NO_TOKEN, m->spec.unknown_score);
        frontier = reached > frontier ? reached : frontier;
    }
    return size;
}

static void emit_best(const te_model *m, const uint8_t *text, size_t start, size_t size, path *paths,
                      te_tokens *out) {
    /* Turn the best path round: `from` now says where the token that starts here ends. */
    for (int32_t at = (int32_t)size, next = UNREACHED; at != UNREACHED;) {
        int32_t from = paths[at].from;
        paths[at].from = next;
        next = at, at = from;
    }
    for (size_t at = 0, to; at < size; at = to) {
        to = (size_t)paths[at].from;
        int32_t id = paths[to].id;
        /* Unknown neighbours fuse, and so does text that spells the unknown token. */
        while ((id == NO_TOKEN || id == m->spec.unknown) && to < size) {
            int32_t following = paths[paths[to].from].id;
            if (following != NO_TOKEN && following != m->spec.unknown) break;
            to = (size_t)paths[to].from, id = NO_TOKEN;
        }
        if (id == NO_TOKEN && te_falls_back(m, text + start + at, to - at))
            for (size_t i = start + at; i < start + to; i++) te_emit(out, m->spec.byte_fallback[text[i]], i + 1);
        else te_emit(out, id == NO_TOKEN ? m->spec.unknown : id, start + to);
    }
}

te_status te_unigram(te_encoder *e, const uint8_t *text, size_t start, size_t end, te_tokens *out) {
    path *paths = te_reserve(&e->nodes, end - start + 1, sizeof *paths);
    if (!paths) return TE_NO_MEMORY;
    for (double score = 0; start < end;) {
        paths[0] = (path){score, UNREACHED, NO_TOKEN};
        size_t size = e->sampling > 0                ? find_paths(e, SAMPLED, text + start, end - start, paths)
                      : e->model->spec.sentencepiece ? find_paths(e, FLOAT32, text + start, end - start, paths)
                                                     : find_paths(e, FLOAT64, text + start, end - start, paths);
        emit_best(e->model, text, start, size, paths, out);
        score = paths[size].score, start += size;
    }
    return TE_OK;
}
