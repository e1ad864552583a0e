/* Every allocation goes through these names, so that a test build can make any one of them fail. */
#ifndef TE_ALLOC_H
#define TE_ALLOC_H

#include <stdlib.h>

#ifdef TE_TEST_ALLOCATOR
void *te_malloc(size_t size);
void *te_calloc(size_t count, size_t size);
void *te_realloc(void *block, size_t size);
#else
#define te_malloc malloc
#define te_calloc calloc
#define te_realloc realloc
#endif

#endif
