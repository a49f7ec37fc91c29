#include "server/upload/assembly.h"

#include "base/file.h"
#include "base/json_writer.h"
#include "base/output_file.h"
#include "index/debug_id.h"
#include "io/json_values.h"
#include "server/log.h"
#include "server/shared/mirror.h"
#include "server/upload/chunks.h"
#include "server/upload/handover.h"
#include "server/upload/storing.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define NAME_FILE "name"
#define SUCCESS "{\"state\":\"ok\",\"missingChunks\":[],"

/* An error is kept for its client to read, and then the file gets another try. */
enum { ERROR_SECONDS = 60, MAX_RECORD_SIZE = 1 << 20 };

bool fl_assembly_is_pending(const fl_uploads *uploads, const fl_digest *sha1) {
    fl_buffer path = {0};
    bool is_pending = fl_is_folder(fl_upload_path(&path, uploads->pending, sha1->text));
    fl_buffer_free(&path);
    return is_pending;
}

static bool still_holds(const fl_uploads *uploads, const char *path, fl_json result) {
    fl_str text = fl_json_text(fl_json_path(result, "dif.debugId"));
    fl_uuid id;
    if (fl_uuid_eat(&text, &id)) {
        return fl_server_holding(uploads->server, id).has_any_file;
    }
    struct stat status;
    return stat(path, &status) == 0 && time(NULL) - status.st_mtime < ERROR_SECONDS;
}

static bool put_own_result(fl_buffer *out, const fl_uploads *uploads, const fl_digest *sha1) {
    fl_buffer path = {0};
    fl_buffer text = {0};
    fl_json result;
    const char *cause = NULL;
    fl_json_document *document = fl_file_read(fl_upload_path(&path, uploads->results, sha1->text),
                                              MAX_RECORD_SIZE, &text, NULL)
                                     ? fl_json_parse(text.data, text.len, &result, &cause)
                                     : NULL;
    bool holds = document && still_holds(uploads, fl_buffer_cstring(&path), result);
    if (holds) {
        fl_put_str(out, fl_str_trim_end(fl_buffer_str(&text)));
        fl_put_char(out, ',');
    }
    fl_json_destroy(document);
    fl_buffer_free(&path);
    fl_buffer_free(&text);
    return holds;
}

bool fl_assembly_put_result(fl_buffer *out, const fl_uploads *uploads, const fl_digest *sha1) {
    if (put_own_result(out, uploads, sha1)) {
        return true;
    }
    if (!fl_take_over(uploads, FL_HANDED_RESULT, sha1)) {
        return false;
    }
    fl_mirror_catch_up(uploads->server->sharing, false);
    return put_own_result(out, uploads, sha1);
}

void fl_assembly_put_error(fl_buffer *out, const char *detail) {
    fl_put(out, "{\"state\":\"error\",\"missingChunks\":[],");
    fl_json_put_text(out, "detail", fl_str_of(detail));
    fl_json_close(out, '}');
}

static void put_success(fl_buffer *out, const fl_digest *sha1, const fl_batch_result *result) {
    const fl_holding *stored = &result->first;
    bool has_lines = stored->quality.contents == FL_HOLDS_LINES;
    fl_put(out, SUCCESS);
    fl_json_open(out, "dif", '{');
    fl_json_put_word(out, "debugId",
                     fl_debug_id_format(stored->id, stored->age, FL_UUID_DASHED).text);
    fl_json_put_word(out, "uuid", fl_uuid_format(stored->id, FL_UUID_DASHED).text);
    fl_json_put_text(out, "objectName", fl_str_or(fl_str_of(stored->name), FL_STR("unnamed")));
    fl_json_put_word(out, "cpuName", fl_arch_traits_of(stored->arch)->name);
    fl_json_put_word(out, "sha1", sha1->text);
    fl_json_open(out, "data", '{');
    if (result->is_source_bundle) {
        fl_json_put_word(out, "type", "src");
    }
    fl_json_open(out, "features", '[');
    fl_put(out, result->is_source_bundle ? "\"sources\"," : "");
    fl_put(out, has_lines ? "\"debug\"," : "");
    fl_put(out, stored->quality.contents != FL_HOLDS_NOTHING ? "\"symtab\"," : "");
    fl_json_close(out, ']');
    fl_json_close(out, '}');
    fl_json_close(out, '}');
    fl_json_close(out, '}');
}

static const char *link_path(fl_buffer *path, const char *folder, size_t number) {
    path->len = 0;
    fl_printf(path, "%s/%zu", folder, number);
    return fl_buffer_cstring(path);
}

/* The links keep the chunks' contents when the chunks expire. */
static bool fill_record(const fl_uploads *uploads, const char *folder, fl_str name, fl_json chunks,
                        fl_error *error) {
    fl_buffer from = {0};
    fl_buffer to = {0};
    bool ok = fl_output_file_put(fl_upload_path(&to, folder, NAME_FILE),
                                 fl_str_take(name, MAX_RECORD_SIZE), error);
    size_t number = 0;
    FL_JSON_EACH (chunk, chunks) {
        fl_digest sha1;
        fl_read_sha1(fl_json_text(chunk.value), &sha1);
        const char *path = fl_upload_path(&from, uploads->chunks, sha1.text);
        ok =
            ok && (link(path, link_path(&to, folder, number++)) == 0 || fl_fail_errno(error, path));
    }
    fl_sync_folder(folder);
    fl_buffer_free(&from);
    fl_buffer_free(&to);
    return ok;
}

