/* Memory for large tables that are read at random. */
#ifndef TE_TABLE_H
#define TE_TABLE_H

#include <stddef.h>

/* Zeroed and aligned to a cache line; NULL if there is no memory. Release `*block` with free(). */
void *te_table_new(size_t size, void **block);

#endif
