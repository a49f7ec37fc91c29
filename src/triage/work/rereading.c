#include "triage/work/rereading.h"

#include "triage/work/marker.h"

static const char PURPOSE[] = "rereading";

bool fl_is_set_aside(const fl_plant *plant, const fl_event *event) {
    fl_marker marker;
    fl_marker_init(&marker, plant->folder, PURPOSE, event);
    return fl_marker_forbids(&marker);
}

bool fl_reread(const fl_plant *plant, fl_event_reader *reader, fl_event *event) {
    fl_marker marker;
    fl_error error;
    fl_marker_init(&marker, plant->folder, PURPOSE, event);
    if (fl_marker_forbids(&marker)) {
        fl_error_set(&error, "%s: the server ended %d times while it was reading this event again",
                     marker.path, FL_MAX_FAILED_ATTEMPTS);
        plant->complain("an event is left without its late symbols", &error);
        return false;
    }
    if (!fl_marker_set(&marker, &error)) {
        plant->complain("an event is read again without a marker", &error);
    }
    bool ok = fl_event_read_again(reader, event, NULL);
    fl_marker_clear(&marker);
    return ok;
}
