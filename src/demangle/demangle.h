/* Turning linker symbols back into the names that people wrote. */
#pragma once

#include "demangle/style.h"

/* A quick test that spares C and Objective-C names any further work. */
static inline bool fl_may_be_mangled(fl_str symbol) {
    return symbol.len > 2 && (symbol.ptr[0] == '_' || symbol.ptr[0] == '$' ||
                              symbol.ptr[0] == '@' || symbol.ptr[0] == '?');
}

/* Appends the readable name. Appends nothing, and is false, for a symbol that it cannot read. */
bool fl_demangle(fl_str symbol, fl_name_style style, fl_buffer *out);

/* The same, but also reads what Swift up to 6.0 wrote and swift-demangle has since dropped. */
bool fl_demangle_any_version(fl_str symbol, fl_name_style style, fl_buffer *out);