bool fl_assembly_record(const fl_uploads *uploads, const fl_digest *sha1, fl_str name,
                        fl_json chunks, bool *is_new, fl_error *error) {
    fl_buffer draft = {0};
    fl_buffer path = {0};
    const char *target = fl_upload_path(&path, uploads->pending, sha1->text);
    bool ok = fl_make_temporary_folder(&draft, uploads->work, error) &&
              fill_record(uploads, fl_buffer_cstring(&draft), name, chunks, error);
    *is_new = ok && rename(fl_buffer_cstring(&draft), target) == 0;
    ok = ok && (*is_new || errno == ENOTEMPTY || errno == EEXIST || fl_fail_errno(error, target));
    fl_sync_folder(uploads->pending);
    fl_remove_tree(fl_buffer_cstring(&draft));
    fl_buffer_free(&draft);
    fl_buffer_free(&path);
    return ok;
}

static bool append_chunks(const char *folder, int descriptor, fl_digest *sha1, fl_error *error) {
    fl_hasher hasher = {0};
    fl_buffer path = {0};
    bool ok = fl_hasher_start(&hasher, FL_SHA1, error);
    for (size_t number = 0; ok && fl_is_file(link_path(&path, folder, number)); number++) {
        fl_bytes chunk;
        ok = fl_file_map(fl_buffer_cstring(&path), &chunk, error) &&
             (fl_write_all(descriptor, fl_bytes_as_str(chunk)) || fl_fail_errno(error, folder));
        fl_hasher_add(&hasher, fl_bytes_as_str(chunk));
        fl_file_unmap(&chunk);
        fl_chunk_retire(fl_buffer_cstring(&path));
    }
    *sha1 = ok ? fl_hasher_finish(&hasher) : (fl_digest){0};
    fl_hasher_free(&hasher);
    fl_buffer_free(&path);
    return ok;
}

static bool join_chunks(const fl_uploads *uploads, const char *folder, fl_upload_batch *batch,
                        fl_digest *sha1, fl_error *error) {
    fl_buffer path = {0};
    fl_buffer name = {0};
    fl_file_read(fl_upload_path(&path, folder, NAME_FILE), MAX_RECORD_SIZE, &name, NULL);
    int descriptor = fl_upload_batch_add(batch, uploads, fl_buffer_str(&name), error);
    bool ok = descriptor >= 0 && append_chunks(folder, descriptor, sha1, error);
    if (descriptor >= 0) {
        close(descriptor);
    }
    fl_buffer_free(&path);
    fl_buffer_free(&name);
    return ok;
}

static bool store_file(fl_uploads *uploads, const fl_upload_batch *batch, const fl_digest *sha1,
                       fl_buffer *outcome, fl_error *error) {
    fl_batch_result result = fl_store_batch(uploads, batch);
    if (result.end == FL_BATCH_STORED) {
        put_success(outcome, sha1, &result);
    } else {
        fl_assembly_put_error(outcome, result.first_error.message);
    }
    fl_batch_result_free(&result);
    *error = result.first_error;
    return !fl_batch_is_put_off(result.end);
}

/* A client that asks several nodes starts the work on each, and one does it. An error is not handed
 * over, since each node's copy would start its minute anew. */
static bool store_file_once(fl_uploads *uploads, const fl_upload_batch *batch,
                            const fl_digest *sha1, fl_buffer *outcome, fl_error *error) {
    fl_lock turn = fl_await_turn(uploads->server->sharing, sha1->text);
    bool ok = fl_assembly_put_result(outcome, uploads, sha1);
    if (!ok) {
        ok = store_file(uploads, batch, sha1, outcome, error);
        fl_str result = fl_str_drop_last(fl_buffer_str(outcome), 1);
        if (fl_str_starts(result, SUCCESS)) {
            fl_hand_over(uploads, FL_HANDED_RESULT, sha1, result, NULL);
        }
    }
    fl_lock_release(&turn);
    return ok;
}

/* The record moves into the batch's folder in one step, and is removed with it. */
static bool conclude(const fl_uploads *uploads, const fl_digest *sha1, const char *folder,
                     fl_upload_batch *batch, fl_buffer *outcome, fl_error *error) {
    fl_buffer path = {0};
    fl_json_end_line(outcome);
    bool ok =
        fl_output_file_put(fl_upload_path(&path, uploads->results, sha1->text),
                           fl_buffer_str(outcome), error) &&
        (rename(folder, fl_upload_path(&path, fl_buffer_cstring(&batch->folder), "done")) == 0 ||
         fl_fail_errno(error, folder));
    fl_buffer_free(&path);
    return ok;
}

bool fl_assembly_run(fl_uploads *uploads, const fl_digest *sha1) {
    fl_buffer path = {0};
    fl_buffer outcome = {0};
    fl_upload_batch batch = {0};
    fl_digest actual;
    fl_error error;
    const char *folder = fl_upload_path(&path, uploads->pending, sha1->text);
    bool ok = join_chunks(uploads, folder, &batch, &actual, &error);
    if (ok && strcmp(actual.text, sha1->text) != 0) {
        fl_assembly_put_error(&outcome, "the chunks do not add up to the file's checksum");
    } else if (ok) {
        ok = (uploads->server->sharing ? store_file_once : store_file)(uploads, &batch, sha1,
                                                                       &outcome, &error);
    }
    ok = ok && conclude(uploads, sha1, folder, &batch, &outcome, &error);
    if (ok) {
        fl_withdraw_order(uploads, sha1);
    } else {
        fl_log(FL_LOG_WARN, "assembly postponed", FL_LOG_TEXT("sha1", sha1->text),
               FL_LOG_TEXT("error", error.message));
    }
    fl_upload_batch_discard(&batch);
    fl_buffer_free(&outcome);
    ok = ok || !fl_is_folder(folder);
    fl_buffer_free(&path);
    return ok;
}
