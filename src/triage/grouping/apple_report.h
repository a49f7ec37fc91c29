/* An event as an Apple crash report, which any symbolicator can complete. */
#pragma once

#include "triage/grouping/describe.h"

/* Appends it, named with the symbols that the provider has at hand. Errors give the cause only. */
bool fl_put_apple_report(fl_buffer *out, fl_provider *provider, fl_sent sent, fl_error *error);
