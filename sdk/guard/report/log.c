#include "guard/report/log.h"

#include "guard/report/services.h"
#include "guard/report/text.h"

#include <stdatomic.h>
#include <unistd.h>

#define PREFIX "faultline: guard: "

static atomic_bool is_silent;

void faultline_guard_set_logging(bool is_on) {
    is_silent = !is_on;
}

/* One write, so that the reports of several threads do not mingle. */
static void write_and_free(fl_buffer *text) {
    (void)!write(STDERR_FILENO, text->data, text->len);
    fl_system_log(fl_buffer_cstring(text));
    fl_buffer_free(text);
}

void fl_log_report(const faultline_guard_report *report) {
    /* `faultline run` prints the record instead, with files and lines. */
    if (!is_silent && !fl_services()->state->is_injected) {
        fl_buffer text = {0};
        fl_put(&text, PREFIX);
        fl_put_report(&text, report);
        write_and_free(&text);
    }
}

void fl_log_warning(const char *what, const char *cause) {
    fl_buffer text = {0};
    fl_printf(&text, PREFIX "warning: %s: %s\n", what, cause);
    write_and_free(&text);
}
