/* The names in a stripped Mach-O image: Objective-C and Swift metadata, fixups and exports. */
#include "indexer/image_symbols.h"
#include "object/object.h"
#include "support/field_mutator.h"
#include "support/target.h"

FUZZ_MUTATE_FIELDS

void fuzz(fl_bytes input) {
    fl_object image;
    fl_symbol_table table = {0};
    if (fl_object_open(input, &image, NULL) && fl_image_symbols_read(&table, &image, &image)) {
        for (size_t next = 0; next < table.symbols.count;) {
            fuzz_touch(fl_symbol_table_choose(&table, &next, FL_NO_STR).name);
        }
    }
    fl_symbol_table_free(&table);
    fl_object_close(&image);
}
