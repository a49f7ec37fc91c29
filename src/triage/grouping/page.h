/* The JSON of a stored event's page. Few pages are ever opened, so most are made only then. */
#pragma once

#include "base/buffer.h"
#include "store/provider.h"
#include "triage/event.h"

/* Appends it. `store` has the symbols of the store alone. */
bool fl_put_event_page(fl_buffer *out, fl_provider *store, const fl_event *event, fl_error *error);
