/* A double-array trie of a model's tokens: one load a byte. */
#ifndef TE_TRIE_H
#define TE_TRIE_H

#include "explorer.h"
#include "util/platform.h"

/* A node's child by a byte is nodes[base + byte], if that names it as its parent. Node 0 is the root. */
typedef struct {
    int32_t base, parent;
    int32_t id; /* the token that ends here, or -1 */
} te_node;

typedef struct {
    const uint8_t *bytes;
    int32_t size, id;
} te_key;

/* Reorders the keys, which are not empty. Of equal keys, the highest id stays. Release with free(). */
te_status te_trie_new(te_key *keys, size_t count, te_node **nodes);

/* The child, or -1. */
TE_INLINE int32_t te_trie_step(const te_node *nodes, int32_t node, uint8_t byte) {
    int32_t child = nodes[node].base + byte;
    return nodes[child].parent == node ? child : -1;
}

/* The end of the longest token that goes on from `node` with text[at, end), or `at` if none does. */
TE_INLINE size_t te_trie_longest(const te_node *nodes, int32_t node, const uint8_t *text, size_t at, size_t end,
                                 int32_t *id) {
    size_t longest = at;
    while (node >= 0 && at < end) {
        node = te_trie_step(nodes, node, text[at++]);
        if (node >= 0 && nodes[node].id >= 0) *id = nodes[node].id, longest = at;
    }
    return longest;
}

#endif
