/* The Sentry event that the other parts of a minidump's form describe. */
#pragma once

#include "base/buffer.h"
#include "server/ingest/multipart.h"

/* Whether the part goes into the event, rather than being a file of its own. */
bool fl_is_event_part(const fl_form_part *part);

/* A damaged part is left out, since the crash matters more. */
void fl_put_form_event(fl_buffer *out, const fl_form *form);
