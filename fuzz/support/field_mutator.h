/* Linked files are mostly padding, and full of offsets that any insertion spoils. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* In a target's file, makes most mutations fall where there is data, and move nothing. */
#define FUZZ_MUTATE_FIELDS                                                                         \
    size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {   \
        return fuzz_mutate_field(data, size, max_size, seed);                                      \
    }

size_t fuzz_mutate_field(uint8_t *data, size_t size, size_t max_size, unsigned seed);
