/* An index's strings. They are stored in packed blocks, and each block is unpacked to its place in
 * reserved memory when a lookup first needs it. Thread-safe; no thread waits for another. */
#pragma once

#include "base/str.h"
#include "index/format.h"

#include <stdatomic.h>

/* Strings that are not packed are just `plain`, with no blocks. */
typedef struct {
    fl_bytes plain;
    size_t block_count;
    fl_bytes block_bounds, blocks;
    fl_bytes offsets; /* an entry for each string of each shard */
    unsigned offset_size;
    size_t entry_count;

    /* All three are in the reserved memory. */
    _Atomic uint64_t *unpacked; /* where `plain` is */
    _Atomic uint64_t *places;   /* for each entry once it is read, its start << 32 | its length */
    atomic_bool *is_unpacked;   /* for each block */
} fl_index_text;

/* Borrows `part`. False when it is damaged. */
bool fl_index_text_open(fl_bytes part, fl_index_text *text);

/* Must come before the first string is read. Memory is used only as strings are read. */
bool fl_index_text_reserve(fl_index_text *text);
void fl_index_text_release(fl_index_text *text);

/* It stays at one address until the text is released. A damaged block gives zeros, and so empty
 * strings. */
fl_str fl_index_text_at(const fl_index_text *text, uint64_t offset);

fl_str fl_index_text_first_read(const fl_index_text *text, uint64_t entry);

/* After the first time, this waits for one read of memory, and not for the string itself. */
FL_INLINE fl_str fl_index_text_entry(const fl_index_text *text, uint64_t entry) {
    if (FL_UNLIKELY(entry >= text->entry_count)) {
        return FL_NO_STR;
    }
    uint64_t place = atomic_load_explicit(&text->places[entry], memory_order_acquire);
    return FL_UNLIKELY(!place)
               ? fl_index_text_first_read(text, entry)
               : (fl_str){(const char *)text->plain.ptr + (place >> 32), (uint32_t)place};
}
