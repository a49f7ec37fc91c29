/* Listing the edits that are safe to load, but that the app will not show, or not everywhere. */
#pragma once

#include "reload/swift/version.h"

/* Remarks on a `let` with another first value, a function that is gone or has another signature,
 * and edited top-level code. */
void fl_swift_list_leftovers(fl_swift_review *review, const fl_swift_edit *edit);
