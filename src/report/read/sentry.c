#include "report/read/sentry.h"

#include "io/json_values.h"
#include "report/read/sentry_parts.h"

#include <inttypes.h>

/* Lists come bare, or under "values", or under the interface's old name. */
static fl_json list_at(fl_json root, const char *key, const char *old_key) {
    fl_json value = fl_json_or(fl_json_get(root, key), fl_json_get(root, old_key));
    value = fl_json_type_of(value) == FL_JSON_OBJECT ? fl_json_get(value, "values") : value;
    return fl_json_type_of(value) == FL_JSON_ARRAY ? value : (fl_json){{0}};
}

fl_json fl_sentry_exceptions(fl_json root) {
    return list_at(root, "exception", "sentry.interfaces.Exception");
}

fl_json fl_sentry_threads(fl_json root) {
    return list_at(root, "threads", "sentry.interfaces.Threads");
}

fl_json fl_sentry_breadcrumbs(fl_json root) {
    return list_at(root, "breadcrumbs", "sentry.interfaces.Breadcrumbs");
}

/* Sentry keeps what the SDK sent under the first name, once it has symbolicated an event. */
static fl_json stacktrace_of(fl_json owner) {
    return fl_json_or(fl_json_get(owner, "raw_stacktrace"), fl_json_get(owner, "stacktrace"));
}

bool fl_is_sentry_event(fl_json root) {
    bool has_stack = fl_json_exists(fl_json_get(stacktrace_of(root), "frames"));
    FL_JSON_EACH (entry, fl_sentry_threads(root)) {
        has_stack |= fl_json_exists(stacktrace_of(entry.value));
    }
    return has_stack || fl_json_exists(fl_sentry_exceptions(root));
}

static void read_header(fl_report *report, fl_json root) {
    static const struct {
        fl_field field;
        const char *path;
    } copied[] = {{FL_FIELD_INCIDENT, "event_id"},
                  {FL_FIELD_HARDWARE_MODEL, "contexts.device.model"},
                  {FL_FIELD_PROCESS, "contexts.app.app_name"},
                  {FL_FIELD_IDENTIFIER, "contexts.app.app_identifier"},
                  {FL_FIELD_VERSION, "release"}};
    for (size_t i = 0; i < FL_COUNT(copied); i++) {
        report->fields[copied[i].field] = fl_json_text(fl_json_path(root, copied[i].path));
    }
    fl_json os = fl_json_path(root, "contexts.os");
    fl_read_sentry_os(report, fl_json_text_at(os, "name"), fl_json_text_at(os, "version"),
                      fl_json_text_at(os, "build"));
    fl_read_sentry_time(report, fl_json_get(root, "timestamp"));
    report->arch = fl_arch_from_name(fl_json_text(fl_json_path(root, "contexts.device.arch")));
}

/* Where the diagnosis looks for it in any report. */
static void read_fault_address(fl_report *report, fl_json mechanism) {
    uint64_t address = 0;
    if (!fl_json_number(fl_json_path(mechanism, "data.relevant_address"), &address)) {
        return;
    }
    fl_json mach = fl_json_path(mechanism, "meta.mach_exception");
    fl_str code = fl_json_text(fl_json_path(mechanism, "meta.signal.code_name"));
    if (fl_json_exists(mach)) {
        report->fields[FL_FIELD_EXCEPTION_CODES] = fl_report_printf(
            report, "0x%016" PRIx64 ", 0x%016" PRIx64, fl_json_number_at(mach, "code"), address);
    } else if (code.len) {
        report->fields[FL_FIELD_EXCEPTION_SUBTYPE] =
            fl_report_printf(report, "%.*s at 0x%016" PRIx64, FL_STR_ARG(code), address);
    }
}

static void read_cause(fl_report *report, fl_json exception) {
    fl_json mechanism = fl_json_get(exception, "mechanism");
    fl_json signal =
        fl_json_or(fl_json_path(mechanism, "meta.signal"), fl_json_get(mechanism, "posix_signal"));
    uint64_t number = fl_json_number_at(signal, "number") | fl_json_number_at(signal, "signal");
    report->signal = number < 128 ? (unsigned)number : 0;
    report->fields[FL_FIELD_EXCEPTION_TYPE] = fl_json_text_at(exception, "type");
    report->fields[FL_FIELD_APPLICATION_INFO] = fl_json_text_at(exception, "value");
    read_fault_address(report, mechanism);
    fl_json handled = fl_json_get(mechanism, "handled");
    report->is_crash = fl_json_exists(exception) && !fl_json_is_true(handled);
}

