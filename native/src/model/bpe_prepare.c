/* The tables of a BPE model.
 *
 * One fact carries much of this. Until a merge crosses a token's edges, its bytes merge just as they would
 * alone. So wherever a token is made, it is made by the same last merge, which encoding its own text reveals. */
#include "model/model.h"
#include "util/table.h"

enum { AHEAD = 32 /* entries between asking for a place in a table and using it */ };

TE_INLINE uint32_t *spelling_slot(const te_model *m, const uint8_t *bytes, size_t size, uint64_t hash) {
    for (uint32_t tag = te_spelling_tag(hash);; hash++) {
        uint32_t *slot = te_spelling_home(m, hash), untagged = *slot ^ tag;
        if (!*slot) return slot;
        if (untagged >> TE_ID_BITS) continue;
        int32_t id = (int32_t)untagged - 1;
        if (te_token_size(m, id) == size && !memcmp(te_token(m, id), bytes, size)) return slot;
    }
}

TE_INLINE int32_t id_in(const uint32_t *slot) { return (int32_t)(*slot & ((1u << TE_ID_BITS) - 1)) - 1; }

int32_t te_find_token(const te_model *m, const uint8_t *bytes, size_t size) {
    return id_in(spelling_slot(m, bytes, size, te_hash(bytes, size)));
}

int32_t te_whole_token(const te_model *m, const uint8_t *bytes, size_t size, uint64_t hash) {
    int32_t id = id_in(spelling_slot(m, bytes, size, hash));
    return id >= 0 && m->is_whole[id] ? id : -1;
}

static void index_spellings(te_model *m) {
    for (int32_t first = 0, count = (int32_t)m->spec.token_count; first < count; first += AHEAD) {
        uint64_t hashes[AHEAD];
        for (int32_t i = 0, id = first; i < AHEAD && id < count; i++, id++)
            te_prefetch(te_spelling_home(m, hashes[i] = te_hash(te_token(m, id), te_token_size(m, id))));
        for (int32_t i = 0, id = first; i < AHEAD && id < count; i++, id++)
            if (te_matchable(m, id))
                *spelling_slot(m, te_token(m, id), te_token_size(m, id), hashes[i]) =
                    te_spelling_tag(hashes[i]) | (uint32_t)(id + 1);
    }
    m->all_bytes = true;
    for (int value = 0; value < 256; value++) {
        uint8_t byte = (uint8_t)value;
        m->byte_ids[byte] = te_find_token(m, &byte, 1);
        m->all_bytes &= m->byte_ids[byte] >= 0;
    }
}

static te_status allocate(te_model *m, size_t merges) {
    size_t tokens = m->spec.token_count;
    for (m->spelling_mask = 15; m->spelling_mask < 2 * tokens;) m->spelling_mask = 2 * m->spelling_mask + 1;
    m->spellings = te_calloc(m->spelling_mask + 1, sizeof *m->spellings);
    m->pairs.buckets = (uint32_t)(merges * 2 / 3 + 16);
    m->pairs.slots = te_table_new((size_t)m->pairs.buckets * TE_BUCKET * sizeof(uint64_t), &m->pairs_block);
    m->left = te_malloc((merges + 1) * sizeof *m->left);
    m->right = te_malloc((merges + 1) * sizeof *m->right);
    m->result = te_malloc((merges + 1) * sizeof *m->result);
    m->ranks = te_malloc((tokens + 1) * sizeof *m->ranks);
    if (!(m->is_whole = te_malloc(tokens + 1))) return TE_NO_MEMORY;
    if (m->spec.scores && !(m->priority = te_malloc((merges + 1) * sizeof *m->priority))) return TE_NO_MEMORY;
    if (!m->spellings || !m->pairs.slots || !m->left || !m->right || !m->result || !m->ranks) return TE_NO_MEMORY;
    memset(m->ranks, -1, tokens * sizeof *m->ranks);
    if (!m->plain) return TE_OK;
    m->byte_pairs = te_malloc(0x10000 * sizeof *m->byte_pairs);
    m->partial_merges = te_calloc(0x10000, sizeof *m->partial_merges);
    m->chars = te_calloc(0x10000, sizeof *m->chars);
    if (!m->byte_pairs || !m->partial_merges || !m->chars) return TE_NO_MEMORY;
    for (size_t i = 0; i < 0x10000; i++) m->byte_pairs[i] = TE_NO_RANK;
    return TE_OK;
}

