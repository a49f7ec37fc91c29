#include "server/upload/storing.h"

#include "base/file.h"
#include "base/json_writer.h"
#include "io/archive_reader.h"
#include "io/json_values.h"
#include "io/unpack.h"
#include "server/inbox/part.h"
#include "server/log.h"
#include "server/remote.h"
#include "server/shared/staging.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

typedef struct {
    fl_uploads *uploads;
    const fl_upload_batch *batch;
    uint64_t room; /* for what compressed files unpack to */
    fl_batch_result result;
} storing;

static void postpone(storing *s, fl_batch_end end, fl_str message) {
    fl_buffer text = {0};
    fl_put_without_batch_folder(&text, s->batch, message);
    s->result.end = end;
    fl_error_set(&s->result.first_error, "%s", fl_buffer_cstring(&text));
    fl_log(FL_LOG_ERROR, "upload not indexed", FL_LOG_STR("error", fl_buffer_str(&text)));
    fl_buffer_free(&text);
}

/* A child tells its errors as text, which ends with the system's words for their cause. */
static fl_batch_end end_for(fl_str message, fl_batch_end otherwise) {
    static const struct {
        int number;
        fl_batch_end end;
    } causes[] = {{ENOSPC, FL_BATCH_LACKS_ROOM}, {EDQUOT, FL_BATCH_LACKS_ROOM},
                  {EFBIG, FL_BATCH_LACKS_ROOM},  {EROFS, FL_BATCH_POSTPONED},
                  {EACCES, FL_BATCH_POSTPONED},  {EIO, FL_BATCH_POSTPONED},
                  {ENFILE, FL_BATCH_POSTPONED}};
    for (size_t i = 0; i < FL_COUNT(causes); i++) {
        if (fl_str_ends(message, strerror(causes[i].number))) {
            return causes[i].end;
        }
    }
    return otherwise;
}

static void note_error(storing *s, fl_str message) {
    fl_batch_end end = end_for(message, FL_BATCH_REFUSED);
    if (end != FL_BATCH_REFUSED) {
        postpone(s, end, message);
        return;
    }
    fl_buffer text = {0};
    fl_put_without_batch_folder(&text, s->batch, message);
    if (s->result.end == FL_BATCH_STORED) {
        s->result.end = FL_BATCH_REFUSED;
        fl_error_set(&s->result.first_error, "%s", fl_buffer_cstring(&text));
    }
    fl_json_put_text(&s->result.errors, NULL, fl_buffer_str(&text));
    fl_log(FL_LOG_WARN, "upload refused", FL_LOG_STR("error", fl_buffer_str(&text)));
    s->uploads->files_refused++;
    fl_buffer_free(&text);
}

static void note_stored(storing *s, fl_json row) {
    static const char *const keys[] = {"debug_id", "arch", "name", "holds", "outcome", "warning"};
    fl_batch_result *result = &s->result;
    if (!result->symbols.len) {
        result->first = fl_holding_from_json(row);
        result->is_source_bundle = fl_str_is(fl_json_text_at(row, "holds"), "sources");
    }
    fl_log_field fields[FL_COUNT(keys) + 1] = {0};
    fl_json_open(&result->symbols, NULL, '{');
    for (size_t i = 0; i < FL_COUNT(keys); i++) {
        fields[i] = (fl_log_field)FL_LOG_STR(keys[i], fl_json_text_at(row, keys[i]));
        fl_json_put_text(&result->symbols, keys[i], fields[i].text);
    }
    fl_json_close(&result->symbols, '}');
    fl_log_fields(FL_LOG_INFO, "upload stored", fields);
    s->uploads->files_stored++;
}

static void read_rows(storing *s, fl_str lines) {
    while (lines.len) {
        fl_str line = fl_str_next_part(&lines, '\n');
        fl_json row;
        const char *cause = NULL;
        fl_json_document *document = fl_json_parse(line.ptr, line.len, &row, &cause);
        fl_str error = document ? fl_json_text_at(row, "error") : fl_str_of(cause);
        if (error.len) {
            note_error(s, error);
        } else {
            note_stored(s, row);
        }
        fl_json_destroy(document);
    }
}

enum { STORE_ARGUMENT = 6, OPTION_COUNT };

typedef struct {
    fl_children *children;
    const char **arguments;
    fl_child_result result;
    bool has_succeeded;
    fl_error error;
} adding;

static bool add_to(void *context, const char *store) {
    adding *a = context;
    fl_child_result_free(&a->result);
    a->arguments[STORE_ARGUMENT] = store;
    a->has_succeeded = fl_child_run(a->children, a->arguments, &a->result, &a->error);
    return a->result.end == FL_CHILD_EXITED;
}

