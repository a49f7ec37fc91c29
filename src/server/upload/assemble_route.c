#include "server/upload/assemble_route.h"

#include "base/json_writer.h"
#include "io/json_values.h"
#include "server/http/answer.h"
#include "server/http/json_body.h"
#include "server/upload/assembler.h"
#include "server/upload/assembly.h"
#include "server/upload/chunks.h"
#include "server/upload/handover.h"
#include "server/upload/tasks.h"

#include <inttypes.h>

enum { MAX_FILES = 20000, MAX_CHUNKS_OF_FILE = 20000, WAIT_SECONDS = 20 };

typedef struct {
    fl_uploads *uploads;
    fl_buffer out;
    bool lacks_chunks;
    fl_error error; /* of the server's, which the client may try again after */
} reply;

static bool is_file_description(fl_json file) {
    fl_json chunks = fl_json_get(file, "chunks");
    fl_digest sha1;
    size_t count = 0;
    FL_JSON_EACH (chunk, chunks) {
        if (++count > MAX_CHUNKS_OF_FILE || !fl_read_sha1(fl_json_text(chunk.value), &sha1)) {
            return false;
        }
    }
    return fl_json_type_of(chunks) == FL_JSON_ARRAY;
}

static bool has_right_shape(fl_json files) {
    fl_digest sha1;
    size_t count = 0;
    FL_JSON_EACH (file, files) {
        if (++count > MAX_FILES || !fl_read_sha1(fl_json_key(&file), &sha1) ||
            !is_file_description(file.value)) {
            return false;
        }
    }
    return fl_json_type_of(files) == FL_JSON_OBJECT;
}

/* Gives the size of those that are there. */
static uint64_t list_missing(fl_uploads *uploads, fl_json chunks, fl_buffer *missing) {
    uint64_t total = 0;
    FL_JSON_EACH (chunk, chunks) {
        fl_digest sha1;
        uint64_t size = 0;
        fl_read_sha1(fl_json_text(chunk.value), &sha1);
        if (!fl_chunk_obtain(uploads, &sha1, &size)) {
            fl_json_put_word(missing, NULL, sha1.text);
        }
        total += size;
    }
    return total;
}

static void put_state(fl_buffer *out, const char *state, fl_str missing_chunks) {
    fl_json_open(out, NULL, '{');
    fl_json_put_word(out, "state", state);
    fl_json_open(out, "missingChunks", '[');
    fl_put_str(out, missing_chunks);
    fl_json_close(out, ']');
    fl_json_close(out, '}');
}

static bool enqueue(reply *r, const fl_digest *sha1, fl_json file) {
    fl_assembler *assembler = r->uploads->assembler;
    bool is_new = false;
    if (fl_assembler_backlog(assembler) >= MAX_FILES) {
        return fl_fail(&r->error, "the limit of %d files are waiting to be indexed", MAX_FILES);
    }
    fl_str name = fl_json_text_at(file, "name");
    fl_json chunks = fl_json_get(file, "chunks");
    return fl_hand_over_order(r->uploads, sha1, name, chunks, &r->error) &&
           fl_assembly_record(r->uploads, sha1, name, chunks, &is_new, &r->error) &&
           (!is_new || fl_assembler_add(assembler, sha1) || fl_fail_memory(&r->error));
}

static bool start_file(reply *r, const fl_digest *sha1, fl_json file) {
    uint64_t limit = r->uploads->server->settings.upload_max_bytes;
    fl_buffer missing = {0};
    uint64_t size = list_missing(r->uploads, fl_json_get(file, "chunks"), &missing);
    bool ok = !missing.failed || fl_fail_memory(&r->error);
    if (size > limit) {
        fl_error detail;
        fl_error_set(&detail, "larger than the limit of %" PRIu64 " bytes", limit);
        fl_assembly_put_error(&r->out, detail.message);
    } else if (missing.len) {
        put_state(&r->out, "not_found", fl_buffer_str(&missing));
        r->lacks_chunks = true;
    } else {
        ok = ok && enqueue(r, sha1, file);
        put_state(&r->out, "assembling", FL_NO_STR);
    }
    fl_buffer_free(&missing);
    return ok;
}

