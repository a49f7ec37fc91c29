#include "store/source_bundle_writer.h"

#include "base/file.h"
#include "base/json_writer.h"
#include "index/debug_id.h"
#include "indexer/unit_source.h"
#include "io/digest.h"
#include "io/zip_writer.h"
#include "store/source_bundle.h"

typedef struct {
    fl_zip_writer zip;
    fl_buffer manifest, path, name;
    fl_map seen_paths;
} bundler;

/* No name leads out of the folder that the bundle is unzipped in. */
static fl_str member_name(bundler *b, fl_str path) {
    b->name.len = 0;
    fl_put(&b->name, "files");
    while (path.len) {
        fl_str part = fl_str_next_part(&path, '/');
        if (part.len) {
            fl_put_char(&b->name, '/');
            fl_put_str(&b->name, fl_str_is(part, "..") ? FL_STR("__") : part);
        }
    }
    return fl_buffer_str(&b->name);
}

static void add_text(bundler *b, fl_str path, fl_str text) {
    fl_str name = member_name(b, path);
    fl_zip_writer_add(&b->zip, name, text);
    fl_put_json_string(&b->manifest, name);
    fl_put(&b->manifest, ":{");
    fl_json_put_word(&b->manifest, "type", "source");
    fl_json_put_text(&b->manifest, "path", path);
    fl_json_close(&b->manifest, '}');
}

static void add_file(bundler *b, fl_str path) {
    uint64_t key = fl_str_hash(path);
    if (!path.len || fl_map_get(&b->seen_paths, key)) {
        return;
    }
    b->manifest.failed |= !fl_map_put(&b->seen_paths, key, 1);
    b->path.len = 0;
    fl_put_str(&b->path, path);
    fl_bytes text;
    if (fl_file_map(fl_buffer_cstring(&b->path), &text, NULL) && text.len &&
        text.len <= FL_MAX_SOURCE_FILE_SIZE && !memchr(text.ptr, 0, text.len)) {
        add_text(b, path, fl_bytes_as_str(text));
    }
    fl_file_unmap(&text);
}

static void add_files_of_rows(bundler *b, const fl_unit_info *unit, const fl_line_rows *rows) {
    for (size_t i = 0; i < rows->count; i++) {
        if (!i || rows->items[i].file != rows->items[i - 1].file) {
            add_file(b, unit->strings.items[rows->items[i].file]);
        }
    }
}

static bool add_files(bundler *b, const fl_plan *plan) {
    fl_unit_source source = {0};
    fl_unit_info unit = {0};
    fl_arena arena = {0};
    bool ok = true;
    for (size_t shard = 0; shard < plan->shards.count; shard++) {
        ok = fl_unit_source_decode(&source, plan, shard, FL_DECODE_LINES, &arena, &unit);
        if (!ok) {
            break;
        }
        add_files_of_rows(b, &unit, &unit.rows);
        add_files_of_rows(b, &unit, &unit.twin_rows);
        for (size_t i = 0; i < unit.scopes.count; i++) {
            add_file(b, unit.strings.items[unit.scopes.items[i].call_file]);
        }
    }
    fl_unit_source_free(&source);
    fl_unit_info_free(&unit);
    fl_arena_free(&arena);
    return ok;
}

static void put_identity(fl_buffer *out, const fl_identity *identity) {
    fl_buffer code_id = {0};
    fl_put_hex_bytes(&code_id, fl_code_id_of(identity));
    fl_json_put_word(out, "arch", fl_arch_traits_of(identity->arch)->name);
    fl_json_put_text(out, "code_id", fl_buffer_str(&code_id));
    fl_json_put_word(out, "debug_id",
                     fl_debug_id_format(identity->id, identity->age, FL_UUID_DASHED).text);
    fl_json_put_text(out, "object_name", identity->name);
    fl_buffer_free(&code_id);
}

bool fl_source_bundle_make(const fl_plan *plan, fl_buffer *bundle, fl_error *error) {
    bundler b = {0};
    fl_put_source_bundle_header(&b.zip.archive);
    fl_json_open(&b.manifest, NULL, '{');
    put_identity(&b.manifest, &plan->identity);
    fl_json_open(&b.manifest, "files", '{');
    bool has_all = add_files(&b, plan);
    fl_json_close(&b.manifest, '}');
    fl_json_close(&b.manifest, '}');
    fl_json_end_line(&b.manifest);

    bool is_empty = !b.zip.count;
    fl_zip_writer_add(&b.zip, FL_STR(FL_SOURCE_BUNDLE_MANIFEST), fl_buffer_str(&b.manifest));
    b.zip.archive.failed |= !has_all || b.manifest.failed || b.path.failed || b.name.failed;
    bool ok = fl_zip_writer_finish(&b.zip, error);
    *bundle = b.zip.archive;
    bundle->len = is_empty ? 0 : bundle->len;
    fl_buffer_free(&b.manifest);
    fl_buffer_free(&b.path);
    fl_buffer_free(&b.name);
    fl_map_free(&b.seen_paths);
    return ok;
}
