#include "symbolicate/prefetch.h"

typedef struct {
    const fl_symbols *symbols[FL_PREFETCH_BATCH];
    uint64_t offsets[FL_PREFETCH_BATCH];
    size_t count;
} lookups;

void fl_prefetch_offsets(const fl_symbols *symbols, uint64_t *offsets, size_t count) {
    if (symbols->on_demand) {
        fl_on_demand_prepare(symbols->on_demand, offsets, count);
        return;
    }
    for (fl_fetch_step step = 0; step < FL_FETCH_STEP_COUNT; step++) {
        for (size_t i = 0; i < count; i++) {
            fl_index_prefetch(&symbols->file.index, step, &offsets[i]);
        }
    }
}

/* Takes one image at a time out of `wanted`. */
static void prefetch_each_image(lookups *wanted) {
    while (wanted->count) {
        const fl_symbols *symbols = wanted->symbols[0];
        uint64_t offsets[FL_PREFETCH_BATCH];
        size_t taken = 0;
        for (size_t i = 0; i < wanted->count; i++) {
            if (wanted->symbols[i] == symbols) {
                offsets[taken++] = wanted->offsets[i];
            } else {
                wanted->symbols[i - taken] = wanted->symbols[i];
                wanted->offsets[i - taken] = wanted->offsets[i];
            }
        }
        wanted->count -= taken;
        fl_prefetch_offsets(symbols, offsets, taken);
    }
}

void fl_prefetch_frames(fl_image_map *map, const fl_frame *frames, size_t count) {
    lookups wanted;
    wanted.count = 0;
    for (size_t i = 0; i < fl_min(count, FL_PREFETCH_BATCH); i++) {
        const fl_image *image = fl_frame_image(map->report, &frames[i]);
        const fl_symbols *symbols =
            image ? fl_image_map_state(map, frames[i].image_number)->finding.symbols : NULL;
        if (symbols) {
            wanted.symbols[wanted.count] = symbols;
            wanted.offsets[wanted.count++] = frames[i].clean_address - image->address;
        }
    }
    prefetch_each_image(&wanted);
}
