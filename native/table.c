#define _DEFAULT_SOURCE /* madvise */
#include "table.h"

#include <stdint.h>

#include "alloc.h"

#ifdef __linux__
#include <sys/mman.h>
#endif

void *te_table_new(size_t size, void **block) {
    size_t alignment = 64;
#ifdef MADV_HUGEPAGE
    /* On small pages, nearly every lookup in megabytes of table also misses the TLB. */
    const size_t huge = (size_t)2 << 20;
    if (size >= huge / 4) alignment = huge, size = (size + huge - 1) / huge * huge;
#endif
    *block = te_calloc(size + alignment, 1);
    if (!*block) return NULL;
    char *table = (char *)*block + (alignment - (uintptr_t)*block % alignment);
#ifdef MADV_HUGEPAGE
    if (alignment == huge) (void)madvise(table, size, MADV_HUGEPAGE);
#endif
    return table;
}
