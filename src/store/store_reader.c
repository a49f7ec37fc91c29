#include "store/store_reader.h"

#include "index/debug_id.h"
#include "store/layout.h"
#include "store/mappings.h"
#include "store/scripts/stored.h"
#include "store/unwind_file.h"

#include <unistd.h>

static fl_symbols *index_of(fl_store_reader *reader, fl_uuid id, bool *is_malformed) {
    fl_store_index_path(&reader->path, reader->store, id);
    fl_symbols *symbols =
        fl_borrow_index(&reader->loans, fl_buffer_cstring(&reader->path), is_malformed);
    bool is_misplaced = symbols && !fl_uuid_eq(symbols->identity.id, id);
    *is_malformed |= is_misplaced;
    return is_misplaced ? NULL : symbols;
}

static fl_source_bundle *bundle_of(fl_store_reader *reader, fl_uuid id) {
    fl_store_original_path(&reader->path, reader->store, id, FL_ORIGINAL_SOURCE_BUNDLE);
    return fl_borrow_bundle(&reader->loans, fl_buffer_cstring(&reader->path));
}

/* Most images are the system's, which one look settles. */
static bool has_folder(fl_store_reader *reader, fl_uuid id) {
    if (!fl_uuid_is_set(id) || (reader->absent && fl_map_get(reader->absent, fl_uuid_hash(id)))) {
        return false;
    }
    fl_store_id_folder(&reader->path, reader->store, (fl_bytes){id.bytes, sizeof id.bytes});
    bool is_there = access(fl_buffer_cstring(&reader->path), F_OK) == 0;
    if (!is_there && reader->absent) {
        (void)fl_map_put(reader->absent, fl_uuid_hash(id), 1);
    }
    return is_there;
}

static fl_finding find(fl_provider *self, const fl_image_query *query,
                       const fl_remote_image *remote) {
    (void)remote;
    fl_store_reader *reader = (fl_store_reader *)self;
    fl_finding finding = {0};
    if (has_folder(reader, query->id)) {
        fl_symbols *symbols = index_of(reader, query->id, &finding.is_malformed);
        finding.symbols =
            symbols && fl_ages_agree(symbols->identity.age, query->age) ? symbols : NULL;
        finding.bundle = bundle_of(reader, query->id);
    }
    return finding;
}

static fl_unwind_finding find_unwind(fl_provider *self, const fl_image_query *query,
                                     const fl_remote_image *remote) {
    (void)remote;
    fl_store_reader *reader = (fl_store_reader *)self;
    fl_unwind_finding finding = {0};
    /* The index tells the age of the rest. */
    const fl_symbols *index = query->age ? index_of(reader, query->id, &(bool){false}) : NULL;
    if (index && !fl_ages_agree(index->identity.age, query->age)) {
        return finding;
    }
    fl_store_unwind_path(&reader->path, reader->store, query->id);
    finding.tables = fl_borrow_unwind_file(&reader->loans, fl_buffer_cstring(&reader->path),
                                           &finding.is_malformed);
    return finding;
}

typedef struct {
    fl_store_reader *reader;
    fl_str name;
    fl_symbols **found;
    size_t count, capacity;
} name_search;

static void add_if_named(void *context, fl_uuid id) {
    name_search *search = context;
    bool is_malformed = false;
    fl_symbols *symbols =
        search->count < search->capacity ? index_of(search->reader, id, &is_malformed) : NULL;
    if (symbols && fl_str_eq(symbols->identity.name, search->name)) {
        search->found[search->count++] = symbols;
    }
}

static size_t find_named(fl_provider *self, fl_str name, fl_symbols **found, size_t capacity) {
    name_search search = {(fl_store_reader *)self, name, found, 0, capacity};
    fl_store_visit_named(search.reader->store, name, add_if_named, &search);
    return search.count;
}

static fl_script_finding find_script(fl_provider *self, const fl_script_query *query) {
    fl_store_reader *reader = (fl_store_reader *)self;
    fl_script_label label = query->label;
    label.project = reader->name_project ? reader->name_project(reader->context) : FL_NO_STR;
    return fl_store_find_script(reader->store, &reader->loans, &label);
}

static fl_mapping_finding find_mapping(fl_provider *self, fl_uuid id) {
    fl_store_reader *reader = (fl_store_reader *)self;
    return fl_store_find_mapping(reader->store, &reader->loans, id);
}

fl_store_reader fl_store_reader_of(const char *store, fl_open_files *files) {
    return (fl_store_reader){.provider = {.find = find,
                                          .find_unwind = find_unwind,
                                          .find_named = find_named,
                                          .find_script = find_script,
                                          .find_mapping = find_mapping},
                             .store = store,
                             .loans.set = files};
}

void fl_store_reader_free(fl_store_reader *reader) {
    fl_loans_return(&reader->loans);
    fl_buffer_free(&reader->path);
}
