/* The ids by which something that is sent twice counts once. */
#pragma once

#include "base/error.h"
#include "base/uuid.h"
#include "io/json.h"

/* Unset unless the text, or the member, is a UUID, with or without dashes. */
fl_uuid fl_id_in(fl_str text);
fl_uuid fl_id_at(fl_json object, const char *key);

/* The start of the contents' SHA-256. */
bool fl_id_of_contents(fl_str contents, fl_uuid *id, fl_error *error);

/* Likewise without white space, which editors and mail programs change. */
bool fl_id_of_text(fl_str text, fl_uuid *id, fl_error *error);

/* The event's own `event_id`, or else the id of its text, which need not be JSON. */
bool fl_id_of_event(fl_str event, fl_uuid *id, fl_error *error);
