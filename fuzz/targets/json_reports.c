/* .ips files, MetricKit, KSCrash, Sentry's events and Symbolicator's messages. */
#include "support/json_mutator.h"
#include "support/reports.h"
#include "support/target.h"

FUZZ_MUTATE_AS_JSON

void fuzz(fl_bytes input) {
    fuzz_symbolicate(fl_bytes_as_str(input));
}
