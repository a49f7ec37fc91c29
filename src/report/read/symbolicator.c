#include "report/read/symbolicator.h"

#include "io/json_values.h"
#include "report/read/sentry_parts.h"

bool fl_is_symbolicator_message(fl_json root) {
    return fl_json_type_of(fl_json_get(root, "stacktraces")) == FL_JSON_ARRAY;
}

static void read_header(fl_report *report, fl_json root) {
    fl_json system = fl_json_get(root, "system_info");
    uint64_t signal = fl_json_number_at(root, "signal");
    report->signal = signal < 128 ? (unsigned)signal : 0;
    report->is_crash = fl_json_is_true(fl_json_get(root, "crashed"));
    report->arch = fl_arch_from_name(fl_json_text_at(system, "cpu_arch"));
    report->fields[FL_FIELD_HARDWARE_MODEL] = fl_json_text_at(system, "device_model");
    report->fields[FL_FIELD_EXCEPTION_TYPE] =
        fl_str_or(fl_json_text_at(root, "exception_type"), fl_json_text_at(root, "crash_reason"));
    report->kind = fl_json_text_at(root, "kind");
    report->summary = fl_json_text_at(root, "summary");
    report->fields[FL_FIELD_APPLICATION_INFO] = fl_json_text_at(root, "crash_details");
    fl_read_sentry_time(report, fl_json_get(root, "timestamp"));
    fl_read_sentry_os(report, fl_json_text_at(system, "os_name"),
                      fl_json_text_at(system, "os_version"), fl_json_text_at(system, "os_build"));
}

void fl_read_symbolicator_message(fl_report *report, fl_json root) {
    read_header(report, root);
    fl_read_sentry_images(report, fl_json_get(root, "modules"));
    fl_str order = fl_json_text(fl_json_path(root, "options.frame_order"));
    fl_frame_defaults defaults = {.is_oldest_first = fl_str_is(order, "caller_first")};
    FL_JSON_EACH (entry, fl_json_get(root, "stacktraces")) {
        fl_json trace = entry.value;
        bool is_exception = fl_json_is_true(fl_json_get(trace, "is_exception"));
        fl_stack stack = {.kind = is_exception ? FL_STACK_EXCEPTION : FL_STACK_THREAD,
                          .name = fl_json_text_at(trace, "thread_name"),
                          .is_crashed = fl_json_is_true(fl_json_get(trace, "is_requesting"))};
        stack.sample_count = fl_json_number_at(trace, "sample_count");
        stack.has_thread_id = fl_json_number(fl_json_get(trace, "thread_id"), &stack.thread_id);
        stack.starts_with_return_address = is_exception && !stack.has_thread_id;
        fl_read_sentry_stack(report, stack, trace, defaults);
    }
}
