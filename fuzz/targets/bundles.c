/* Source and artifact bundles. A checksum guards each of their files, so an input may also be a
 * manifest, a script and a map with NULs between them, which are zipped here. */
#include "io/zip_writer.h"
#include "store/scripts/bundle.h"
#include "support/checks.h"
#include "support/json_mutator.h"
#include "support/target.h"

FUZZ_MUTATE_AS_JSON

static void read_sources(fl_bytes file) {
    fl_error error = {{0}};
    fl_source_bundle *bundle = fl_source_bundle_open_bytes(file, &error);
    if (fuzz_check_outcome(bundle, &error)) {
        fl_arena arena = {0};
        fuzz_touch(fl_source_bundle_identity(bundle)->name);
        fuzz_touch(fl_source_bundle_text(bundle, FL_STR("/src/Cart.m"), &arena));
        fl_arena_free(&arena);
        fl_source_bundle_close(bundle);
    }
}

static void read_scripts(fl_bytes file) {
    fl_script_shelf shelf = {0};
    fl_script_shelf_add_bundle(&shelf, &(fl_attached_file){.path = fuzz_file(file)});
    fl_script_query query = {.label.url = FL_STR("https://shop.example/static/a%20b.js?v=2")};
    fl_script_shelf_find(&shelf, &query);
    if (shelf.scripts.count) {
        fl_script_shelf_find(&shelf, &(fl_script_query){.label = shelf.scripts.items[0]->label});
    }
    fl_script_shelf_free(&shelf);
}

void fuzz(fl_bytes input) {
    static const char *const names[] = {FL_SOURCE_BUNDLE_MANIFEST, "script", "map"};
    fl_zip_writer zip = {0};
    if (!fl_source_bundle_has_magic(input)) {
        fl_str rest = fl_bytes_as_str(input);
        fl_put_source_bundle_header(&zip.archive);
        for (size_t i = 0; i < FL_COUNT(names); i++) {
            fl_zip_writer_add(&zip, fl_str_of(names[i]), fl_str_next_part(&rest, '\0'));
        }
        bool ok = fl_zip_writer_finish(&zip, NULL);
        assert(ok);
        input = fl_str_as_bytes(fl_buffer_str(&zip.archive));
    }
    read_sources(input);
    read_scripts(input);
    fl_buffer_free(&zip.archive);
}
