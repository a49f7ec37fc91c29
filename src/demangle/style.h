/* What every demangler is asked for, and the most that it may write. */
#pragma once

#include "base/buffer.h"

typedef enum {
    FL_NAMES_FULL,   /* all that the symbol says */
    FL_NAMES_APPLE,  /* as atos and crash reports show them */
    FL_NAMES_SENTRY, /* as Symbolicator gives them: parameters, but no return type */
    FL_NAME_STYLE_COUNT
} fl_name_style;

enum { FL_MAX_DEMANGLED_SIZE = 64 << 10 };
