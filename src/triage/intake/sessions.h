/* Sentry's `session` and `sessions` items. */
#pragma once

#include "triage/intake/contents.h"
#include "triage/intake/envelope.h"

/* Adds the item's sessions. One that is malformed is left out, so that it cannot cost the crash
 * that came with it. */
bool fl_intake_add_sessions(fl_intake *intake, const fl_message *message,
                            const fl_envelope_item *item, fl_arena *arena, fl_error *error);
