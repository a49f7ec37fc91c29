/* Compressed downloads, and zips of reports or of symbols. A checksum guards a zip's files, so an
 * input may also be names and contents in turn, which are zipped here. */
#include "io/unpack.h"
#include "io/zip_writer.h"
#include "report/read/report_files.h"
#include "store/scan.h"
#include "support/checks.h"
#include "support/parts.h"
#include "support/scratch.h"
#include "support/target.h"

enum { MAX_UNPACKED_SIZE = 1 << 20, MAX_FILES = 16 };

static void unpack(fl_bytes file) {
    fl_buffer contents = {0};
    fl_error error = {{0}};
    fuzz_check_outcome(fl_unpack_into(file, MAX_UNPACKED_SIZE, &contents, &error), &error);
    assert(contents.len <= MAX_UNPACKED_SIZE);
    fl_buffer_free(&contents);
}

static void list_reports(fl_bytes zip) {
    fl_report_files files = {0};
    fl_report_files_add_zip(&files, "input.zip", zip, MAX_UNPACKED_SIZE);
    assert(!files.is_out_of_memory && fl_vec_last(&files.list)->is_last);
    for (size_t i = 0; i < files.list.count; i++) {
        fuzz_touch(files.list.items[i].contents);
    }
    fl_report_files_free(&files);
}

static void open_found_files(fl_catalog *catalog) {
    fl_zip_bookmark bookmark = {0};
    fl_load_options options = {.bookmark = &bookmark, .stands_alone = true, .is_confined = true};
    for (size_t i = 0; i < catalog->entries.count; i++) {
        fl_catalog_entry *entry = catalog->entries.items[i];
        fl_error cause = {{0}};
        if (fl_catalog_entry_check(entry, NULL)) {
            fl_catalog_seek_extras(catalog, entry);
            fl_symbols *symbols = fl_catalog_entry_load(entry, options, &cause);
            if (fuzz_check_outcome(symbols, &cause)) {
                fl_symbols_destroy(symbols);
            }
        }
    }
    fl_zip_bookmark_close(&bookmark);
}

static void list_symbols(fl_bytes zip, fl_arena *arena) {
    fl_catalog catalog = {.max_unpacked_size = MAX_UNPACKED_SIZE};
    fl_error error = {{0}};
    fuzz_check_outcome(fl_scan(&catalog, fuzz_scratch_put(arena, "input.zip", zip), &error),
                       &error);
    open_found_files(&catalog);
    fl_catalog_free(&catalog);
    fuzz_scratch_remove(arena);
}

static void zip_parts(fl_zip_writer *zip, fl_bytes input, fl_arena *arena) {
    while (input.len && zip->count < MAX_FILES) {
        fl_str name = fl_str_take(fl_bytes_as_str(fuzz_next_part(&input, arena)), UINT8_MAX);
        fl_zip_writer_add(zip, name, fl_bytes_as_str(fuzz_next_part(&input, arena)));
    }
    bool ok = fl_zip_writer_finish(zip, NULL);
    assert(ok);
}

void fuzz(fl_bytes input) {
    fl_arena arena = {0};
    fl_zip_writer zip = {0};
    if (fl_is_packed(input)) {
        unpack(input);
    } else {
        zip_parts(&zip, input, &arena);
        input = fl_str_as_bytes(fl_buffer_str(&zip.archive));
    }
    if (fl_zip_has_magic(input)) {
        list_reports(input);
        list_symbols(input, &arena);
    }
    fl_buffer_free(&zip.archive);
    fl_arena_free(&arena);
}
