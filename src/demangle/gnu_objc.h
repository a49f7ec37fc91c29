/* The symbols of Objective-C methods on GNU's runtime: `_i_Cart__add_to_` is -[Cart add:to:]. */
#pragma once

#include "base/buffer.h"

static inline bool fl_is_gnu_objc_symbol(fl_str symbol) {
    return fl_str_starts(symbol, "_i_") || fl_str_starts(symbol, "_c_");
}

/* False where underscores in the names leave it unclear where a part ends. */
bool fl_demangle_gnu_objc(fl_str symbol, fl_buffer *out);
