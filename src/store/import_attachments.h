/* The part of an import that stores source bundles, BCSymbolMaps and plists. */
#pragma once

#include "store/import_request.h"

/* Lists each one, and each stored index that one of them improves. */
void fl_import_attachments(const fl_import_request *request, const fl_catalog *catalog,
                           fl_listing *listing);
