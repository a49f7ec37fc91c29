#include "symbolicate/evidence.h"

#include "symbolicate/registers.h"

enum { MAX_SEARCHED_TEXT = 8192 };

fl_str fl_evidence_saying(const fl_evidence *e, const char *words) {
    static const fl_field searched[] = {FL_FIELD_APPLICATION_INFO,   FL_FIELD_EXCEPTION_MESSAGE,
                                        FL_FIELD_TERMINATION_REASON, FL_FIELD_EXCEPTION_SUBTYPE,
                                        FL_FIELD_EXCEPTION_CODES,    FL_FIELD_EXCEPTION_TYPE};
    for (size_t i = 0; i < FL_COUNT(searched); i++) {
        fl_str text = fl_str_take(e->report->fields[searched[i]], MAX_SEARCHED_TEXT);
        text = fl_str_drop(text, fl_str_ifind(text, words));
        if (text.len) {
            return fl_str_take(fl_str_trim(fl_str_next_part(&text, '\n')), FL_MAX_QUOTED_TEXT);
        }
    }
    return FL_NO_STR;
}

bool fl_evidence_has_type(const fl_evidence *e, const char *type) {
    return fl_str_ifind(fl_str_take(e->report->fields[FL_FIELD_EXCEPTION_TYPE], FL_MAX_QUOTED_TEXT),
                        type) != FL_NOT_FOUND;
}

fl_str fl_evidence_function(const fl_evidence *e, const char *prefix, size_t depth) {
    for (size_t i = 0; i < fl_min(e->crashed->frame_count, depth); i++) {
        const fl_frame *frame = &fl_stack_frames(e->report, e->crashed)[i];
        for (uint32_t level = 0; level < frame->place_count; level++) {
            if (fl_str_starts(frame->places[level].function, prefix)) {
                return frame->places[level].function;
            }
        }
    }
    return FL_NO_STR;
}

static bool address_after(const fl_evidence *e, const char *words, uint64_t *address) {
    fl_str text = fl_str_trim_start(fl_str_drop(fl_evidence_saying(e, words), strlen(words)));
    return fl_str_eat_hex(&text, address);
}

static bool find_fault_address(const fl_evidence *e, uint64_t *address) {
    static const char *const leads[] = {"_ADDRESS at", "_FAILURE at", "ERR at",
                                        "ALN at",      "_ALIGN at",   "garbage pointer"};
    for (size_t i = 0; i < FL_COUNT(leads); i++) {
        if (address_after(e, leads[i], address)) {
            return true;
        }
    }
    /* The codes are the kernel's verdict, then the address. */
    fl_str codes = e->report->fields[FL_FIELD_EXCEPTION_CODES];
    uint64_t verdict = 0;
    bool has_pair = fl_str_to_number(fl_str_next_part(&codes, ','), &verdict) && verdict &&
                    verdict != 13 /* x86's protection fault, which gives no address */;
    return (has_pair && fl_str_to_number(fl_str_trim(codes), address)) ||
           fl_stack_register(e->report, e->crashed, "far", address);
}

static bool is_windows_access(const fl_evidence *e) {
    return fl_evidence_has_type(e, "ACCESS_VIOLATION") || fl_evidence_has_type(e, "IN_PAGE_ERROR");
}

/* x86's protection fault gives no address, and a dump then has 0 or the instruction's. */
static bool find_dump_address(const fl_evidence *e, uint64_t *address) {
    *address = e->report->dump.address;
    return !fl_evidence_saying(e, "SI_KERNEL").len && !fl_evidence_saying(e, "GPFLT").len;
}

fl_evidence fl_evidence_gather(fl_report *report, const fl_stack *blamed) {
    static const fl_stack no_stack;
    fl_evidence e = {.report = report, .crashed = blamed ? blamed : &no_stack};
    for (size_t i = 0; i < report->stacks.count && !e.crashed->is_crashed; i++) {
        e.crashed = report->stacks.items[i].is_crashed ? &report->stacks.items[i] : e.crashed;
    }
    e.has_exception_stack =
        blamed && blamed->kind == FL_STACK_EXCEPTION && blamed->starts_with_return_address;
    /* EXC_CRASH (SIGSEGV) is a signal that was sent, not a fault, as on Linux is SI_USER. */
    bool was_sent = fl_evidence_saying(&e, "SI_USER").len || fl_evidence_saying(&e, "SI_TKILL").len;
    e.is_bad_access = fl_evidence_has_type(&e, "EXC_BAD_ACCESS") || is_windows_access(&e) ||
                      (!fl_evidence_has_type(&e, "EXC_") && !was_sent &&
                       (fl_evidence_has_type(&e, "SIGSEGV") || fl_evidence_has_type(&e, "SIGBUS")));
    e.is_trap = fl_evidence_has_type(&e, "_BREAKPOINT") || fl_evidence_has_type(&e, "SIGTRAP") ||
                fl_evidence_has_type(&e, "_INSTRUCTION") || fl_evidence_has_type(&e, "SIGILL");
    e.has_fault_address =
        e.is_bad_access && (report->dump.is_present ? find_dump_address(&e, &e.fault_address)
                                                    : find_fault_address(&e, &e.fault_address));
    return e;
}
