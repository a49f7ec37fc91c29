#include "server/symbolicator/proxy.h"

#include "server/http/answer.h"
#include "server/symbolicator/state.h"
#include "store/layout.h"

#include <fcntl.h>

typedef struct {
    fl_server *server;
    fl_http_request *request; /* which the image borrows from */
    fl_file_type type;
    fl_remote_image image;
} lookup;

static bool send_file(fl_http_request *request, const char *path) {
    int descriptor = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor >= 0) {
        fl_http_answer_file(request, "application/octet-stream", descriptor);
    }
    return descriptor >= 0;
}

static fl_uuid id_of(const lookup *wanted) {
    uint8_t bytes[sizeof(fl_uuid)];
    fl_bytes code_id = fl_decode_hex(wanted->image.code_id, bytes, sizeof bytes);
    return fl_uuid_is_set(wanted->image.id)
               ? wanted->image.id
               : fl_uuid_from_build_id(code_id, wanted->image.type != FL_MODULE_ELF);
}

static bool send_original(const lookup *wanted, fl_original_kind kind) {
    fl_buffer path = {0};
    fl_store_original_path(&path, wanted->server->settings.store, id_of(wanted), kind);
    bool is_sent = fl_open_files_find(&wanted->server->symbolication->files,
                                      fl_buffer_cstring(&path), &(struct stat){0}) &&
                   send_file(wanted->request, fl_buffer_cstring(&path));
    fl_buffer_free(&path);
    return is_sent;
}

/* An ELF program that was not stripped is its own debug file. */
static bool has_debug_info(const lookup *wanted) {
    fl_buffer path = {0};
    fl_loans loans = {.set = &wanted->server->symbolication->files};
    bool is_malformed = false;
    fl_store_index_path(&path, wanted->server->settings.store, id_of(wanted));
    const fl_symbols *symbols = fl_borrow_index(&loans, fl_buffer_cstring(&path), &is_malformed);
    bool has_it = symbols && symbols->identity.features & FL_HAS_DEBUG_INFO;
    fl_loans_return(&loans);
    fl_buffer_free(&path);
    return has_it;
}

static bool send_upload(const lookup *wanted) {
    switch (wanted->type) {
    case FL_FILE_MACH_CODE:
    case FL_FILE_ELF_CODE:
        return send_original(wanted, FL_ORIGINAL_EXECUTABLE);
    case FL_FILE_MACH_DEBUG:
        return send_original(wanted, FL_ORIGINAL_DEBUG_INFO);
    case FL_FILE_ELF_DEBUG:
        return send_original(wanted, FL_ORIGINAL_DEBUG_INFO) ||
               (has_debug_info(wanted) && send_original(wanted, FL_ORIGINAL_EXECUTABLE));
    case FL_FILE_SOURCE_BUNDLE:
        return send_original(wanted, FL_ORIGINAL_SOURCE_BUNDLE);
    default:
        return false;
    }
}

static void fail_as_absent(fl_http_request *request) {
    fl_http_fail(request, 404, "no such file");
}

static void fetch_and_send(const lookup *wanted) {
    fl_symbolication *shared = wanted->server->symbolication;
    fl_arena arena = {0};
    fl_fetch_request fetch = {.sources = &shared->sources, .arena = &arena};
    const char *path = fl_fetcher_fetch_file(shared->fetcher, &fetch, wanted->type, &wanted->image,
                                             fl_fetch_seconds(wanted->server));
    if (!path && fl_jobs_are_refused(shared->jobs)) {
        fl_http_fail(wanted->request, 503, "the server is stopping");
    } else if (!send_file(wanted->request, path)) {
        fail_as_absent(wanted->request);
    }
    fl_arena_free(&arena);
}

static fl_job_result find_and_send(void *work) {
    const lookup *wanted = work;
    fl_open_files_catch_up(&wanted->server->symbolication->files);
    if (!send_upload(wanted)) {
        fetch_and_send(wanted);
    }
    return (fl_job_result){0};
}

void fl_handle_proxy(fl_server *server, fl_http_request *request) {
    lookup wanted = {.server = server, .request = request};
    bool is_sought =
        server->settings.symstore_proxy &&
        fl_parse_symstore_path(fl_http_segment(request, "path"), &wanted.type, &wanted.image);
    bool is_local = !server->sharing;
    if (is_sought && is_local && send_upload(&wanted)) {
        return;
    }
    if (!is_sought || (is_local && !server->symbolication->sources.list.count)) {
        fail_as_absent(request);
        return;
    }
    lookup *work = malloc(sizeof *work);
    if (!work) {
        fl_http_fail(request, 503, "out of memory");
        return;
    }
    *work = wanted;
    fl_jobs_hand_over(server->symbolication->jobs, (fl_job_plan){find_and_send, free, work, 0},
                      request);
}
