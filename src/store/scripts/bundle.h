/* Sentry's artifact bundles: source bundles whose files are scripts and maps, each with a URL. */
#pragma once

#include "io/json.h"
#include "store/open_files.h"
#include "store/scripts/shelf.h"

/* Adds the scripts of a bundle and gives their size unpacked, or 0 for any other file. */
uint64_t fl_script_shelf_add_bundle(fl_script_shelf *shelf, const fl_attached_file *file);

/* From the headers of a file, as a manifest or Sentry's lookup describes it. */
fl_str fl_artifact_map_link(fl_json file);

/* Makes a bundle of one script. `code` may be empty, and so may its `link` to the map. */
bool fl_make_artifact_bundle(const fl_script_label *label, fl_str link, fl_str code, fl_str map,
                             fl_buffer *bundle, fl_error *error);

bool fl_artifact_bundle_holds(const char *path, const fl_script_label *wanted);

/* Looks in a bundle, which stays open between reports. With no `wanted`, any script will do. */
const fl_script *fl_borrow_script(fl_loans *loans, const char *path, const fl_script_label *wanted);
