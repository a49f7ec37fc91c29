/* Breakpad's symbol files. */
#include "support/debug_files.h"
#include "support/target.h"

void fuzz(fl_bytes input) {
    fuzz_debug_file(input);
}
