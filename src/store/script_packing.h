/* Each script of a catalog, checked and packed as the store keeps it and a server takes it. */
#pragma once

#include "store/listing.h"

/* `label` has the row's id. Returns false to stop. */
typedef bool fl_packed_script_visitor(void *context, fl_listing_row row,
                                      const fl_script_label *label, fl_str bundle);

/* Gathers the scripts, and takes the bundles that hold them out of the catalog's attachments. */
void fl_set_scripts_apart(fl_catalog *catalog, fl_listing *listing);

/* Lists those that cannot be used, and with no `visit` the others too. */
void fl_pack_scripts(const fl_catalog *catalog, fl_listing *listing,
                     fl_packed_script_visitor *visit, void *context);

void fl_import_scripts(const char *store, const fl_catalog *catalog, fl_listing *listing);

/* Lists the script in one of the store's folders, if it has one. */
void fl_list_stored_script(fl_listing *listing, const char *folder);
