/* A file that is about an image but does not describe its code: a source bundle, a ProGuard
 * mapping, a BCSymbolMap or the plist that leads to one. */
#pragma once

#include "store/layout.h"
#include "store/whereabouts.h"

typedef struct {
    fl_original_kind kind;
    fl_uuid id; /* from its name; a source bundle says its own when it is opened */
    const char *path;
    fl_whereabouts where;
} fl_attached_file;

typedef FL_VEC(fl_attached_file) fl_attachments;
