/* Turning linker symbols back into the names that people wrote. */
#pragma once

#include "base/buffer.h"

typedef enum {
    FL_NAMES_FULL,   /* all that the symbol says */
    FL_NAMES_APPLE,  /* as atos and crash reports show them */
    FL_NAMES_SENTRY, /* as Symbolicator gives them: parameters, but no return type */
    FL_NAME_STYLE_COUNT
} fl_name_style;

enum { FL_MAX_DEMANGLED_SIZE = 64 << 10 };

/* A quick test that spares C and Objective-C names any further work. */
static inline bool fl_may_be_mangled(fl_str symbol) {
    return symbol.len > 2 && (symbol.ptr[0] == '_' || symbol.ptr[0] == '$' ||
                              symbol.ptr[0] == '@' || symbol.ptr[0] == '?');
}

/* Appends the readable name. Appends nothing, and is false, for a symbol that it cannot read. */
bool fl_demangle(fl_str symbol, fl_name_style style, fl_buffer *out);

/* The same, but also reads what Swift up to 6.0 wrote and swift-demangle has since dropped. */
bool fl_demangle_any_version(fl_str symbol, fl_name_style style, fl_buffer *out);
