/* Importing debug files into the store, as indexes and, if asked, as they are. */
#pragma once

#include "store/import_request.h"

/* Lists each image once, and each file that cannot be used, in the order in which they were found.
 * Fails only when the store itself cannot be used. */
bool fl_store_import(const fl_import_request *request, fl_listing *listing, fl_error *error);
