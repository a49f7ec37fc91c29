#include "cli/run/outbox.h"

#include "base/clock.h"
#include "base/path.h"
#include "console/messages.h"
#include "io/folder.h"
#include "store/layout.h"

#include <dlfcn.h>
#include <time.h>

/* A record waits a moment, so that the crash that ends the run is counted in its session. */
enum { REQUEST_MS = 10 * 1000, DELAY_MS = 1000 };

bool fl_outbox_open(fl_outbox *outbox, const char *library, fl_error *error) {
    void *loaded = dlopen(library, RTLD_NOW | RTLD_LOCAL);
    outbox->delivery = loaded ? dlsym(loaded, "faultline_injected_delivery") : NULL;
    if (!outbox->delivery) {
        return fl_fail(error, "%s", dlerror());
    }
    outbox->start_ms = (uint64_t)time(NULL) * 1000;
    return outbox->delivery->check_dsn(outbox->dsn, error) &&
           fl_make_folders(outbox->folder, error);
}

void fl_outbox_tend(fl_outbox *outbox, size_t record_count) {
    if (!outbox->due_ms && record_count > outbox->record_count) {
        outbox->due_ms = fl_now_ms() + DELAY_MS;
    }
    outbox->record_count = record_count;
    if (outbox->due_ms && fl_now_ms() >= outbox->due_ms) {
        fl_error told_at_the_end;
        outbox->delivery->upload(outbox->folder, NULL, outbox->dsn, REQUEST_MS, &told_at_the_end);
        outbox->due_ms = 0;
    }
}

static bool note_record(void *has_record, const char *path) {
    (void)path;
    *(bool *)has_record = true;
    return false;
}

bool fl_outbox_close(const fl_outbox *outbox, const char *program, bool has_exited) {
    fl_finished_run run = {.program = fl_path_basename(fl_str_of(program)).ptr,
                           .version = outbox->app_version,
                           .start_ms = outbox->start_ms,
                           .has_exited = has_exited};
    fl_error error;
    bool has_record = false;
    if (!outbox->delivery->upload(outbox->folder, &run, outbox->dsn, REQUEST_MS, &error)) {
        fl_folder_visit(outbox->folder, note_record, &has_record, NULL);
        if (has_record) {
            fl_warn("the records in %s were not sent: %s", outbox->folder, error.message);
        } else {
            fl_warn("the session was not sent: %s", error.message);
        }
    }
    return !has_record;
}
