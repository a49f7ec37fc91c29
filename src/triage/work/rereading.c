/* An event has a marker file while it is read, whose size counts the readings that never ended. It
 * only has to outlast the process, so it is not synced. */
#include "triage/work/rereading.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    char path[PATH_MAX];
    off_t failed_attempts;
} marker;

static marker marker_of(const fl_plant *plant, const fl_event *event) {
    marker found;
    snprintf(found.path, sizeof found.path, "%s/rereading-%" PRIu64 "-%s", plant->folder,
             event->project, fl_uuid_format(event->id, FL_UUID_PLAIN).text);
    struct stat status;
    found.failed_attempts = stat(found.path, &status) == 0 ? status.st_size : 0;
    return found;
}

static bool count_attempt(const marker *m) {
    int file = open(m->path, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0) {
        return false;
    }
    bool ok = ftruncate(file, m->failed_attempts + 1) == 0;
    close(file);
    return ok;
}

bool fl_is_set_aside(const fl_plant *plant, const fl_event *event) {
    return marker_of(plant, event).failed_attempts >= FL_MAX_FAILED_ATTEMPTS;
}

bool fl_reread(const fl_plant *plant, fl_event_reader *reader, fl_event *event) {
    marker m = marker_of(plant, event);
    fl_error error;
    if (m.failed_attempts >= FL_MAX_FAILED_ATTEMPTS) {
        fl_error_set(&error, "%s: the server ended %d times while it was reading this event again",
                     m.path, FL_MAX_FAILED_ATTEMPTS);
        plant->complain("an event is left without its late symbols", &error);
        return false;
    }
    if (!count_attempt(&m)) {
        fl_fail_errno(&error, m.path);
        plant->complain("an event is read again without a marker", &error);
    }
    bool ok = fl_event_read_again(reader, event, NULL);
    unlink(m.path);
    return ok;
}
