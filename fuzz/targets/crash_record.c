/* The record that the SDK writes, through to the writers. */
#include "support/field_mutator.h"
#include "support/reports.h"
#include "support/target.h"
#include "wire/record_reader.h"

FUZZ_MUTATE_FIELDS

void fuzz(fl_bytes input) {
    if (fl_is_record(input)) {
        fuzz_symbolicate(fl_bytes_as_str(input));
    }
}
