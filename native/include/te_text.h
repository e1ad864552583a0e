/* Finding, rewriting and cutting text before the model sees it. Part of explorer.h.
 *
 * Each function treats every piece by itself and leaves added tokens, and the bytes between pieces, alone.
 * Empty pieces are left out of a result. Given too little room, a function writes what fits, sets the counts
 * to what it needs and returns TE_FULL. A "table" has one entry for each of the TE_CODE_POINTS code points.
 */
#ifndef TE_PUBLIC_TEXT_H
#define TE_PUBLIC_TEXT_H

#include <te_base.h>

enum { TE_CODE_POINTS = 0x110000 };

/* --- Results ------------------------------------------------------------------------------------------- */

typedef struct {
    int32_t piece, start, end, literal;
} te_match;

/* In order and never overlapping; each lies inside its piece. */
typedef struct {
    te_match *rows;
    size_t capacity, count;
} te_matches;

typedef struct {
    int32_t *starts, *ends, *ids;
    size_t capacity, count;
} te_cuts;

/* Bytes [old_start, old_end) became bytes [new_start, new_end). What lies between edits was copied. */
typedef struct {
    int32_t old_start, old_end, new_start, new_end;
} te_edit;

/* Without edits, `text` means nothing: the input stands. `pieces` needs no more room than the input's. */
typedef struct {
    uint8_t *text;
    size_t capacity, size;
    te_edit *edits;
    size_t edit_capacity, edit_count;
    te_cuts pieces;
} te_rewritten;

typedef struct {
    const uint8_t *bytes;
    size_t size;
} te_string;

/* --- Finding ------------------------------------------------------------------------------------------- */

typedef struct te_literals te_literals;

/* Literal i is blob[offsets[i], offsets[i + 1]). An empty one never matches; of equal ones, the first does.
 */
te_status te_literals_new(const uint8_t *blob, const int32_t *offsets, size_t count, te_literals **result);
void te_literals_free(te_literals *literals);

/* Leftmost-longest matches. */
te_status te_find_literals(const te_literals *literals, const uint8_t *text, const te_pieces *pieces,
                           te_matches *found);

/* The longest runs, of at least `shortest` characters, that are non-zero in `table`. If `shortest` is 0, each
 * such character by itself. */
te_status te_find_runs(const uint8_t *table, size_t shortest, const uint8_t *text, const te_pieces *pieces,
                       te_matches *found);

/* --- Cutting ------------------------------------------------------------------------------------------- */

/* A class is a group number and flags. Neighbours stay together if their groups are equal and no flag
 * objects. */
enum {
    TE_GROUP = 15,
    TE_CUT_BEFORE = 16,
    TE_CUT_AFTER = 32,
    TE_DROP = 64,
    TE_APART = 128 /* cut between two neighbours that both have it */
};

/* Cut by the class of each character. */
te_status te_cut_by_class(const uint8_t *table, const uint8_t *text, const te_pieces *pieces, te_cuts *cuts);

/* Cut before each space and line feed, and between neighbours of different scripts. `table` gives each character's
 * script, or 0 for one that goes with any. */
te_status te_cut_by_script(const uint8_t *table, const uint8_t *text, const te_pieces *pieces, te_cuts *cuts);

/* Cut by the class of each match, and of each stretch between matches. */
te_status te_cut_at_matches(const te_matches *matches, uint8_t match_class, uint8_t other_class,
                            const te_pieces *pieces, te_cuts *cuts);

enum { TE_LSTRIP = 1, TE_RSTRIP = 2, TE_SINGLE_WORD = 4 };

/* Make each match of literal i the added token ids[i], or leave it as text if that is negative. Whitespace
 * that flags[i] swallows is dropped. `word_table` is non-zero for word characters, and read only for
 * TE_SINGLE_WORD. */
te_status te_cut_added(const te_matches *matches, const int32_t *ids, const uint8_t *flags,
                       const uint8_t *word_table, const uint8_t *text, const te_pieces *pieces,
                       te_cuts *cuts);

/* --- Rewriting ----------------------------------------------------------------------------------------- */

/* An entry of `table` is TE_KEEP, TE_PAD (put a space on both sides), or else says that the character becomes
 * the (entry & 255) - 1 bytes at pool[entry >> 8]. */
enum { TE_KEEP = 0, TE_PAD = 256 };
typedef struct {
    const uint32_t *table;
    const uint8_t *pool;
} te_character_map;

te_status te_map_characters(const te_character_map *map, te_string text, const te_pieces *pieces,
                            te_rewritten *out);

te_status te_replace_matches(const te_matches *matches, te_string replacement, te_string text,
                             const te_pieces *pieces, te_rewritten *out);

/* Delete whitespace at the sides that TE_LSTRIP and TE_RSTRIP name. */
te_status te_strip(int sides, te_string text, const te_pieces *pieces, te_rewritten *out);

/* Turn spaces into `marker`, one character; or, with `any_whitespace`, each run of whitespace between words.
 * The first `prefixed` pieces get a marker in front unless they have one; it stands for the space that was
 * dropped before the piece, if one was. A marker that the text already holds is recorded as an edit to
 * itself. */
