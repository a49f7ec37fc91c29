#include "symbolicate/diagnose.h"

#include "symbolicate/culprit.h"
#include "symbolicate/evidence.h"
#include "symbolicate/registers.h"

#include <inttypes.h>

enum { TOP_FRAMES = 16, NULL_PAGES_SIZE = 0x4000, GUARD_SIZE = 0x4000, MIN_RUNAWAY_DEPTH = 64 };

static bool says(const fl_evidence *e, const char *words) {
    return fl_evidence_saying(e, words).len;
}

static bool is_in_any(const fl_evidence *e, const char *const *prefixes, size_t depth) {
    while (*prefixes && !fl_evidence_function(e, *prefixes, depth).len) {
        prefixes++;
    }
    return *prefixes;
}

/* An app's own messages may mention the code of an earlier end. */
static bool was_killed_with(const fl_evidence *e, const char *hexadecimal, const char *decimal) {
    const fl_str *fields = e->report->fields;
    bool has_other_cause = e->is_bad_access || e->is_trap || fl_evidence_has_type(e, "SIGABRT");
    return has_other_cause
               ? fl_str_ifind(fields[FL_FIELD_TERMINATION_REASON], hexadecimal) != FL_NOT_FOUND
               : says(e, hexadecimal) || says(e, decimal);
}

/* Each rule gives its summary, or empty text when it does not apply. */

static fl_str with_detail(const fl_evidence *e, const char *summary, fl_str detail) {
    return detail.len ? fl_report_printf(e->report, "%s %.*s", summary, FL_STR_ARG(detail))
                      : fl_str_of(summary);
}

static fl_str watchdog(const fl_evidence *e) {
    return was_killed_with(e, "8badf00d", "2343432205")
               ? FL_STR("The watchdog ended the app (0x8badf00d): its main thread was blocked for "
                        "too long.")
               : FL_NO_STR;
}

static fl_str held_lock(const fl_evidence *e) {
    return was_killed_with(e, "dead10cc", "3735883980")
               ? FL_STR("The system ended the app (0xdead10cc): it held a file or database lock "
                        "while it was being suspended.")
               : FL_NO_STR;
}

static bool faults_in_swift(const fl_evidence *e) {
    static const char *const failures[] = {"_assertionFailure", "_fatalErrorMessage", NULL};
    const fl_frame *top = fl_stack_frames(e->report, e->crashed);
    return top && (top->language == FL_LANGUAGE_SWIFT || is_in_any(e, failures, 4) ||
                   fl_str_ends(fl_frame_outermost(top).path, ".swift") ||
                   fl_str_starts(fl_frame_outermost(top).symbol, "$s") ||
                   fl_str_starts(top->image_name, "libswiftCore"));
}

static fl_str swift_trap(const fl_evidence *e) {
    fl_str message = e->report->fields[FL_FIELD_CRASH_REASON];
    if (!message.len && e->is_trap) {
        message = fl_str_or(fl_evidence_saying(e, "Fatal error:"),
                            fl_evidence_saying(e, "Precondition failed"));
    }
    if (message.len) {
        return with_detail(e, "Swift stopped the program on purpose.", message);
    }
    return e->is_trap && faults_in_swift(e)
               ? FL_STR("Swift stopped the program on purpose: a failed check, such as unwrapping "
                        "nil, an index out of range, an overflow or fatalError().")
               : FL_NO_STR;
}

