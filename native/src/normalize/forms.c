/* Unicode's normal forms (UAX #15), on the caller's tables. */
#include "util/alloc.h"
#include "util/text.h"

enum { SYLLABLES = 0xAC00, LEADS = 0x1100, VOWELS = 0x1161, TAILS = 0x11A7 /* one before the first */ };
enum { LEAD_COUNT = 19, VOWEL_COUNT = 21, TAIL_COUNT = 28, SYLLABLE_COUNT = 19 * 21 * 28 };
enum { CODE = 0x1FFFFF, SHORT_RUN = 32 };

_Static_assert(TE_CODE_POINTS - 1 <= CODE, "a code point fits the 21 bits that it has in a composition");
_Static_assert(CODE < 1 << 24 && TE_COMBINING_CLASS < 1 << 8, "an item is a class byte above a code point");
_Static_assert(!((TE_UNSTABLE | TE_JOINS) & TE_COMBINING_CLASS), "the flags lie above the class");

static inline uint32_t class_of(uint32_t item) { return item >> 24; }

static bool reserve(te_code_points *points, size_t more) {
    if (points->capacity - points->count >= more) return true;
    if (points->count + more > SIZE_MAX / (2 * sizeof(uint32_t))) return false;
    size_t capacity = 2 * (points->count + more);
    uint32_t *items = te_realloc(points->items, capacity * sizeof *items);
    if (!items) return false;
    points->items = items;
    points->capacity = capacity;
    return true;
}

static inline void push(const te_form *form, te_code_points *points, uint32_t c) {
    points->items[points->count++] = (form->properties[c] & TE_COMBINING_CLASS) << 24 | c;
}

/* A stable sort by combining class. A long run is counted into `spare`, so that no input is quadratic. */
static void sort_marks(uint32_t *marks, size_t count, uint32_t *spare) {
    if (count <= SHORT_RUN) {
        for (size_t i = 1; i < count; i++) {
            uint32_t mark = marks[i];
            size_t k = i;
            for (; k > 0 && class_of(marks[k - 1]) > class_of(mark); k--) marks[k] = marks[k - 1];
            marks[k] = mark;
        }
        return;
    }
    size_t places[257] = {0};
    for (size_t i = 0; i < count; i++) places[class_of(marks[i]) + 1]++;
    for (size_t k = 1; k < 257; k++) places[k] += places[k - 1];
    for (size_t i = 0; i < count; i++) spare[places[class_of(marks[i])]++] = marks[i];
    memcpy(marks, spare, count * sizeof *marks);
}

bool te_decompose(const te_form *form, te_string text, te_string omitted, te_code_points *points) {
    points->count = 0;
    for (size_t at = 0; at < text.size;) {
        bool omit = starts_with(text.bytes + at, text.size - at, omitted);
        uint32_t c = read_character(text.bytes, &at, text.size), entry = form->decompositions.table[c];
        if (omit) continue;
        if (!reserve(points, 256)) return false;
        if (c - SYLLABLES < SYLLABLE_COUNT) {
            uint32_t number = c - SYLLABLES;
            push(form, points, LEADS + number / (VOWEL_COUNT * TAIL_COUNT));
            push(form, points, VOWELS + number / TAIL_COUNT % VOWEL_COUNT);
            if (number % TAIL_COUNT) push(form, points, TAILS + number % TAIL_COUNT);
        } else if (entry == TE_KEEP) {
            push(form, points, c);
        } else {
            te_string parts = mapped(&form->decompositions, entry);
            for (size_t k = 0; k < parts.size;)
                push(form, points, read_character(parts.bytes, &k, parts.size));
        }
    }
    if (!reserve(points, points->count)) return false;
    for (size_t start = 0, end; start < points->count; start = end + 1) {
        for (end = start; end < points->count && class_of(points->items[end]);) end++;
        if (end - start > 1) sort_marks(points->items + start, end - start, points->items + points->count);
    }
    return true;
}

/* The character that these two compose to, or 0. */
static uint32_t composite(const te_form *form, uint32_t first, uint32_t second) {
    if (!(form->properties[second] & TE_UNSTABLE)) return 0;
    if (first - LEADS < LEAD_COUNT && second - VOWELS < VOWEL_COUNT)
        return SYLLABLES + ((first - LEADS) * VOWEL_COUNT + (second - VOWELS)) * TAIL_COUNT;
    if (first - SYLLABLES < SYLLABLE_COUNT && (first - SYLLABLES) % TAIL_COUNT == 0 &&
        second - (TAILS + 1) < TAIL_COUNT - 1)
        return first + (second - TAILS);
    uint64_t pair = (uint64_t)first << 21 | second;
    for (size_t low = 0, high = form->composition_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        uint64_t rule = form->compositions[middle];
        if (rule >> 21 == pair) return (uint32_t)(rule & CODE);
        if (rule >> 21 < pair) low = middle + 1;
        else high = middle;
    }
    return 0;
}

