#include "index/reader.h"

#include "index/fields.h"

#include <inttypes.h>

bool fl_index_has_magic(fl_bytes file) {
    return file.len >= FL_INDEX_MAGIC_SIZE &&
           memcmp(file.ptr, FL_INDEX_MAGIC, FL_INDEX_MAGIC_SIZE) == 0;
}

/* All that differs between versions. */
static bool open_version(fl_index *index, uint32_t version) {
    if (version == FL_INDEX_FIRST_VERSION) {
        index->value_size = FL_FIRST_VALUE_SIZE;
        index->text.plain = index->parts[FL_PART_STRINGS];
        return true;
    }
    return index->value_size >= 1 && index->value_size <= sizeof(uint32_t) &&
           fl_index_text_open(index->parts[FL_PART_STRINGS], &index->text);
}

bool fl_index_open(fl_bytes file, fl_index *index, fl_error *error) {
    if (!fl_index_has_magic(file)) {
        return fl_fail(error, "not a Faultline index");
    }
    fl_cursor cursor = fl_cursor_at(file, FL_INDEX_MAGIC_SIZE, false);
    uint32_t version = fl_read_u32(&cursor);
    if (!cursor.failed && (version < FL_INDEX_FIRST_VERSION || version > FL_INDEX_VERSION)) {
        return fl_fail(error,
                       "index format version %u, but this Faultline reads up to version %d; "
                       "upgrade it, or index the debug file again",
                       version, FL_INDEX_VERSION);
    }
    *index = (fl_index){0};
    fl_identity *identity = &index->identity;
    identity->arch = fl_read_u8(&cursor);
    identity->format = fl_read_u8(&cursor);
    identity->features = fl_read_u8(&cursor);
    index->start_size = fl_read_u8(&cursor);
    fl_read_into(&cursor, identity->id.bytes, sizeof identity->id.bytes);
    identity->link_address = fl_read_u64(&cursor);
    identity->image_size = fl_read_u64(&cursor);
    uint64_t file_size = fl_read_u64(&cursor);
    index->page_shift = fl_read_u16(&cursor);
    index->value_size = fl_read_u16(&cursor);
    uint32_t part_count = fl_read_u32(&cursor);
    if (cursor.failed) {
        return fl_fail(error, "truncated: the index ends inside its header");
    }
    if (file_size > file.len) {
        return fl_fail(error, "truncated: the index has %zu of its %" PRIu64 " bytes", file.len,
                       file_size);
    }
    bool sound = part_count >= FL_PART_COUNT && index->page_shift < 64 && index->start_size >= 1 &&
                 index->start_size <= sizeof(uint64_t);
    for (size_t part = 0; sound && part < FL_PART_COUNT; part++) {
        uint64_t offset = fl_read_u64(&cursor);
        sound = fl_bytes_slice(file, offset, fl_read_u64(&cursor), &index->parts[part]);
    }
    if (part_count > FL_PART_COUNT) {
        fl_cursor age = fl_cursor_at(file, fl_read_u64(&cursor), false);
        identity->age = fl_read_u32(&age);
    }
    if (!sound || cursor.failed || !open_version(index, version)) {
        return fl_fail(error, "damaged: the index's header does not describe its contents");
    }
    index->text.offsets = index->parts[FL_PART_STRING_OFFSETS];
    index->text.offset_size = index->value_size;
    index->text.entry_count = index->text.offsets.len / index->value_size;
    identity->name = fl_bytes_as_str(index->parts[FL_PART_NAME]);
    identity->build_id = index->parts[FL_PART_BUILD_ID];
    return true;
}

/* Functions, twins and calls are all tables of an offset in the image and a value. */
FL_INLINE size_t entry_size(const fl_index *index) {
    return index->start_size + index->value_size;
}

FL_INLINE bool read_entry(const fl_index *index, fl_index_part part, uint64_t position,
                          uint64_t *start, uint32_t *value) {
    fl_cursor entry = fl_cursor_at(index->parts[part], position * entry_size(index), false);
    *start = fl_read_field(&entry, index->start_size);
    *value = (uint32_t)fl_read_field(&entry, index->value_size);
    return !entry.failed;
}

/* The position of the first entry from `low` to `high` that starts after `offset`, else `high`. */
FL_INLINE uint64_t search(const fl_index *index, fl_index_part part, uint64_t low, uint64_t high,
                          uint64_t offset) {
    while (low < high) {
        uint64_t middle = (low + high) / 2;
        fl_cursor entry = fl_cursor_at(index->parts[part], middle * entry_size(index), false);
        bool starts_later = fl_read_field(&entry, index->start_size) > offset;
        high = starts_later ? middle : high;
        low = starts_later ? low : middle + 1;
    }
    return low;
}

/* The position of the first entry that starts at or after `offset`. */
static uint64_t seek(const fl_index *index, fl_index_part part, uint64_t offset) {
    return offset ? search(index, part, 0, index->parts[part].len / entry_size(index), offset - 1)
                  : 0;
}

