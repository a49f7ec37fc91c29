#include "console/messages.h"

#include "base/file.h"
#include "console/advice.h"
#include "console/colour.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

typedef enum { NOTE, WARNING, ERROR } severity;

__attribute__((format(printf, 2, 0))) static void say(severity level, const char *format,
                                                      va_list arguments) {
    char message[2048];
    vsnprintf(message, sizeof message, format, arguments);
    fl_buffer line = {0};
    fl_put_coloured(&line, STDERR_FILENO, level == ERROR ? FL_RED : FL_BOLD, FL_STR("faultline: "));
    if (level == WARNING) {
        fl_put_coloured(&line, STDERR_FILENO, FL_YELLOW, FL_STR("warning: "));
    }
    fl_put_printable(&line, fl_str_of(message));
    const char *advice = level == NOTE ? NULL : fl_new_advice_for(fl_str_of(message));
    if (advice) {
        fl_put(&line, "; ");
        fl_put_coloured(&line, STDERR_FILENO, FL_BOLD, fl_str_of(advice));
    }
    fl_put_char(&line, '\n');
    fl_write_all(STDERR_FILENO, fl_buffer_str(&line));
    fl_buffer_free(&line);
}

void fl_complain(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say(ERROR, format, arguments);
    va_end(arguments);
}

void fl_warn(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say(WARNING, format, arguments);
    va_end(arguments);
}

void fl_note(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say(NOTE, format, arguments);
    va_end(arguments);
}
