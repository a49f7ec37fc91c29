/* Minidumps, through the stack walk to the writers. */
#include "report/read/minidump/container.h"
#include "support/field_mutator.h"
#include "support/reports.h"
#include "support/target.h"

FUZZ_MUTATE_FIELDS

void fuzz(fl_bytes input) {
    if (fl_is_minidump(input)) {
        fuzz_symbolicate(fl_bytes_as_str(input));
        fl_buffer copy = {0};
        fl_put_minidump_with_event(&copy, input, FL_STR("{}"));
        fl_buffer_free(&copy);
    }
}