static void compose(const te_form *form, te_code_points *points) {
    uint32_t *items = points->items, *starter = NULL;
    size_t kept = 0;
    for (size_t i = 0; i < points->count; i++) {
        uint32_t item = items[i];
        bool reaches = starter && (starter == &items[kept - 1] || class_of(items[kept - 1]) < class_of(item));
        uint32_t joined = reaches ? composite(form, *starter, item & CODE) : 0;
        if (joined) {
            *starter = joined;
            continue;
        }
        if (class_of(item) == 0) starter = &items[kept];
        items[kept++] = item;
    }
    points->count = kept;
}

static void put_character(te_writer *writer, uint32_t c) {
    static const uint8_t leads[] = {0, 0, 0xC0, 0xE0, 0xF0};
    size_t size = 1u + (c >= 0x80) + (c >= 0x800) + (c >= 0x10000);
    uint8_t bytes[4];
    for (size_t k = size - 1; k > 0; k--, c >>= 6) bytes[k] = (uint8_t)(0x80 | (c & 63));
    bytes[0] = (uint8_t)(leads[size] | c);
    put(writer, (te_string){bytes, size});
}

typedef struct {
    const te_form *form;
    te_code_points points;
    bool failed;
} normalizing;

/* How many items, at the start of these, spell `parts`; 0 if they do not. */
static size_t items_spelling(te_string parts, const uint32_t *items, size_t count) {
    size_t used = 0;
    for (size_t at = 0; at < parts.size; used++)
        if (used == count || read_character(parts.bytes, &at, parts.size) != (items[used] & CODE)) return 0;
    return used;
}

/* Normalize a stretch that nothing outside it can affect. Spans are as fine as the edits, so characters that
 * stay, or that only decompose, are kept out of the edit of those that are composed or reordered. */
static void normalize_segment(te_writer *writer, normalizing *job, size_t start, size_t end) {
    const uint8_t *text = writer->input.bytes;
    te_string segment = {text + start, end - start}, nothing = {text, 0};
    if (job->failed || !te_decompose(job->form, segment, nothing, &job->points)) {
        job->failed = true;
        return;
    }
    if (job->form->composition_count) compose(job->form, &job->points);
    const uint32_t *items = job->points.items;
    size_t first = 0, last = job->points.count;
    for (size_t next = start; first < last && start < end; start = next) {
        uint32_t c = read_character(text, &next, end), entry = job->form->decompositions.table[c];
        size_t used = c == (items[first] & CODE);
        if (!used && entry != TE_KEEP) {
            te_string parts = mapped(&job->form->decompositions, entry);
            if ((used = items_spelling(parts, items + first, last - first))) edit(writer, start, next, parts);
        }
        if (!used) break;
        first += used;
    }
    for (size_t next = end; first < last && start < end; end = next, last--)
        if (read_character_before(text, &next, start) != (items[last - 1] & CODE)) break;
    if (first == last && start == end) return;
    open_edit(writer, start);
    for (; first < last; first++) put_character(writer, items[first] & CODE);
    close_edit(writer, end);
}

static void normalize_piece(te_writer *writer, size_t index, size_t at, size_t end, void *context) {
    (void)index;
    normalizing *job = context;
    const uint32_t *properties = job->form->properties;
    const uint8_t *text = writer->input.bytes;
    size_t segment = at;
    uint32_t previous_class = 0;
    while (at < end) {
        size_t start = at;
        uint32_t property = properties[read_character(text, &at, end)], class = property & TE_COMBINING_CLASS;
        if (!(property & TE_JOINS)) segment = start;
        if (property & TE_UNSTABLE || (class && class < previous_class)) {
            for (size_t next = at; at < end && properties[read_character(text, &next, end)] & TE_JOINS;)
                at = next;
            normalize_segment(writer, job, segment, at);
            segment = at;
        }
        previous_class = class;
    }
}

te_status te_normalize(const te_form *form, te_string text, const te_pieces *pieces, te_rewritten *out) {
    normalizing job = {form, {NULL, 0, 0}, false};
    te_status status = rewrite_pieces(normalize_piece, &job, text, pieces, out);
    free(job.points.items);
    return job.failed ? TE_NO_MEMORY : status;
}
