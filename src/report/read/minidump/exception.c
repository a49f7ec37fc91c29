/* Why the dump was written. */
#include "report/read/mach_cause.h"
#include "report/read/minidump/reason.h"
#include "report/read/minidump/streams.h"

#include <inttypes.h>

enum { CONTEXT_OFFSET = 160, ASSERTION_TEXT_SIZE = 256, MACH_CRASH = 10 };

static fl_exception_record read_record(fl_cursor *stream) {
    fl_exception_record record = {0};
    record.code = fl_read_u32(stream);
    record.flags = fl_read_u32(stream);
    fl_skip(stream, sizeof(uint64_t));
    record.address = fl_read_u64(stream);
    record.parameter_count = (uint32_t)fl_read_u64(stream);
    for (size_t i = 0; i < FL_EXCEPTION_PARAMETERS; i++) {
        record.parameters[i] = fl_read_u64(stream);
    }
    return record;
}

static bool is_darwin(const fl_report *report) {
    return report->dump.os == FL_DUMP_MACOS || report->dump.os == FL_DUMP_IOS;
}

static fl_reason reason_for(fl_report *report, fl_exception_record *record) {
    fl_dump_os os = report->dump.os;
    fl_reason reason = {0};
    if (os == FL_DUMP_WINDOWS) {
        reason = fl_windows_reason(report, record);
    } else if (is_darwin(report)) {
        reason = fl_mach_reason(report, record);
    } else if (os != FL_DUMP_OTHER_OS) {
        reason = fl_linux_reason(report, record);
    }
    return reason.type.len ? reason
                           : (fl_reason){fl_report_printf(report, "unknown 0x%08x", record->code),
                                         fl_name_or_code(report, FL_NO_STR, record->flags)};
}

static void describe(fl_report *report, fl_exception_record record) {
    fl_reason reason = reason_for(report, &record);
    bool is_narrow = fl_arch_traits_of(report->arch)->pointer_size == sizeof(uint32_t);
    /* Windows extends the sign of a 32-bit address. */
    uint64_t address = is_narrow ? (uint32_t)record.address : record.address;
    report->dump.reason =
        fl_report_printf(report, "%.*s%s%.*s / 0x%" PRIx64, FL_STR_ARG(reason.type),
                         reason.detail.len ? " / " : "", FL_STR_ARG(reason.detail), address);
    report->dump.address = address;
    report->fields[FL_FIELD_EXCEPTION_TYPE] = reason.type;
    report->fields[FL_FIELD_EXCEPTION_SUBTYPE] = fl_str_trim(
        fl_report_printf(report, "%.*s at 0x%016" PRIx64, FL_STR_ARG(reason.detail), address));
}

/* For a signal that no fault raised, such as abort()'s, Crashpad has no code. Its parameters are
 * the kernel's exception, and a word whose top byte is the signal. */
static void describe_darwin_signal(fl_report *report, const fl_exception_record *record) {
    if (is_darwin(report) && !record->code && record->parameters[0] == MACH_CRASH) {
        fl_read_mach_cause(report,
                           (fl_mach_cause){.exception = MACH_CRASH,
                                           .signal = (uint8_t)(record->parameters[1] >> 24)});
        report->fields[FL_FIELD_EXCEPTION_SUBTYPE] = FL_NO_STR;
    }
}

/* Breakpad's account of a call that Microsoft's C runtime refused. Only a debug build of the
 * runtime gives it the texts. */
static void read_assertion(fl_minidump *dump) {
    static const fl_code_name kinds[] = {{1, "Invalid parameter passed to a library function"},
                                         {2, "Pure virtual function called"}};
    fl_report *report = dump->report;
    fl_cursor info = fl_cursor_of(fl_minidump_stream(dump, FL_STREAM_ASSERTION));
    fl_str expression = fl_minidump_utf16(dump, fl_read_bytes(&info, ASSERTION_TEXT_SIZE));
    fl_str function = fl_minidump_utf16(dump, fl_read_bytes(&info, ASSERTION_TEXT_SIZE));
    fl_str file = fl_minidump_utf16(dump, fl_read_bytes(&info, ASSERTION_TEXT_SIZE));
    uint32_t line = fl_read_u32(&info);
    fl_str text = FL_CODE_NAME(kinds, fl_read_u32(&info));
    if (expression.len) {
        text =
            fl_report_printf(report, "Assertion failed: (%.*s), function %.*s, file %.*s, line %u.",
                             FL_STR_ARG(expression), FL_STR_ARG(function), FL_STR_ARG(file), line);
    }
    report->dump.assertion = report->fields[FL_FIELD_EXCEPTION_MESSAGE] = text;
}

fl_blamed_thread fl_minidump_read_exception(fl_minidump *dump) {
    fl_report *report = dump->report;
    fl_bytes bytes = fl_minidump_stream(dump, FL_STREAM_EXCEPTION);
    fl_cursor stream = fl_cursor_of(bytes);
    uint32_t thread = (uint32_t)fl_read_u64(&stream);
    fl_exception_record record = read_record(&stream);
    read_assertion(dump);
    report->is_crash = !stream.failed;
    if (!report->is_crash) {
        report->kind = FL_STR("dump");
        report->summary = fl_str_or(report->dump.assertion, FL_STR("A dump with no exception"));
        return (fl_blamed_thread){0};
    }
    describe(report, record);
    describe_darwin_signal(report, &record);
    stream = fl_cursor_at(bytes, CONTEXT_OFFSET, false);
    return (fl_blamed_thread){true, thread, fl_minidump_location(dump, &stream)};
}
