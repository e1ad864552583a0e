/* Words, and how a vocabulary cuts them. A word is a run of letters with their marks. */
#ifndef TE_PUBLIC_WORDS_H
#define TE_PUBLIC_WORDS_H

#include <te_base.h>

/* Document i is text[offsets[i]..offsets[i + 1]]. The offsets rise from 0, and lie inside the text. */
typedef struct {
    const uint8_t *text;
    const int32_t *offsets;
    size_t count;
} te_documents;

/* Returns the number of words. Word i is text[edges[2 * i]..edges[2 * i + 1]], within one document.
 * `edges` has room for one entry for each byte, one for each document, and one more. */
size_t te_find_words(te_documents documents, int32_t *edges);

/* How often each word was cut into each number of tokens. Entries keep the order in which they first came. */
typedef struct te_word_counts te_word_counts;

te_status te_word_counts_new(te_word_counts **counts);
void te_word_counts_free(te_word_counts *counts);

/* Counts each of the words that has several tokens and at most `longest` bytes, together with a space before it.
 * `*whole` is the number of words that one token covers, unless its id is `unknown`.
 * `edges` and `words` come from te_find_words. The starts of the tokens never fall, and nor do their ends. */
te_status te_word_counts_measure(te_word_counts *counts, te_documents documents, const int32_t *edges, size_t words,
                                 te_pieces tokens, int32_t unknown, int32_t longest, size_t *whole);

/* Adds occurrences[i] to the word text[starts[i]..ends[i]] in tokens[i] tokens. */
te_status te_word_counts_add(te_word_counts *counts, const uint8_t *text, const int32_t *starts, const int32_t *ends,
                             const int32_t *tokens, const int64_t *occurrences, size_t count);

/* The number of entries, and in `*bytes` the length of all their words. */
size_t te_word_counts_size(const te_word_counts *counts, size_t *bytes);

/* Writes every entry in the form that te_word_counts_add takes, into buffers of that size. */
void te_word_counts_list(const te_word_counts *counts, uint8_t *text, int32_t *starts, int32_t *ends, int32_t *tokens,
                         int64_t *occurrences);

#endif
