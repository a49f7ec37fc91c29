#include "debuginfo/pe/unwind_table.h"

#include "base/cursor.h"
#include "debuginfo/pe/headers.h"
#include "index/pe_unwind.h"

/* More than any record's codes need. */
enum { RECORD_ALLOWANCE = 4096 };

static void put_u32(fl_buffer *out, uint64_t value) {
    fl_put_raw(out, &value, sizeof(uint32_t));
}

static bool follows_pop_or_release(const uint8_t before[FL_PE_EXIT_CODE_SIZE]) {
    const uint8_t *end = before + FL_PE_EXIT_CODE_SIZE;
    return fl_x64_is_pop(end[-1]) || memcmp(end - 4, "\x48\x83\xc4", 3) == 0 ||
           memcmp(end - 7, "\x48\x81\xc4", 3) == 0;
}

/* A return, or a tail call: a jump through a pointer or out of the function. */
static bool is_exit(fl_bytes function, size_t at) {
    fl_cursor code = fl_cursor_at(function, at, false);
    uint8_t first = fl_read_u8(&code);
    switch (first) {
    case 0xc2:
    case 0xc3:
        return true;
    case 0xf2:
    case 0xf3:
        return fl_read_u8(&code) == 0xc3;
    case 0xe9:
        return at + 5 + (uint64_t)(int32_t)fl_read_u32(&code) >= function.len;
    case 0xeb:
        return at + 2 + (uint64_t)(int8_t)fl_read_u8(&code) >= function.len;
    case 0xff:
        return fl_read_u8(&code) == 0x25;
    default:
        return (first & 0xf8) == 0x48 && fl_read_u8(&code) == 0xff &&
               (fl_read_u8(&code) & 0x38) == 0x20;
    }
}

/* Bytes that only look like an exit do no harm, since no thread stops inside an instruction. */
static void put_exits_of(fl_buffer *out, uint32_t start, fl_bytes function) {
    uint8_t before[FL_PE_EXIT_CODE_SIZE];
    for (size_t at = 1; at < function.len; at++) {
        if (!is_exit(function, at)) {
            continue;
        }
        size_t size = fl_min(at, sizeof before);
        memset(before, 0, sizeof before);
        memcpy(before + sizeof before - size, function.ptr + at - size, size);
        if (follows_pop_or_release(before)) {
            put_u32(out, start + at);
            fl_put_raw(out, before, sizeof before);
        }
    }
}

/* On x86_64 only the code tells an epilogue, and a dump does not have the code. */
static void put_exits(fl_buffer *out, const fl_object *object, fl_bytes functions) {
    uint64_t budget = object->contents.len;
    for (fl_cursor cursor = fl_cursor_of(functions); fl_cursor_left(&cursor);) {
        fl_pe_directory function = {.offset = fl_read_u32(&cursor)};
        function.size = fl_read_u32(&cursor) - function.offset;
        fl_skip(&cursor, sizeof(uint32_t));
        fl_bytes code = fl_pe_directory_bytes(object, function);
        code.len = fl_min(code.len, budget);
        budget -= code.len;
        put_exits_of(out, function.offset, code);
    }
}

/* The part of the image in which the functions' records lie. Linkers keep them together. */
static fl_pe_directory span_of_records(const fl_object *object, fl_bytes functions,
                                       size_t entry_size) {
    uint32_t other_forms = object->arch == FL_ARCH_ARM64 ? 3 : 1;
    uint64_t start = UINT32_MAX;
    uint64_t end = 0;
    for (fl_cursor cursor = fl_cursor_of(functions); fl_cursor_left(&cursor);) {
        fl_skip(&cursor, entry_size - sizeof(uint32_t));
        uint32_t record = fl_read_u32(&cursor);
        size_t held = record & other_forms ? 0 : fl_pe_bytes_at(object, record).len;
        if (held) {
            start = fl_min(start, record);
            end = fl_max(end, record + fl_min(held, RECORD_ALLOWANCE));
        }
    }
    return (fl_pe_directory){(uint32_t)start,
                             (uint32_t)(end ? fl_min(end - start, object->contents.len) : 0)};
}

static void put_span(fl_buffer *out, const fl_object *object, fl_pe_directory span) {
    if (!span.size || !fl_buffer_reserve(out, span.size)) {
        return;
    }
    char *copy = memset(out->data + out->len, 0, span.size);
    out->len += span.size;
    for (size_t i = 0; i < object->sections.count; i++) {
        const fl_section *section = &object->sections.items[i];
        uint64_t offset = section->address - object->link_address;
        uint64_t from = fl_max(offset, span.offset);
        uint64_t to = fl_min(offset + section->data.len, (uint64_t)span.offset + span.size);
        if (from < to) {
            memcpy(copy + (from - span.offset), section->data.ptr + (from - offset), to - from);
        }
    }
}

void fl_pe_put_unwind_table(fl_buffer *out, const fl_object *object) {
    fl_pe_headers headers;
    size_t entry_size = 0;
    fl_bytes functions = fl_pe_headers_read(&headers, object->contents, NULL)
                             ? fl_pe_function_table(object, &headers, &entry_size)
                             : (fl_bytes){0};
    if (!functions.ptr || !functions.len) {
        return;
    }
    fl_pe_directory records = span_of_records(object, functions, entry_size);
    put_u32(out, object->arch);
    put_u32(out, headers.directories[FL_PE_FUNCTIONS].offset);
    put_u32(out, functions.len);
    fl_put_raw(out, functions.ptr, functions.len);
    put_u32(out, records.offset);
    put_u32(out, records.size);
    put_span(out, object, records);
    if (object->arch == FL_ARCH_X86_64) {
        put_exits(out, object, functions);
    }
}