static fl_str uncaught_exception(const fl_evidence *e) {
    static const char *const throwers[] = {"objc_exception_throw", "objc_exception_rethrow",
                                           "__cxa_throw",          "__cxa_rethrow",
                                           "_objc_terminate",      NULL};
    static const char summary[] = "An exception was thrown and nothing caught it.";
    const fl_str *fields = e->report->fields;
    fl_str said = fl_evidence_saying(e, "uncaught exception");
    bool is_named = e->report->dump.is_present
                        ? fl_evidence_has_type(e, "C++ Exception")
                        : fl_str_iends(fields[FL_FIELD_EXCEPTION_TYPE], "Exception");
    is_named |= e->report->runtimes && e->report->is_crash && fields[FL_FIELD_EXCEPTION_TYPE].len &&
                e->report->frames.count && e->report->frames.items->runtime;
    if (!said.len && is_named) {
        fl_str reason = fields[FL_FIELD_APPLICATION_INFO];
        reason = fl_str_take(fl_str_next_part(&reason, '\n'), FL_MAX_QUOTED_TEXT);
        return fl_report_printf(e->report, "%s %.*s%s%.*s", summary,
                                FL_STR_ARG(fields[FL_FIELD_EXCEPTION_TYPE]), reason.len ? ": " : "",
                                FL_STR_ARG(reason));
    }
    if (said.len) {
        return fl_report_printf(e->report, "%s The report says: %.*s", summary, FL_STR_ARG(said));
    }
    if (e->is_bad_access) {
        return FL_NO_STR;
    }
    if (!e->has_exception_stack && !is_in_any(e, throwers, TOP_FRAMES)) {
        return is_in_any(e, (const char *const[]){"std::terminate", NULL}, TOP_FRAMES)
                   ? FL_STR("The program called std::terminate, as for an uncaught exception, a "
                            "pure virtual call or a thread that was never joined.")
                   : FL_NO_STR;
    }
    return with_detail(e, summary,
                       fl_str_take(fields[FL_FIELD_EXCEPTION_MESSAGE], FL_MAX_QUOTED_TEXT));
}

static bool is_runaway_recursion(const fl_evidence *e) {
    const fl_frame *frames = fl_stack_frames(e->report, e->crashed);
    size_t repeats = 0;
    for (size_t i = TOP_FRAMES;
         e->crashed->frame_count >= MIN_RUNAWAY_DEPTH && i < MIN_RUNAWAY_DEPTH; i++) {
        repeats += frames[i].address == frames[TOP_FRAMES].address;
    }
    return repeats >= 6;
}

static bool faults_in_stack_guard(const fl_evidence *e) {
    fl_str regions = e->report->fields[FL_FIELD_REGION_INFO];
    regions = fl_str_drop(regions, fl_str_find(regions, "--->"));
    uint64_t sp = 0;
    return fl_str_ifind(fl_str_next_part(&regions, '\n'), "stack guard") != FL_NOT_FOUND ||
           (e->has_fault_address && e->fault_address >= NULL_PAGES_SIZE &&
            (fl_stack_register(e->report, e->crashed, "sp", &sp) ||
             fl_stack_register(e->report, e->crashed, "rsp", &sp) ||
             fl_stack_register(e->report, e->crashed, "esp", &sp)) &&
            e->fault_address - sp + GUARD_SIZE < 2 * (uint64_t)GUARD_SIZE);
}

static fl_str stack_overflow(const fl_evidence *e) {
    static const char *const probes[] = {"__chkstk_darwin", "___chkstk_darwin", NULL};
    bool is_null = e->has_fault_address && e->fault_address < NULL_PAGES_SIZE;
    bool recurses = is_runaway_recursion(e);
    if (!says(e, "stack size exceeded") && !says(e, "stack overflow") &&
        !fl_evidence_has_type(e, "EXCEPTION_STACK_OVERFLOW") &&
        !(e->is_bad_access &&
          (faults_in_stack_guard(e) || is_in_any(e, probes, 1) || (recurses && !is_null)))) {
        return FL_NO_STR;
    }
    return recurses ? FL_STR("Stack overflow: a function keeps calling itself.")
                    : FL_STR("Stack overflow: the thread ran out of stack, through deep calls or "
                             "large local variables.");
}

static fl_str use_after_free(const fl_evidence *e) {
    /* These accept nil, so a fault in one means that the object is gone. */
    static const char *const touchers[] = {"objc_msgSend",
                                           "objc_retain",
                                           "objc_release",
                                           "objc_storeStrong",
                                           "objc_opt_",
                                           "swift_retain",
                                           "swift_release",
                                           "_swift_release_",
                                           "objc_autorelease",
                                           "cache_getImp",
                                           "swift_unknownObjectRe",
                                           "swift_getObjectType",
                                           NULL};
    bool is_scribbled = e->has_fault_address && e->fault_address >> 16 == 0x555555555555;
    return says(e, "deallocated instance") || says(e, "after being freed") ||
                   says(e, "double free") || says(e, "being freed was not allocated") ||
                   says(e, "zombie") ||
                   (e->is_bad_access && (is_scribbled || is_in_any(e, touchers, 1)))
               ? FL_STR("Probable use after free: an object was used after it was released. "
                        "Zombie objects or Address Sanitizer will show which.")
               : FL_NO_STR;
}

