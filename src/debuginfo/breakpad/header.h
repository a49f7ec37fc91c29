/* Recognising a Breakpad symbol file, and the records at its top. */
#pragma once

#include "base/buffer.h"
#include "object/model.h"

bool fl_breakpad_has_magic(fl_bytes start);
bool fl_breakpad_identify(fl_object *object, fl_error *error);

/* Whether a file that lacks the magic has something like a MODULE record near its top. */
bool fl_breakpad_seems_spoilt(fl_bytes file);

/* The PUBLIC records of a file that has no functions; else 0. */
size_t fl_breakpad_symbol_count(const fl_object *object);

/* The file as UTF-8 from its MODULE record on, in lines that end with LF or CRLF. It is copied to
 * `storage` only if it was saved in another way. */
bool fl_breakpad_text(fl_bytes file, fl_buffer *storage, fl_str *text, fl_error *error);