static bool put_file_state(reply *r, const fl_digest *sha1, fl_json file) {
    if (fl_assembly_is_pending(r->uploads, sha1)) {
        put_state(&r->out, "assembling", FL_NO_STR);
        return true;
    }
    return fl_assembly_put_result(&r->out, r->uploads, sha1) || start_file(r, sha1, file);
}

/* Starts each file whose chunks are all there. */
static bool put_states(reply *r, fl_json files) {
    bool ok = true;
    r->out.len = 0;
    fl_json_open(&r->out, NULL, '{');
    for (fl_json_iterator file = fl_json_iterate(files); ok && fl_json_advance(&file);) {
        fl_digest sha1;
        fl_read_sha1(fl_json_key(&file), &sha1);
        fl_json_put_key(&r->out, sha1.text);
        ok = put_file_state(r, &sha1, file.value);
    }
    fl_json_close(&r->out, '}');
    fl_json_end_line(&r->out);
    return ok;
}

/* Without --wait the client asks only once more. Holding that answer back a while lets it report
 * errors, and lets a report that follows find the symbols. */
static bool put_later_states(reply *r, fl_json files) {
    time_t deadline = time(NULL) + WAIT_SECONDS;
    FL_JSON_EACH (file, files) {
        fl_digest sha1;
        fl_read_sha1(fl_json_key(&file), &sha1);
        fl_assembler_wait(r->uploads->assembler, &sha1, deadline);
    }
    return put_states(r, files);
}

static void assemble(fl_uploads *uploads, fl_http_request *request) {
    fl_json files;
    fl_json_document *document = fl_http_json_body(request, &files);
    if (!document) {
        return;
    }
    reply r = {.uploads = uploads};
    if (!has_right_shape(files)) {
        fl_http_fail(request, 400,
                     "the body must map up to %d files' SHA-1s to their names and chunks",
                     MAX_FILES);
    } else if (put_states(&r, files) && (r.lacks_chunks || put_later_states(&r, files))) {
        fl_http_answer_json(request, 200, &r.out);
    } else {
        fl_http_fail(request, 503, "%s", r.error.message);
    }
    fl_buffer_free(&r.out);
    fl_json_destroy(document);
}

void fl_handle_assemble(fl_server *server, fl_http_request *request) {
    fl_upload_task_start(server->uploads, request, assemble);
}

static bool put_bundle_state(reply *r, const fl_digest *sha1, fl_json bundle) {
    bool ok = put_file_state(r, sha1, bundle);
    if (ok && fl_assembly_is_pending(r->uploads, sha1)) {
        fl_assembler_wait(r->uploads->assembler, sha1, time(NULL) + WAIT_SECONDS);
    }
    if (ok && !r->lacks_chunks) {
        r->out.len = 0;
        ok = put_file_state(r, sha1, bundle);
    }
    fl_json_end_line(&r->out);
    return ok;
}

/* The bundle's manifest repeats the release and the distribution. */
static void assemble_artifacts(fl_uploads *uploads, fl_http_request *request) {
    fl_str body = fl_http_body(request);
    fl_json bundle = {{0}};
    fl_json_document *document = fl_json_parse(body.ptr, body.len, &bundle, &(const char *){NULL});
    reply r = {.uploads = uploads};
    fl_digest sha1;
    if (!fl_read_sha1(fl_json_text_at(bundle, "checksum"), &sha1) || !is_file_description(bundle)) {
        fl_http_fail(request, 400, "the body must be JSON with a bundle's checksum and chunks");
    } else if (put_bundle_state(&r, &sha1, bundle)) {
        fl_http_answer_json(request, 200, &r.out);
    } else {
        fl_http_fail(request, 503, "%s", r.error.message);
    }
    fl_buffer_free(&r.out);
    fl_json_destroy(document);
}

void fl_handle_assemble_artifacts(fl_server *server, fl_http_request *request) {
    fl_upload_task_start(server->uploads, request, assemble_artifacts);
}
