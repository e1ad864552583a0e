/* Character classes for the split patterns. */
#ifndef TE_CLASSES_H
#define TE_CLASSES_H

#include "split/classes_table.h"
#include "util/platform.h"

/* A character has at most one of these; controls and unassigned code points have none. */
enum {
    UPPER = 1,    /* Lu, Lt */
    LOWER = 2,    /* Ll */
    CASELESS = 4, /* Lm, Lo */
    MARK = 8,
    NUMBER = 16,
    BLANK = 32,   /* White_Space other than CR and LF */
    NEWLINE = 64, /* CR, LF */
    SYMBOL = 128, /* P, S */
    LETTER = UPPER | LOWER | CASELESS,
    SPACE = BLANK | NEWLINE
};

typedef struct {
    unsigned class, width;
} character;

/* The character at `at`, which is before `end`. One that `end` cuts short is a single byte of no class. */
TE_INLINE character character_at(const uint8_t *at, const uint8_t *end) {
    unsigned lead = at[0], block, width;
    if (lead < 0x80) return (character){te_classes[lead], 1};
    if (lead < 0xE0 && end - at >= 2) {
        block = lead & 31, width = 2;
    } else if (lead < 0xF0 && end - at >= 3) {
        block = (lead & 15) << 6 | (at[1] & 63u), width = 3;
    } else if (end - at >= 4) {
        block = (lead & 7) << 12 | (at[1] & 63u) << 6 | (at[2] & 63u), width = 4;
        if (block >= sizeof te_class_blocks / sizeof *te_class_blocks) {
            unsigned code = block << 6 | (at[3] & 63u);
            return (character){code >= 0xE0100 && code <= 0xE01EF ? MARK : 0u, 4};
        }
    } else {
        return (character){0, 1};
    }
    return (character){te_classes[te_class_blocks[block] * 64u + (at[width - 1] & 63u)], width};
}

/* Whether the character `c`, found at `at`, is of the Han script. The ranges take in unassigned code points,
 * which have no class. */
TE_INLINE bool is_han(const uint8_t *at, character c) {
    if (at[0] < 0xE2 || !c.class) return false;
    if (c.width == 4) {
        unsigned code = (at[0] & 7u) << 18 | (at[1] & 63u) << 12 | (at[2] & 63u) << 6 | (at[3] & 63u);
        return (code >= 0x20000 && code < 0x40000) || (code | 1) == 0x16FE3 || (code | 1) == 0x16FF1;
    }
    unsigned code = (at[0] & 15u) << 12 | (at[1] & 63u) << 6 | (at[2] & 63u);
    if (code >= 0x3400) return code < 0xA000 ? code < 0x4DC0 || code >= 0x4E00 : code >= 0xF900 && code < 0xFB00;
    return (code >= 0x2E80 && code < 0x2FE0) || code == 0x3005 || code == 0x3007 ||
           (code >= 0x3021 && code <= 0x3029) || (code >= 0x3038 && code <= 0x303B);
}

#endif
