/* Existing objects have no room for a new ivar. It can live in side storage if only the synthesized
 * accessors of its property touch it. */
#pragma once

#include "reload/patch.h"

/* Appends a fact for each such property. Refuses any other new ivar, and any direct use of one. */
bool fl_objc_plan_properties(fl_patch *patch, const fl_app_image *library, fl_buffer *facts,
                             fl_error *error);
