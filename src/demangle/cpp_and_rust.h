/* Itanium C++ and Rust names, through libiberty. */
#pragma once

#include "demangle/style.h"

/* May append part of a name before it fails. */
bool fl_demangle_cpp_or_rust(fl_str symbol, fl_name_style style, fl_buffer *out);
