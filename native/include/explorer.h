/* The public header of the C core.
 *
 * Rules for every function here:
 * - Handles are opaque. A `const` handle may be used from any number of threads; any other belongs to one
 *   thread at a time. Each `_free` accepts NULL.
 * - The caller owns every buffer, and none is kept after the call returns.
 * - There are no globals, no I/O and no aborts. A failure is a status, and leaks nothing.
 * - Text is UTF-8 and under 2 GiB; offsets count its bytes. Malformed UTF-8 is safe but means nothing.
 */
#ifndef TE_EXPLORER_H
#define TE_EXPLORER_H

/* In order of dependence. The parts include each other with <>, which the cffi binding does not follow. */
#include "te_base.h"
#include "te_split.h"
#include "te_text.h"
#include "te_model.h"
#include "te_train.h"
#include "te_read.h"
#include "te_words.h"

#endif
