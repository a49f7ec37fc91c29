/* ProGuard and R8 mappings as files: finding the right one. */
#pragma once

#include "store/catalog.h"
#include "store/mapping_finding.h"
#include "store/open_files.h"

/* Makes a stored mapping known by its R8 id too, where it has one. */
bool fl_store_link_mapping(const char *store, fl_uuid id, fl_str contents, fl_error *error);

fl_mapping_finding fl_borrow_mapping(fl_loans *loans, const char *path);
fl_mapping_finding fl_store_find_mapping(const char *store, fl_loans *loans, fl_uuid id);

/* A catalog's mappings, opened when one is first needed. A zeroed one is empty. For one thread. */
typedef struct fl_shelved_mapping fl_shelved_mapping;
typedef FL_VEC(fl_shelved_mapping *) fl_mapping_shelf;

fl_mapping_finding fl_mapping_shelf_find(fl_mapping_shelf *shelf, const fl_catalog *catalog,
                                         fl_uuid id);
/* For when no mapping has the id, or the report gives none. The catalog's first `given_count` are
 * the user's choice, and then those that lie beside reports do not count. */
fl_mapping_finding fl_mapping_shelf_guess(fl_mapping_shelf *shelf, const fl_catalog *catalog,
                                          size_t given_count);
void fl_mapping_shelf_free(fl_mapping_shelf *shelf);
