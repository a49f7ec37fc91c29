#include "server/http/answer.h"

#include "base/json_writer.h"
#include "server/http/exchange.h"

#include <microhttpd.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static void resume(const fl_http_request *request) {
    if (request->is_deferred) {
        MHD_resume_connection(request->connection);
    }
}

static void give(fl_http_request *request, fl_http_answer_state answer) {
    request->answer = answer;
    resume(request);
}

void fl_http_add_header(fl_http_request *request, const char *name, fl_str value) {
    fl_http_header_line line = {name, fl_arena_str(&request->arena, value).ptr};
    if (line.value && !strpbrk(line.value, "\r\n")) {
        (void)fl_vec_push(&request->added_headers, line);
    }
}

void fl_http_answer(fl_http_request *request, unsigned status, const char *content_type,
                    fl_buffer *body) {
    if (body->failed) {
        fl_buffer_free(body);
        status = 500;
    }
    fl_http_answer_state answer = {status, content_type, *body, .file = -1};
    *body = (fl_buffer){0};
    give(request, answer);
}

void fl_http_answer_json(fl_http_request *request, unsigned status, fl_buffer *body) {
    fl_http_answer(request, status, "application/json", body);
}

void fl_http_answer_text(fl_http_request *request, unsigned status, const char *content_type,
                         fl_str body) {
    fl_buffer copy = {0};
    fl_put_str(&copy, body);
    fl_http_answer(request, status, content_type, &copy);
}

void fl_http_answer_file(fl_http_request *request, const char *content_type, int descriptor) {
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) {
        close(descriptor);
        fl_http_fail(request, 500, "the file cannot be read");
        return;
    }
    give(request, (fl_http_answer_state){200, content_type, .file = descriptor,
                                         .file_size = (uint64_t)status.st_size});
}

void fl_http_fail(fl_http_request *request, unsigned status, const char *format, ...) {
    char detail[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    fl_buffer body = {0};
    fl_json_open(&body, NULL, '{');
    fl_json_put_text(&body, "detail", fl_str_of(detail));
    fl_json_close(&body, '}');
    fl_json_end_line(&body);
    fl_http_answer_json(request, status, &body);
}

void fl_http_defer(fl_http_request *request) {
    request->is_deferred = true;
    MHD_suspend_connection(request->connection);
}

void fl_http_let_in(fl_http_request *request) {
    resume(request);
}