te_status te_mark_spaces(te_string marker, bool any_whitespace, size_t prefixed, te_string text,
                         const te_pieces *pieces, te_rewritten *out);

/* One of Unicode's normal forms. Hangul is not in the tables, since arithmetic gives it. */
enum {
    TE_COMBINING_CLASS = 255,
    TE_UNSTABLE = 256 /* may change */,
    TE_JOINS = 512 /* may affect what precedes */
};
typedef struct {
    te_character_map decompositions; /* complete ones */
    const uint32_t *properties;      /* a table */
    const uint64_t *compositions; /* first << 42 | second << 21 | result, ascending; none to only decompose */
    size_t composition_count;
} te_form;

te_status te_normalize(const te_form *form, te_string text, const te_pieces *pieces, te_rewritten *out);

/* SentencePiece's precompiled character map: a double-array trie, and the NUL-terminated strings that its
 * keys become. It comes from a file, so a rule that leads outside either array, or into a character, is no
 * rule. */
typedef struct {
    const uint32_t *units;
    size_t unit_count;
    te_string pool;
} te_charsmap;

enum {
    TE_DUMMY_MARKER = 1, /* add a space to the text */
    TE_COLLAPSE = 2,     /* trim spaces, and shorten their runs to one */
    TE_ESCAPE = 4,       /* spell a space U+2581 */
    TE_AS_SUFFIX = 8,    /* the added space goes at the end */
    TE_LLAMA_CPP = 16    /* read these options as llama.cpp does */
};

/* SentencePiece's normalizer. `spared`, which may be NULL, holds the symbols that the map must not touch. */
te_status te_sentencepiece_normalize(const te_charsmap *map, const te_literals *spared, int options,
                                     te_string text, const te_pieces *pieces, te_rewritten *out);

/* Grapheme cluster break properties (UAX #29): one of the values, plus flags for Indic conjuncts. */
enum {
    TE_GB_OTHER,
    TE_GB_CONTROL,
    TE_GB_EXTEND,
    TE_GB_ZWJ,
    TE_GB_SPACING_MARK,
    TE_GB_PREPEND,
    TE_GB_REGIONAL,
    TE_GB_PICTOGRAPH,
    TE_GB_L,
    TE_GB_V,
    TE_GB_T,
    TE_GB_LV,
    TE_GB_LVT,
    TE_GB_CONSONANT,
    TE_GB_VALUE = 15,
    TE_GB_LINKS = 16,
    TE_GB_CONTINUES_CONJUNCT = 32
};

/* The same map as Hugging Face applies it: to short grapheme clusters whole, and otherwise to characters. */
te_status te_map_graphemes(const te_charsmap *map, const uint8_t *break_table, te_string text,
                           const te_pieces *pieces, te_rewritten *out);

/* The strings blob[offsets[i], offsets[i + 1]), for each i of `order`, which must be below `count`. Adds up
 * their sizes in `*size`, and writes them one after the other if `out` is not NULL. */
te_status te_join(const uint8_t *blob, const int32_t *offsets, size_t count, const int32_t *order,
                  size_t order_count, uint8_t *out, size_t *size);

/* --- The way back -------------------------------------------------------------------------------------- */

/* Whether any of the edits can move a span, which one of a byte for a byte cannot. */
bool te_edits_move(const te_edit *edits, size_t count);

/* Ordered spans of a rewritten text as spans of the text before; the outputs may be the inputs. A span that
 * touches part of an edit gets all of it, unless `exclusive` and an earlier span has it. */
void te_map_spans(const te_edit *edits, size_t edit_count, bool exclusive, const int32_t *starts,
                  const int32_t *ends, size_t count, int32_t *old_starts, int32_t *old_ends);

/* What became of a byte of text, from harmless to worst. */
enum { TE_KEPT, TE_NORMALIZED, TE_CHANGED, TE_DROPPED, TE_UNKNOWN, TE_FATE_COUNT };

/* The fate of each of the `size` bytes that the model saw, given its tokens. */
void te_token_fates(const int32_t *starts, const int32_t *ends, const uint8_t *unknown, size_t count,
                    uint8_t *fates, size_t size);

/* From the fates of a rewritten text, those of the text before. An edit is mere normalization if `fold`
 * decomposes both sides alike; `marker`, in the new text, counts as a space. */
te_status te_earlier_fates(const te_edit *edits, size_t edit_count, const te_form *fold, te_string marker,
                           te_string before, te_string after, const uint8_t *fates, uint8_t *earlier);

/* The runs of whole characters that were not kept, with their fates as ids. To drop whitespace is to
 * normalize. */
te_status te_fate_runs(te_string text, const uint8_t *fates, te_cuts *runs);

/* Add the number of characters in each row of (start, end, fate) to counts[fate]. */
te_status te_count_fates(te_string text, const int32_t *rows, size_t row_count, size_t *counts);

#endif