static fl_str null_dereference(const fl_evidence *e) {
    bool is_low = e->has_fault_address && e->fault_address < NULL_PAGES_SIZE;
    if (e->is_bad_access && is_low && e->fault_address) {
        return fl_report_printf(e->report,
                                "Null dereference: the code used address 0x%" PRIx64
                                ", a field or element of a null pointer.",
                                e->fault_address);
    }
    return e->is_bad_access && (is_low || says(e, "null pointer"))
               ? FL_STR("Null dereference: the code used a null pointer.")
               : FL_NO_STR;
}

static fl_str bad_access(const fl_evidence *e) {
    if (e->is_bad_access && e->has_fault_address) {
        return fl_report_printf(
            e->report, "Bad memory access: the code used address 0x%" PRIx64 ", which it may not.",
            e->fault_address);
    }
    return e->is_bad_access ? FL_STR("Bad memory access: the code used an address that it may not.")
                            : FL_NO_STR;
}

static fl_str aborted(const fl_evidence *e) {
    bool is_dumped =
        e->report->dump.is_present && (says(e, "SIGABRT") || says(e, "FATAL_APP_EXIT"));
    return fl_evidence_has_type(e, "SIGABRT") || is_dumped
               ? with_detail(e, "The program called abort().",
                             fl_str_or(fl_evidence_saying(e, "Assertion failed"),
                                       fl_evidence_saying(e, "Assertion `")))
               : FL_NO_STR;
}

static fl_str arithmetic(const fl_evidence *e) {
    return fl_evidence_has_type(e, "SIGFPE") || fl_evidence_has_type(e, "EXC_ARITHMETIC") ||
                   fl_evidence_has_type(e, "DIVIDE_BY_ZERO")
               ? FL_STR("Arithmetic fault: most often an integer division by zero.")
               : FL_NO_STR;
}

static fl_str trapped(const fl_evidence *e) {
    return e->is_trap ? FL_STR("The code reached a trap or an illegal instruction, which is how a "
                               "failed assertion in it or in a library stops the program.")
                      : FL_NO_STR;
}

/* The first that applies wins. */
static const struct {
    const char *kind;
    fl_str (*summarise)(const fl_evidence *e);
} rules[] = {{"watchdog", watchdog},
             {"held_lock", held_lock},
             {"swift_trap", swift_trap},
             {"uncaught_exception", uncaught_exception},
             {"stack_overflow", stack_overflow},
             {"use_after_free", use_after_free},
             {"null_dereference", null_dereference},
             {"bad_access", bad_access},
             {"abort", aborted},
             {"arithmetic", arithmetic},
             {"trap", trapped}};

void fl_diagnose(fl_report *report) {
    const fl_stack *blamed = fl_blamed_stack(report);
    fl_diagnosis *diagnosis = &report->diagnosis;
    if (blamed) {
        fl_find_culprit(report, blamed, diagnosis);
    }
    if (report->kind.len && !report->is_crash) {
        diagnosis->summary = report->summary;
        return;
    }
    fl_evidence e = fl_evidence_gather(report, blamed);
    report->fields[FL_FIELD_CRASH_REASON] =
        fl_str_or(fl_evidence_function(&e, "Swift runtime failure", 1),
                  report->fields[FL_FIELD_CRASH_REASON]);
    for (size_t i = 0; i < FL_COUNT(rules) && !diagnosis->summary.len; i++) {
        diagnosis->summary = rules[i].summarise(&e);
        diagnosis->kind = diagnosis->summary.len ? rules[i].kind : NULL;
    }
    diagnosis->summary = fl_str_or(diagnosis->summary, report->summary);
}