TE_INLINE void prefetch_merge(const te_model *m, int32_t left, int32_t right) {
    te_pair_prefetch(&m->pairs, te_pair_key(left, right));
}

static void add_merge(te_model *m, uint32_t rank) {
    int32_t left = m->left[rank], right = m->right[rank];
    te_pair_set(&m->pairs, left, right, rank);
    if (!m->plain || te_token_size(m, m->result[rank]) != 2) return;
    uint8_t first = *te_token(m, left), second = *te_token(m, right);
    if (m->byte_ids[first] == left && m->byte_ids[second] == right) m->byte_pairs[first << 8 | second] = rank;
}

/* Encodes the own text of up to TE_BATCH tokens. */
static te_status find_parts(te_encoder *e, const int32_t *ids, size_t count, te_parts *parts) {
    const te_model *m = e->model;
    te_short *stretches = te_reserve(&e->stretches, TE_BATCH, sizeof *stretches);
    if (!stretches) return TE_NO_MEMORY;
    size_t owners[TE_BATCH], loaded = 0;
    for (size_t i = 0; i < count; i++) {
        const uint8_t *token = te_token(m, ids[i]);
        size_t size = te_token_size(m, ids[i]);
        parts[i] = (te_parts){{-1, -1}, TE_NO_RANK};
        if (!te_matchable(m, ids[i])) continue;
        if (te_is_plain(m, token, 0, size) && te_short_load(m, token, 0, size, stretches + loaded) == size)
            owners[loaded++] = i;
        else if (te_bpe_parts(e, ids[i], parts + i)) return TE_NO_MEMORY;
    }
    te_short_merge(m, stretches, loaded);
    for (size_t i = 0; i < loaded; i++) {
        const te_short *s = stretches + i;
        uint64_t first = te_short_tokens(s), second = first & (first - 1);
        if (second & (second - 1)) continue;
        parts[owners[i]] = (te_parts){{s->ids[te_lowest_bit(first)], second ? s->ids[te_lowest_bit(second)] : -1},
                                      s->last_rank};
    }
    return TE_OK;
}

static void tie_equal_scores(te_model *m) {
    const double *scores = m->spec.scores;
    for (uint32_t rank = 0; scores && rank < m->merge_count; rank++) {
        bool tied = rank && scores[m->result[rank]] == scores[m->result[rank - 1]];
        m->priority[rank] = tied ? m->priority[rank - 1] : rank;
    }
}

/* Spans are worked out from the sizes of tokens, so a result has to be exactly its halves. */
static bool spells(const te_model *m, int32_t left, int32_t right, int32_t result) {
    size_t head = te_token_size(m, left), skip = m->spec.prefix_size, tail = te_token_size(m, right);
    return head && tail && tail >= skip && head + tail - skip == te_token_size(m, result) &&
           !memcmp(te_token(m, result), te_token(m, left), head) &&
           !memcmp(te_token(m, result) + head, te_token(m, right) + skip, tail - skip);
}

