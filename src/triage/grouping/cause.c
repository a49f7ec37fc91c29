#include "triage/grouping/cause.h"

#include "io/json_values.h"
#include "report/read/sentry.h"
#include "symbolicate/diagnose.h"
#include "symbolicate/evidence.h"
#include "triage/grouping/blame.h"
#include "triage/grouping/calls.h"
#include "triage/grouping/words.h"

#include <ctype.h>

#define MEMORY_FAULT "bad memory access"

enum { MAX_QUOTED = 1024 };

static fl_str after(fl_str text, const char *words) {
    size_t at = fl_str_find(text, words);
    return at == FL_NOT_FOUND ? FL_NO_STR : fl_str_drop(text, at + strlen(words));
}

static fl_str before(fl_str text, const char *words) {
    return fl_str_take(text, fl_str_find(text, words));
}

static fl_str joined(fl_report *report, fl_str first, fl_str second) {
    first = fl_str_take(first, MAX_QUOTED);
    second = fl_str_trim(before(fl_str_take(fl_str_trim(second), MAX_QUOTED), "\n"));
    return first.len && second.len && !fl_str_eq(first, second)
               ? fl_report_printf(report, "%.*s: %.*s", FL_STR_ARG(first), FL_STR_ARG(second))
               : fl_str_or(first, second);
}

/* Of the first "-[Class selector]". The class is left out, as a cluster's differ by content. */
static fl_str selector_in(fl_str message) {
    return before(after(before(after(fl_str_take(message, MAX_QUOTED), "["), "]"), " "), "]");
}

static void take_exception(fl_report *report, fl_cause *cause, fl_str type, fl_str reason) {
    cause->family = fl_str_or(type, FL_STR("uncaught exception"));
    cause->headline = joined(report, fl_str_or(type, FL_STR("Uncaught exception")), reason);
    cause->reason = reason;
    cause->is_worded = reason.len;
    cause->is_deliberate = true;
    if (fl_str_find(reason, "unrecognized selector") != FL_NOT_FOUND) {
        cause->particular = selector_in(reason);
    }
}

static bool is_fault_name(fl_str type) {
    return fl_starts_with_any(type, FL_WORDS("EXC_", "SIG"));
}

static void take_uncaught(fl_report *report, fl_cause *cause, const fl_evidence *evidence) {
    fl_str said = fl_evidence_saying(evidence, "uncaught exception");
    fl_str objc = after(said, "exception '");
    fl_str cxx = after(said, "of type ");
    if (objc.len) {
        fl_str reason = after(objc, "reason: '");
        take_exception(report, cause, before(objc, "'"),
                       fl_str_drop_last(reason, fl_str_ends(reason, "'")));
    } else if (cxx.len) {
        take_exception(report, cause, before(cxx, ": "), after(cxx, ": "));
    } else if (is_fault_name(cause->type)) {
        take_exception(report, cause, FL_NO_STR, report->fields[FL_FIELD_EXCEPTION_MESSAGE]);
    } else {
        fl_str reason = cause->message;
        reason = fl_str_eat(&reason, "Application threw exception ") ? after(reason, ": ") : reason;
        take_exception(report, cause, cause->type, reason);
    }
}

/* A damaged heap ends in a fault or in the allocator's abort, as chance has it. */
static bool stops_in_allocator(const fl_report *report, const fl_stack *stack) {
    for (size_t i = 0; stack && i < fl_min(stack->frame_count, 8); i++) {
        const fl_frame *frame = &fl_stack_frames(report, stack)[i];
        if (fl_str_starts(fl_frame_image_name(report, frame), "libsystem_malloc") ||
            fl_str_is(fl_frame_outermost(frame).function, "malloc_printerr")) {
            return true;
        }
    }
    return false;
}

/* The condition alone, as Apple's and GNU's C libraries quote it between a file and a line. */
static fl_str failed_assertion(const fl_evidence *evidence) {
    return fl_str_or(
        before(after(fl_evidence_saying(evidence, "Assertion failed: ("), "("), "), function"),
        before(after(fl_evidence_saying(evidence, "Assertion `"), "`"), "' failed"));
}

