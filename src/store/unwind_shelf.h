/* The unwind tables of a catalog's files, made when first needed. A zeroed one is empty. For one
 * thread. */
#pragma once

#include "store/catalog.h"
#include "store/unwind_tables.h"

typedef struct {
    fl_map made_by_entry, stored_by_id;
    FL_VEC(fl_made_tables *) made;
    FL_VEC(fl_bytes) stored; /* mapped unwind files */
} fl_unwind_shelf;

/* Each adds to `tables` what the shelf then keeps. `store` may be empty. */
void fl_unwind_shelf_add_entry(fl_unwind_shelf *shelf, const fl_catalog_entry *entry,
                               fl_unwind_tables *tables);
void fl_unwind_shelf_add_stored(fl_unwind_shelf *shelf, const char *store, fl_uuid id,
                                fl_unwind_tables *tables);

void fl_unwind_shelf_free(fl_unwind_shelf *shelf);
