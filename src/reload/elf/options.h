/* What a language adds to the linking of an ELF patch. */
#pragma once

#include "reload/patch.h"
#include "reload/symbol_rules.h"

typedef struct {
    const fl_symbol_rules *rules[FL_UNIT_SWIFT + 1]; /* by kind of unit; NULL for those of C */
    const char *const *start_files; /* linked first and as they are; NULL, or ends with one */
} fl_elf_options;
