#include "console/colour.h"

#include "base/file.h"

#include <stdlib.h>
#include <unistd.h>

bool fl_shows_colour(int descriptor) {
    fl_str terminal = fl_str_of(getenv("TERM"));
    return terminal.len && !fl_str_is(terminal, "dumb") && !fl_str_of(getenv("NO_COLOR")).len &&
           isatty(descriptor);
}

void fl_put_coloured(fl_buffer *out, int descriptor, fl_colour colour, fl_str text) {
    static const char *const codes[] = {
        [FL_BOLD] = "\033[1m", [FL_RED] = "\033[1;31m", [FL_YELLOW] = "\033[1;33m"};
    bool is_shown = fl_shows_colour(descriptor);
    fl_put(out, is_shown ? codes[colour] : "");
    fl_put_str(out, text);
    fl_put(out, is_shown ? "\033[0m" : "");
}

static bool tells_of_the_crash(fl_str line) {
    return fl_str_starts(line, "Diagnosis:") ||
           (fl_str_starts(line, "Thread ") && fl_str_find(line, " Crashed:") != FL_NOT_FOUND);
}

bool fl_write_report(int descriptor, fl_str report) {
    if (!fl_shows_colour(descriptor)) {
        return fl_write_all(descriptor, report);
    }
    fl_buffer out = {0};
    for (fl_str rest = report; rest.len;) {
        fl_str line = fl_str_next_part(&rest, '\n');
        if (tells_of_the_crash(line)) {
            fl_put_coloured(&out, descriptor, FL_RED, line);
        } else {
            fl_put_str(&out, line);
        }
        fl_put(&out, rest.len || fl_str_ends(report, "\n") ? "\n" : "");
    }
    bool ok = fl_write_all(descriptor, out.failed ? report : fl_buffer_str(&out));
    fl_buffer_free(&out);
    return ok;
}
