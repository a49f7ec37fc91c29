/* The constants of the index file. docs/index-format.md specifies it. */
#pragma once

#include "object/origin.h"

#include <stdint.h>

#define FL_INDEX_MAGIC "FLINDEX"

enum { FL_INDEX_VERSION = 2, FL_INDEX_MAGIC_SIZE = 8, FL_INDEX_HEADER_SIZE = 64 };

/* In the first version the strings are not packed, and the size of a value is not stated. */
enum { FL_INDEX_FIRST_VERSION = 1, FL_FIRST_VALUE_SIZE = 4 };

typedef enum {
    FL_PART_NAME,
    FL_PART_BUILD_ID,
    FL_PART_CODE_RANGES,
    FL_PART_PAGES,
    FL_PART_FUNCTIONS,
    FL_PART_SHARDS,
    FL_PART_STRING_OFFSETS,
    FL_PART_TWINS,
    FL_PART_CALLS,
    FL_PART_RECORDS,
    FL_PART_STRINGS,
    FL_PART_COUNT
} fl_index_part;

enum {
    FL_HAS_DEBUG_INFO = 1,
    FL_HAS_SYMBOLS = 2,
    FL_HAS_UNWIND_INFO = 4,
    FL_HAS_DEBUG_MAP = 8,    /* the debug information is that of object files, which may be gone */
    FL_HAS_HIDDEN_NAMES = 16 /* names are missing for want of a BCSymbolMap */
};

enum { FL_SHARD_SIZE = 8, FL_SHARD_DAMAGED = 1 };

enum { FL_TEXT_BLOCK_SIZE = 4096 };

static inline uint64_t fl_text_block_count(uint64_t size) {
    return (size + FL_TEXT_BLOCK_SIZE - 1) / FL_TEXT_BLOCK_SIZE;
}

/* A record's flags byte. */
enum {
    FL_RECORD_SHIFT_MASK = 3,
    FL_RECORD_HAS_CHECKPOINTS = 4,
    FL_RECORD_ORIGIN_SHIFT = 3,
    FL_RECORD_ORIGIN_MASK = 15,
    FL_RECORD_IS_FOLDED = 0x80
};

enum { FL_ROWS_PER_CHECKPOINT = 32, FL_CHECKPOINT_SIZE = 8 };

/* A row's first byte: whether the node changes, a 3-bit length and a 4-bit line code. */
enum {
    FL_ROW_NEW_NODE = 0x80,
    FL_ROW_LENGTH_SHIFT = 4,
    FL_ROW_MAX_LENGTH = 7,
    FL_ROW_LINE_MASK = 15,
    FL_ROW_LINE_BIAS = 5, /* codes below the next three are the line's change plus this */
    FL_ROW_LINE_ZERO = 13,
    FL_ROW_LINE_FOLLOWS = 14,
    FL_ROW_FILE_FOLLOWS = 15
};

static inline uint64_t fl_zigzag(int64_t value) {
    return value < 0 ? ~((uint64_t)value << 1) : (uint64_t)value << 1;
}

/* Unsigned, so that adding it wraps rather than overflows. */
static inline uint64_t fl_unzigzag(uint64_t value) {
    return (value >> 1) ^ -(value & 1);
}
