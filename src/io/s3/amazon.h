/* S3's conventions. */
#pragma once

#include "base/arena.h"

/* Amazon's URL for a region. */
fl_str fl_s3_usual_endpoint(fl_arena *arena, const char *region);

/* The text of an answer's first element of this name, as it is written. Empty without one. */
fl_str fl_s3_element(fl_str answer, const char *name);

/* A refusal's reason, such as SignatureDoesNotMatch. Nothing else of it is fit to be repeated. */
fl_str fl_s3_error_code(fl_str answer);

/* What to add to a code that does not explain itself. Empty for the others. */
const char *fl_s3_advice(fl_str code);
