/* Unigram: of all the ways to spell a piece, the one whose tokens' scores have the highest sum (Viterbi).
 *
 * Near-ties are settled by rounding, so the sums are made exactly as each reference makes them: in float64
 * for tokenizers; in float32 for SentencePiece, which also moves them back to zero when they grow large. */
#include <math.h>

#include "model.h"

enum { UNREACHED = -1, NO_TOKEN = -2 };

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

TE_INLINE void offer(te_encoder *e, path *paths, size_t from, size_t to, int32_t id, double score) {
    if (e->sampling > 0) {
        offer_sample(e, paths + to, paths[from].score + e->sampling * score, (int32_t)from, id);
        return;
    }
    double sum = e->model->spec.sentencepiece ? (float)paths[from].score + (float)score : paths[from].score + score;
    if (paths[to].from == UNREACHED || sum > paths[to].score) paths[to] = (path){sum, (int32_t)from, id};
}

static void find_paths(te_encoder *e, const uint8_t *piece, size_t size, path *paths) {
    const te_model *m = e->model;
    for (size_t i = 0; i <= size; i++) paths[i] = (path){0, UNREACHED, NO_TOKEN};
    for (size_t from = 0, next, frontier = 0; from < size; from = next) {
        if (m->spec.sentencepiece && fabs(paths[from].score) > 100000) {
            float offset = (float)paths[from].score;
            for (size_t i = from; i <= frontier; i++) paths[i].score = (float)paths[i].score - offset;
        }
        next = from + te_char_size(piece, from, size);
        bool has_token = false;
        size_t to = from;
        for (int32_t node = 0; to < size && (node = te_trie_step(m->trie, node, piece[to++])) >= 0;) {
            int32_t id = m->trie[node].id;
            if (id < 0) continue;
            offer(e, paths, from, to, id, m->spec.scores[id]);
            has_token |= to == next;
        }
        if (!has_token) offer(e, paths, from, next, NO_TOKEN, m->spec.unknown_score);
        if (to > frontier) frontier = to;
        if (next > frontier) frontier = next;
    }
}

te_status te_unigram(te_encoder *e, const uint8_t *text, size_t start, size_t end, te_tokens *out) {
    const te_model *m = e->model;
    size_t size = end - start;
    path *paths = te_reserve(&e->nodes, size + 1, sizeof *paths);
    if (!paths) return TE_NO_MEMORY;
    find_paths(e, text + start, size, paths);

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
    return TE_OK;
}
