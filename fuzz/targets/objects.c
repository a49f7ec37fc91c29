/* Mach-O and ELF images, and universal files. */
#include "support/debug_files.h"
#include "support/field_mutator.h"
#include "support/target.h"

FUZZ_MUTATE_FIELDS

void fuzz(fl_bytes input) {
    fuzz_debug_file(input);
}