static void take_fault(fl_report *report, fl_cause *cause, const fl_evidence *evidence) {
    static const struct {
        const char *diagnosis, *family, *words;
    } faults[] = {{"null_dereference", MEMORY_FAULT, "null dereference"},
                  {"use_after_free", MEMORY_FAULT, "probable use after free"},
                  {"bad_access", MEMORY_FAULT, "bad memory access"},
                  {"stack_overflow", "stack overflow", "stack overflow"},
                  {"swift_trap", "trap", "failed Swift check"},
                  {"trap", "trap", "trap"},
                  {"abort", "abort", "abort"},
                  {"arithmetic", "arithmetic fault", "arithmetic fault"},
                  {"watchdog", "watchdog", "ended by the watchdog"},
                  {"held_lock", "held lock", "suspended with a lock held"}};
    fl_str type = fl_str_or(before(cause->type, " ("), FL_STR("Crash"));
    fl_str words = FL_NO_STR;
    cause->family = type;
    for (size_t i = 0; i < FL_COUNT(faults); i++) {
        if (fl_str_is(fl_str_of(report->diagnosis.kind), faults[i].diagnosis)) {
            cause->family = fl_str_of(faults[i].family);
            words = fl_str_of(faults[i].words);
        }
    }
    cause->is_stack_overflow = fl_str_is(cause->family, "stack overflow");
    cause->is_deliberate = fl_is_any(cause->family, FL_WORDS("trap", "abort"));
    fl_str check =
        fl_str_or(after(report->fields[FL_FIELD_CRASH_REASON], "Swift runtime failure: "),
                  after(fl_evidence_saying(evidence, "Fatal error: "), ": "));
    fl_str assertion = failed_assertion(evidence);
    if (cause->is_deliberate && stops_in_allocator(report, cause->stack)) {
        cause->family = FL_STR(MEMORY_FAULT);
        cause->is_deliberate = false;
        words = FL_STR("damaged heap");
    } else if (cause->is_deliberate && assertion.len) {
        cause->particular = assertion;
        words = fl_report_printf(report, "assertion %.*s failed", FL_STR_ARG(assertion));
    } else if (cause->is_deliberate && check.len) {
        words = check;
    }
    /* EXC_CRASH says only that there was a signal. */
    fl_str signal = fl_str_is(type, "EXC_CRASH") ? before(after(cause->type, "("), ")") : FL_NO_STR;
    cause->family = words.len ? cause->family : fl_str_or(signal, type);
    cause->headline = joined(report, fl_str_or(signal, type), words);
}

static void take_crash(fl_report *report, fl_cause *cause, fl_str mechanism) {
    cause->kind = FL_STR("crash");
    fl_evidence evidence = fl_evidence_gather(report, cause->stack);
    bool is_thrown = fl_str_iis(mechanism, "nsexception") || fl_str_iis(mechanism, "cpp_exception");
    if (is_thrown || fl_str_is(fl_str_of(report->diagnosis.kind), "uncaught_exception")) {
        take_uncaught(report, cause, &evidence);
    } else {
        take_fault(report, cause, &evidence);
    }
}

/* A guard's report is a notice like any that an app sends, but for its words. */
static bool is_guard_kind(fl_str type) {
    return fl_is_any(type, FL_WORDS("Unrecognized selector", "Message to NSNull",
                                    "Message to a freed object", "Index out of range",
                                    "Range out of bounds", "Counts differ", "Nil key",
                                    "Nil argument", "NSNull argument", "KVO observer freed",
                                    "KVO observer not registered", "Observed object freed",
                                    "Notification observer freed", "Timer target freed",
                                    "Timer keeps its target alive"));
}

/* What the program survived, or what is not a native crash. */
static void take_notice(fl_report *report, fl_cause *cause, const char *kind) {
    bool is_guard = is_guard_kind(cause->type);
    cause->kind = is_guard ? FL_STR("guard") : fl_str_of(kind);
    take_exception(report, cause, fl_str_or(cause->type, FL_STR("Error")), cause->message);
    cause->particular = is_guard ? selector_in(cause->message) : cause->particular;
    /* Sentry's format has no place for an earlier stack, so the SDK sends it as a thread. */
    for (size_t i = 0; is_guard && i < report->stacks.count; i++) {
        fl_stack *stack = &report->stacks.items[i];
        stack->is_related |= fl_is_any(stack->name, FL_WORDS("Freed by", "Registered by"));
    }
    report->diagnosis = (fl_diagnosis){.summary = cause->headline};
}

static void take_hang(fl_cause *cause) {
    cause->kind = cause->family = FL_STR("hang");
    cause->headline = FL_STR("Hang");
}

