/* Refusing protocols whose requirements have moved or changed. The binary gives only the kind of
 * each, so this compares the text. */
#pragma once

#include "reload/swift/version.h"

bool fl_swift_check_protocols(fl_swift_review *review, const fl_swift_edit *edit, fl_error *error);
