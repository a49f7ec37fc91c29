/* A file that stands while a stored event is read, so that one which kills the process is set
 * aside. Its size counts the readings that never ended. */
#pragma once

#include "base/error.h"
#include "triage/event.h"

#include <limits.h>

/* After so many interruptions an event is taken to be their cause. A kill may hit the same one by
 * chance, but hardly that often. */
enum { FL_MAX_FAILED_ATTEMPTS = 3 };

typedef struct {
    char path[PATH_MAX];
    const char *name; /* the end of the path */
    int descriptor;   /* -1 unless this reading is the one that is counted */
} fl_marker;

/* Each `purpose` is counted apart, since one way to read an event may work and another not. */
void fl_marker_init(fl_marker *marker, const char *folder, const char *purpose,
                    const fl_event *event);

/* Whether the process has ended too often during this reading. */
bool fl_marker_forbids(const fl_marker *marker);

/* Readings of one event at one time count as one. The reading may go on after a failure. */
bool fl_marker_set(fl_marker *marker, fl_error *error);
void fl_marker_clear(fl_marker *marker);