FL_INLINE fl_cursor page_at(const fl_index *index, uint64_t offset) {
    fl_bytes pages = index->parts[FL_PART_PAGES];
    uint64_t last_page = fl_max(pages.len / sizeof(uint32_t), 2) - 2;
    uint64_t page = fl_min(offset >> index->page_shift, last_page);
    return fl_cursor_at(pages, page * sizeof(uint32_t), false);
}

/* How many functions start at or before `offset`. */
FL_INLINE uint64_t count_functions_up_to(const fl_index *index, uint64_t offset) {
    fl_cursor bounds = page_at(index, offset);
    uint64_t low = fl_read_u32(&bounds);
    return search(index, FL_PART_FUNCTIONS, low, fl_read_u32(&bounds), offset);
}

FL_INLINE bool find_in_record(const fl_index *index, uint64_t start, uint32_t record,
                              uint64_t offset, fl_match *match) {
    if (!fl_record_find(index->parts[FL_PART_RECORDS], record, start, offset, match)) {
        return false;
    }
    fl_cursor shard =
        fl_cursor_at(index->parts[FL_PART_SHARDS], match->shard * FL_SHARD_SIZE, false);
    match->strings = (fl_shard_strings){.text = &index->text, .first_entry = fl_read_u32(&shard)};
    match->language = fl_read_u8(&shard);
    match->is_damaged = fl_read_u8(&shard) & FL_SHARD_DAMAGED;
    return !shard.failed;
}

bool fl_index_find(const fl_index *index, uint64_t offset, fl_match *match) {
    uint64_t count = count_functions_up_to(index, offset);
    uint64_t start = 0;
    uint32_t record = 0;
    return count && read_entry(index, FL_PART_FUNCTIONS, count - 1, &start, &record) &&
           find_in_record(index, start, record, offset, match);
}

bool fl_index_has_function_at(const fl_index *index, uint64_t offset) {
    uint64_t count = count_functions_up_to(index, offset);
    uint64_t start = 0;
    uint32_t record = 0;
    return count && read_entry(index, FL_PART_FUNCTIONS, count - 1, &start, &record) &&
           start == offset;
}

void fl_index_visit_twins(const fl_index *index, uint64_t function_offset, uint64_t offset,
                          fl_match_visitor *visit, void *context) {
    uint64_t start = 0;
    uint32_t record = 0;
    for (uint64_t at = seek(index, FL_PART_TWINS, function_offset);
         read_entry(index, FL_PART_TWINS, at, &start, &record) && start == function_offset; at++) {
        fl_match match;
        if (find_in_record(index, start, record, offset, &match)) {
            visit(context, &match);
        }
    }
}

fl_str fl_index_callee(const fl_index *index, uint64_t return_offset) {
    uint64_t found = 0;
    uint32_t string = 0;
    if (!read_entry(index, FL_PART_CALLS, seek(index, FL_PART_CALLS, return_offset), &found,
                    &string) ||
        found != return_offset) {
        return FL_NO_STR;
    }
    return fl_index_text_at(&index->text, string);
}

/* The entry of the function's own name among the strings. */
static uint64_t name_entry(const fl_index *index, uint64_t record_offset) {
    uint64_t shard_number = 0;
    uint64_t name =
        fl_record_name_number(index->parts[FL_PART_RECORDS], record_offset, &shard_number);
    fl_cursor shard =
        fl_cursor_at(index->parts[FL_PART_SHARDS], shard_number * FL_SHARD_SIZE, false);
    return fl_read_u32(&shard) + name - 1;
}

void fl_index_prefetch(const fl_index *index, fl_fetch_step step, uint64_t *state) {
    enum { USUAL_SIZE = 129 };
    fl_cursor cursor;
    uint32_t record = 0;
    switch (step) {
    case FL_FETCH_PAGE:
        fl_read_ahead(page_at(index, *state), 1);
        break;
    case FL_FETCH_FUNCTIONS:
        cursor = page_at(index, *state);
        fl_read_ahead(fl_cursor_at(index->parts[FL_PART_FUNCTIONS],
                                   fl_read_u32(&cursor) * entry_size(index), false),
                      USUAL_SIZE / 2 + 1);
        break;
    case FL_FETCH_RECORD:
        read_entry(index, FL_PART_FUNCTIONS, count_functions_up_to(index, *state) - 1, state,
                   &record);
        *state = record;
        fl_read_ahead(fl_cursor_at(index->parts[FL_PART_RECORDS], *state, false), USUAL_SIZE);
        break;
    case FL_FETCH_NAME_OFFSET:
        *state = name_entry(index, *state);
        if (*state < index->text.entry_count) {
            __builtin_prefetch((const void *)&index->text.places[*state]);
            __builtin_prefetch(index->text.offsets.ptr + *state * index->value_size);
        }
        break;
    default:
        fl_read_ahead(fl_cursor_of(fl_str_as_bytes(fl_index_text_entry(&index->text, *state))),
                      USUAL_SIZE);
    }
}
