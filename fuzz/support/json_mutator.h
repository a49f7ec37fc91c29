/* Changing bytes at random nearly always breaks JSON, and tests only the library that parses it. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* In a target's file, makes most mutations change one value and leave the text well-formed. New
 * keys and strings come from the target's dictionary. */
#define FUZZ_MUTATE_AS_JSON                                                                        \
    size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {   \
        return fuzz_mutate_json(data, size, max_size, seed);                                       \
    }

size_t fuzz_mutate_json(uint8_t *data, size_t size, size_t max_size, unsigned seed);
