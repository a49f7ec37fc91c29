#include "store/mappings.h"

#include "base/file.h"
#include "store/deposit.h"
#include "store/layout.h"
#include "store/mapping_identity.h"

struct fl_shelved_mapping {
    const char *path;
    fl_uuid id; /* derived when it is first asked for */
    fl_bytes contents;
    fl_mapping *mapping;
    fl_error problem;
};

bool fl_store_link_mapping(const char *store, fl_uuid id, fl_str contents, fl_error *error) {
    fl_mapping *mapping = fl_mapping_open(contents, error);
    if (!mapping) {
        return false;
    }
    fl_uuid r8_id = fl_id_of_r8_id(fl_mapping_r8_id(mapping));
    fl_mapping_close(mapping);
    fl_uuid_text target = fl_uuid_format(id, FL_UUID_DASHED);
    return !fl_uuid_is_set(r8_id) || fl_store_keep(store, r8_id, FL_ORIGINAL_PROGUARD_LINK,
                                                   fl_str_as_bytes(fl_str_of(target.text)),
                                                   FL_REPLACE_ANY, &(fl_outcome){0}, error);
}

static fl_shelved_mapping *open_mapping(const fl_attached_file *file) {
    fl_shelved_mapping *opened = calloc(1, sizeof *opened);
    if (opened) {
        *opened = (fl_shelved_mapping){.path = file->path, .id = file->id};
        if (fl_whereabouts_map(&file->where, file->path, NULL, &opened->contents,
                               &opened->problem)) {
            opened->mapping = fl_mapping_open(fl_bytes_as_str(opened->contents), &opened->problem);
        }
    }
    return opened;
}

static void close_mapping(void *shelved) {
    fl_shelved_mapping *opened = shelved;
    fl_mapping_close(opened->mapping);
    fl_file_unmap(&opened->contents);
    free(opened);
}

static fl_mapping_finding finding_of(const fl_shelved_mapping *opened) {
    return (fl_mapping_finding){.mapping = opened->mapping,
                                .path = opened->path,
                                .problem = opened->mapping ? NULL : opened->problem.message,
                                .is_malformed = !opened->mapping};
}

static void *open_to_lend(const char *path) {
    fl_shelved_mapping *opened = open_mapping(&(fl_attached_file){.path = path});
    if (opened) {
        opened->path = NULL;
    }
    return opened;
}

fl_mapping_finding fl_borrow_mapping(fl_loans *loans, const char *path) {
    static const fl_file_kind kind = {.open = open_to_lend, .close = close_mapping};
    bool is_malformed = false;
    const fl_shelved_mapping *opened = fl_borrow(loans, path, &kind, &is_malformed);
    return opened ? finding_of(opened) : (fl_mapping_finding){.is_malformed = is_malformed};
}

fl_mapping_finding fl_store_find_mapping(const char *store, fl_loans *loans, fl_uuid id) {
    fl_buffer path = {0};
    fl_buffer link = {0};
    fl_store_original_path(&path, store, id, FL_ORIGINAL_PROGUARD_LINK);
    if (fl_file_read(fl_buffer_cstring(&path), sizeof(fl_uuid_text), &link, NULL)) {
        fl_str text = fl_buffer_str(&link);
        fl_uuid_eat(&text, &id);
    }
    fl_store_original_path(&path, store, id, FL_ORIGINAL_PROGUARD);
    fl_mapping_finding finding = fl_borrow_mapping(loans, fl_buffer_cstring(&path));
    fl_buffer_free(&path);
    fl_buffer_free(&link);
    return finding;
}

static bool fill_shelf(fl_mapping_shelf *shelf, const fl_catalog *catalog) {
    bool ok = fl_vec_reserve(shelf, catalog->proguard_files.count);
    while (ok && shelf->count < catalog->proguard_files.count) {
        fl_shelved_mapping *opened = open_mapping(&catalog->proguard_files.items[shelf->count]);
        ok = opened && fl_vec_push(shelf, opened);
    }
    return ok;
}

static bool has_id(fl_shelved_mapping *opened, fl_uuid id) {
    if (opened->mapping && fl_uuid_eq(fl_id_of_r8_id(fl_mapping_r8_id(opened->mapping)), id)) {
        return true;
    }
    if (!fl_uuid_is_set(opened->id)) {
        fl_derive_mapping_id(fl_bytes_as_str(opened->contents), &opened->id, NULL);
    }
    return fl_uuid_eq(opened->id, id);
}

fl_mapping_finding fl_mapping_shelf_find(fl_mapping_shelf *shelf, const fl_catalog *catalog,
                                         fl_uuid id) {
    fill_shelf(shelf, catalog);
    for (size_t i = 0; i < shelf->count; i++) {
        if (has_id(shelf->items[i], id)) {
            return finding_of(shelf->items[i]);
        }
    }
    return (fl_mapping_finding){0};
}

fl_mapping_finding fl_mapping_shelf_guess(fl_mapping_shelf *shelf, const fl_catalog *catalog,
                                          size_t given_count) {
    if ((given_count ? given_count : catalog->proguard_files.count) > 1) {
        return (fl_mapping_finding){.problem = "several were given; give only the right one"};
    }
    if (!fill_shelf(shelf, catalog) || !shelf->count) {
        return (fl_mapping_finding){0};
    }
    fl_mapping_finding finding = finding_of(shelf->items[0]);
    finding.is_guess = true;
    return finding;
}

void fl_mapping_shelf_free(fl_mapping_shelf *shelf) {
    for (size_t i = 0; i < shelf->count; i++) {
        close_mapping(shelf->items[i]);
    }
    fl_vec_free(shelf);
}
