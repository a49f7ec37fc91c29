/* Swift's symbols, in every mangling since Swift 1. */
#pragma once

#include "demangle/style.h"

/* Whether it begins as one does. */
bool fl_is_swift_symbol(fl_str symbol);
/* Appends the readable name. When it is false, the caller drops what was appended. */
bool fl_demangle_swift(fl_str symbol, fl_name_style style, fl_buffer *out);
