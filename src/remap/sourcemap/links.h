/* What ties a script to its source map. */
#pragma once

#include "base/buffer.h"
#include "base/uuid.h"

/* From its `//# debugId=` comment. Unset without one. */
fl_uuid fl_script_debug_id(fl_str script);
/* From its `//# sourceMappingURL=` comment. Empty without one. */
fl_str fl_script_map_url(fl_str script);
/* Appends the map that a `data:` URL holds. False for any other URL. */
bool fl_put_inline_sourcemap(fl_buffer *out, fl_str url);
