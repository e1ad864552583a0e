/* Threads share one model, each with an encoder of its own, and get the same tokens. */
#define ROUNDS 60
#define STARVED_ROUNDS 0
#include <pthread.h>

#include "harness.h"
#include "random_model.h"

enum { THREADS = 3, ROOM = 2 * MOST_TEXT + 1 + TE_SLACK };

typedef struct {
    const te_model *model;
    const uint8_t *text;
    int32_t size, ids[ROOM], ends[ROOM];
    size_t count;
} job;

static void *work(void *argument) {
    job *j = argument;
    te_encoder *encoder;
    int32_t start = 0, id = -1;
    te_tokens out = {j->ids, j->ends, ROOM, 0, 0};
    CHECK(te_encoder_new(j->model, &encoder) == TE_OK);
    CHECK(te_encode(encoder, j->text, 0, (size_t)j->size, &(te_pieces){&start, &j->size, &id, 1},
                    &(te_options){.pattern = TE_PATTERN_LLAMA3}, &out) == TE_OK);
    j->count = out.count;
    te_encoder_free(encoder);
    return NULL;
}

static void exercise(input *in) {
    static draft d;
    static job jobs[THREADS];
    uint8_t text[MOST_TEXT];
    te_model *model;
    pthread_t threads[THREADS];
    draw_model(in, &d, draw(in, 2));
    CHECK(te_model_new(&d.spec, &model) == TE_OK);
    int32_t size = (int32_t)draw_text(in, &d, text);
    for (int i = 0; i < THREADS; i++) {
        jobs[i].model = model, jobs[i].text = text, jobs[i].size = size;
        CHECK(!pthread_create(threads + i, NULL, work, jobs + i));
    }
    for (int i = 0; i < THREADS; i++) {
        CHECK(!pthread_join(threads[i], NULL));
        CHECK(jobs[i].count == jobs[0].count && !memcmp(jobs[i].ids, jobs[0].ids, jobs[0].count * sizeof(int32_t)));
    }
    te_model_free(model);
}
