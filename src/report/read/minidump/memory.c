#include "report/read/minidump/memory.h"

#include "base/sort.h"

enum { DESCRIPTOR_SIZE = 16 };

static fl_memory_region region_of(uint64_t address, fl_bytes bytes) {
    bytes.len = fl_min(bytes.len, UINT64_MAX - address);
    return (fl_memory_region){address, bytes};
}

fl_memory_region fl_minidump_region(fl_minidump *dump, fl_cursor *cursor) {
    uint64_t address = fl_read_u64(cursor);
    return region_of(address, fl_minidump_location(dump, cursor));
}

static bool continues(const fl_memory_region *last, fl_memory_region region) {
    return last->address + last->bytes.len == region.address &&
           last->bytes.ptr + last->bytes.len == region.bytes.ptr;
}

/* A full dump splits a stack where the protection of its pages changes. */
static void add(fl_minidump *dump, fl_dump_memory *memory, fl_memory_region region) {
    if (memory->count && continues(fl_vec_last(memory), region)) {
        fl_vec_last(memory)->bytes.len += region.bytes.len;
    } else if (region.bytes.len) {
        fl_report_stored(dump->report, fl_vec_push(memory, region));
    }
}

/* In a full dump, the regions' bytes follow one another from one offset. */
static void read_full_memory(fl_minidump *dump, fl_dump_memory *memory) {
    fl_cursor list = fl_cursor_of(fl_minidump_stream(dump, FL_STREAM_MEMORY_64));
    uint64_t count = fl_read_u64(&list);
    uint64_t offset = fl_read_u64(&list);
    for (count = fl_min(count, fl_cursor_left(&list) / DESCRIPTOR_SIZE); count; count--) {
        uint64_t address = fl_read_u64(&list);
        fl_bytes bytes = fl_minidump_part(dump, offset, fl_read_u64(&list));
        add(dump, memory, region_of(address, bytes));
        offset += bytes.len;
    }
}

void fl_minidump_read_memory(fl_minidump *dump, fl_dump_memory *memory) {
    fl_minidump_list list =
        fl_minidump_list_of(fl_minidump_stream(dump, FL_STREAM_MEMORY), DESCRIPTOR_SIZE);
    for (fl_cursor entry; fl_minidump_next(&list, &entry);) {
        add(dump, memory, fl_minidump_region(dump, &entry));
    }
    read_full_memory(dump, memory);
    fl_report_stored(dump->report, fl_vec_sort(memory));
}

fl_memory_region fl_dump_memory_at(const fl_dump_memory *memory, uint64_t address) {
    size_t count = fl_vec_count_up_to(memory, address);
    return count && fl_region_holds(memory->items[count - 1], address) ? memory->items[count - 1]
                                                                       : (fl_memory_region){0};
}