static te_status take_listed(te_model *m, te_encoder *e, const te_model_spec *given) {
    for (uint32_t rank = 0; rank < m->merge_count; rank++) {
        if (rank + AHEAD < m->merge_count) prefetch_merge(m, given->left[rank + AHEAD], given->right[rank + AHEAD]);
        m->left[rank] = given->left[rank], m->right[rank] = given->right[rank];
        if (!spells(m, m->left[rank], m->right[rank], m->result[rank])) return TE_BAD_MERGE;
        add_merge(m, rank);
    }
    if (m->spec.prefix_size || m->spec.suffix_size) return TE_OK;
    for (size_t done = 0, count; done < m->spec.token_count; done += count) {
        int32_t ids[TE_BATCH];
        te_parts parts[TE_BATCH];
        for (count = 0; count < TE_BATCH && done + count < m->spec.token_count; count++)
            ids[count] = (int32_t)(done + count);
        if (find_parts(e, ids, count, parts)) return TE_NO_MEMORY;
        for (size_t i = 0; i < count; i++)
            if (parts[i].ids[0] == ids[i] && parts[i].ids[1] < 0 && parts[i].last_rank != TE_NO_RANK)
                m->ranks[ids[i]] = (int32_t)parts[i].last_rank;
    }
    return TE_OK;
}

/* The candidates' ranks, shortest token first. */
static uint32_t *by_size(const te_model *m) {
    size_t longest = 0;
    for (size_t rank = 0; rank < m->merge_count; rank++)
        if (te_token_size(m, m->result[rank]) > longest) longest = te_token_size(m, m->result[rank]);
    uint32_t *order = te_malloc((m->merge_count + longest + 2) * sizeof *order);
    if (!order) return NULL;
    uint32_t *place = memset(order + m->merge_count, 0, (longest + 2) * sizeof *order);
    for (size_t rank = 0; rank < m->merge_count; rank++) place[te_token_size(m, m->result[rank]) + 1]++;
    for (size_t size = 0; size < longest; size++) place[size + 1] += place[size];
    for (uint32_t rank = 0; rank < m->merge_count; rank++) order[place[te_token_size(m, m->result[rank])]++] = rank;
    return order;
}

/* With the merges of all shorter tokens known, a token's text comes to its two halves, if it is ever made. */
static te_status recover(te_model *m, te_encoder *e) {
    uint32_t *order = by_size(m);
    te_status status = order ? TE_OK : TE_NO_MEMORY;
    for (size_t done = 0, count; !status && done < m->merge_count; done += count) {
        int32_t ids[TE_BATCH];
        te_parts parts[TE_BATCH];
        for (count = 0; count < TE_BATCH && done + count < m->merge_count; count++) {
            ids[count] = m->result[order[done + count]];
            if (te_token_size(m, ids[count]) != te_token_size(m, ids[0])) break;
        }
        status = find_parts(e, ids, count, parts);
        for (size_t i = 0; !status && i < count; i++) {
            if (i + AHEAD < count) prefetch_merge(m, parts[i + AHEAD].ids[0], parts[i + AHEAD].ids[1]);
            uint32_t rank = order[done + i];
            int32_t left = parts[i].ids[0], right = parts[i].ids[1];
            /* Bytes always spell their token; fallback and unknown symbols do not. */
            bool made = right >= 0 && te_pair_rank(&m->pairs, left, right) == TE_NO_RANK &&
                        ((m->plain && m->all_bytes) ||
                         (te_matchable(m, left) && te_matchable(m, right) && spells(m, left, right, ids[i])));
            m->left[rank] = made ? left : -1, m->right[rank] = right;
            if (made) add_merge(m, rank);
        }
    }
    free(order);
    if (status) return status;
    uint32_t count = 0; /* close the holes that base symbols and unreachable tokens leave */
    for (size_t rank = 0; rank < m->merge_count; rank++) {
        if (rank + AHEAD < m->merge_count) prefetch_merge(m, m->left[rank + AHEAD], m->right[rank + AHEAD]);
        if (m->left[rank] < 0) continue;
        m->left[count] = m->left[rank], m->right[count] = m->right[rank], m->result[count] = m->result[rank];
        m->ranks[m->result[count]] = (int32_t)count;
        add_merge(m, count++);
    }
    m->merge_count = count;
    tie_equal_scores(m);
    return TE_OK;
}

