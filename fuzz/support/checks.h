/* What must hold of any result, whatever the input. */
#pragma once

#include "base/buffer.h"

/* Each line is one JSON value. */
void fuzz_check_json_lines(fl_str lines);

/* A refusal has a cause, and no input this small may use up memory. Gives `ok`. */
bool fuzz_check_outcome(bool ok, const fl_error *error);
