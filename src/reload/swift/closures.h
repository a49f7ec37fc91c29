/* Leading closures that the app has stored to their new code, where they still fit it. */
#pragma once

#include "reload/swift/version.h"

/* A closure that captures other values, or whose number may now mean another, is left alone and
 * named in the remarks. So is an edited async one: its task may already have its frame. False when
 * out of memory. */
bool fl_swift_redirect_closures(fl_swift_review *review, const fl_swift_edit *edit);