/* SentencePiece has no splitter, so a whole text is one piece. Cutting it where no token could reach across
 * changes nothing, and gives the cache words to work with. */
static void find_marker_cuts(te_model *m) {
    const uint8_t marker[] = {0xE2, 0x96, 0x81};
    const te_model_spec *spec = &m->spec;
    m->cuts_at_marker = !spec->byte_level && !spec->whole_piece && !spec->prefix_size && !spec->suffix_size &&
                        te_find_token(m, marker, 3) >= 0;
    /* A dropped character hides what the marker follows: "a?▁" may become "a▁". */
    for (int byte = 0; spec->unknown < 0 && byte < 0xF5; byte++)
        if ((byte < 0xC0 || byte > 0xC1) && m->byte_ids[byte] < 0 && !te_falls_back(m, &(uint8_t){(uint8_t)byte}, 1))
            m->cuts_at_marker = false;
    for (size_t rank = 0; m->cuts_at_marker && rank < m->merge_count; rank++) {
        int32_t left = m->left[rank]; /* a fallback or unknown token does not end as the text it stands for */
        if (left == spec->unknown) m->cuts_at_marker = false;
        if (te_token(m, left)[te_token_size(m, left) - 1] == '>' && te_token(m, left)[0] == '<' &&
            m->ranks[left] < 0 && te_token_size(m, left) > 1)
            m->cuts_at_marker = false;
    }
    for (int32_t id = 0; m->cuts_at_marker && id < (int32_t)spec->token_count; id++) {
        const uint8_t *token = te_token(m, id);
        for (size_t at = 1; at + 3 <= te_token_size(m, id); at++)
            if (!memcmp(token + at, marker, 3)) m->joins_marker[token[at - 1]] = true;
    }
}

/* Even without whole-piece lookup, a token that its own merges reach need not be merged again. */
static void find_whole_tokens(te_model *m) {
    for (size_t id = 0; id < m->spec.token_count; id++)
        m->is_whole[id] = m->spec.kinds[id] != TE_KIND_UNUSED && (m->spec.whole_piece || m->ranks[id] >= 0);
}

te_status te_bpe_prepare(te_model *m, const te_model_spec *given) {
    m->plain = given->byte_level && !given->prefix_size && !given->suffix_size && !given->scores &&
               !given->all_occurrences && !given->sentencepiece;
    te_status status = allocate(m, given->merge_count);
    if (status) return status;
    index_spellings(m);
    m->merge_count = given->merge_count;
    for (size_t rank = 0; rank < m->merge_count; rank++) m->result[rank] = given->result[rank];
    tie_equal_scores(m);

    te_encoder e = {.model = m};
    status = given->left ? take_listed(m, &e, given) : recover(m, &e);
    te_release(&e, 0);
    if (status) return status;
    find_marker_cuts(m);
    find_whole_tokens(m);
    if (m->plain) te_short_prepare(m);
    return TE_OK;
}

size_t te_merge_count(const te_model *m) { return m->merge_count; }

void te_merges(const te_model *m, int32_t *left, int32_t *right, int32_t *result, int32_t *ranks) {
    for (size_t rank = 0; rank < m->merge_count; rank++)
        left[rank] = m->left[rank], right[rank] = m->right[rank], result[rank] = m->result[rank];
    for (size_t id = 0; id < m->spec.token_count; id++) ranks[id] = m->ranks ? m->ranks[id] : -1;
}

int32_t te_merge_rank(const te_model *m, int32_t left, int32_t right) {
    if (!m->pairs.slots || (uint32_t)left >= m->spec.token_count || (uint32_t)right >= m->spec.token_count)
        return -1;
    uint32_t rank = te_pair_rank(&m->pairs, left, right);
    return rank == TE_NO_RANK ? -1 : (int32_t)rank;
}
