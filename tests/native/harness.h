/* What makes a driver a test. A driver includes this and defines `exercise`, which draws whatever it needs
 * from `in`, calls the core and CHECKs the results. Any call may report TE_NO_MEMORY: `exercise` then frees
 * what it holds and returns. The driver's own memory comes from plain malloc, which never fails on purpose.
 *
 * Built normally, it runs on seeded input, and on some of it again with each allocation failing in turn.
 * Built with -DTE_FUZZ, it is a libFuzzer target. */
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "explorer.h"

#ifndef ROUNDS
#define ROUNDS 2000
#endif
#ifndef STARVED_ROUNDS
#define STARVED_ROUNDS 40
#endif
enum { INPUT_BYTES = 2048 };

#define CHECK(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition), abort()))

typedef struct {
    const uint8_t *data;
    size_t size;
} input;

static void exercise(input *in);

/* A number below `limit`; 0 once the input is used up. */
static inline size_t draw(input *in, size_t limit) {
    size_t value = 0;
    for (size_t range = 1; range < limit && in->size; range *= 256) value = value * 256 + *in->data++, in->size--;
    return limit ? value % limit : 0;
}

static atomic_long allocations, failing; /* the allocation numbered `failing` fails; they count from 1 */
static atomic_bool reported;

/* Whether a call succeeded. The only failure allowed is the one that the harness caused. */
static inline bool succeeded(te_status status) {
    CHECK(status == TE_OK || (status == TE_NO_MEMORY && failing && allocations >= failing));
    if (status) reported = true;
    return status == TE_OK;
}

void *te_malloc(size_t size) { return ++allocations == failing ? NULL : malloc(size); }
void *te_calloc(size_t count, size_t size) { return ++allocations == failing ? NULL : calloc(count, size); }
void *te_realloc(void *block, size_t size) { return ++allocations == failing ? NULL : realloc(block, size); }

/* A copy with nothing readable after it, so that the sanitizer sees a read of one byte too many. */
static inline void *exactly(const void *data, size_t size) {
    void *copy = malloc(size ? size : 1);
    CHECK(copy);
    return size ? memcpy(copy, data, size) : copy;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    exercise(&(input){data, size});
    return 0;
}

#ifndef TE_FUZZ
int main(void) {
    uint64_t state = 1;
    long starved = 0;
    for (int round = 0; round < ROUNDS; round++) {
        uint8_t data[INPUT_BYTES];
        for (size_t i = 0; i < sizeof data; i++) {
            state = state * 6364136223846793005u + 1442695040888963407u;
            data[i] = (uint8_t)(state >> 56);
        }
        allocations = failing = 0;
        LLVMFuzzerTestOneInput(data, sizeof data);
        for (long needed = round < STARVED_ROUNDS ? allocations : 0; needed; needed--, starved++) {
            allocations = 0;
            failing = needed;
            reported = false;
            LLVMFuzzerTestOneInput(data, sizeof data);
            CHECK(reported || allocations < failing);
        }
    }
    printf("%d inputs, %ld failed allocations\n", ROUNDS, starved);
    return 0;
}
#endif
