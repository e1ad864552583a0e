/* Small random vocabularies and texts made of their tokens, in which merges collide far more than in real ones. */

enum { MOST_TOKENS = 400, MOST_TOKEN_BYTES = 90, MOST_TEXT = 1500 };

typedef struct {
    te_model_spec spec;
    uint8_t blob[MOST_TOKENS * MOST_TOKEN_BYTES], kinds[MOST_TOKENS];
    int32_t offsets[MOST_TOKENS + 1], left[MOST_TOKENS], right[MOST_TOKENS], result[MOST_TOKENS], fallback[256];
    double scores[MOST_TOKENS];
} draft;

static const char *const CHARACTERS[] = {"a", "b", " ", "\xd0\xb0", "\xd0\xb1", "\xe4\xb8\xad", "\xe2\x96\x81", "#"};

static size_t size_of(const draft *d, size_t id) { return (size_t)(d->offsets[id + 1] - d->offsets[id]); }

/* The id of the token spelled by `head` and then `tail`, which is added if it is new. */
static int32_t add_token(draft *d, const void *head, size_t head_size, const void *tail, size_t tail_size) {
    size_t count = d->spec.token_count, size = head_size + tail_size;
    uint8_t *spelling = d->blob + d->offsets[count];
    memcpy(spelling, head, head_size), memcpy(spelling + head_size, tail, tail_size);
    for (size_t id = 0; id < count; id++)
        if (size_of(d, id) == size && !memcmp(d->blob + d->offsets[id], spelling, size)) return (int32_t)id;
    d->kinds[count] = TE_KIND_NORMAL;
    d->offsets[count + 1] = d->offsets[count] + (int32_t)size;
    d->spec.blob_size += size;
    return (int32_t)d->spec.token_count++;
}

static void add_merge(draft *d, int32_t left, int32_t right) {
    size_t head = size_of(d, (size_t)left), tail = size_of(d, (size_t)right), skip = d->spec.prefix_size;
    if (head + tail > MOST_TOKEN_BYTES || tail <= skip) return;
    size_t rank = d->spec.merge_count++;
    d->left[rank] = left, d->right[rank] = right;
    d->result[rank] = add_token(d, d->blob + d->offsets[left], head, d->blob + d->offsets[right] + skip, tail - skip);
}

static void add_symbol(draft *d, const char *symbol, size_t size) {
    add_token(d, symbol, size, "", 0);
    if (d->spec.prefix_size) add_token(d, "##", 2, symbol, size);
    if (d->spec.suffix_size) add_token(d, symbol, size, "</w>", 4);
}

static void draw_options(input *in, te_model_spec *spec) {
    spec->algorithm = (te_algorithm)(draw(in, 2) ? TE_BPE : draw(in, 3));
    spec->byte_level = !draw(in, 3), spec->whole_piece = !draw(in, 4), spec->fuse_unknown = draw(in, 2);
    spec->prefix_size = spec->algorithm == TE_WORDPIECE || !draw(in, 6) ? 2 : 0;
    spec->suffix_size = draw(in, 6) ? 0 : 4, spec->suffix_apart = spec->suffix_size && draw(in, 2);
    spec->sentencepiece = !draw(in, 3), spec->all_occurrences = !draw(in, 6);
    spec->max_chars = (int32_t)draw(in, 200), spec->unknown_score = -20;
}

/* A plain model is byte-level BPE with listed merges and no option. */
static void draw_model(input *in, draft *d, bool plain) {
    te_model_spec *spec = memset(&d->spec, 0, sizeof d->spec);
    d->offsets[0] = 0;
    spec->blob = d->blob, spec->offsets = d->offsets, spec->kinds = d->kinds;
    spec->left = d->left, spec->right = d->right, spec->result = d->result;
    spec->prefix = (const uint8_t *)"##", spec->suffix = (const uint8_t *)"</w>";
    spec->byte_level = true;
    if (!plain) draw_options(in, spec);
    spec->unknown = spec->algorithm == TE_WORDPIECE || (!plain && draw(in, 2)) ? add_token(d, "<u>", 3, "", 0) : -1;
    if (spec->suffix_apart) add_token(d, "</w>", 4, "", 0);
    size_t characters = 1 + draw(in, 8), first = draw(in, 8);
    for (size_t i = 0; i < 8; i++) {
        const char *c = CHARACTERS[(first + i) % 8];
        if (!spec->byte_level && i < characters) add_symbol(d, c, strlen(c));
        for (size_t at = 0; spec->byte_level && c[at] && (plain || i < characters); at++) add_symbol(d, c + at, 1);
    }
    size_t base = spec->token_count, reach = plain ? 1 + draw(in, base) : base;
    for (size_t merges = draw(in, 150); merges--;) {
        int32_t halves[2];
        for (int side = 0; side < 2; side++) {
            size_t made = spec->token_count - base;
            halves[side] = (int32_t)(made && draw(in, 2) ? base + draw(in, made) : draw(in, reach));
        }
        add_merge(d, halves[0], halves[1]);
    }
    /* Out of order, a merge can rank before the merges that make its halves. */
    for (size_t swaps = draw(in, 2) * draw(in, 30); swaps-- && spec->merge_count;) {
        size_t a = draw(in, spec->merge_count), b = draw(in, spec->merge_count);
        int32_t *columns[] = {d->left, d->right, d->result};
        for (int i = 0; i < 3; i++) {
            int32_t kept = columns[i][a];
            columns[i][a] = columns[i][b], columns[i][b] = kept;
        }
    }
    if (plain) return;
    if (spec->sentencepiece || spec->algorithm == TE_UNIGRAM) spec->scores = d->scores;
    for (size_t id = 0; id < spec->token_count; id++) {
        d->scores[id] = -(double)draw(in, 12);
        if (!draw(in, 16)) d->kinds[id] = (uint8_t)draw(in, 7);
    }
    if (!draw(in, 3)) spec->left = spec->right = NULL;
    if (!draw(in, 3)) spec->byte_fallback = d->fallback;
    for (int byte = 0; byte < 256; byte++) d->fallback[byte] = byte % 7 ? byte % (int32_t)spec->token_count : -1;
}

static size_t draw_text(input *in, const draft *d, uint8_t *text) {
    size_t size = 0, wanted = draw(in, MOST_TEXT - MOST_TOKEN_BYTES), tokens = draw(in, 4);
    while (size < wanted) {
        size_t id = draw(in, d->spec.token_count);
        const char *character = CHARACTERS[draw(in, 8)];
        bool token = draw(in, 3) < tokens;
        size_t length = token ? size_of(d, id) : strlen(character);
        for (size_t times = draw(in, 16) ? 1 : 1 + draw(in, 150); times-- && size < wanted; size += length)
            memcpy(text + size, token ? (const void *)(d->blob + d->offsets[id]) : character, length);
    }
    return size;
}
