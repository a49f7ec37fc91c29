/* Stack traces and thread dumps as Java prints them, with or without a log's prefix on each line.
 */
#pragma once

#include "report/report.h"

/* Adds to what the report holds of the same text. False, with nothing added, when there is no
 * frame.
 *
 * A frame's `source` is "at class.method(file:line)", and its `source_head` all of the line before
 * that. A level's class is its notes' `module`. */
bool fl_read_java(fl_report *report, fl_str text);

/* What a class's name is made of. */
static inline bool fl_is_java_name_char(char c) {
    return (fl_lower(c) >= 'a' && fl_lower(c) <= 'z') || fl_is_digit(c) || c == '.' || c == '$' ||
           c == '_' || c == '-' || (c & 0x80);
}
