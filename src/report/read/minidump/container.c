#include "report/read/minidump/container.h"

#include "report/report.h"

enum {
    HEADER_SIZE = 32,
    COUNT_OFFSET = 8,
    DIRECTORY_ENTRY_SIZE = 12,
    FORMAT_VERSION = 0xa793,
    MAX_STREAMS = 1 << 16,
    MAX_STRING_SIZE = 64 << 10,
    MAX_TEXT_SIZE = 16 << 20
};

bool fl_is_minidump(fl_bytes bytes) {
    return fl_str_starts(fl_bytes_as_str(bytes), "MDMP");
}

bool fl_minidump_open(fl_minidump *dump, fl_bytes file, fl_error *error) {
    fl_cursor header = fl_cursor_at(file, strlen("MDMP"), false);
    uint16_t version = (uint16_t)fl_read_u32(&header);
    uint64_t count = fl_read_u32(&header);
    uint32_t offset = fl_read_u32(&header);
    fl_skip(&header, sizeof(uint32_t));
    dump->time = fl_read_u32(&header);
    dump->file = file;
    if (!file.ptr || file.len < HEADER_SIZE) {
        return fl_fail(error, "the minidump is cut short in its header");
    }
    if (!fl_is_minidump(file) || version != FORMAT_VERSION) {
        return fl_fail(error, "the minidump's header is damaged, or of an unknown version");
    }
    if (count > MAX_STREAMS) {
        return fl_fail(error, "the minidump has more streams than the limit of 65,536");
    }
    return fl_bytes_slice(file, offset, count * DIRECTORY_ENTRY_SIZE, &dump->directory) ||
           fl_fail(error, "the minidump is cut short: its directory of streams is missing");
}

fl_bytes fl_minidump_part(fl_minidump *dump, uint64_t offset, uint64_t size) {
    /* Writers leave the offset 0 in what they could not fill. */
    if (!offset) {
        return (fl_bytes){0};
    }
    fl_str part = fl_str_take(fl_str_drop(fl_bytes_as_str(dump->file), offset), size);
    dump->report->is_cut_short |= part.len < size;
    return fl_str_as_bytes(part);
}

fl_bytes fl_minidump_location(fl_minidump *dump, fl_cursor *cursor) {
    uint32_t size = fl_read_u32(cursor);
    return fl_minidump_part(dump, fl_read_u32(cursor), size);
}

/* Of several with one type, the last counts. */
fl_bytes fl_minidump_stream(fl_minidump *dump, uint32_t type) {
    for (size_t end = dump->directory.len; end; end -= DIRECTORY_ENTRY_SIZE) {
        fl_cursor entry = fl_cursor_at(dump->directory, end - DIRECTORY_ENTRY_SIZE, false);
        if (fl_read_u32(&entry) == type) {
            return fl_minidump_location(dump, &entry);
        }
    }
    return (fl_bytes){0};
}

fl_minidump_list fl_minidump_list_of(fl_bytes bytes, size_t entry_size) {
    fl_cursor cursor = fl_cursor_of(bytes);
    uint64_t count = fl_read_u32(&cursor);
    /* Some writers align the entries to 8 bytes. */
    if (fl_cursor_left(&cursor) == count * entry_size + sizeof(uint32_t)) {
        fl_skip(&cursor, sizeof(uint32_t));
    }
    count = fl_min(count, fl_cursor_left(&cursor) / entry_size);
    return (fl_minidump_list){fl_read_cursor(&cursor, count * entry_size), entry_size, count};
}

static fl_str counted(fl_minidump *dump, fl_str text) {
    dump->text_size += text.len;
    if (dump->text_size > MAX_TEXT_SIZE) {
        dump->report->failure = "the minidump has more text than the limit of 16 MiB";
        return FL_NO_STR;
    }
    return text;
}

fl_str fl_minidump_utf8(fl_minidump *dump, fl_bytes bytes) {
    bytes.len = fl_min(bytes.len, MAX_STRING_SIZE);
    return counted(dump, fl_bytes_string_at(bytes, 0));
}

static void put_character(fl_buffer *out, uint32_t code) {
    static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    unsigned following = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    fl_put_char(out, (char)(leads[following] | code >> 6 * following));
    while (following--) {
        fl_put_char(out, (char)(0x80 | (code >> 6 * following & 0x3f)));
    }
}

/* Windows allows half a pair of surrogates in a name, which iconv would refuse. */
static uint32_t next_character(fl_cursor *units) {
    uint32_t first = fl_read_u16(units);
    if (first < 0xd800 || first > 0xdfff) {
        return first;
    }
    fl_cursor after = *units;
    uint32_t second = fl_read_u16(&after);
    if (first >= 0xdc00 || second < 0xdc00 || second > 0xdfff) {
        return 0xfffd;
    }
    *units = after;
    return 0x10000 + ((first & 0x3ff) << 10 | (second & 0x3ff));
}

fl_str fl_minidump_utf16(fl_minidump *dump, fl_bytes units) {
    fl_cursor cursor = fl_cursor_of(units);
    fl_buffer text = {0};
    for (uint32_t code;
         !text.failed && text.len < MAX_STRING_SIZE && (code = next_character(&cursor));) {
        put_character(&text, code);
    }
    fl_report_stored(dump->report, !text.failed);
    fl_str kept = fl_report_keep(dump->report, counted(dump, fl_buffer_str(&text)));
    fl_buffer_free(&text);
    return kept;
}

static fl_bytes sized_at(fl_minidump *dump, uint64_t offset) {
    fl_cursor size = fl_cursor_of(fl_minidump_part(dump, offset, sizeof(uint32_t)));
    return fl_minidump_part(dump, offset + sizeof(uint32_t), fl_read_u32(&size));
}

fl_str fl_minidump_utf8_at(fl_minidump *dump, uint64_t offset) {
    return fl_minidump_utf8(dump, sized_at(dump, offset));
}

fl_str fl_minidump_utf16_at(fl_minidump *dump, uint64_t offset) {
    return fl_minidump_utf16(dump, sized_at(dump, offset));
}

/* An ELF image's id is its build id read as a GUID. */
fl_uuid fl_minidump_guid(fl_cursor *cursor) {
    return fl_uuid_from_build_id(fl_read_bytes(cursor, sizeof(fl_uuid)), false);
}

/* The event and a longer directory go at the end, so that every offset holds. */
bool fl_put_minidump_with_event(fl_buffer *out, fl_bytes file, fl_str event) {
    fl_minidump dump = {0};
    if (!fl_minidump_open(&dump, file, NULL) || file.len + event.len > FL_MAX_REPORT_SIZE) {
        return false;
    }
    uint32_t padding = (uint32_t)-file.len % sizeof(uint32_t);
    uint32_t directory_offset = (uint32_t)file.len + padding;
    uint32_t directory_size = (uint32_t)dump.directory.len + DIRECTORY_ENTRY_SIZE;
    uint32_t directory[] = {directory_size / DIRECTORY_ENTRY_SIZE, directory_offset};
    uint32_t entry[] = {FL_STREAM_EVENT, (uint32_t)event.len, directory_offset + directory_size};
    fl_put_raw(out, file.ptr, COUNT_OFFSET);
    fl_put_raw(out, directory, sizeof directory);
    fl_put_str(out, fl_str_drop(fl_bytes_as_str(file), COUNT_OFFSET + sizeof directory));
    fl_put_raw(out, "\0\0\0", padding);
    fl_put_str(out, fl_bytes_as_str(dump.directory));
    fl_put_raw(out, entry, sizeof entry);
    fl_put_str(out, event);
    return true;
}
