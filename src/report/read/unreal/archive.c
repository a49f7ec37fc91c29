#include "report/read/unreal/archive.h"

#include "base/cursor.h"
#include "io/unpack.h"
#include "report/read/minidump/container.h"
#include "report/read/minidump/minidump.h"

#define NEW_FORMAT_MARK "CR1"

bool fl_may_be_unreal_archive(fl_bytes start) {
    /* The second byte is one of four, by the level of compression. */
    static const uint8_t levels[] = {0x01, 0x5e, 0x9c, 0xda};
    return start.len > 2 && start.ptr[0] == 0x78 && memchr(levels, start.ptr[1], sizeof levels);
}

static fl_bytes read_counted(fl_cursor *cursor) {
    return fl_read_bytes(cursor, fl_read_u32(cursor));
}

/* Two names and a size come before the count of files. */
static uint32_t read_header(fl_cursor *cursor) {
    read_counted(cursor);
    read_counted(cursor);
    fl_skip(cursor, sizeof(uint32_t));
    return fl_read_u32(cursor);
}

/* On a Mac the report is named minidump.dmp all the same. */
static fl_unreal_file_kind kind_of(fl_str name, fl_str contents) {
    if (fl_str_iis(name, "CrashContext.runtime-xml")) {
        return FL_UNREAL_CONTEXT;
    }
    if (fl_str_iends(name, ".log")) {
        return FL_UNREAL_LOG;
    }
    if (fl_is_minidump(fl_str_as_bytes(contents))) {
        return FL_UNREAL_MINIDUMP;
    }
    return fl_str_starts(contents, "Incident Identifier:") ? FL_UNREAL_APPLE_REPORT
                                                           : FL_UNREAL_OTHER;
}

static bool list_files(fl_unreal_archive *archive, fl_str data, fl_error *error) {
    bool is_new = fl_str_starts(data, NEW_FORMAT_MARK);
    fl_cursor cursor =
        fl_cursor_at(fl_str_as_bytes(data), is_new ? strlen(NEW_FORMAT_MARK) : 0, false);
    uint32_t count = read_header(&cursor);
    /* The old format's header is a placeholder. The true one ends the file. */
    if (!is_new && !cursor.failed) {
        fl_cursor end = fl_cursor_at(fl_str_as_bytes(data), data.len - sizeof count, false);
        count = fl_read_u32(&end);
    }
    while (archive->count < fl_min(count, FL_MAX_UNREAL_FILES) && !cursor.failed) {
        fl_skip(&cursor, sizeof(uint32_t)); /* its number */
        fl_str name = fl_bytes_string_at(read_counted(&cursor), 0);
        fl_str contents = fl_bytes_as_str(read_counted(&cursor));
        archive->files[archive->count++] =
            (fl_unreal_file){kind_of(name, contents), name, contents};
    }
    if (cursor.failed) {
        return fl_fail(error, "zlib data that is not an Unreal crash archive, or a damaged one");
    }
    return count <= FL_MAX_UNREAL_FILES ||
           fl_fail(error, "holds more files than the limit of %d", FL_MAX_UNREAL_FILES);
}

bool fl_unreal_archive_open(fl_unreal_archive *archive, fl_bytes packed, uint64_t limit,
                            fl_buffer *storage, fl_error *error) {
    archive->count = 0;
    if (!fl_may_be_unreal_archive(packed)) {
        return fl_fail(error, "not an Unreal crash archive: it is not compressed with zlib");
    }
    return fl_unpack_into(packed, limit, storage, error) &&
           list_files(archive, fl_buffer_str(storage), error);
}

fl_str fl_unreal_contents(const fl_unreal_archive *archive, fl_unreal_file_kind kind) {
    for (size_t i = 0; i < archive->count; i++) {
        if (archive->files[i].kind == kind) {
            return archive->files[i].contents;
        }
    }
    return FL_NO_STR;
}
