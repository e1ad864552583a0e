/* Bulk passes over vocabulary files. None allocates, and all accept any bytes. */
#ifndef TE_PUBLIC_READ_H
#define TE_PUBLIC_READ_H

#include <te_base.h>

/* Read lines of "base64 rank". Blank lines, CR and spaces or tabs around the two fields are skipped.
 * Token i is blob[offsets[i]..offsets[i + 1]] and has ranks[i], which saturates at INT32_MAX.
 * `blob` holds `size` bytes, `ranks` `capacity` entries and `offsets` one more. `*used` is how far reading came:
 * the start of the faulty line on TE_BAD_VOCABULARY. TE_FULL if there are over `capacity` tokens. */
te_status te_read_ranks(const uint8_t *data, size_t size, uint8_t *blob, int32_t *offsets, int32_t *ranks,
                        size_t capacity, size_t *count, size_t *used);

/* Step over as many as fit of `wanted` strings, each a little-endian 64-bit length and that many bytes, and
 * return how many did. String i ends at ends[i]. `size` is under 2 GiB. */
size_t te_read_strings(const uint8_t *data, size_t size, size_t wanted, int32_t *ends);

typedef struct {
    size_t depth;   /* the deepest nesting */
    size_t values;  /* commas and opening brackets: about one for each value */
    size_t members; /* commas directly inside the outermost brackets */
    bool closed;    /* no string or bracket is open at the end */
} te_json_shape;

/* Measure JSON without parsing it. `commas` gets the offsets of the first `capacity` outermost commas. */
te_json_shape te_json_outline(const uint8_t *data, size_t size, int32_t *commas, size_t capacity);

#endif
