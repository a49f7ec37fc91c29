/* The record that the SDK writes. */
#include "support/target.h"
#include "wire/record_reader.h"

void fuzz(fl_bytes input) {
    fl_arena arena = {0};
    fl_record record;
    if (fl_record_read(input, &arena, &record, NULL)) {
        assert(record.whole_size <= input.len);
    }
    fl_arena_free(&arena);
}
