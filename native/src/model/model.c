/* Building a model: everything that came from a file is checked here or in bpe_prepare.c, once. */
#include "model/model.h"

#include <math.h>

static bool is_id(const te_model_spec *spec, int32_t id, bool optional) {
    return id >= (optional ? -1 : 0) && id < (int32_t)spec->token_count;
}

static te_status validate(const te_model_spec *spec) {
    if (spec->algorithm > TE_UNIGRAM || (spec->algorithm == TE_UNIGRAM && !spec->scores)) return TE_BAD_ARGUMENT;
    if (spec->token_count > TE_MAX_TOKENS || spec->merge_count > TE_MAX_MERGES) return TE_BAD_VOCABULARY;
    if (spec->offsets[0] != 0 || (size_t)spec->offsets[spec->token_count] != spec->blob_size)
        return TE_BAD_VOCABULARY;
    for (size_t id = 0; id < spec->token_count; id++)
        if (spec->offsets[id] > spec->offsets[id + 1] || (spec->scores && isnan(spec->scores[id])))
            return TE_BAD_VOCABULARY;
    if (!is_id(spec, spec->unknown, spec->algorithm != TE_WORDPIECE || spec->whole_piece)) return TE_BAD_VOCABULARY;
    for (int byte = 0; spec->byte_fallback && byte < 256; byte++)
        if (!is_id(spec, spec->byte_fallback[byte], true)) return TE_BAD_VOCABULARY;
    for (size_t rank = 0; rank < spec->merge_count; rank++) {
        if (!is_id(spec, spec->result[rank], false)) return TE_BAD_VOCABULARY;
        if (spec->left && !(is_id(spec, spec->left[rank], false) && is_id(spec, spec->right[rank], false)))
            return TE_BAD_VOCABULARY;
    }
    return TE_OK;
}

static void *copy(const void *source, size_t size, bool *failed) {
    void *target = te_malloc(size + 1);
    if (!target) *failed = true;
    else if (size) memcpy(target, source, size);
    return target;
}

static te_status copy_spec(te_model_spec *own, const te_model_spec *spec) {
    bool failed = false;
    size_t count = spec->token_count;
    *own = *spec;
    own->left = own->right = own->result = NULL;
    own->blob = copy(spec->blob, spec->blob_size, &failed);
    own->offsets = copy(spec->offsets, (count + 1) * sizeof *spec->offsets, &failed);
    own->kinds = copy(spec->kinds, count, &failed);
    own->prefix = copy(spec->prefix, spec->prefix_size, &failed);
    own->suffix = copy(spec->suffix, spec->suffix_size, &failed);
    if (spec->scores) own->scores = copy(spec->scores, count * sizeof *spec->scores, &failed);
    if (spec->byte_fallback) own->byte_fallback = copy(spec->byte_fallback, 256 * sizeof(int32_t), &failed);
    return failed ? TE_NO_MEMORY : TE_OK;
}

static bool in_trie(const te_model *m, int32_t id) {
    if (!te_matchable(m, id)) return false;
    if (m->spec.algorithm == TE_BPE) return m->spec.sentencepiece && m->spec.kinds[id] == TE_KIND_ADDED;
    return m->spec.kinds[id] != TE_KIND_UNUSED;
}

static te_status build_trie(te_model *m) {
    te_key *keys = te_malloc((m->spec.token_count + 1) * sizeof *keys);
    if (!keys) return TE_NO_MEMORY;
    size_t count = 0;
    for (int32_t id = 0; id < (int32_t)m->spec.token_count; id++)
        if (in_trie(m, id)) keys[count++] = (te_key){te_token(m, id), (int32_t)te_token_size(m, id), id};
    for (size_t i = 0; i < count; i++)
        if ((size_t)keys[i].size > m->longest) m->longest = (size_t)keys[i].size;
    te_status status = count || m->spec.algorithm != TE_BPE ? te_trie_new(keys, count, &m->trie) : TE_OK;
    free(keys);
    for (size_t i = 0; m->trie && i < m->spec.prefix_size && m->inner_root >= 0; i++)
        m->inner_root = te_trie_step(m->trie, m->inner_root, m->spec.prefix[i]);
    return status;
}

te_status te_model_new(const te_model_spec *spec, te_model **model) {
    te_status status = validate(spec);
    if (status) return status;
    te_model *m = te_calloc(1, sizeof *m);
    if (!m) return TE_NO_MEMORY;
    status = copy_spec(&m->spec, spec);
    if (!status) status = build_trie(m);
    if (!status && spec->algorithm == TE_BPE) status = te_bpe_prepare(m, spec);
    if (status) te_model_free(m);
    else *model = m;
    return status;
}

void te_model_free(te_model *m) {
    if (!m) return;
    const void *owned[] = {m->spec.blob, m->spec.offsets, m->spec.kinds, m->spec.scores, m->spec.byte_fallback,
                           m->spec.prefix, m->spec.suffix, m->trie, m->spellings, m->pairs_block, m->left,
                           m->right, m->result, m->ranks, m->priority, m->byte_pairs, m->chars,
                           m->partial_merges, m->is_whole};
    for (size_t i = 0; i < sizeof owned / sizeof *owned; i++) free((void *)owned[i]);
    free(m);
}

size_t te_tokens_at(const te_model *m, const uint8_t *piece, size_t start, size_t size, int32_t *ids,
                  int32_t *ends) {
    size_t count = 0;
    if (!m->trie) return 0;
    int32_t node = start ? m->inner_root : 0;
    while (node >= 0 && start < size) {
        node = te_trie_step(m->trie, node, piece[start++]);
        if (node >= 0 && m->trie[node].id >= 0) ids[count] = m->trie[node].id, ends[count++] = (int32_t)start;
    }
    return count;
}

void *te_reserve(te_buffer *buffer, size_t count, size_t item_size) {
    if (count > SIZE_MAX / 2 / item_size) return NULL;
    size_t size = count * item_size;
    if (size > buffer->size || !buffer->data) {
        size = size > 2 * buffer->size ? size + 64 : 2 * buffer->size + 64;
        void *data = te_realloc(buffer->data, size);
        if (!data) return NULL;
        *buffer = (te_buffer){data, size};
    }
    return buffer->data;
}

void te_release(te_encoder *e, size_t larger_than) {
    te_buffer *buffers[] = {&e->nodes, &e->queue, &e->spelling, &e->stretches};
    for (size_t i = 0; i < sizeof buffers / sizeof *buffers; i++) {
        if (buffers[i]->size <= larger_than) continue;
        free(buffers[i]->data);
        *buffers[i] = (te_buffer){0};
    }
}
