/* Knowing a ProGuard or R8 mapping, and its id. */
#pragma once

#include "store/scan_state.h"

/* Adds the file to the catalog, if it is one. In an archive, only the name is looked at. */
bool fl_scan_mapping(fl_scan_state *s, const char *path, fl_whereabouts where);
bool fl_is_called_mapping(const char *path);

/* Checks the contents. Unless the file is named by its UUID, that is derived as sentry-cli does. */
bool fl_identify_mapping(fl_str contents, fl_uuid *id, fl_error *error);
bool fl_derive_mapping_id(fl_str contents, fl_uuid *id, fl_error *error);
