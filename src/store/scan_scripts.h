/* The scripts and maps among the files that a scan meets. They are read only when one is needed. */
#pragma once

#include "store/scan_state.h"

/* Going by its name and its first bytes. */
bool fl_is_script_or_map(const char *path, fl_bytes start);

/* Takes the file if it is a script or a map. */
bool fl_scan_script(fl_scan_state *s, const char *path, fl_bytes start, fl_whereabouts where);

/* Puts what has been scanned on the catalog's shelf, and changes the kind of those source bundles
 * that hold scripts. False when out of memory. */
bool fl_catalog_gather_scripts(fl_catalog *catalog);
