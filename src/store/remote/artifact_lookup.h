/* Asking Sentry's artifact lookup for the bundle that holds a script. */
#pragma once

#include "store/remote/search.h"
#include "store/scripts/script.h"

/* The fetcher knows only images, so a script travels as one. */
static inline fl_remote_image fl_remote_image_of_script(const fl_script_label *label) {
    return (fl_remote_image){.type = FL_MODULE_SCRIPT,
                             .id = label->id,
                             .code_id = label->dist,
                             .code_file = label->url,
                             .debug_file = label->release};
}

/* As fl_search_source, for such an image. */
bool fl_search_artifacts(const fl_channel *channel, const fl_search_goal *goal,
                         fl_findings *findings);
