/* What an app and its libraries told Crashpad. */
#include "report/read/minidump/streams.h"

enum {
    PAIR_SIZE = 8,
    OBJECT_SIZE = 12,
    MODULE_LINK_SIZE = 12,
    STRING_OBJECT = 1,
    MAX_ENTRIES = 1 << 14
};

typedef struct {
    fl_minidump *dump;
    size_t entry_count;
    fl_map keys;
    fl_buffer messages;
} reader;

/* Any number of modules may point to one list, so the count is of all that are visited. */
static bool next_entry(reader *r, fl_minidump_list *list, fl_cursor *entry) {
    return r->entry_count < MAX_ENTRIES && !r->dump->report->failure &&
           fl_minidump_next(list, entry) && ++r->entry_count;
}

static fl_minidump_list list_at(reader *r, fl_cursor *cursor, size_t entry_size) {
    return fl_minidump_list_of(fl_minidump_location(r->dump, cursor), entry_size);
}

static fl_str text_at(reader *r, fl_cursor *cursor) {
    return fl_minidump_utf8_at(r->dump, fl_read_u32(cursor));
}

/* Crashpad's own uploads have one set of keys too, in which the first keeps its value. */
static void add(reader *r, fl_str key, fl_str value) {
    fl_report *report = r->dump->report;
    fl_record_value annotation = {.group = FL_VALUE_ANNOTATION, .key = key, .text = value};
    if (!key.len || fl_map_get(&r->keys, fl_str_hash(key))) {
        return;
    }
    fl_report_stored(report, fl_map_put(&r->keys, fl_str_hash(key), 1) &&
                                 fl_vec_push(&report->surroundings.values, annotation));
    /* Chromium's names, then Electron's, which sort first and are the app's own. */
    fl_str *product = &report->fields[FL_FIELD_IDENTIFIER];
    fl_str *version = &report->fields[FL_FIELD_VERSION];
    if ((fl_str_is(key, "prod") && !product->len) || fl_str_is(key, "_productName")) {
        *product = value;
    } else if ((fl_str_is(key, "ver") && !version->len) || fl_str_is(key, "_version")) {
        *version = value;
    }
}

static void read_pairs(reader *r, fl_minidump_list list) {
    for (fl_cursor entry; next_entry(r, &list, &entry);) {
        fl_str key = text_at(r, &entry);
        add(r, key, text_at(r, &entry));
    }
}

static void read_objects(reader *r, fl_minidump_list list) {
    for (fl_cursor entry; next_entry(r, &list, &entry);) {
        fl_str key = text_at(r, &entry);
        uint16_t type = fl_read_u16(&entry);
        fl_skip(&entry, sizeof(uint16_t));
        if (type == STRING_OBJECT) {
            add(r, key, text_at(r, &entry));
        }
    }
}

/* On Apple's systems, what libraries leave for a crash report, such as abort()'s reason. */
static void read_messages(reader *r, fl_minidump_list list) {
    for (fl_cursor entry; next_entry(r, &list, &entry);) {
        fl_put_str(&r->messages, fl_str_trim(text_at(r, &entry)));
        fl_put_char(&r->messages, '\n');
    }
}

static void read_modules(reader *r, fl_minidump_list links) {
    for (fl_cursor link; next_entry(r, &links, &link);) {
        fl_skip(&link, sizeof(uint32_t));
        fl_cursor module =
            fl_cursor_at(fl_minidump_location(r->dump, &link), sizeof(uint32_t), false);
        read_messages(r, list_at(r, &module, sizeof(uint32_t)));
        read_pairs(r, list_at(r, &module, PAIR_SIZE));
        read_objects(r, list_at(r, &module, OBJECT_SIZE));
    }
}

static fl_str read_id(fl_report *report, fl_cursor *info, fl_uuid_style style) {
    fl_uuid id = fl_minidump_guid(info);
    return fl_uuid_is_set(id) ? fl_report_printf(report, "%s", fl_uuid_format(id, style).text)
                              : FL_NO_STR;
}

void fl_minidump_read_annotations(fl_minidump *dump) {
    fl_report *report = dump->report;
    reader r = {.dump = dump};
    fl_cursor info =
        fl_cursor_at(fl_minidump_stream(dump, FL_STREAM_CRASHPAD), sizeof(uint32_t), false);
    report->fields[FL_FIELD_INCIDENT] = read_id(report, &info, FL_UUID_APPLE);
    fl_str client = read_id(report, &info, FL_UUID_DASHED);
    read_pairs(&r, list_at(&r, &info, PAIR_SIZE));
    read_modules(&r, list_at(&r, &info, MODULE_LINK_SIZE));
    if (client.len) {
        add(&r, FL_STR("guid"), client);
    }
    fl_report_stored(report, !r.messages.failed);
    report->fields[FL_FIELD_APPLICATION_INFO] =
        fl_report_keep(report, fl_str_trim(fl_buffer_str(&r.messages)));
    fl_buffer_free(&r.messages);
    fl_map_free(&r.keys);
}
