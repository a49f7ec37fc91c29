#include "guard/report/text.h"

#include "guard/report/services.h"

#include <inttypes.h>
#include <time.h>

void fl_put_report(fl_buffer *out, const faultline_guard_report *report) {
    fl_printf(out, "%s: ", report->kind);
    fl_put_printable(out, fl_str_of(report->message));
    if (report->count > 1) {
        fl_printf(out, " (%" PRIu64 " times here)", report->count);
    }
    fl_printf(out, "\n%s", faultline_stack_text(report->stack));
    if (report->related_stack) {
        fl_printf(out, "%s:\n%s", report->related_title,
                  faultline_stack_text(report->related_stack));
    }
}

static void put_breadcrumb(void *out, const fl_live_breadcrumb *breadcrumb) {
    time_t seconds = (time_t)(breadcrumb->unix_ms / 1000);
    struct tm parts = {0};
    gmtime_r(&seconds, &parts);
    fl_printf(out, "%02d:%02d:%02d ", parts.tm_hour, parts.tm_min, parts.tm_sec);
    fl_put_printable(out, breadcrumb->category);
    fl_put(out, ": ");
    fl_put_printable(out, breadcrumb->message);
    fl_put_char(out, '\n');
}

static void put_words(fl_buffer *out, const char *label, const char *const words[3]) {
    fl_put(out, label);
    for (size_t i = 0; i < 3; i++) {
        if (words[i] && words[i][0]) {
            fl_printf(out, " %s", words[i]);
        }
    }
    fl_put_char(out, '\n');
}

void fl_put_surroundings(fl_buffer *out) {
    const fl_sdk_services *sdk = fl_services();
    const fl_system_facts *system = sdk->system();
    const faultline_sdk_options *options = &sdk->state->options;
    put_words(out, "\nApp:",
              sdk->state->is_started
                  ? (const char *[]){options->app_name, options->app_version, options->app_build}
                  : (const char *[]){system->app_name, system->app_version, system->app_build});
    put_words(out,
              "System:", (const char *[]){system->os_name, system->os_version, system->os_build});
    put_words(out, "Device:",
              (const char *[]){system->model, system->architecture,
                               system->is_simulator ? "simulator" : NULL});
    fl_resources resources = sdk->resources();
    fl_printf(out, "Memory: %" PRIu64 " MB used, %" PRIu64 " MB free\n", resources.app_memory >> 20,
              resources.free_memory >> 20);
    fl_app_state state = sdk->app_state();
    if (state == FL_APP_FOREGROUND || state == FL_APP_BACKGROUND) {
        fl_printf(out, "State: %s\n", state == FL_APP_FOREGROUND ? "foreground" : "background");
    }
    fl_put(out, "\nBreadcrumbs (UTC):\n");
    sdk->breadcrumbs_each(put_breadcrumb, out);
}
