/* Finding where a DEFLATE stream (RFC 1951) can be cut, without unpacking it. */
#pragma once

#include "base/str.h"

/* The first offset in [from, to) at which a block with its own codes seems to start on a whole
 * byte, as about one in eight does; else `to`. Other bytes can look like that, though rarely. */
size_t fl_deflate_find_block(fl_bytes stream, size_t from, size_t to);
