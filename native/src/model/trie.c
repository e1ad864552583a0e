#include "model/trie.h"

#include "util/alloc.h"

enum { FREE = -1, ROOT_PARENT = -2, SEARCH_REACH = 1024 };

typedef struct {
    te_node *nodes;
    size_t capacity;
    size_t first_free, used; /* no free node is looked for below the one, and none is taken from the other on */
} builder;

/* The keys [first, last) all pass through `node`, at `depth`. */
typedef struct {
    size_t first, last;
    int32_t node, depth;
} branch;

static int by_bytes(const void *a, const void *b) {
    const te_key *x = a, *y = b;
    int order = memcmp(x->bytes, y->bytes, (size_t)(x->size < y->size ? x->size : y->size));
    if (order) return order;
    return x->size != y->size ? x->size - y->size : x->id - y->id;
}

static te_status make_room(builder *b) {
    size_t needed = b->used + 512;
    if (needed <= b->capacity) return TE_OK;
    if (needed > INT32_MAX / 2) return TE_TOO_LARGE;
    te_node *nodes = te_realloc(b->nodes, 2 * needed * sizeof *nodes);
    if (!nodes) return TE_NO_MEMORY;
    for (size_t i = b->capacity; i < 2 * needed; i++) nodes[i] = (te_node){0, FREE, -1};
    b->nodes = nodes, b->capacity = 2 * needed;
    return TE_OK;
}

/* The lowest base at which every label finds a free node. Holes far behind are given up, to stay linear. */
static size_t find_base(builder *b, const uint8_t *labels, size_t count) {
    if (b->first_free + SEARCH_REACH < b->used) b->first_free = b->used - SEARCH_REACH;
    while (b->nodes[b->first_free].parent != FREE) b->first_free++;
    for (size_t base = b->first_free - labels[0];; base++) {
        size_t i = 0;
        while (i < count && b->nodes[base + labels[i]].parent == FREE) i++;
        if (i == count) return base;
    }
}

te_status te_trie_new(te_key *keys, size_t count, te_node **nodes) {
    qsort(keys, count, sizeof *keys, by_bytes);
    builder b = {.first_free = 256, .used = 256};
    branch *stack = te_malloc((count + 1) * sizeof *stack); /* waiting branches share no key */
    te_status status = stack ? make_room(&b) : TE_NO_MEMORY;
    size_t waiting = 0;
    if (!status) {
        b.nodes[0].parent = ROOT_PARENT;
        stack[waiting++] = (branch){0, count, 0, 0};
    }
    while (waiting && !(status = make_room(&b))) {
        branch at = stack[--waiting];
        while (at.first < at.last && keys[at.first].size == at.depth) b.nodes[at.node].id = keys[at.first++].id;
        uint8_t labels[256];
        size_t firsts[257], children = 0;
        for (size_t i = at.first; i < at.last; i++) {
            uint8_t label = keys[i].bytes[at.depth];
            if (!children || label != labels[children - 1]) labels[children] = label, firsts[children++] = i;
        }
        if (!children) continue;
        firsts[children] = at.last;
        size_t base = find_base(&b, labels, children);
        b.nodes[at.node].base = (int32_t)base;
        for (size_t i = 0; i < children; i++) {
            size_t child = base + labels[i];
            b.nodes[child].parent = at.node;
            if (child >= b.used) b.used = child + 1;
            stack[waiting++] = (branch){firsts[i], firsts[i + 1], (int32_t)child, at.depth + 1};
        }
    }
    free(stack);
    if (status) free(b.nodes);
    else *nodes = b.nodes;
    return status;
}
