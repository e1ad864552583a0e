/* Leftmost-longest search for a set of strings, which are rare in most text: a filter, then a trie. */
#include "util/alloc.h"
#include "util/text.h"

typedef struct {
    int32_t child, sibling; /* 0 for none: the root is no one's child */
    int32_t literal;        /* the one that ends here, or -1 */
    uint8_t byte;
} literal_node;

enum { SEVERAL = -1, NONE_YET = -2 };

struct te_literals {
    int only_first_byte;    /* if all literals share it, memchr can look for it */
    int32_t roots[256];     /* the node after each first byte */
    uint8_t pairs[1 << 16]; /* whether a match can start with these two bytes */
    literal_node nodes[];
};

static inline uint16_t pair_at(const uint8_t *text) {
    uint16_t pair;
    memcpy(&pair, text, sizeof pair);
    return pair;
}

static void admit(te_literals *literals, const uint8_t *literal, size_t size) {
    if (literals->only_first_byte != literal[0])
        literals->only_first_byte = literals->only_first_byte == NONE_YET ? literal[0] : SEVERAL;
    if (size > 1) literals->pairs[pair_at(literal)] = 1;
    for (int second = 0; size == 1 && second < 256; second++)
        literals->pairs[pair_at((const uint8_t[]){literal[0], (uint8_t)second})] = 1;
}

te_status te_literals_new(const uint8_t *blob, const int32_t *offsets, size_t count, te_literals **result) {
    *result = NULL;
    if (offsets[0] < 0 || count > INT32_MAX) return TE_BAD_VOCABULARY;
    for (size_t i = 0; i < count; i++)
        if (offsets[i + 1] < offsets[i]) return TE_BAD_VOCABULARY;
    size_t most_nodes = (size_t)offsets[count] + 1;
    if (most_nodes > INT32_MAX / sizeof(literal_node)) return TE_TOO_LARGE;
    te_literals *literals = te_calloc(1, sizeof *literals + most_nodes * sizeof(literal_node));
    if (!literals) return TE_NO_MEMORY;
    literals->only_first_byte = NONE_YET;

    literal_node *nodes = literals->nodes;
    int32_t used = 1;
    for (size_t i = 0; i < count; i++) {
        const uint8_t *literal = blob + offsets[i];
        size_t size = (size_t)(offsets[i + 1] - offsets[i]);
        if (size == 0) continue;
        admit(literals, literal, size);
        int32_t node = 0;
        for (size_t k = 0; k < size; k++) {
            int32_t *link = k == 0 ? &literals->roots[literal[0]] : &nodes[node].child;
            while (*link && nodes[*link].byte != literal[k]) link = &nodes[*link].sibling;
            if (!*link) nodes[ *link = used++] = (literal_node){0, 0, -1, literal[k]};
            node = *link;
        }
        if (nodes[node].literal < 0) nodes[node].literal = (int32_t)i;
    }
    *result = literals;
    return TE_OK;
}

void te_literals_free(te_literals *literals) { free(literals); }

bool te_starts_literal(const te_literals *literals, uint8_t byte) { return literals->roots[byte] != 0; }

size_t te_longest_literal(const te_literals *literals, const uint8_t *text, size_t size, int32_t *literal) {
    const literal_node *nodes = literals->nodes;
    size_t longest = 0;
    int32_t node = size ? literals->roots[text[0]] : 0;
    for (size_t length = 1; node; length++) {
        if (nodes[node].literal >= 0) {
            longest = length;
            *literal = nodes[node].literal;
        }
        if (length == size) break;
        node = nodes[node].child;
        while (node && nodes[node].byte != text[length]) node = nodes[node].sibling;
    }
    return longest;
}

/* The first offset from `at` on where a literal might start, or `end`. */
static size_t next_candidate(const te_literals *literals, const uint8_t *text, size_t at, size_t end) {
    if (literals->only_first_byte >= 0) {
        const uint8_t *hit = memchr(text + at, literals->only_first_byte, end - at);
        return hit ? (size_t)(hit - text) : end;
    }
    const uint8_t *pairs = literals->pairs;
    for (const uint8_t *p = text + at; at + 8 < end; at += 8, p += 8)
        if (pairs[pair_at(p)] | pairs[pair_at(p + 1)] | pairs[pair_at(p + 2)] | pairs[pair_at(p + 3)] |
            pairs[pair_at(p + 4)] | pairs[pair_at(p + 5)] | pairs[pair_at(p + 6)] | pairs[pair_at(p + 7)])
            break;
    while (at + 1 < end && !pairs[pair_at(text + at)]) at++;
    return at;
}

te_status te_find_literals(const te_literals *literals, const uint8_t *text, const te_pieces *pieces,
                           te_matches *found) {
    found->count = 0;
    for (size_t i = 0; i < pieces->count; i++) {
        if (pieces->ids[i] >= 0) continue;
        size_t at = (size_t)pieces->starts[i], end = (size_t)pieces->ends[i];
        while (at < end && (at = next_candidate(literals, text, at, end)) < end) {
            int32_t literal = -1;
            size_t length = te_longest_literal(literals, text + at, end - at, &literal);
            if (length) add_match(found, i, at, at + length, literal);
            at += length ? length : 1;
        }
    }
    return found->count > found->capacity ? TE_FULL : TE_OK;
}
