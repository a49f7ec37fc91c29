/* The mapping files of ProGuard and R8, which say what a build's classes and methods were called.
 *
 * Opening one only finds its classes; a class's members are read when a frame first needs them.
 * Threads may share a mapping. The text that it gives lives as long as it does. */
#pragma once

#include "base/error.h"
#include "base/str.h"

enum { FL_MAX_MAPPING_SIZE = 2047 << 20, FL_MAX_JVM_LEVELS = 128 };

typedef struct fl_mapping fl_mapping;

/* Whether the first line that is no comment renames a class. */
bool fl_is_mapping(fl_str contents);

/* Borrows `contents`. Errors give the cause only. */
fl_mapping *fl_mapping_open(fl_str contents, fl_error *error);
void fl_mapping_close(fl_mapping *mapping);

/* R8's `pg_map_id`, or nothing. */
fl_str fl_mapping_r8_id(const fl_mapping *mapping);

/* The original name, or nothing. */
fl_str fl_mapping_class(const fl_mapping *mapping, fl_str obfuscated);

typedef struct {
    fl_str class_name, method;
    fl_str parameters; /* original types, with commas; they count only where there is no line */
    uint32_t line;
    bool has_line, has_parameters;
} fl_jvm_frame;

/* What a stack's frames tell their callers, as they are retraced from the innermost outwards. */
typedef struct {
    fl_str thrown; /* the exception's original class, until the frame that threw is passed */
    uint32_t outline_line;
    bool follows_outline;
} fl_retrace_context;

typedef struct {
    fl_str class_name, method;
    fl_str file;   /* where the mapping states it */
    uint32_t line; /* 0 when not known */
    bool is_synthesized;
    bool starts_alternative; /* this and the later levels are another reading of the frame */
} fl_jvm_level;

typedef enum {
    FL_RETRACED_NOTHING,
    FL_RETRACED_CLASS, /* one level, with the frame's own method and line */
    FL_RETRACED_NAME,  /* no range has the line, so each method of that name is an alternative */
    FL_RETRACED_FULLY  /* there are no levels if the source had no such call */
} fl_retrace_extent;

typedef struct {
    fl_retrace_extent extent;
    size_t count;
    fl_jvm_level levels[FL_MAX_JVM_LEVELS]; /* innermost first */
} fl_retraced;

/* Leaves the context alone when the class is not the mapping's. False when out of memory. */
bool fl_retrace(const fl_mapping *mapping, const fl_jvm_frame *frame, fl_retrace_context *context,
                fl_retraced *result);

/* "a.b.Cart$Item" is "Cart", which its file is usually named after. */
fl_str fl_outer_class_name(fl_str class_name);
