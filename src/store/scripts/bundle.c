#include "store/scripts/bundle.h"

#include "base/file.h"
#include "base/json_writer.h"
#include "io/archive_reader.h"
#include "io/json_values.h"
#include "io/zip_writer.h"
#include "store/scripts/url.h"

static fl_str header_of(fl_json file, const char *name) {
    FL_JSON_EACH (header, fl_json_get(file, "headers")) {
        if (fl_str_iis(fl_json_key(&header), name)) {
            return fl_json_text(header.value);
        }
    }
    return FL_NO_STR;
}

fl_str fl_artifact_map_link(fl_json file) {
    return fl_str_or(header_of(file, "sourcemap"), header_of(file, "x-sourcemap"));
}

static uint64_t add_file(fl_script_shelf *shelf, const fl_attached_file *bundle,
                         const fl_zip_member *member, fl_json file) {
    fl_str type = fl_json_text_at(file, "type");
    fl_artifact artifact = {.file.path = bundle->path,
                            .url = fl_json_text_at(file, "url"),
                            .link = fl_artifact_map_link(file),
                            .is_map = fl_str_is(type, "source_map")};
    bool is_script = fl_str_is(type, "minified_source") || fl_str_is(type, "indexed_ram_bundle") ||
                     fl_str_ends(fl_url_path(artifact.url), "js");
    if (!member || !member->name.len || !artifact.url.len || !(artifact.is_map || is_script)) {
        return 0;
    }
    fl_str id = header_of(file, "debug-id");
    fl_uuid_eat(&id, &artifact.file.id);
    artifact.link = fl_str_starts(artifact.link, "data:") ? FL_NO_STR : artifact.link;
    artifact.member = *member;
    fl_script_shelf_add(shelf, artifact);
    return (uint64_t)member->size + 1;
}

uint64_t fl_script_shelf_add_bundle(fl_script_shelf *shelf, const fl_attached_file *file) {
    fl_bytes mapping = {0};
    fl_bundle_contents contents = {0};
    uint64_t size = 0;
    /* The bundle of an image's sources has a name for that, and may have URLs too. */
    if (fl_whereabouts_map(&file->where, file->path, NULL, &mapping, NULL) &&
        fl_bundle_contents_read(&contents, mapping, NULL) &&
        !fl_json_text_at(contents.manifest, "object_name").len) {
        FL_JSON_EACH (entry, fl_json_get(contents.manifest, "files")) {
            size += add_file(shelf, file, fl_bundle_member(&contents, fl_json_key(&entry)),
                             entry.value);
            /* Pairing unpacks them, and any number of entries may share the same bytes. */
            if (size > fl_archive_size_limit(mapping.len)) {
                break;
            }
        }
        fl_script_label build = {.release = fl_json_text_at(contents.manifest, "release"),
                                 .dist = fl_json_text_at(contents.manifest, "dist"),
                                 .project = fl_json_text_at(contents.manifest, "project")};
        fl_script_shelf_pair(shelf, build);
    }
    fl_bundle_contents_free(&contents);
    if (!size) {
        fl_file_unmap(&mapping);
    } else if (!fl_vec_push(&shelf->mappings, mapping)) {
        shelf->out_of_memory = true;
    }
    return size;
}

static void open_entry(fl_buffer *out, const char *name, const char *type, fl_str url, fl_uuid id) {
    fl_json_open(out, name, '{');
    fl_json_put_word(out, "type", type);
    fl_json_put_text(out, "url", url);
    fl_json_open(out, "headers", '{');
    if (fl_uuid_is_set(id)) {
        fl_json_put_word(out, "debug-id", fl_uuid_format(id, FL_UUID_DASHED).text);
    }
}

#define CODE_MEMBER "files/script"
#define MAP_MEMBER "files/map"

