/* Which sources count as the same one, for the queues and the cache. */
#pragma once

#include "store/remote/source_fields.h"

/* Fills in `identity` and `holdings` from the other fields. */
bool fl_source_identify(fl_source *source, fl_error *error);
