/* Scripts in the store: each is an artifact bundle under an id, and links lead there from its
 * file name. docs/store.md specifies them. */
#pragma once

#include "store/open_files.h"
#include "store/scripts/script.h"

/* What stands for a script that has no debug id. */
fl_uuid fl_script_name_id(fl_str url);

/* Replaces `path` with the folder of a name's links, which changes whenever one does. */
void fl_store_links_path(fl_buffer *path, const char *store, fl_uuid name_id);

/* `label->id` is the id that the script is stored under. */
bool fl_store_link_script(const char *store, const fl_script_label *label, fl_error *error);

fl_script_finding fl_store_find_script(const char *store, fl_loans *loans,
                                       const fl_script_label *wanted);
