/* MessagePack, in which sentry-native keeps an event and its breadcrumbs for Crashpad to send. */
#pragma once

#include "base/buffer.h"
#include "base/cursor.h"

/* Writes the next value as JSON, with a comma after it. A damaged one fails the cursor, and writes
 * nothing. The cursor must be big-endian. */
void fl_put_message_pack_as_json(fl_buffer *out, fl_cursor *cursor);