static void put_manifest(fl_buffer *out, const fl_script_label *label, fl_str link) {
    fl_buffer map_url = {0};
    fl_str url = label->url;
    if (link.len) {
        fl_put_joined_url(&map_url, url, link);
    } else {
        fl_put_str(&map_url, fl_str_next_part(&url, '?'));
        fl_put(&map_url, ".map");
    }
    fl_json_open(out, NULL, '{');
    fl_json_put_text(out, "release", label->release);
    fl_json_put_text(out, "dist", label->dist);
    fl_json_open(out, "files", '{');
    open_entry(out, CODE_MEMBER, "minified_source", label->url, label->id);
    fl_json_put_text(out, "sourcemap", fl_str_or(link, fl_url_file_name(fl_buffer_str(&map_url))));
    fl_json_close(out, '}');
    fl_json_close(out, '}');
    open_entry(out, MAP_MEMBER, "source_map", fl_buffer_str(&map_url), label->id);
    for (int depth = 0; depth < 4; depth++) {
        fl_json_close(out, '}');
    }
    fl_json_end_line(out);
    out->failed |= map_url.failed;
    fl_buffer_free(&map_url);
}

bool fl_make_artifact_bundle(const fl_script_label *label, fl_str link, fl_str code, fl_str map,
                             fl_buffer *bundle, fl_error *error) {
    fl_zip_writer zip = {0};
    fl_buffer manifest = {0};
    put_manifest(&manifest, label, link);
    fl_put_source_bundle_header(&zip.archive);
    fl_zip_writer_add(&zip, FL_STR(CODE_MEMBER), code);
    fl_zip_writer_add(&zip, FL_STR(MAP_MEMBER), map);
    fl_zip_writer_add(&zip, FL_STR(FL_SOURCE_BUNDLE_MANIFEST), fl_buffer_str(&manifest));
    zip.archive.failed |= manifest.failed;
    bool ok = fl_zip_writer_finish(&zip, error);
    *bundle = zip.archive;
    fl_buffer_free(&manifest);
    return ok;
}

bool fl_artifact_bundle_holds(const char *path, const fl_script_label *wanted) {
    fl_script_shelf shelf = {0};
    fl_script_shelf_add_bundle(&shelf, &(fl_attached_file){.path = path});
    bool holds = fl_script_shelf_best(&shelf, wanted, &(const fl_script *){NULL});
    fl_script_shelf_free(&shelf);
    return holds;
}

typedef struct {
    pthread_mutex_t lock;
    fl_script_shelf shelf;
} shared_bundle;

static void *open_shared(const char *path) {
    shared_bundle *bundle = calloc(1, sizeof *bundle);
    if (bundle) {
        pthread_mutex_init(&bundle->lock, NULL);
        fl_script_shelf_add_bundle(&bundle->shelf, &(fl_attached_file){.path = path});
    }
    return bundle;
}

static void close_shared(void *opened) {
    shared_bundle *bundle = opened;
    fl_script_shelf_free(&bundle->shelf);
    pthread_mutex_destroy(&bundle->lock);
    free(bundle);
}

static size_t weigh_shared(const void *opened) {
    const fl_script_shelf *shelf = &((const shared_bundle *)opened)->shelf;
    size_t size = 0;
    for (size_t i = 0; i < shelf->scripts.count; i++) {
        const fl_script *script = shelf->scripts.items[i];
        size += script->text.capacity + (script->map ? fl_sourcemap_memory(script->map) : 0);
    }
    return size;
}

const fl_script *fl_borrow_script(fl_loans *loans, const char *path,
                                  const fl_script_label *wanted) {
    static const fl_file_kind kind = {open_shared, close_shared, weigh_shared};
    shared_bundle *bundle = fl_borrow(loans, path, &kind, &(bool){false});
    if (!bundle || !bundle->shelf.scripts.count) {
        return NULL;
    }
    pthread_mutex_lock(&bundle->lock);
    fl_script *script =
        wanted ? fl_script_shelf_best(&bundle->shelf, wanted, &(const fl_script *){NULL})
               : bundle->shelf.scripts.items[0];
    if (script) {
        fl_script_open(script, &bundle->shelf.arena);
    }
    pthread_mutex_unlock(&bundle->lock);
    return script;
}
