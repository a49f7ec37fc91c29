/* How Symbolicator spells a JavaScript frame's parts, which Sentry groups by. Each appends. */
#pragma once

#include "base/buffer.h"

/* "a.a.a.f" is "{a#3}.f". */
void fl_put_folded_function(fl_buffer *out, fl_str function);

/* Without webpack's scheme and namespace. */
void fl_put_source_file_name(fl_buffer *out, fl_str source);

/* "https://example.com/js/v1.0/cart/total.min.js" is "cart/total". */
void fl_put_module_name(fl_buffer *out, fl_str url);

/* A long line is cut down to what surrounds the column. */
void fl_put_snipped_line(fl_buffer *out, fl_str line, size_t column);