static void take_message(fl_report *report, fl_cause *cause) {
    fl_json root = report->sentry_event;
    fl_json entry = fl_json_or(fl_json_get(root, "logentry"), fl_json_get(root, "message"));
    fl_str pattern = fl_str_or(fl_json_text_at(entry, "message"), fl_json_text(entry));
    cause->message = fl_str_or(fl_json_text_at(entry, "formatted"), pattern);
    cause->particular = fl_str_or(pattern, cause->message);
    cause->kind = cause->family = FL_STR("message");
    cause->headline = fl_str_or(joined(report, FL_NO_STR, cause->message), FL_STR("No message"));
    cause->is_worded = true;
    report->diagnosis = (fl_diagnosis){0};
}

static bool has_addresses(const fl_report *report) {
    return (report->images.count && !report->runtimes) ||
           (report->frames.count && !report->frames.items->lacks_address);
}

static void take_sentry_event(fl_report *report, fl_cause *cause) {
    fl_json exception = {{0}};
    FL_JSON_EACH (entry, fl_sentry_exceptions(report->sentry_event)) {
        exception = entry.value;
    }
    fl_str mechanism = fl_json_text(fl_json_path(exception, "mechanism.type"));
    fl_json handled = fl_json_path(exception, "mechanism.handled");
    fl_str level = fl_json_text_at(report->sentry_event, "level");
    bool is_native = has_addresses(report) || is_fault_name(cause->type);
    bool is_fatal =
        fl_json_exists(handled)
            ? !fl_json_is_true(handled)
            : fl_str_is(level, "fatal") || is_fault_name(cause->type) || (is_native && !level.len);
    bool has_crashed_thread = cause->stack && cause->stack->is_crashed && is_native;
    bool has_message = fl_json_exists(fl_json_or(fl_json_get(report->sentry_event, "logentry"),
                                                 fl_json_get(report->sentry_event, "message")));
    if (!fl_json_exists(exception) && (has_message || !has_crashed_thread)) {
        take_message(report, cause);
    } else if (fl_mentions_any(mechanism, FL_WORDS("AppHang", "mx_hang")) ||
               fl_str_is(mechanism, "ANR")) {
        take_hang(cause);
        report->diagnosis = (fl_diagnosis){.kind = "hang", .summary = cause->message};
    } else if (is_fatal && is_native) {
        take_crash(report, cause, mechanism);
    } else {
        take_notice(report, cause, is_fatal ? "crash" : "error");
    }
}

/* The system's logs and profiles have a word of ours for their kind; an app's notice has its own.
 */
static void take_other_report(fl_report *report, fl_cause *cause, bool is_record) {
    cause->type = report->kind;
    cause->message = report->summary;
    if (fl_str_is(report->kind, "hang")) {
        take_hang(cause);
    } else if (is_record || !islower((unsigned char)report->kind.ptr[0])) {
        take_notice(report, cause, "error");
    } else {
        cause->kind = cause->family = report->kind;
        cause->headline = fl_str_or(report->summary, report->kind);
        cause->is_worded = true;
    }
}

fl_cause fl_find_cause(fl_report *report, bool is_record) {
    fl_diagnose(report);
    const fl_str *fields = report->fields;
    fl_cause cause = {
        .type = fields[FL_FIELD_EXCEPTION_TYPE],
        .message = fl_str_or(
            fl_str_or(fields[FL_FIELD_APPLICATION_INFO], fields[FL_FIELD_EXCEPTION_MESSAGE]),
            fl_str_or(fields[FL_FIELD_EXCEPTION_SUBTYPE], fields[FL_FIELD_TERMINATION_REASON])),
        .has_exact_names =
            is_record ||
            fl_str_is(fl_json_text(fl_json_path(report->sentry_event, "sdk.name")), "faultline"),
        .stack = fl_stack_to_blame(report)};
    if (fl_json_exists(report->sentry_event) && !report->dump.is_present && !report->is_unreal) {
        take_sentry_event(report, &cause);
    } else if (report->runtimes || (report->is_unreal && !report->is_crash)) {
        take_notice(report, &cause, report->is_crash ? "crash" : "error");
    } else if (report->kind.len) {
        take_other_report(report, &cause, is_record);
    } else {
        take_crash(report, &cause, FL_NO_STR);
    }
    return cause;
}
