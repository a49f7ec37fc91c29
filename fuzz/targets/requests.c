/* Symbolicator's native, JavaScript and JVM requests, with their sources and rewriting rules. */
#include "io/json_values.h"
#include "report/read/request.h"
#include "server/symbolicator/rewrite_rules.h"
#include "store/remote/origins.h"
#include "support/checks.h"
#include "support/json_mutator.h"
#include "support/reports.h"
#include "support/target.h"
#include "symbolicate/answer_request.h"
#include "symbolicate/javascript/request.h"
#include "symbolicate/jvm/request.h"

FUZZ_MUTATE_AS_JSON

static void answer_native(fl_str padded, fl_buffer *out) {
    fl_request request;
    fl_error error = {{0}};
    if (fuzz_check_outcome(fl_request_read(&request, padded, &error) == FL_REQUEST_READ, &error)) {
        bool ok = fl_answer_request(fuzz_provider(), &request, out);
        assert(ok);
    }
    fl_request_free(&request);
}

static fl_script_finding find_script(fl_provider *self, const fl_script_query *query) {
    (void)self;
    return fuzz_provider()->find_script(fuzz_provider(), query);
}

static void answer_remapping(fl_json request, fl_buffer *out) {
    fl_error error = {{0}};
    if (fuzz_check_outcome(fl_js_request_check(request, &error), &error)) {
        /* A search that awaits a fetch scrapes nothing, so no input can reach the network. */
        fl_search search = {.provider = {.find_script = find_script, .awaits_fetch = true}};
        fl_answer_js_request(&search, request, 0, SIZE_MAX, out);
    }
    if (fuzz_check_outcome(fl_jvm_request_check(request, &error), &error)) {
        fl_answer_jvm_request(fuzz_provider(), request, SIZE_MAX, out);
    }
}

static void rewrite_name(fl_json rule_list, fl_str name) {
    fl_rewrite_rules rules = {0};
    fl_report report = {.dump.is_present = true};
    fl_report_add_image(&report, &(fl_image){.path = name});
    if (fl_rewrite_rules_read(&rules, rule_list, NULL)) {
        fl_rewrite_first_module(&rules, &report);
        fuzz_touch(report.dump.first_debug_file);
    }
    fl_report_free(&report);
    fl_rewrite_rules_free(&rules);
}

/* Those that only say where to fetch from. */
static void read_other_members(fl_json request) {
    fl_str name = fl_json_text_at(request, "release");
    fl_sources sources = {0};
    fl_sources_add_json(&sources, fl_json_get(request, "sources"), FL_REQUESTS_SOURCE, NULL);
    fl_sources_free(&sources);
    FL_JSON_EACH (origin, fl_json_path(request, "scraping.allowed_origins")) {
        fl_origins_allow(fl_json_text(origin.value), name);
    }
    rewrite_name(fl_json_get(request, "rewrite_first_module"), name);
}

void fuzz(fl_bytes input) {
    enum { PADDING = 64 };
    fl_buffer out = {0};
    fl_str padded = {memcpy(calloc(input.len + PADDING, 1), input.ptr, input.len), input.len};
    answer_native(padded, &out);
    fl_json request;
    fl_json_document *document =
        fl_json_parse_padded(padded.ptr, padded.len, &request, &(const char *){NULL});
    if (document) {
        answer_remapping(request, &out);
        read_other_members(request);
    }
    assert(!out.failed);
    fuzz_check_json_lines(fl_buffer_str(&out));
    fl_json_destroy(document);
    fl_buffer_free(&out);
    free((void *)padded.ptr);
}