static void read_thread(fl_report *report, fl_json thread, size_t position, fl_json blamed_id,
                        fl_frame_defaults defaults) {
    fl_stack stack = {.has_thread_id = true, .name = fl_json_text_at(thread, "name")};
    uint64_t blamed = 0;
    if (!fl_json_number(fl_json_or(fl_json_get(thread, "id"), fl_json_get(thread, "uuid")),
                        &stack.thread_id)) {
        stack.thread_id = position;
    }
    stack.is_crashed = fl_json_is_true(fl_json_get(thread, "crashed")) ||
                       (fl_json_number(blamed_id, &blamed) && blamed == stack.thread_id);
    fl_read_sentry_stack(report, stack, stacktrace_of(thread), defaults);
}

static bool has_same_frames(const fl_report *report, const fl_stack *a, const fl_stack *b) {
    for (size_t i = 0; a->frame_count == b->frame_count && i < a->frame_count; i++) {
        if (fl_stack_frames(report, a)[i].address != fl_stack_frames(report, b)[i].address) {
            return false;
        }
    }
    return a->frame_count == b->frame_count;
}

/* For a signal, the exception's stack is the crashed thread's: SDKs repeat it there, or leave the
 * thread without one. */
static void merge_into_crashed_thread(fl_report *report) {
    fl_stack *stacks = report->stacks.items;
    for (size_t i = 1; i < report->stacks.count && stacks[0].kind == FL_STACK_EXCEPTION; i++) {
        fl_stack *thread = &stacks[i];
        if (thread->is_crashed &&
            (!thread->frame_count || has_same_frames(report, &stacks[0], thread))) {
            thread->first_frame = stacks[0].first_frame;
            thread->frame_count = stacks[0].frame_count;
            thread->starts_with_return_address = stacks[0].starts_with_return_address;
            if (stacks[0].register_count) {
                thread->first_register = stacks[0].first_register;
                thread->register_count = stacks[0].register_count;
            }
            memmove(stacks, stacks + 1, --report->stacks.count * sizeof *stacks);
            return;
        }
    }
}

/* The last exception is the one that ended the program; those before it are its causes. */
static void put_last_first(fl_report *report) {
    fl_stack *stacks = report->stacks.items;
    for (size_t i = 0, count = report->stacks.count; i < count / 2; i++) {
        fl_stack earlier = stacks[i];
        stacks[i] = stacks[count - 1 - i];
        stacks[count - 1 - i] = earlier;
    }
}

static void read_own_stack(fl_report *report, fl_json owner, fl_frame_defaults defaults) {
    fl_str mechanism = fl_json_text(fl_json_path(owner, "mechanism.type"));
    fl_stack stack = {.kind = FL_STACK_EXCEPTION,
                      .starts_with_return_address = fl_str_iis(mechanism, "nsexception") ||
                                                    fl_str_iis(mechanism, "cpp_exception")};
    stack.has_thread_id = fl_json_number(fl_json_get(owner, "thread_id"), &stack.thread_id);
    fl_read_sentry_stack(report, stack, stacktrace_of(owner), defaults);
    if (report->runtimes && !report->failure) {
        fl_vec_last(&report->stacks)->exception_type = fl_json_text_at(owner, "type");
        fl_vec_last(&report->stacks)->exception_message = fl_json_text_at(owner, "value");
    }
    report->stacks.count -= !report->failure && !fl_vec_last(&report->stacks)->frame_count;
}

void fl_read_sentry_event(fl_report *report, fl_json root) {
    report->sentry_event = root;
    read_header(report, root);
    fl_read_sentry_images(report, fl_json_path(root, "debug_meta.images"));
    fl_frame_defaults defaults = {fl_json_text_at(root, "platform"), .is_oldest_first = true};
    read_own_stack(report, root, defaults);
    fl_json exception = {{0}};
    FL_JSON_EACH (entry, fl_sentry_exceptions(root)) {
        exception = entry.value;
        read_own_stack(report, exception, defaults);
    }
    put_last_first(report);
    read_cause(report, exception);
    size_t position = 0;
    fl_json blamed_id = fl_json_get(exception, "thread_id");
    FL_JSON_EACH (entry, fl_sentry_threads(root)) {
        read_thread(report, entry.value, position++, blamed_id, defaults);
    }
    if (position) {
        merge_into_crashed_thread(report);
    } else if (report->stacks.count == 1) {
        fl_stack *only = report->stacks.items;
        only->kind = FL_STACK_THREAD;
        only->is_crashed = true;
    }
}
