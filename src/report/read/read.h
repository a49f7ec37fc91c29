/* Recognising a report's format by its content. */
#pragma once

#include "base/buffer.h"
#include "report/read/json_reports.h"

/* A file's text, which may hold several reports one after another. */
typedef struct {
    fl_str text, rest;
    fl_buffer cleaned, unquoted;
    fl_json_reports pending; /* those of the newest JSON value */
    bool lacks_text_report;  /* `rest` has been searched for one, which is not to be repeated */
    bool is_record;          /* the SDK's, so bytes rather than text, as are the next */
    bool is_minidump, is_unreal;
} fl_report_input;

/* Borrows `contents`. Close the input whatever the result, but only after its reports. */
bool fl_report_input_open(fl_report_input *input, fl_str contents, fl_error *error);
void fl_report_input_close(fl_report_input *input);

typedef enum { FL_READ_REPORT, FL_READ_END, FL_READ_FAILED } fl_read_result;

/* Input with no report at all fails. Errors give the cause only. Free `report` in every case, and
 * before the next is read. */
fl_read_result fl_report_read(fl_report_input *input, fl_report *report, fl_error *error);

/* Whether `contents` is something else altogether, rather than a report, sound or damaged. */
bool fl_is_foreign_to_reports(fl_str contents);
