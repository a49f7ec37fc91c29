/* Asking Sentry's artifact lookup, or a web site, for a script and its map. */
#pragma once

#include "store/remote/findings.h"
#include "store/scripts/script.h"

#define FL_BY_RELEASE_FILE "release-old"
#define FL_FOREIGN_ORIGIN "not among the allowed origins"

/* The fetcher knows only images, so a script travels as one. */
static inline fl_remote_image fl_remote_image_of_script(const fl_script_label *label) {
    return (fl_remote_image){.type = FL_MODULE_SCRIPT,
                             .id = label->id,
                             .code_id = label->dist,
                             .code_file = label->url,
                             .debug_file = label->release};
}

/* As fl_search_source, for such an image. The candidates are the bundle, or else the script and
 * then its map; the details of one that was had are Symbolicator's `resolved_with`. */
bool fl_search_artifacts(const fl_channel *channel, const fl_search_goal *goal,
                         fl_findings *findings);
