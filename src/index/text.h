/* An index's strings. They are stored in packed blocks, and each block is unpacked to its place in
 * reserved memory when a lookup first needs it. Thread-safe; no thread waits for another. */
#pragma once

#include "index/format.h"

#include <stdatomic.h>

/* Strings that are not packed are just `plain`, with no blocks. */
typedef struct {
    fl_bytes plain;
    size_t block_count;
    fl_bytes block_bounds, blocks;
    _Atomic uint64_t *unpacked; /* the memory of `plain` */
    atomic_bool *is_unpacked;   /* for each block */
} fl_index_text;

/* Borrows `part`. False when it is damaged. */
bool fl_index_text_open(fl_bytes part, fl_index_text *text);

/* Must come before the first string is read. Memory is used only as blocks are unpacked. */
bool fl_index_text_reserve(fl_index_text *text);
void fl_index_text_release(fl_index_text *text);

/* A damaged block stays zero, which reads as empty strings. */
void fl_index_text_unpack(const fl_index_text *text, size_t block);

FL_INLINE fl_bytes fl_index_text_bytes(const fl_index_text *text, uint64_t offset, uint64_t size) {
    fl_cursor cursor = fl_cursor_at(text->plain, offset, false);
    fl_bytes bytes = fl_read_bytes(&cursor, fl_min(size, fl_cursor_left(&cursor)));
    size_t end = (offset + bytes.len + FL_TEXT_BLOCK_SIZE - 1) / FL_TEXT_BLOCK_SIZE;
    for (size_t block = offset / FL_TEXT_BLOCK_SIZE; block < fl_min(end, text->block_count);
         block++) {
        if (FL_UNLIKELY(!atomic_load_explicit(&text->is_unpacked[block], memory_order_acquire))) {
            fl_index_text_unpack(text, block);
        }
    }
    return bytes;
}

/* It stays at one address until the text is released. */
FL_INLINE fl_str fl_index_text_at(const fl_index_text *text, uint64_t offset) {
    enum { MAX_LENGTH_SIZE = 5 };
    fl_bytes head = fl_index_text_bytes(text, offset, MAX_LENGTH_SIZE);
    fl_cursor cursor = fl_cursor_of(head);
    uint64_t length = fl_read_uleb(&cursor);
    return fl_bytes_as_str(
        fl_index_text_bytes(text, offset + head.len - fl_cursor_left(&cursor), length));
}
