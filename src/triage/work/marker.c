/* A marker only has to outlast the process, so it is not synced. */
#include "triage/work/marker.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

void fl_marker_init(fl_marker *marker, const char *folder, const char *purpose,
                    const fl_event *event) {
    snprintf(marker->path, sizeof marker->path, "%s/%s-%" PRIu64 "-%s", folder, purpose,
             event->project, fl_uuid_format(event->id, FL_UUID_PLAIN).text);
    marker->name = strrchr(marker->path, '/') + 1;
    marker->descriptor = -1;
}

bool fl_marker_forbids(const fl_marker *marker) {
    struct stat status;
    return stat(marker->path, &status) == 0 && status.st_size >= FL_MAX_FAILED_ATTEMPTS;
}

bool fl_marker_set(fl_marker *marker, fl_error *error) {
    int file = open(marker->path, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0) {
        return fl_fail_errno(error, marker->path);
    }
    /* Another reading holds the lock, or has just ended well and removed the file. */
    struct stat status;
    if (flock(file, LOCK_EX | LOCK_NB) != 0 || fstat(file, &status) != 0 || !status.st_nlink) {
        close(file);
        return true;
    }
    marker->descriptor = file;
    return ftruncate(file, status.st_size + 1) == 0 || fl_fail_errno(error, marker->path);
}

void fl_marker_clear(fl_marker *marker) {
    if (marker->descriptor >= 0) {
        unlink(marker->path);
        close(marker->descriptor);
    }
}
