/* What a message from the queue holds: one report at most, attachments and sessions. */
#pragma once

#include "base/buffer.h"
#include "base/vec.h"
#include "triage/event.h"
#include "triage/queue/queue.h"

typedef struct {
    bool has_report;
    fl_str report;    /* an event's JSON, or a file's contents; part of the body, or the next */
    fl_buffer joined; /* a minidump with its event */
    FL_VEC(fl_attachment) attachments;
    FL_VEC(fl_app_session) sessions;
} fl_intake;
