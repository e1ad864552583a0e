/* WordPiece: take the longest token that fits, again and again. "lowest" gives low, ##est.
 * If none fits somewhere, the whole piece is unknown. WordLevel is the case in which the first token
 * must be the whole piece. */
#include "model/model.h"

te_status te_wordpiece(te_encoder *e, const uint8_t *text, size_t start, size_t end, te_tokens *out) {
    const te_model *m = e->model;
    size_t first = out->count, at = start;
    int64_t chars = 0;
    bool may_be_long = (int64_t)(end - start) > m->spec.max_chars;
    for (size_t i = start; may_be_long && i < end; i++) chars += m->spec.byte_level || (text[i] & 0xC0) != 0x80;
    while (chars <= m->spec.max_chars && at < end) {
        int32_t id = -1;
        at = te_trie_longest(m->trie, at == start ? 0 : m->inner_root, text, at, end, &id);
        if (id < 0 || (m->spec.whole_piece && at < end)) break;
        te_emit(out, id, at);
    }
    if (at < end) {
        out->count = first;
        te_emit(out, m->spec.unknown, end);
    }
    return TE_OK;
}
