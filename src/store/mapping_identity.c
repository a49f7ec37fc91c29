#include "store/mapping_identity.h"

#include "base/file.h"
#include "base/path.h"
#include "io/digest.h"
#include "remap/proguard/mapping.h"

static fl_uuid id_in_name(const char *path) {
    fl_str name = fl_path_basename(fl_str_of(path));
    fl_uuid id;
    return fl_uuid_eat(&name, &id) && fl_str_iis(name, ".txt") ? id : (fl_uuid){{0}};
}

bool fl_is_called_mapping(const char *path) {
    fl_str name = fl_path_basename(fl_str_of(path));
    return fl_str_iis(name, "mapping.txt") || fl_str_iis(name, "proguard.map") ||
           fl_uuid_is_set(id_in_name(path));
}

static bool holds_mapping(const char *path) {
    fl_bytes contents = {0};
    bool holds = fl_file_map(path, &contents, NULL) && fl_is_mapping(fl_bytes_as_str(contents));
    fl_file_unmap(&contents);
    return holds;
}

bool fl_scan_mapping(fl_scan_state *s, const char *path, fl_whereabouts where) {
    bool is_called = fl_is_called_mapping(path);
    bool may_be = is_called || s->is_file_named || fl_str_iends(fl_str_of(path), ".txt");
    /* One that is named, and called a mapping, gets a message of its own if it is none. */
    if (!(is_called && (where.zip_member || s->is_file_named)) &&
        !(may_be && holds_mapping(path))) {
        return false;
    }
    fl_attached_file file = {FL_ORIGINAL_PROGUARD, id_in_name(path),
                             fl_arena_str(&s->catalog->arena, fl_str_of(path)).ptr, where};
    s->out_of_memory |= !file.path || !fl_vec_push(&s->catalog->proguard_files, file);
    s->found_companion = true;
    return true;
}

/* A UUID of version 5, in the namespace of the DNS name guardsquare.com. */
bool fl_derive_mapping_id(fl_str contents, fl_uuid *id, fl_error *error) {
    fl_hasher hasher = {0};
    if (!fl_hasher_start(&hasher, FL_SHA1, error)) {
        return false;
    }
    fl_hasher_add(&hasher,
                  FL_STR("\x4f\x44\xf3\x0f\x24\xbe\x53\xd0\xba\xb6\xf4\x7c\x71\x20\xad\x6c"));
    fl_hasher_add(&hasher, contents);
    fl_digest digest = fl_hasher_finish(&hasher);
    fl_decode_hex(fl_str_of(digest.text), id->bytes, sizeof id->bytes);
    id->bytes[6] = (id->bytes[6] & 0x0f) | 0x50;
    id->bytes[8] = (id->bytes[8] & 0x3f) | 0x80;
    return true;
}

bool fl_identify_mapping(fl_str contents, fl_uuid *id, fl_error *error) {
    fl_mapping *mapping = fl_mapping_open(contents, error);
    bool ok = mapping && (fl_uuid_is_set(*id) || fl_derive_mapping_id(contents, id, error));
    fl_mapping_close(mapping);
    return ok;
}
