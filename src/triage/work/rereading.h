/* Reading a stored event again, in such a way that one which kills the process is set aside. */
#pragma once

#include "triage/work/plant.h"

/* Whether the process has ended too often while it read this event again. */
bool fl_is_set_aside(const fl_plant *plant, const fl_event *event);

/* False, with the event as it was, when it cannot be read or is set aside. */
bool fl_reread(const fl_plant *plant, fl_event_reader *reader, fl_event *event);
