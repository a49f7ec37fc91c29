/* Text as people save and paste it, turned into UTF-8 with LF line ends and no colours. */
#pragma once

#include "base/buffer.h"

/* Whether a byte-order mark says UTF-16 or UTF-32. */
bool fl_text_is_wide(fl_str input);

/* Whether it has from 1 to `max_size` bytes, and no control character. */
bool fl_is_one_line(fl_str text, size_t max_size);

/* `*text` is part of `input` when that is clean already, and otherwise lives in `storage`. */
bool fl_text_clean(fl_str input, fl_buffer *storage, fl_str *text, fl_error *error);
