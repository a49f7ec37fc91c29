/* Reading a message from the queue. */
#pragma once

#include "triage/intake/contents.h"

/* `body` is the message's, unpacked. The text and contents of attachments and sessions live in
 * `arena`. Free the intake whatever the result. */
bool fl_intake_read(fl_intake *intake, const fl_message *message, fl_str body, fl_arena *arena,
                    fl_error *error);
void fl_intake_free(fl_intake *intake);
