/* Finds the functions of a generated script, in one pass and with no syntax tree. */
#pragma once

#include "remap/sourcemap/model.h"

/* The map's segments, which give the original names, must be in order. A script whose brackets do
 * not match adds nothing. False when out of memory. */
bool fl_add_generated_scopes(fl_sourcemap *map, fl_str script);
