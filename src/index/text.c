#include "index/text.h"

#include "index/fields.h"
#include "index/lz4.h"

#include <sys/mman.h>

/* TSan takes an exchange that fails, and so only reads, for a write. */
#ifdef __clang__
#define UNSEEN_BY_TSAN __attribute__((disable_sanitizer_instrumentation))
#else
#define UNSEEN_BY_TSAN __attribute__((no_sanitize_thread))
#endif

enum { WORDS_PER_BLOCK = FL_TEXT_BLOCK_SIZE / sizeof(uint64_t) };

bool fl_index_text_open(fl_bytes part, fl_index_text *text) {
    fl_cursor cursor = fl_cursor_of(part);
    text->plain.len = fl_read_u32(&cursor);
    text->block_count = fl_text_block_count(text->plain.len);
    text->block_bounds = fl_read_bytes(&cursor, (text->block_count + 1) * sizeof(uint32_t));
    text->blocks = fl_read_bytes(&cursor, fl_cursor_left(&cursor));
    return !cursor.failed;
}

static size_t reserved_size(const fl_index_text *text) {
    return text->block_count * (FL_TEXT_BLOCK_SIZE + sizeof(atomic_bool)) +
           text->entry_count * sizeof *text->places;
}

bool fl_index_text_reserve(fl_index_text *text) {
    if (!reserved_size(text)) {
        return true;
    }
    /* Not fl_pages_alloc: with huge pages, a few names would make all of it resident. */
    void *memory =
        mmap(NULL, reserved_size(text), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    if (memory == MAP_FAILED) {
        return false;
    }
    text->plain.ptr = text->block_count ? memory : text->plain.ptr;
    text->unpacked = memory;
    text->places = text->unpacked + text->block_count * WORDS_PER_BLOCK;
    text->is_unpacked = (atomic_bool *)(text->places + text->entry_count);
    return true;
}

void fl_index_text_release(fl_index_text *text) {
    if (text->unpacked) {
        munmap((void *)text->unpacked, reserved_size(text));
    }
    *text = (fl_index_text){0};
}

static bool read_block(const fl_index_text *text, size_t block, uint8_t *out) {
    size_t size = fl_min(text->plain.len - block * FL_TEXT_BLOCK_SIZE, FL_TEXT_BLOCK_SIZE);
    fl_cursor bounds = fl_cursor_at(text->block_bounds, block * sizeof(uint32_t), false);
    uint32_t start = fl_read_u32(&bounds);
    fl_bytes stored;
    if (!fl_bytes_slice(text->blocks, start, fl_read_u32(&bounds) - start, &stored)) {
        return false;
    }
    if (stored.len == size) {
        memcpy(out, stored.ptr, size);
        return true;
    }
    return fl_lz4_unpack(stored, out, size);
}

/* Several threads may unpack one block at once. A word is written only while it is still zero, so
 * a slow thread never writes to what a quicker one is already reading. */
UNSEEN_BY_TSAN static void fill_block(_Atomic uint64_t *place, const uint64_t *words) {
    for (size_t i = 0; i < WORDS_PER_BLOCK; i++) {
        uint64_t zero = 0;
        if (words[i]) {
            atomic_compare_exchange_strong(&place[i], &zero, words[i]);
        }
    }
}

static void unpack_block(const fl_index_text *text, size_t block) {
    uint64_t words[WORDS_PER_BLOCK + FL_LZ4_SLACK / sizeof(uint64_t)] = {0};
    if (read_block(text, block, (uint8_t *)words)) {
        fill_block(text->unpacked + block * WORDS_PER_BLOCK, words);
    }
    atomic_store_explicit(&text->is_unpacked[block], true, memory_order_release);
}

static fl_bytes unpacked_bytes(const fl_index_text *text, uint64_t offset, uint64_t size) {
    fl_cursor cursor = fl_cursor_at(text->plain, offset, false);
    fl_bytes bytes = fl_read_bytes(&cursor, fl_min(size, fl_cursor_left(&cursor)));
    size_t end = fl_min(fl_text_block_count(offset + bytes.len), text->block_count);
    for (size_t block = offset / FL_TEXT_BLOCK_SIZE; block < end; block++) {
        if (!atomic_load_explicit(&text->is_unpacked[block], memory_order_acquire)) {
            unpack_block(text, block);
        }
    }
    return bytes;
}

fl_str fl_index_text_at(const fl_index_text *text, uint64_t offset) {
    enum { MAX_LENGTH_SIZE = 5 };
    fl_bytes head = unpacked_bytes(text, offset, MAX_LENGTH_SIZE);
    fl_cursor cursor = fl_cursor_of(head);
    uint64_t length = fl_read_uleb(&cursor);
    return fl_bytes_as_str(
        unpacked_bytes(text, offset + head.len - fl_cursor_left(&cursor), length));
}

fl_str fl_index_text_first_read(const fl_index_text *text, uint64_t entry) {
    fl_cursor offset = fl_cursor_at(text->offsets, entry * text->offset_size, false);
    fl_str string = fl_index_text_at(text, fl_read_field(&offset, text->offset_size));
    if (string.len && text->plain.len <= UINT32_MAX) {
        uint64_t start = (uint64_t)(string.ptr - (const char *)text->plain.ptr);
        atomic_store_explicit(&text->places[entry], start << 32 | string.len, memory_order_release);
    }
    return string;
}
