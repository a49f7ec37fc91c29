/* How much is kept of breadcrumbs and tags. */
#pragma once

enum {
    FL_BREADCRUMB_COUNT = 128,
    FL_BREADCRUMB_CATEGORY_MAX = 32, /* these in bytes */
    FL_BREADCRUMB_MESSAGE_MAX = 200,
    FL_TAG_COUNT = 64,
    FL_TAG_KEY_MAX = 32,
    FL_TAG_VALUE_MAX = 200
};
