/* The parts of the process's memory that a minidump holds. */
#pragma once

#include "report/read/minidump/container.h"

typedef FL_VEC(fl_memory_region) fl_dump_memory;

void fl_minidump_read_memory(fl_minidump *dump, fl_dump_memory *memory);

/* Reads an address, then a location. */
fl_memory_region fl_minidump_region(fl_minidump *dump, fl_cursor *cursor);

static inline bool fl_region_holds(fl_memory_region region, uint64_t address) {
    return address - region.address < region.bytes.len;
}

/* An empty region when none holds the address. */
fl_memory_region fl_dump_memory_at(const fl_dump_memory *memory, uint64_t address);
