#pragma once

#include "demangle/style.h"

/* For a C++ symbol as Microsoft's compiler writes it, which starts with a question mark. */
bool fl_demangle_msvc(fl_str symbol, fl_name_style style, fl_buffer *out);
