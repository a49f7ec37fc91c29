/* The URLs and paths that scripts go by. In an upload, `~/` stands for any scheme and host. */
#pragma once

#include "base/buffer.h"

/* What follows the host, without a query or fragment. */
fl_str fl_url_path(fl_str url);
fl_str fl_url_file_name(fl_str url);

/* Engines print `[id].js` as `%5Bid%5D.js`. */
void fl_put_unescaped_url(fl_buffer *out, fl_str url);

/* Appends `link` as it is meant by a file at `base`. */
void fl_put_joined_url(fl_buffer *out, fl_str base, fl_str link);

/* How well a frame's URL fits that of a file: 0 for not at all, and more for each further folder
 * that they share. With `is_strict`, one path has to be the other's end. */
size_t fl_url_fit(fl_str wanted, fl_str offered, bool is_strict);
