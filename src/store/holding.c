#include "store/holding.h"

#include "base/file.h"
#include "base/json_writer.h"
#include "index/debug_id.h"
#include "io/json_values.h"

#include <stdio.h>
#include <sys/stat.h>

static void read_index(fl_holding *holding, const char *path) {
    fl_debug_file file = {.is_index = true};
    const fl_identity *identity = &file.index.identity;
    if (fl_file_map(path, &file.mapping, NULL) && fl_index_open(file.mapping, &file.index, NULL) &&
        fl_uuid_eq(identity->id, holding->id)) {
        holding->age = identity->age;
        holding->arch = identity->arch;
        snprintf(holding->name, sizeof holding->name, "%.*s", FL_STR_ARG(identity->name));
        holding->quality = fl_quality_of_index(&file);
        holding->has_any_file = true;
    }
    fl_debug_file_close(&file);
}

fl_holding fl_store_holding(const char *store, fl_uuid id) {
    fl_holding holding = {.id = id};
    fl_buffer path = {0};
    fl_store_index_path(&path, store, id);
    read_index(&holding, fl_buffer_cstring(&path));
    for (fl_original_kind kind = 0; kind < FL_ORIGINAL_KIND_COUNT; kind++) {
        struct stat status;
        fl_store_original_path(&path, store, id, kind);
        if (stat(fl_buffer_cstring(&path), &status) == 0) {
            holding.original_sizes[kind] = (uint64_t)status.st_size;
            holding.has_any_file = true;
        }
    }
    fl_buffer_free(&path);
    return holding;
}

bool fl_holding_covers(const fl_holding *holding, fl_contents contents) {
    bool has_image = holding->quality.contents != FL_HOLDS_NOTHING ||
                     holding->original_sizes[FL_ORIGINAL_EXECUTABLE] ||
                     holding->original_sizes[FL_ORIGINAL_BREAKPAD] ||
                     holding->original_sizes[FL_ORIGINAL_DEBUG_INFO];
    return has_image && holding->quality.contents >= contents;
}

void fl_put_holding_json(fl_buffer *out, const fl_holding *holding) {
    fl_json_open(out, NULL, '{');
    fl_json_put_word(out, "debug_id",
                     fl_debug_id_format(holding->id, holding->age, FL_UUID_DASHED).text);
    fl_json_put_word(out, "arch", fl_arch_traits_of(holding->arch)->apple_name);
    fl_json_put_text(out, "name", fl_str_of(holding->name));
    fl_json_put_word(out, "holds", fl_contents_word(holding->quality.contents));
    fl_json_open(out, "files", '{');
    for (fl_original_kind kind = 0; kind < FL_ORIGINAL_KIND_COUNT; kind++) {
        if (holding->original_sizes[kind]) {
            fl_json_put_number(out, fl_original_name(kind), holding->original_sizes[kind]);
        }
    }
    fl_json_close(out, '}');
    fl_json_close(out, '}');
}

fl_holding fl_holding_from_json(fl_json item) {
    fl_holding holding = {.arch = fl_arch_from_name(fl_json_text_at(item, "arch")),
                          .quality.contents =
                              fl_contents_from_word(fl_json_text_at(item, "holds"))};
    fl_str id = fl_json_text_at(item, "debug_id");
    fl_str name = fl_json_text_at(item, "name");
    holding.has_any_file = fl_uuid_eat(&id, &holding.id);
    holding.age = fl_eat_age(&id);
    snprintf(holding.name, sizeof holding.name, "%.*s", FL_STR_ARG(name));
    for (fl_original_kind kind = 0; kind < FL_ORIGINAL_KIND_COUNT; kind++) {
        holding.original_sizes[kind] =
            fl_json_number_at(fl_json_get(item, "files"), fl_original_name(kind));
    }
    return holding;
}
