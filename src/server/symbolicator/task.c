#include "server/symbolicator/task.h"

#include "base/json_writer.h"
#include "io/json_values.h"
#include "report/read/minidump/container.h"
#include "report/read/minidump/minidump.h"
#include "report/read/request.h"
#include "report/read/unreal/archive.h"
#include "server/http/answer.h"
#include "symbolicate/answer_request.h"
#include "symbolicate/javascript/request.h"
#include "symbolicate/jvm/request.h"
#include "symbolicate/symbolicate.h"

/* More than a few milliseconds' work would hold up an HTTP thread's other connections. */
enum { MAX_INLINE_SIZE = 1 << 20, MAX_RESULT_SIZE = 256 << 20 };

fl_task *fl_task_create(fl_server *server) {
    fl_task *task = calloc(1, sizeof *task);
    if (task) {
        task->server = server;
        task->store = fl_store_reader_of(server->settings.store, &server->symbolication->files);
    }
    return task;
}

void fl_task_destroy(fl_task *task) {
    fl_search_free(&task->search);
    fl_store_reader_free(&task->store);
    fl_sources_free(&task->sources);
    fl_rewrite_rules_free(&task->rewrite_rules);
    fl_stored_file_free(&task->stored);
    fl_buffer_free(&task->body);
    fl_buffer_free(&task->kept_scope);
    free(task);
}

bool fl_task_use_sources(fl_task *task, fl_json array, fl_error *error) {
    task->has_own_sources = fl_json_exists(array);
    return !task->has_own_sources ||
           fl_sources_add_json(&task->sources, array, FL_REQUESTS_SOURCE, error);
}

static fl_search *search_of(fl_task *task) {
    fl_symbolication *shared = task->server->symbolication;
    if (!task->has_search) {
        task->search = fl_search_of((fl_search_plan){
            .local = &task->store.provider,
            .files = &shared->files,
            .fetcher = shared->fetcher,
            .sources = task->has_own_sources ? &task->sources : &shared->sources,
            .scope = task->scope,
            .wants_scripts = task->runtime == FL_RUNTIME_JAVASCRIPT && task->has_own_sources,
            .wants_bundles = !task->options.omits_source_context});
        task->has_search = true;
    }
    return &task->search;
}

static fl_provider *provider_of(fl_task *task) {
    return &search_of(task)->provider;
}

/* With status 200, the request was sound but its report was not. */
static fl_job_result failure(const fl_task *task, unsigned status, const char *message) {
    fl_job_result result = {.status = status};
    fl_json_open(&result.json, NULL, '{');
    if (status == 200) {
        fl_json_put_word(&result.json, "status", "failed");
    }
    fl_json_put_text(&result.json, status == 200 ? "message" : "detail", fl_str_of(message));
    fl_json_close(&result.json, '}');
    fl_json_end_line(&result.json);
    task->server->symbolication->failed++;
    return result;
}

/* Takes the buffer. */
static fl_job_result success(const fl_task *task, fl_buffer *json) {
    if (json->len > MAX_RESULT_SIZE) {
        fl_buffer_free(json);
        return failure(task, 200, "the result is larger than the limit of 256 MiB");
    }
    fl_job_result result = {200, *json};
    *json = (fl_buffer){0};
    task->server->symbolication->completed += !task->search.provider.awaits_fetch;
    return result;
}

static fl_job_result attempt_request(fl_task *task) {
    fl_request request;
    fl_error error;
    fl_job_result result;
    fl_request_result read = fl_request_read(&request, task->contents, &error);
    if (read != FL_REQUEST_READ ||
        (!task->has_search && !fl_task_use_sources(task, request.sources, &error))) {
        result = failure(task, read == FL_REQUEST_NOT_JSON ? 400 : 422, error.message);
    } else {
        fl_buffer json = {0};
        request.options.max_size = MAX_RESULT_SIZE;
        task->options = request.options;
        json.failed = !fl_answer_request(provider_of(task), &request, &json);
        result = success(task, &json);
    }
    fl_request_free(&request);
    return result;
}

static bool use_artifact_source(fl_task *task, fl_json source, fl_error *error) {
    task->has_own_sources = fl_json_exists(source);
    return !task->has_own_sources ||
           fl_sources_add_one(&task->sources, source, FL_REQUESTS_SOURCE, error);
}

static bool accept_remapping(fl_task *task, fl_json request, fl_error *error) {
    if (task->runtime == FL_RUNTIME_JVM) {
        return fl_jvm_request_check(request, error) &&
               (task->has_search ||
                fl_task_use_sources(task, fl_json_get(request, "sources"), error));
    }
    return fl_js_request_check(request, error) &&
           (task->has_search || use_artifact_source(task, fl_json_get(request, "source"), error));
}

