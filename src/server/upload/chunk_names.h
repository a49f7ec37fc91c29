/* What the files of an upload are called. */
#pragma once

#include "base/buffer.h"
#include "io/digest.h"

/* Takes 40 hexadecimal digits, in either letter case. */
bool fl_read_sha1(fl_str text, fl_digest *sha1);

/* Replaces `path` with that of `name` in one of the uploads' folders. */
const char *fl_upload_path(fl_buffer *path, const char *folder, const char *name);
