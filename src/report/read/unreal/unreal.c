#include "report/read/unreal/unreal.h"

#include "io/text.h"
#include "report/read/apple_text.h"
#include "report/read/minidump/minidump.h"
#include "report/read/unreal/archive.h"
#include "report/read/unreal/context.h"
#include "report/read/unreal/log.h"

static bool read_native_crash(fl_report *report, const fl_unreal_archive *archive,
                              fl_error *error) {
    fl_str dump = fl_unreal_contents(archive, FL_UNREAL_MINIDUMP);
    if (dump.len) {
        return fl_read_minidump(report, fl_str_as_bytes(dump), error) ||
               fl_fail_in(error, "the archive's minidump");
    }
    fl_buffer cleaned = {0};
    fl_str text = fl_unreal_contents(archive, FL_UNREAL_APPLE_REPORT);
    bool ok = fl_text_clean(text, &cleaned, &text, error);
    if (ok && text.len) {
        text = fl_report_keep(report, text);
        fl_read_apple_text(report, &text);
    }
    fl_buffer_free(&cleaned);
    return ok;
}

/* The crash matters more than its context and log, so a fault in those is only noted. */
static void note_fault(fl_report *report, fl_str key, const fl_error *fault) {
    fl_record_value note = {.group = FL_VALUE_ANNOTATION,
                            .key = key,
                            .text = fl_report_keep(report, fl_str_of(fault->message))};
    fl_report_stored(report, fl_vec_push(&report->surroundings.values, note));
}

static void read_context_and_log(fl_report *report, const fl_unreal_archive *archive) {
    fl_buffer cleaned = {0};
    fl_error fault;
    fl_str xml = fl_unreal_contents(archive, FL_UNREAL_CONTEXT);
    if (xml.len && !(fl_text_clean(xml, &cleaned, &xml, &fault) &&
                     fl_read_unreal_context(report, xml, &fault))) {
        note_fault(report, FL_STR("Damaged context"), &fault);
    }
    fl_buffer_free(&cleaned);
    fl_str log = fl_unreal_contents(archive, FL_UNREAL_LOG);
    if (fl_text_clean(log, &cleaned, &log, &fault)) {
        fl_read_unreal_log(report, log);
    } else {
        note_fault(report, FL_STR("Damaged log"), &fault);
    }
    fl_buffer_free(&cleaned);
}

bool fl_read_unreal(fl_report *report, fl_bytes packed, fl_buffer *storage, fl_error *error) {
    fl_unreal_archive archive;
    if (!fl_unreal_archive_open(&archive, packed, FL_MAX_REPORT_SIZE, storage, error) ||
        !read_native_crash(report, &archive, error)) {
        return false;
    }
    read_context_and_log(report, &archive);
    report->is_unreal = true;
    return report->stacks.count ||
           fl_fail(error, "the Unreal archive holds no minidump, Apple report or call stack");
}
