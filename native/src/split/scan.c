/* The split patterns, one piece at a time. Each function takes the start of a piece and returns its end.
 * The regular expressions that they equal are in explorer/core/patterns.py.
 *
 * No byte is read more than a few times, so every scanner is linear. */
#include "split/scan.h"

#include "split/classes.h"

typedef const uint8_t *cursor;

/* Past the characters that have (or, if not `wanted`, lack) one of `classes`. */
TE_INLINE cursor run(cursor at, cursor end, unsigned classes, bool wanted) {
    while (at < end) {
        character c = character_at(at, end);
        if (((c.class & classes) != 0) != wanted) break;
        at += c.width;
    }
    return at;
}

/* The end of the text reads as a newline: nothing that looks ahead for a word or a symbol takes it. */
TE_INLINE unsigned class_at(cursor at, cursor end) { return at < end ? character_at(at, end).class : NEWLINE; }

TE_INLINE cursor digits(cursor at, cursor end, int most) {
    while (most-- && class_at(at, end) == NUMBER) at += character_at(at, end).width;
    return at;
}

TE_INLINE cursor newlines(cursor at, cursor end, bool slashes) {
    while (at < end && (*at == '\n' || *at == '\r' || (slashes && *at == '/'))) at++;
    return at;
}

/* \s+(?!\S)|\s+ , after \s*[\r\n]+ if `by_line`, and that after \s+$ if `whole_at_end`. */
TE_INLINE cursor spaces(cursor start, cursor end, bool by_line, bool whole_at_end) {
    cursor at = start, last = start, line_end = NULL;
    while (at < end) {
        character c = character_at(at, end);
        if (!(c.class & SPACE)) break;
        last = at;
        at += c.width;
        if (c.class == NEWLINE) line_end = at;
    }
    if (by_line && line_end && !(whole_at_end && at == end)) return line_end;
    return at == end || last == start ? at : last;
}

TE_INLINE cursor gpt2(cursor start, cursor end) {
    size_t contraction = te_contraction(start, end, false);
    if (contraction) return start + contraction;
    cursor at = start + (*start == ' ');
    unsigned class = class_at(at, end);
    if (class & LETTER) return run(at, end, LETTER, true);
    if (class & NUMBER) return run(at, end, NUMBER, true);
    if (class & SPACE) return spaces(start, end, false, false);
    return run(at, end, LETTER | NUMBER | SPACE, false);
}

/* How cl100k and its heirs go on when no word starts here: digits, symbols, or spaces. */
TE_INLINE cursor no_word(te_pattern pattern, cursor start, cursor end, unsigned class, unsigned letters) {
    if (class == NUMBER) return digits(start, end, te_single_digits(pattern) ? 1 : 3);
    cursor at = start + (*start == ' '), stop = run(at, end, letters | NUMBER | SPACE, false);
    if (stop > at)
        return te_symbols_keep_newlines(pattern) ? newlines(stop, end, te_symbols_keep_slashes(pattern)) : stop;
    return spaces(start, end, true, pattern == TE_PATTERN_CL100K);
}

TE_INLINE cursor cl100k(te_pattern pattern, cursor start, cursor end) {
    size_t contraction = te_contraction(start, end, true);
    if (contraction) return start + contraction;
    unsigned letters = pattern == TE_PATTERN_QWEN35 ? LETTER | MARK : LETTER;
    character first = character_at(start, end);
    if (!(first.class & (NUMBER | NEWLINE))) {
        cursor second = start + first.width, stop = run(second, end, letters, true);
        if (stop > second || first.class & letters) return stop;
    }
    return no_word(pattern, start, end, first.class, letters);
}

/* A character's class as part of a word. Kimi's words have no Han in them. */
TE_INLINE character word_character(cursor at, cursor end, bool han_apart) {
    character c = character_at(at, end);
    if (han_apart && is_han(at, c)) c.class = 0;
    return c;
}

/* Capitals then small letters, where caseless letters and marks count as either. */
TE_INLINE cursor cased_word(cursor at, cursor end, bool han_apart) {
    cursor after_caseless = NULL;
    for (character c; at < end && (c = word_character(at, end, han_apart)).class & (LETTER | MARK);) {
        at += c.width;
        if (c.class == LOWER) {
            while (at < end && (c = word_character(at, end, han_apart)).class & (LOWER | CASELESS | MARK))
                at += c.width;
            return at;
        }
        if (c.class != UPPER) after_caseless = at;
    }
    /* The pattern would rather give trailing capitals back than end without a small letter. */
    return after_caseless ? after_caseless : at;
}

TE_INLINE cursor o200k(te_pattern pattern, cursor start, cursor end, bool han_apart) {
    character first = character_at(start, end);
    if (!(first.class & (NUMBER | NEWLINE))) {
        cursor word = first.class & (LETTER | MARK) ? start : start + first.width;
        cursor stop = cased_word(word, end, han_apart);
        if (stop > word) return stop + (te_joins_contractions(pattern) ? te_contraction(stop, end, true) : 0);
    }
    return no_word(pattern, start, end, first.class, LETTER);
}

static cursor kimi(cursor start, cursor end) {
    cursor at = start;
    for (character c; at < end && is_han(at, c = character_at(at, end));) at += c.width;
    return at > start ? at : o200k(TE_PATTERN_KIMI, start, end, true);
}