static void read_result(storing *s, fl_child_result child, bool ok, fl_error error) {
    if (child.end == FL_CHILD_EXITED) {
        read_rows(s, fl_buffer_str(&child.output));
    }
    /* One that fails without naming a file could not use the store. */
    bool blames_no_file = child.end == FL_CHILD_EXITED && s->result.end == FL_BATCH_STORED;
    if (!ok && (child.end == FL_CHILD_NOT_RUN || blames_no_file)) {
        fl_str message = fl_str_of(error.message);
        postpone(s, end_for(message, FL_BATCH_POSTPONED), message);
    } else if (child.end != FL_CHILD_EXITED) {
        fl_error_add_subject(&error,
                             s->batch->paths.count == 1 ? s->batch->paths.items[0] : "upload");
        note_error(s, fl_str_of(error.message));
    } else if (!s->result.symbols.len && s->result.end == FL_BATCH_STORED) {
        note_error(s, FL_STR("the upload holds no debug file"));
    }
}

static void run_child(storing *s, const char **arguments) {
    const fl_server *server = s->uploads->server;
    adding a = {.children = server->children, .arguments = arguments};
    fl_error error;
    bool is_stored = true;
    if (server->sharing) {
        is_stored = fl_change_shared_store(server->sharing, s->uploads->work, add_to, &a, &error);
    } else {
        add_to(&a, server->settings.store);
    }
    if (is_stored) {
        read_result(s, a.result, a.has_succeeded, a.error);
    } else {
        postpone(s, end_for(fl_str_of(error.message), FL_BATCH_POSTPONED),
                 fl_str_of(error.message));
    }
    fl_child_result_free(&a.result);
}

static uint64_t size_of(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? (uint64_t)status.st_size : 0;
}

/* An archive is left to `symbols add`, which reads it as a folder. */
static bool unpack_if_compressed(storing *s, const char *path) {
    fl_bytes file;
    bool is_compressed = fl_file_map(path, &file, NULL) && fl_is_compressed(file);
    fl_file_unmap(&file);
    if (!is_compressed) {
        return true;
    }
    fl_error error;
    fl_conversion unpacking = {
        .step = FL_UNPACK, .input = path, .output = path, .max_size = s->room};
    fl_conversion_end end = fl_convert_in_child(s->uploads->server->children, &unpacking, &error);
    if (end == FL_CONVERTED) {
        s->room -= fl_min(size_of(path), s->room);
    } else if (end == FL_CONVERSION_MALFORMED) {
        fl_error_add_subject(&error, path);
        note_error(s, fl_str_of(error.message));
    } else {
        fl_str message = fl_str_of(error.message);
        postpone(s, end_for(message, FL_BATCH_POSTPONED), message);
    }
    return end == FL_CONVERTED;
}

/* It follows from the bytes that were sent, so that no layer of packing multiplies another. */
static uint64_t unpacked_size_limit(const fl_uploads *uploads, const fl_upload_batch *batch) {
    uint64_t sent = 0;
    for (size_t i = 0; i < batch->paths.count; i++) {
        sent += size_of(batch->paths.items[i]);
    }
    return fl_min(fl_archive_size_limit(sent), uploads->server->settings.upload_max_bytes);
}

fl_batch_result fl_store_batch(fl_uploads *uploads, const fl_upload_batch *batch) {
    storing s = {.uploads = uploads, .batch = batch, .room = unpacked_size_limit(uploads, batch)};
    char limit[48];
    snprintf(limit, sizeof limit, "--max-unpacked=%" PRIu64, s.room);
    const char *arguments[OPTION_COUNT + FL_MAX_BATCH_FILES + 1] = {
        "symbols", "add", "--keep-originals", "--format=json", limit, "--store"};
    size_t count = OPTION_COUNT;
    for (size_t i = 0; i < batch->paths.count && !fl_batch_is_put_off(s.result.end); i++) {
        if (unpack_if_compressed(&s, batch->paths.items[i])) {
            arguments[count++] = batch->paths.items[i];
        }
    }
    if (count > OPTION_COUNT && !fl_batch_is_put_off(s.result.end)) {
        run_child(&s, arguments);
        fl_inbox_note_symbols(uploads->server);
    }
    return s.result;
}

void fl_batch_result_free(fl_batch_result *result) {
    fl_buffer_free(&result->symbols);
    fl_buffer_free(&result->errors);
}
