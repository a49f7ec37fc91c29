/* A minidump's directory of streams, and the lists and strings that they point to. */
#pragma once

#include "base/buffer.h"
#include "base/cursor.h"
#include "report/report.h"

enum {
    FL_STREAM_THREADS = 3,
    FL_STREAM_MODULES = 4,
    FL_STREAM_MEMORY = 5,
    FL_STREAM_EXCEPTION = 6,
    FL_STREAM_SYSTEM = 7,
    FL_STREAM_MEMORY_64 = 9,
    FL_STREAM_MISC = 15,
    FL_STREAM_THREAD_NAMES = 24,
    FL_STREAM_CRASHPAD = 0x43500001,
    FL_STREAM_EVENT = 0x464c0001, /* ours: the JSON of the Sentry event that came with the dump */
    FL_STREAM_BREAKPAD = 0x47670001,
    FL_STREAM_ASSERTION = 0x47670002,
    FL_STREAM_LINUX_STATUS = 0x47670004,
    FL_STREAM_LINUX_RELEASE = 0x47670005,
    FL_STREAM_CLIENT_STACKS = 0x53790001
};

typedef struct {
    fl_report *report;
    fl_bytes file, directory;
    uint32_t time;
    size_t text_size; /* so far; any number of entries may point to one string */
} fl_minidump;

bool fl_minidump_open(fl_minidump *dump, fl_bytes file, fl_error *error);

/* These two give as much as the file has, and mark the report when that is not all. A stream that
 * is absent is empty. */
fl_bytes fl_minidump_stream(fl_minidump *dump, uint32_t type);
fl_bytes fl_minidump_part(fl_minidump *dump, uint64_t offset, uint64_t size);

/* What a size and an offset, read from `cursor`, stand for. */
fl_bytes fl_minidump_location(fl_minidump *dump, fl_cursor *cursor);

/* The entries of a list that starts with their count. */
typedef struct {
    fl_cursor entries;
    size_t entry_size, count;
} fl_minidump_list;

fl_minidump_list fl_minidump_list_of(fl_bytes bytes, size_t entry_size);

static inline bool fl_minidump_next(fl_minidump_list *list, fl_cursor *entry) {
    *entry = fl_read_cursor(&list->entries, list->entry_size);
    return !entry->failed;
}

/* Text that follows its size at `offset`. The first stays in the file. */
fl_str fl_minidump_utf8_at(fl_minidump *dump, uint64_t offset);
fl_str fl_minidump_utf16_at(fl_minidump *dump, uint64_t offset);

/* Each of these ends at a NUL, and counts towards the limit on a dump's text. */
fl_str fl_minidump_utf8(fl_minidump *dump, fl_bytes bytes);
fl_str fl_minidump_utf16(fl_minidump *dump, fl_bytes units);

fl_uuid fl_minidump_guid(fl_cursor *cursor);

bool fl_is_minidump(fl_bytes bytes);

/* Writes a copy that has a Sentry event's JSON as one more stream, so that one file holds all that
 * was sent. False, with nothing written, when the dump has no sound directory. */
bool fl_put_minidump_with_event(fl_buffer *out, fl_bytes file, fl_str event);
