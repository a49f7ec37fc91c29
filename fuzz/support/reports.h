/* The main job, against the symbols, source map and mapping that the seeds refer to. */
#pragma once

#include "store/provider.h"

/* Finds what is in the folder that $FUZZ_SYMBOLS names. */
fl_provider *fuzz_provider(void);

/* Writes a report as JSON, and as one of the kinds of text. */
void fuzz_symbolicate(fl_str report);