static fl_job_result attempt_remapping(fl_task *task) {
    fl_json request;
    fl_error error;
    fl_job_result result;
    const char *cause = NULL;
    fl_json_document *document =
        fl_json_parse(task->contents.ptr, task->contents.len, &request, &cause);
    if (!document) {
        fl_error_set(&error, "not valid JSON: %s", cause);
    }
    if (!document || !accept_remapping(task, request, &error)) {
        result = failure(task, document ? 422 : 400, error.message);
    } else {
        fl_buffer json = {0};
        if (task->runtime == FL_RUNTIME_JVM) {
            fl_answer_jvm_request(provider_of(task), request, MAX_RESULT_SIZE, &json);
        } else {
            fl_answer_js_request(search_of(task), request, fl_fetch_seconds(task->server),
                                 MAX_RESULT_SIZE, &json);
        }
        result = success(task, &json);
    }
    fl_json_destroy(document);
    return result;
}

/* A file can hold several reports, each of which has become a line, but a response is one object.
 */
static void nest_later_reports(fl_buffer *lines) {
    fl_str rest = fl_buffer_str(lines);
    fl_str first = fl_str_next_part(&rest, '\n');
    if (!rest.len) {
        return;
    }
    fl_buffer nested = {0};
    fl_put_str(&nested, fl_str_drop_last(first, 1));
    fl_put_char(&nested, ',');
    fl_json_open(&nested, "other_reports", '[');
    while (rest.len) {
        fl_put_str(&nested, fl_str_next_part(&rest, '\n'));
        fl_put_char(&nested, ',');
    }
    fl_json_close(&nested, ']');
    fl_json_close(&nested, '}');
    fl_json_end_line(&nested);
    fl_buffer_free(lines);
    *lines = nested;
}

static fl_job_result attempt_crash_report(fl_task *task) {
    fl_symbolicate_options options = {.format = FAULTLINE_FORMAT_JSON,
                                      .json = task->options,
                                      .amend = fl_rewrite_first_module,
                                      .amend_context = &task->rewrite_rules};
    options.json.max_size = MAX_RESULT_SIZE;
    fl_outcome outcome;
    fl_error error;
    bool ok = fl_symbolicate(provider_of(task), task->contents, &options, &outcome, &error);
    if (ok) {
        nest_later_reports(&outcome.output);
    }
    task->search.provider.awaits_fetch &= ok;
    fl_job_result result = ok ? success(task, &outcome.output) : failure(task, 200, error.message);
    fl_outcome_free(&outcome);
    return result;
}

/* Gives nothing when the search is left awaiting a fetch. */
static fl_job_result attempt(fl_task *task) {
    fl_job_result result = task->runtime           ? attempt_remapping(task)
                           : task->is_crash_report ? attempt_crash_report(task)
                                                   : attempt_request(task);
    if (task->search.provider.awaits_fetch) {
        fl_buffer_free(&result.json);
    }
    return result;
}

static fl_job_result run_to_end(void *work) {
    fl_task *task = work;
    if (task->stored.url.len) {
        fl_error error;
        if (!fl_stored_file_fetch(&task->stored, task->server, &error)) {
            return failure(task, 200, error.message);
        }
        task->contents = fl_bytes_as_str(task->stored.contents);
    }
    fl_open_files_catch_up(&task->server->symbolication->files);
    fl_job_result result;
    do {
        if (task->search.provider.awaits_fetch &&
            !fl_search_fetch(&task->search, fl_fetch_seconds(task->server))) {
            return (fl_job_result){.json.failed = true};
        }
        result = attempt(task);
    } while (task->search.provider.awaits_fetch);
    return result;
}

static void release(void *work) {
    fl_task_destroy(work);
}

/* Reading a source map or walking stacks may take long, however small the request, and a
 * shared store may wait on the network. */
static bool is_quick(const fl_task *task) {
    return !task->server->sharing && task->contents.len <= MAX_INLINE_SIZE && !task->runtime &&
           !task->stored.url.len && !fl_is_minidump(fl_str_as_bytes(task->contents)) &&
           !fl_may_be_unreal_archive(fl_str_as_bytes(task->contents));
}

void fl_task_run(fl_task *task, fl_http_request *request, uint64_t timeout_ms) {
    fl_put_str(&task->kept_scope, task->scope);
    task->scope = fl_buffer_str(&task->kept_scope);
    if (task->kept_scope.failed) {
        fl_task_destroy(task);
        fl_http_fail(request, 503, "out of memory");
        return;
    }
    if (is_quick(task)) {
        fl_job_result result = attempt(task);
        if (!task->search.provider.awaits_fetch) {
            fl_task_destroy(task);
            fl_http_answer_json(request, result.status, &result.json);
            return;
        }
    }
    task->body = fl_http_take_body(request);
    fl_jobs_start(task->server->symbolication->jobs,
                  (fl_job_plan){run_to_end, release, task, task->body.capacity}, request,
                  timeout_ms);
}
