/* Taking in the pieces of a trainer's texts. */
#include "train/store.h"

te_status te_store_start(piece_store *store) {
    store->slots = grown(NULL, &store->slot_capacity, 1, sizeof *store->slots);
    store->bands = grown(NULL, &store->band_capacity, 1, sizeof *store->bands);
    if (!store->slots || !store->bands) return TE_NO_MEMORY;
    store->slots[store->slot_count++] = BOUNDARY;
    return TE_OK;
}

void te_store_free(piece_store *store) {
    free(store->slots);
    free(store->bands);
}

te_status te_store_piece(piece_store *store, band like, const int32_t *symbols, size_t size, size_t symbol_count) {
    /* The merge trainer lists up to three places a slot, and they must fit 32 bits. */
    if (size >= UINT32_MAX / 4 - store->slot_count) return TE_TOO_LARGE;
    int32_t *slots = grown(store->slots, &store->slot_capacity, store->slot_count + size + 1, sizeof *slots);
    if (slots) store->slots = slots;
    band *bands = grown(store->bands, &store->band_capacity, store->band_count + 1, sizeof *bands);
    if (bands) store->bands = bands;
    if (!slots || !bands) return TE_NO_MEMORY;
    for (size_t i = 0; i < size; i++) {
        if (symbols[i] >= (int32_t)symbol_count) return TE_BAD_ARGUMENT;
        slots[store->slot_count + i] = symbols[i] < 0 ? BOUNDARY : symbols[i];
    }
    store->slot_count += size;
    slots[store->slot_count++] = BOUNDARY;
    const band *last = store->band_count ? &bands[store->band_count - 1] : NULL;
    store->band_count += !last || last->text != like.text || last->count != like.count || last->weight != like.weight;
    like.end = (uint32_t)store->slot_count;
    bands[store->band_count - 1] = like;
    return TE_OK;
}

te_status te_store_batch(piece_store *store, const te_batch *batch, size_t symbol_count, int32_t shortest) {
    if (batch->text < 0 || batch->text >= TE_TRAINER_TEXTS) return TE_BAD_ARGUMENT;
    te_status status = TE_OK;
    for (size_t i = 0; i < batch->piece_count && !status; i++) {
        int32_t start = i ? batch->ends[i - 1] : 0;
        band like = {0, batch->text, batch->counts[i], batch->weights ? batch->weights[i] : 0};
        if (batch->ends[i] < start || like.count < 0 || like.weight < 0) return TE_BAD_ARGUMENT;
        int32_t size = batch->ends[i] - start;
        int64_t larger = like.count > like.weight ? like.count : like.weight;
        if (size && larger > (INT64_MAX / 4 - store->volume) / size) return TE_TOO_LARGE;
        store->volume += larger * size;
        if (size >= shortest) status = te_store_piece(store, like, batch->symbols + start, (size_t)size, symbol_count);
    }
    return status;
}
