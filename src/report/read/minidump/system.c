/* The processor, the operating system and the process. */
#include "base/path.h"
#include "report/read/minidump/streams.h"
#include "report/read/sentry_parts.h"

#include <inttypes.h>

static fl_arch arch_of(uint16_t number) {
    switch (number) {
    case 0:
    case 10: /* on 64-bit Windows */
        return FL_ARCH_X86;
    case 5:
        return FL_ARCH_ARM;
    case 9:
        return FL_ARCH_X86_64;
    case 12:
    case 0x8003: /* Breakpad's, from before Windows had a number for it */
        return FL_ARCH_ARM64;
    default:
        return FL_ARCH_UNKNOWN;
    }
}

static fl_str take_platform(fl_report *report, uint32_t number) {
    static const struct {
        uint32_t number;
        fl_dump_os os;
        char name[8];
    } platforms[] = {{1, FL_DUMP_WINDOWS, "Windows"},      {2, FL_DUMP_WINDOWS, "Windows"},
                     {0x8101, FL_DUMP_MACOS, "macOS"},     {0x8102, FL_DUMP_IOS, "iOS"},
                     {0x8201, FL_DUMP_LINUX, "Linux"},     {0x8202, FL_DUMP_OTHER_OS, "Solaris"},
                     {0x8203, FL_DUMP_ANDROID, "Android"}, {0x8205, FL_DUMP_OTHER_OS, "NaCl"},
                     {0x8206, FL_DUMP_OTHER_OS, "Fuchsia"}};
    for (size_t i = 0; i < FL_COUNT(platforms); i++) {
        if (platforms[i].number == number) {
            report->dump.os = platforms[i].os;
            return fl_str_of(platforms[i].name);
        }
    }
    return FL_NO_STR;
}

static fl_str without_last_word(fl_str text) {
    size_t space = fl_str_find_last_char(text, ' ');
    return fl_str_take(text, space == FL_NOT_FOUND ? 0 : space);
}

/* Breakpad gives Linux no numbers, only "Linux 6.1.0 #1 SMP ... x86_64" as its build. */
static void split_uname(fl_os *os) {
    fl_str rest = os->build;
    fl_str_next_word(&rest);
    fl_str version = fl_str_next_word(&rest);
    if (version.len) {
        bool names_userland = fl_str_ends(rest, "Linux/GNU") || fl_str_ends(rest, "GNU/Linux");
        os->version = version;
        os->build = fl_str_trim(without_last_word(names_userland ? without_last_word(rest) : rest));
    }
}

static void add_fact(fl_report *report, fl_record_value value) {
    fl_report_stored(report, fl_vec_push(&report->surroundings.values, value));
}

/* What follows `key` on the line that starts with it. */
static fl_str value_in(fl_minidump *dump, uint32_t stream, const char *key) {
    for (fl_str text = fl_minidump_utf8(dump, fl_minidump_stream(dump, stream)); text.len;) {
        fl_str line = fl_str_next_part(&text, '\n');
        if (fl_str_eat(&line, key)) {
            line = fl_str_trim(line);
            return fl_str_eat(&line, "\"") ? fl_str_next_part(&line, '"') : line;
        }
    }
    return FL_NO_STR;
}

static void read_distribution(fl_minidump *dump) {
    fl_str name = fl_str_or(value_in(dump, FL_STREAM_LINUX_RELEASE, "DISTRIB_DESCRIPTION="),
                            value_in(dump, FL_STREAM_LINUX_RELEASE, "PRETTY_NAME="));
    if (name.len) {
        add_fact(
            dump->report,
            (fl_record_value){.group = FL_VALUE_OS, .key = FL_STR("distribution"), .text = name});
    }
}

static void read_os(fl_minidump *dump, fl_cursor *info) {
    fl_report *report = dump->report;
    uint32_t major = fl_read_u32(info);
    uint32_t minor = fl_read_u32(info);
    uint32_t patch = fl_read_u32(info);
    fl_os os = {.name = take_platform(report, fl_read_u32(info))};
    os.version = fl_report_printf(report, "%u.%u.%u", major, minor, patch);
    os.build = fl_str_trim(fl_minidump_utf16_at(dump, fl_read_u32(info)));
    if (report->dump.os == FL_DUMP_LINUX && !(major | minor | patch)) {
        split_uname(&os);
    }
    fl_read_sentry_os(report, os.name, os.version, os.build);
    read_distribution(dump);
}

bool fl_minidump_read_system(fl_minidump *dump, fl_error *error) {
    fl_cursor info = fl_cursor_of(fl_minidump_stream(dump, FL_STREAM_SYSTEM));
    uint16_t processor = fl_read_u16(&info);
    fl_skip(&info, 2 * sizeof(uint16_t));
    uint8_t processor_count = fl_read_u8(&info);
    fl_skip(&info, 1);
    read_os(dump, &info);
    if (info.failed) {
        return fl_fail(error, "the minidump %s no system information",
                       dump->report->is_cut_short ? "is cut short, and has" : "has");
    }
    if (processor_count) {
        add_fact(dump->report, (fl_record_value){.group = FL_VALUE_DEVICE,
                                                 .type = FL_VALUE_NUMBER,
                                                 .key = FL_STR("processor_count"),
                                                 .number = processor_count});
    }
    dump->report->arch = arch_of(processor);
    return dump->report->arch != FL_ARCH_UNKNOWN ||
           fl_fail(error, "the minidump's processor (%#x) is not x86, x86_64, arm or arm64",
                   processor);
}

static bool find_process_id(fl_minidump *dump, uint64_t *id) {
    enum { HAS_PROCESS_ID = 1 };
    fl_cursor misc =
        fl_cursor_at(fl_minidump_stream(dump, FL_STREAM_MISC), sizeof(uint32_t), false);
    uint32_t flags = fl_read_u32(&misc);
    *id = fl_read_u32(&misc);
    return flags & HAS_PROCESS_ID ||
           fl_str_to_number(value_in(dump, FL_STREAM_LINUX_STATUS, "Pid:"), id);
}

void fl_minidump_read_process(fl_minidump *dump) {
    fl_str *fields = dump->report->fields;
    fl_str name = fl_path_basename(fields[FL_FIELD_PATH]);
    uint64_t id = 0;
    fields[FL_FIELD_PROCESS] =
        find_process_id(dump, &id)
            ? fl_report_printf(dump->report, "%.*s [%" PRIu64 "]",
                               FL_STR_ARG(fl_str_or(name, FL_STR("???"))), id)
            : name;
}
