/* The caller of an async function allocates its frame, by the size in a record: a relative pointer
 * to the function, then the size. The app's record stays in use, so it must suit every version. */
#pragma once

#include "reload/swift/review.h"

/* Enlarges the frames that the patch has outgrown. In a running app that is done at once, ahead of
 * the patch, and does no harm if the patch is then refused. */
bool fl_swift_enlarge_frames(fl_swift_review *review, fl_error *error);
