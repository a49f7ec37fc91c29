#include "store/scripts/script.h"

#include "base/file.h"
#include "remap/sourcemap/links.h"
#include "store/scripts/url.h"

static bool contradict(fl_str a, fl_str b) {
    return a.len && b.len && !fl_str_eq(a, b);
}

size_t fl_script_fit(const fl_script_label *wanted, const fl_script_label *offered) {
    if (fl_uuid_is_set(wanted->id) && fl_uuid_is_set(offered->id)) {
        return fl_uuid_eq(wanted->id, offered->id) ? SIZE_MAX : 0;
    }
    if (contradict(wanted->release, offered->release) || contradict(wanted->dist, offered->dist)) {
        return 0;
    }
    bool is_of_release = wanted->release.len && offered->release.len;
    size_t fit = fl_url_fit(wanted->url, offered->url, is_of_release);
    return fit ? (size_t)is_of_release << 30 | fit << 1 | fl_str_eq(wanted->dist, offered->dist)
               : 0;
}

fl_script_match fl_script_match_of(const fl_script_label *wanted, const fl_script_label *found) {
    if (fl_uuid_is_set(wanted->id) && fl_uuid_eq(wanted->id, found->id)) {
        return FL_BY_DEBUG_ID;
    }
    return wanted->release.len && found->release.len ? FL_BY_RELEASE : FL_BY_FILE_NAME;
}

static bool fail_in_artifact(fl_error *error, const fl_artifact *artifact) {
    if (artifact->member.name.len) {
        fl_error_add_subject(error, artifact->url.ptr);
    }
    return fl_fail_in(error, artifact->file.path);
}

static bool check_size(uint64_t size, fl_error *error) {
    return size <= FL_MAX_SOURCEMAP_SIZE ||
           fl_fail(error, "larger than the limit of %d MiB", FL_MAX_SOURCEMAP_SIZE >> 20);
}

static bool unpack(const fl_zip_member *member, fl_buffer *text, fl_error *error) {
    bool ok = check_size(member->size, error) &&
              (fl_zip_member_is_plausible(member) || fl_fail(error, "damaged")) &&
              (fl_buffer_reserve(text, member->size) || fl_fail_memory(error)) &&
              (fl_zip_member_unpack(member, (uint8_t *)text->data + text->len) ||
               fl_fail(error, "damaged"));
    text->len += ok ? member->size : 0;
    return ok;
}

static bool copy(const fl_attached_file *file, fl_zip_bookmark *bookmark, fl_buffer *text,
                 fl_error *error) {
    fl_bytes mapping = {0};
    bool ok = fl_whereabouts_map(&file->where, file->path, bookmark, &mapping, error) &&
              check_size(mapping.len, error);
    if (ok) {
        fl_put_str(text, fl_bytes_as_str(mapping));
    }
    fl_file_unmap(&mapping);
    return ok && (!text->failed || fl_fail_memory(error));
}

bool fl_artifact_read(const fl_artifact *artifact, fl_zip_bookmark *bookmark, fl_buffer *text,
                      fl_error *error) {
    return (artifact->member.name.len ? unpack(&artifact->member, text, error)
                                      : copy(&artifact->file, bookmark, text, error)) ||
           fail_in_artifact(error, artifact);
}

bool fl_script_read(const fl_script *script, fl_buffer *code, fl_buffer *map, fl_error *error) {
    if (script->code && !fl_artifact_read(script->code, NULL, code, error)) {
        return false;
    }
    if (script->map_file) {
        return fl_artifact_read(script->map_file, NULL, map, error);
    }
    return fl_put_inline_sourcemap(map, fl_script_map_url(fl_buffer_str(code))) ||
           fl_fail(error, "%s: the source map in it is not valid base64", script->label.url.ptr);
}

fl_sourcemap *fl_script_parse(const fl_script *script, fl_str code, fl_str map, fl_error *error) {
    fl_sourcemap *parsed = fl_sourcemap_open(map, code, error);
    if (!parsed) {
        fail_in_artifact(error, fl_script_map_holder(script));
    }
    return parsed;
}

void fl_script_open(fl_script *script, fl_arena *arena) {
    if (script->map || script->problem) {
        return;
    }
    fl_buffer map = {0};
    fl_error error;
    if (fl_script_read(script, &script->text, &map, &error)) {
        script->map =
            fl_script_parse(script, fl_buffer_str(&script->text), fl_buffer_str(&map), &error);
    }
    if (!script->map) {
        const char *problem = fl_arena_str(arena, fl_str_of(error.message)).ptr;
        script->problem = problem ? problem : "out of memory";
    }
    fl_buffer_free(&map);
}

void fl_script_close(fl_script *script) {
    if (script->map) {
        fl_sourcemap_close(script->map);
    }
    fl_buffer_free(&script->text);
}
