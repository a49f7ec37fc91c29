/* Undoing a request's Content-Encoding. */
#pragma once

#include "server/http/request.h"

/* `*body` is the request's own, or lives in `storage`. Answers the request when it fails. */
bool fl_decode_body(fl_http_request *request, uint64_t limit, fl_buffer *storage, fl_str *body);

/* Likewise for a file that is gzip, zstd, xz or bzip2. Any other is left as it is. */
bool fl_decode_file(fl_http_request *request, uint64_t limit, fl_buffer *storage, fl_str *file);
