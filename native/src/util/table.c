#define _DEFAULT_SOURCE /* madvise */
#include "util/table.h"

#include "util/alloc.h"
#include "explorer.h"

#ifdef __linux__
#include <sys/mman.h>
#endif

#ifdef MADV_HUGEPAGE
enum { HUGE_PAGE = 2 << 20 };

void te_prefer_huge_pages(void *memory, size_t size) {
    size_t skipped = -(uintptr_t)memory % HUGE_PAGE;
    if (size >= skipped + HUGE_PAGE)
        (void)madvise((char *)memory + skipped, (size - skipped) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
}
#else
enum { HUGE_PAGE = 64 }; /* there are none to ask for */

void te_prefer_huge_pages(void *memory, size_t size) { (void)memory, (void)size; }
#endif

void *te_table_new(size_t size, void **block) {
    /* On small pages, nearly every lookup in megabytes of table also misses the TLB. */
    size_t alignment = size >= HUGE_PAGE / 4 ? HUGE_PAGE : 64;
    size = (size + alignment - 1) / alignment * alignment;
    *block = te_calloc(size + alignment, 1);
    if (!*block) return NULL;
    char *table = (char *)*block + (alignment - (uintptr_t)*block % alignment);
    te_prefer_huge_pages(table, size);
    return table;
}
