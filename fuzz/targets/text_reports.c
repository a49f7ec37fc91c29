/* Apple's text, profiles, system logs, and pasted native, Java and JavaScript stacks. */
#include "support/reports.h"
#include "support/target.h"

void fuzz(fl_bytes input) {
    fuzz_symbolicate(fl_bytes_as_str(input));
}
