/* The names of each system's exceptions, spelled as Symbolicator's `crash_reason` has them. */
#pragma once

#include "report/report.h"

enum { FL_EXCEPTION_PARAMETERS = 3 };

typedef struct {
    uint32_t code, flags;
    uint64_t address;
    uint32_t parameter_count;
    uint64_t parameters[FL_EXCEPTION_PARAMETERS];
} fl_exception_record;

typedef struct {
    fl_str type;   /* empty when the code is not known */
    fl_str detail; /* may be empty */
} fl_reason;

/* Where the exception is about an access, its address becomes the one that was accessed. */
fl_reason fl_windows_reason(fl_report *report, fl_exception_record *record);
fl_reason fl_linux_reason(fl_report *report, const fl_exception_record *record);
fl_reason fl_mach_reason(fl_report *report, const fl_exception_record *record);

/* The name is held in place, so that a table needs no relocation when the program starts. */
typedef struct {
    uint32_t code;
    char name[56];
} fl_code_name;

/* Empty when the table lacks the code. */
fl_str fl_find_code_name(const fl_code_name *table, size_t count, uint64_t code);
#define FL_CODE_NAME(table, code) fl_find_code_name(table, FL_COUNT(table), code)

/* The name, or else the number. */
fl_str fl_name_or_code(fl_report *report, fl_str name, uint64_t code);
