#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

/* Leaves room for the cause after a very long path. */
enum { MAX_SUBJECT_LENGTH = 600 };

void fl_error_set(fl_error *error, const char *format, ...) {
    if (error) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(error->message, sizeof error->message, format, arguments);
        va_end(arguments);
    }
}

void fl_error_set_errno(fl_error *error, const char *path) {
    fl_error_set(error, "%s", strerror(errno));
    fl_error_add_subject(error, path);
}

void fl_error_add_subject(fl_error *error, const char *subject) {
    if (error) {
        fl_error cause = *error;
        size_t length = strlen(subject);
        size_t cut = length - fl_min(length, MAX_SUBJECT_LENGTH);
        fl_error_set(error, "%s%s: %s", cut ? "..." : "", length ? subject + cut : "''",
                     cause.message);
    }
}
