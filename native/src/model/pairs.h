/* The rank at which two tokens merge: the lookup that BPE spends its time in. */
#ifndef TE_PAIRS_H
#define TE_PAIRS_H

#include "explorer.h"
#include "util/platform.h"

enum { TE_ID_BITS = 21, TE_RANK_BITS = 22, TE_NO_RANK = (1 << TE_RANK_BITS) - 1, TE_BUCKET = 4 };

#define TE_NO_PAIR (((uint64_t)1 << 2 * TE_ID_BITS) - 1) /* the key of two ids that no vocabulary reaches */

_Static_assert(2 * TE_ID_BITS + TE_RANK_BITS == 64, "two ids and a rank fill a slot");
_Static_assert(TE_MAX_TOKENS + 1 < 1 << TE_ID_BITS, "an id plus one fits, and never makes TE_NO_PAIR");
_Static_assert((int)TE_MAX_MERGES < (int)TE_NO_RANK, "every rank fits, and differs from TE_NO_RANK");

/* A slot is (left + 1, right, rank) in 21, 21 and 22 bits, or 0. A bucket of four fills from its first slot
 * and seldom overflows into the next, so a lookup is one cache line and next to no unpredictable branch. */
typedef struct {
    uint64_t *slots;
    uint32_t buckets;
} te_pairs;

TE_INLINE uint64_t te_pair_key(int32_t left, int32_t right) {
    return (uint64_t)(left + 1) << TE_ID_BITS | (uint32_t)right;
}

TE_INLINE uint32_t te_pair_home(const te_pairs *pairs, uint64_t key) {
    return (uint32_t)((key * 0x9E3779B97F4A7C15u >> 32) * pairs->buckets >> 32);
}

TE_INLINE uint64_t te_least(uint64_t a, uint64_t b) { return a < b ? a : b; }

TE_INLINE const uint64_t *te_pair_prefetch(const te_pairs *pairs, uint64_t key) {
    const uint64_t *home = pairs->slots + (size_t)te_pair_home(pairs, key) * TE_BUCKET;
    te_prefetch(home);
    return home;
}

/* The rank, or TE_NO_RANK, looking from the key's home bucket on. */
TE_INLINE uint32_t te_rank_from(const te_pairs *pairs, const uint64_t *slot, uint64_t key) {
    for (uint64_t wanted = key << TE_RANK_BITS;;) {
        /* XOR clears the key of the right slot, leaving its rank, and leaves every other slot larger. */
        uint64_t first = te_least(slot[0] ^ wanted, slot[1] ^ wanted);
        TE_KEEP_SCALAR(first);
        uint64_t rank = te_least(first, te_least(slot[2] ^ wanted, slot[3] ^ wanted));
        if (TE_LIKELY(te_least(rank, slot[3]) < TE_NO_RANK)) return (uint32_t)te_least(rank, TE_NO_RANK);
        if ((slot += TE_BUCKET) == pairs->slots + (size_t)pairs->buckets * TE_BUCKET) slot = pairs->slots;
    }
}

TE_INLINE uint32_t te_key_rank(const te_pairs *pairs, uint64_t key) {
    return te_rank_from(pairs, pairs->slots + (size_t)te_pair_home(pairs, key) * TE_BUCKET, key);
}

TE_INLINE uint32_t te_pair_rank(const te_pairs *pairs, int32_t left, int32_t right) {
    return te_key_rank(pairs, te_pair_key(left, right));
}

/* Adds the pair, or gives it a new rank. The table always has more slots than pairs. */
TE_INLINE void te_pair_set(te_pairs *pairs, int32_t left, int32_t right, uint32_t rank) {
    uint64_t key = te_pair_key(left, right);
    size_t at = (size_t)te_pair_home(pairs, key) * TE_BUCKET;
    while (pairs->slots[at] && pairs->slots[at] >> TE_RANK_BITS != key)
        if (++at == (size_t)pairs->buckets * TE_BUCKET) at = 0;
    pairs->slots[at] = key << TE_RANK_BITS | rank;
}

#endif