static bool is_han_or_kana(cursor at, cursor end) {
    if (end - at < 3 || (*at & 0xF0) != 0xE0) return false;
    unsigned code = (at[0] & 15u) << 12 | (at[1] & 63u) << 6 | (at[2] & 63u);
    return (code >= 0x4E00 && code <= 0x9FA5) || (code >= 0x3040 && code <= 0x30FF);
}

static cursor han_kana(cursor at, cursor end) {
    bool inside = is_han_or_kana(at, end);
    while (at < end && is_han_or_kana(at, end) == inside) at += inside ? 3 : 1;
    return at;
}

static bool is_ascii_letter(cursor at, cursor end) { return at < end && (unsigned)((*at | 0x20) - 'a') < 26; }

static cursor deepseek(cursor start, cursor end) {
    character first = character_at(start, end);
    cursor at = start + first.width;
    if (first.class == SYMBOL && *start < 0x80 && is_ascii_letter(at, end)) {
        while (is_ascii_letter(at, end)) at++;
        return at;
    }
    if (!(first.class & (NEWLINE | SYMBOL)) && (first.class | class_at(at, end)) & (LETTER | MARK))
        return run(at, end, LETTER | MARK, true);
    if (first.class == SYMBOL || (*start == ' ' && class_at(at, end) == SYMBOL))
        return newlines(run(at, end, SYMBOL, true), end, false);
    if (first.class & SPACE) return spaces(start, end, true, false);
    /* Numbers and controls match nothing, except the last of them as the lead-in of a word. */
    while (!(class_at(at, end) & ~(unsigned)NUMBER)) {
        cursor next = at + character_at(at, end).width;
        if (class_at(next, end) & (LETTER | MARK)) break;
        at = next;
    }
    return at;
}

TE_INLINE cursor piece_end(te_pattern pattern, cursor at, cursor end) {
    switch (pattern) {
    case TE_PATTERN_GPT2: return gpt2(at, end);
    case TE_PATTERN_CL100K:
    case TE_PATTERN_LLAMA3:
    case TE_PATTERN_QWEN2:
    case TE_PATTERN_SEED:
    case TE_PATTERN_QWEN35: return cl100k(pattern, at, end);
    case TE_PATTERN_O200K:
    case TE_PATTERN_TEKKEN: return o200k(pattern, at, end, false);
    case TE_PATTERN_KIMI: return kimi(at, end);
    case TE_PATTERN_DIGIT_TRIPLES:
        return class_at(at, end) == NUMBER ? digits(at, end, 3) : run(at, end, NUMBER, false);
    case TE_PATTERN_HAN_KANA: return han_kana(at, end);
    case TE_PATTERN_DEEPSEEK: return deepseek(at, end);
    default: return end;
    }
}

size_t te_scan(te_pattern pattern, const uint8_t *text, size_t from, size_t to, int32_t *ends, size_t capacity) {
    size_t count = 0;
#ifdef TE_VECTOR
    bool vector = pattern != TE_PATTERN_NONE && pattern <= TE_PATTERN_TEKKEN && te_has_vectors();
#endif
    while (from < to && count < capacity) {
#ifdef TE_VECTOR
        /* Eight bytes of ASCII are the sign that a vector pass will repay its start. */
        if (vector && to - from >= 8 && te_eight_ascii(text + from)) {
            count += te_scan_vector(pattern, text, from, to, ends + count, capacity - count);
            if (count) from = (size_t)ends[count - 1];
            if (from == to || (count && capacity - count < 64)) break; /* the next call has room again */
        }
#endif
        from = (size_t)(piece_end(pattern, text + from, text + to) - text);
        ends[count++] = (int32_t)from;
    }
    return count;
}

size_t te_split(te_pattern pattern, const uint8_t *text, const te_pieces *pieces, int32_t *starts,
                int32_t *ends, int32_t *ids) {
    size_t count = 0;
    for (size_t i = 0; i < pieces->count; i++) {
        size_t from = (size_t)pieces->starts[i], to = (size_t)pieces->ends[i];
        if (pieces->ids[i] >= 0) {
            starts[count] = (int32_t)from, ends[count] = (int32_t)to, ids[count++] = pieces->ids[i];
            continue;
        }
        while (from < to) {
            size_t stop = count + te_scan(pattern, text, from, to, ends + count, to - from);
            for (; count < stop; from = (size_t)ends[count++]) starts[count] = (int32_t)from, ids[count] = -1;
        }
    }
    return count;
}

size_t te_safe_cut(te_pattern pattern, const uint8_t *text, size_t from, size_t to) {
    if (pattern == TE_PATTERN_NONE || pattern == TE_PATTERN_DIGIT_TRIPLES || pattern == TE_PATTERN_HAN_KANA)
        return to;
    while (from < to && (text[from] & 0xC0) == 0x80) from++;
    /* Every pattern ends a piece where a word or a number ends, and looks no further to see that. */
    for (unsigned before = 0; from < to;) {
        character c = character_at(text + from, text + to);
        if (text[from] >= 0x80 && c.width == 1) break;
        bool word_ends = before & LETTER && !(c.class & (LETTER | MARK)) && text[from] != '\'';
        bool number_ends = before == NUMBER && c.class & (SPACE | SYMBOL);
        /* Kimi's runs of Han take in numbers and symbols too. */
        if ((word_ends || number_ends) && !(pattern == TE_PATTERN_KIMI && is_han(text + from, c))) return from;
        before = c.class;
        from += c.width;
    }
    return to;
}
