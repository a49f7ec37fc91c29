/* What one node makes from a source's file, the others get from the bucket. */
#pragma once

#include "store/remote/fetch_settings.h"

/* Its context is a fl_sharing. */
fl_derived_sharer fl_share_derived;
