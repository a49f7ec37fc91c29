#include "server/symbolicator/routes.h"

#include "io/json_values.h"
#include "report/read/request.h"
#include "server/http/answer.h"
#include "server/symbolicator/proxy.h"
#include "server/symbolicator/task.h"

enum { MAX_JSON_PART_SIZE = 1 << 20 };

/* Answers the request when it fails. */
static bool read_timeout(fl_http_request *request, uint64_t *milliseconds) {
    fl_str text = fl_http_query(request, "timeout");
    uint64_t seconds = FL_NEVER;
    if (text.ptr && (!fl_str_eat_decimal(&text, &seconds) || text.len)) {
        fl_http_fail(request, 400, "timeout: expected a whole number of seconds");
        return false;
    }
    *milliseconds = seconds < FL_NEVER / 1000 ? seconds * 1000 : FL_NEVER;
    return true;
}

/* Likewise. */
static fl_task *task_for(fl_server *server, fl_http_request *request, fl_str contents) {
    fl_task *task = fl_task_create(server);
    if (!task) {
        fl_http_fail(request, 503, "out of memory");
        return NULL;
    }
    task->contents = contents;
    task->scope = fl_http_query(request, "scope");
    return task;
}

static void run_body(fl_server *server, fl_http_request *request, fl_runtime runtime) {
    uint64_t timeout = 0;
    fl_task *task =
        read_timeout(request, &timeout) ? task_for(server, request, fl_http_body(request)) : NULL;
    if (task) {
        task->runtime = runtime;
        fl_task_run(task, request, timeout);
    }
}

static void symbolicate(fl_server *server, fl_http_request *request) {
    run_body(server, request, FL_RUNTIME_NATIVE);
}

static void symbolicate_javascript(fl_server *server, fl_http_request *request) {
    run_body(server, request, FL_RUNTIME_JAVASCRIPT);
}

static void symbolicate_jvm(fl_server *server, fl_http_request *request) {
    run_body(server, request, FL_RUNTIME_JVM);
}

static bool read_options(fl_task *task, fl_json json, fl_error *error) {
    return fl_request_options_read(&task->options, json, error);
}

/* Likewise. `read` is NULL for a part that has no effect here. */
static bool read_part(fl_task *task, fl_http_request *request, const char *name,
                      bool (*read)(fl_task *task, fl_json json, fl_error *error)) {
    fl_str text = fl_http_part(request, name);
    if (text.len > MAX_JSON_PART_SIZE) {
        fl_http_fail(request, 413, "%s: larger than the limit of 1 MiB", name);
        return false;
    }
    if (!text.ptr || !read) {
        return true;
    }
    fl_json json;
    fl_error error;
    const char *cause = NULL;
    fl_json_document *document = fl_json_parse(text.ptr, text.len, &json, &cause);
    bool ok = document ? read(task, json, &error)
                       : fl_fail(&error, "%s: not valid JSON: %s", name, cause);
    fl_json_destroy(document);
    if (!ok) {
        fl_http_fail(request, 400, "%s", error.message);
    }
    return ok;
}

static bool read_rewrite_rules(fl_task *task, fl_json json, fl_error *error) {
    return fl_rewrite_rules_read(&task->rewrite_rules, json, error);
}

static void symbolicate_file(fl_server *server, fl_http_request *request, const char *part,
                             const char *noun) {
    fl_str report = fl_http_part(request, part);
    if (!report.ptr) {
        fl_http_fail(request, 400, "missing %s%s", noun,
                     fl_http_is_multipart(request) ? "" : ": the body must be multipart/form-data");
        return;
    }
    uint64_t timeout = 0;
    fl_task *task = read_timeout(request, &timeout) ? task_for(server, request, report) : NULL;
    if (!task) {
        return;
    }
    task->is_crash_report = true;
    if (read_part(task, request, "sources", fl_task_use_sources) &&
        read_part(task, request, "options", read_options) &&
        read_part(task, request, "rewrite_first_module", read_rewrite_rules) &&
        read_part(task, request, "scraping", NULL) && read_part(task, request, "platform", NULL)) {
        fl_task_run(task, request, timeout);
    } else {
        fl_task_destroy(task);
    }
}

static void symbolicate_crash_report(fl_server *server, fl_http_request *request) {
    symbolicate_file(server, request, "apple_crash_report", "apple crash report");
}

static void symbolicate_minidump(fl_server *server, fl_http_request *request) {
    symbolicate_file(server, request, "upload_file_minidump", "minidump");
}

static bool read_stored_request(fl_task *task, fl_json json, fl_error *error) {
    fl_json subject = fl_json_get(json, "symbolicate");
    return fl_stored_file_read(&task->stored, subject, error) &&
           read_rewrite_rules(task, fl_json_get(subject, "rewrite_first_module"), error) &&
           read_options(task, fl_json_get(json, "options"), error) &&
           fl_task_use_sources(task, fl_json_get(json, "sources"), error);
}

static void symbolicate_stored_file(fl_server *server, fl_http_request *request) {
    uint64_t timeout = 0;
    fl_task *task = read_timeout(request, &timeout) ? task_for(server, request, FL_NO_STR) : NULL;
    if (!task) {
        return;
    }
    task->is_crash_report = true;
    fl_str body = fl_http_body(request);
    fl_json json;
    fl_error error;
    const char *cause = NULL;
    fl_json_document *document = fl_json_parse(body.ptr, body.len, &json, &cause);
    bool ok = document ? read_stored_request(task, json, &error)
                       : fl_fail(&error, "not valid JSON: %s", cause);
    unsigned status = document ? 422 : 400;
    fl_json_destroy(document);
    if (ok) {
        fl_task_run(task, request, timeout);
    } else {
        fl_task_destroy(task);
        fl_http_fail(request, status, "%s", error.message);
    }
}

static void poll_request(fl_server *server, fl_http_request *request) {
    uint64_t timeout = 0;
    if (read_timeout(request, &timeout)) {
        fl_jobs_poll(server->symbolication->jobs, fl_http_segment(request, "id"), request, timeout);
    }
}

const fl_route fl_symbolicator_routes[] = {
    {"POST", "/symbolicate", FL_ACCESS_SYMBOLICATOR, FL_BODY_JSON, .handle = symbolicate},
    {"POST", "/symbolicate-js", FL_ACCESS_SYMBOLICATOR, FL_BODY_JSON,
     .handle = symbolicate_javascript},
    {"POST", "/symbolicate-jvm", FL_ACCESS_SYMBOLICATOR, FL_BODY_JSON, .handle = symbolicate_jvm},
    {"POST", "/applecrashreport", FL_ACCESS_SYMBOLICATOR, FL_BODY_CRASH_FILE,
     .splits_multipart = true, .handle = symbolicate_crash_report},
    {"POST", "/minidump", FL_ACCESS_SYMBOLICATOR, FL_BODY_CRASH_FILE, .splits_multipart = true,
     .handle = symbolicate_minidump},
    {"POST", "/symbolicate-any", FL_ACCESS_SYMBOLICATOR, FL_BODY_JSON,
     .handle = symbolicate_stored_file},
    {"GET", "/requests/{id}", FL_ACCESS_SYMBOLICATOR, .handle = poll_request},
    {"GET", "/proxy/{path...}", FL_ACCESS_SYMBOLICATOR, .handle = fl_handle_proxy},
    {0}};
