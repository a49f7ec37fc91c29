/* From what a mapping says of a frame to the calls that people are shown. */
#pragma once

#include "remap/proguard/mapping.h"
#include "report/report.h"

/* Drops the methods that the compiler made around inlined calls, and gives every level a file. */
void fl_present_levels(fl_report *report, fl_str given_file, fl_retraced *retraced);

/* Replaces the frame's line of text by a line for each level, which may be none. */
void fl_edit_java_frame(fl_report *report, const fl_frame *frame, const fl_retraced *retraced);
