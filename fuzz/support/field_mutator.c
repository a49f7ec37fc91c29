#include "support/field_mutator.h"

#include "base/str.h"

#include <stdlib.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size); // NOLINT(*-identifier-naming)

enum { WINDOW = 32, TRIES = 64 };

static size_t below(size_t limit, unsigned *seed) {
    return (size_t)rand_r(seed) % limit;
}

/* The start of a window with something other than zeros in its middle. */
static size_t choose_window(const uint8_t *data, size_t size, unsigned *seed) {
    size_t at = 0;
    for (size_t i = 0; i < TRIES && (i == 0 || !data[at + WINDOW / 2]); i++) {
        at = below(size - WINDOW + 1, seed);
    }
    return at;
}

/* A value at or near the limit of a field of 1, 2, 4 or 8 bytes. */
static void put_extreme(uint8_t *data, size_t window, unsigned *seed) {
    size_t width = (size_t)1 << below(4, seed);
    const uint64_t limits[] = {0, 0, UINT64_C(1) << (8 * width - 1)};
    uint64_t value = limits[below(FL_COUNT(limits), seed)] - below(below(2, seed) ? 2 : 64, seed);
    size_t at = window + below(WINDOW - width, seed);
    memcpy(data + (below(2, seed) ? at : at - at % width), &value, width);
}

size_t fuzz_mutate_field(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
    size_t choice = below(8, &seed);
    if (size < WINDOW || choice == 0) {
        return LLVMFuzzerMutate(data, size, max_size);
    }
    size_t window = choose_window(data, size, &seed);
    if (choice <= 2) {
        put_extreme(data, window, &seed);
    } else {
        LLVMFuzzerMutate(data + window, WINDOW, WINDOW);
    }
    return size;
}
