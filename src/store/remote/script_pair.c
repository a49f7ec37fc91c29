#include "store/remote/script_pair.h"

#include "base/file.h"
#include "index/format.h"
#include "remap/sourcemap/links.h"
#include "store/scripts/bundle.h"
#include "store/scripts/url.h"

/* The bundle is made in memory. */
enum { MAX_PART_SIZE = 256 << 20 };

typedef struct {
    fl_bytes code, map;
    fl_str link;
    fl_buffer recipe; /* all that the bundle depends on */
} pair;

void fl_add_script_candidate(fl_findings *findings, fl_str location, fl_download_status status,
                             fl_str details) {
    fl_candidate candidate = {.location = fl_arena_str(&findings->arena, location).ptr,
                              .download = status,
                              .details = fl_arena_str(&findings->arena, details).ptr,
                              .features = status == FL_DOWNLOAD_OK ? FL_HAS_DEBUG_INFO : 0};
    if (!candidate.location || !candidate.details ||
        !fl_vec_push(&findings->candidates, candidate)) {
        findings->trouble = FL_FETCH_FAILED;
    }
}

void fl_choose_script_bundle(fl_findings *findings, const char *path) {
    if (findings->trouble != FL_FETCH_FAILED) {
        findings->best = findings->candidates.count - 1;
        findings->path = fl_arena_str(&findings->arena, fl_str_of(path)).ptr;
    }
}

static bool take_part(const fl_script_search *search, fl_script_part *part, const char *method,
                      fl_bytes *contents, fl_buffer *recipe) {
    fl_cached_file *file = &part->file;
    if (file->status == FL_DOWNLOAD_OK &&
        !(fl_file_map(file->path.text, contents, NULL) && contents->len <= MAX_PART_SIZE)) {
        file->status = FL_DOWNLOAD_MALFORMED;
        fl_error_set(&file->details, "unreadable, or larger than the limit of %d MiB",
                     MAX_PART_SIZE >> 20);
    }
    bool ok = file->status == FL_DOWNLOAD_OK;
    fl_add_script_candidate(search->findings, part->location, file->status,
                            fl_str_of(ok ? method : file->details.message));
    fl_printf(recipe, "%s\n", file->path.text);
    return ok;
}

static bool write_bundle(const fl_script_search *search, const pair *p, const fl_digest *key) {
    fl_fetch_context *context = search->channel->context;
    fl_cache_claim claim;
    if (!fl_cache_claim_key(&claim, &context->settings.cache, key, NULL)) {
        return false;
    }
    fl_buffer held_map = {0};
    fl_buffer bundle = {0};
    bool holds_map = fl_put_inline_sourcemap(&held_map, p->link);
    bool ok = fl_make_artifact_bundle(
                  &(fl_script_label){.url = search->label.url}, holds_map ? FL_NO_STR : p->link,
                  fl_bytes_as_str(p->code),
                  holds_map ? fl_buffer_str(&held_map) : fl_bytes_as_str(p->map), &bundle, NULL) &&
              fl_cache_write(&claim, FL_CACHE_DOWNLOADS, key, fl_buffer_str(&bundle), NULL);
    context->added_size += claim.added_size;
    fl_cache_release(&claim);
    fl_buffer_free(&held_map);
    fl_buffer_free(&bundle);
    return ok;
}

static bool choose_bundle(const fl_script_search *search, pair *p) {
    const fl_cache_settings *cache = &search->channel->context->settings.cache;
    fl_digest key;
    fl_put_str(&p->recipe, search->label.url);
    if (p->recipe.failed || !fl_digest_of(FL_SHA256, fl_buffer_str(&p->recipe), &key, NULL)) {
        return true;
    }
    bool is_made = fl_cache_has(cache, FL_CACHE_DOWNLOADS, &key);
    if (is_made || (search->channel->state && write_bundle(search, p, &key))) {
        fl_cache_path path = fl_cache_path_of(cache, FL_CACHE_DOWNLOADS, key.text);
        fl_choose_script_bundle(search->findings, path.text);
    }
    return is_made || search->channel->state;
}

static bool follow_link(const fl_script_search *search, fl_script_part_getter *get,
                        const char *method, pair *p) {
    if (fl_str_starts(p->link, "data:")) {
        return choose_bundle(search, p);
    }
    fl_buffer url = {0};
    fl_script_part map = {0};
    fl_put_joined_url(&url, search->label.url, p->link);
    bool is_known = get(search, fl_buffer_str(&url), &map);
    fl_buffer_free(&url);
    return is_known &&
           (!take_part(search, &map, method, &p->map, &p->recipe) || choose_bundle(search, p));
}

bool fl_search_script_pair(const fl_script_search *search, fl_script_part_getter *get,
                           const char *method) {
    pair p = {0};
    fl_script_part code = {0};
    bool is_known = get(search, search->label.url, &code);
    if (is_known && take_part(search, &code, method, &p.code, &p.recipe)) {
        p.link = fl_str_or(code.link, fl_script_map_url(fl_bytes_as_str(p.code)));
        is_known = !p.link.len || follow_link(search, get, method, &p);
    }
    fl_file_unmap(&p.code);
    fl_file_unmap(&p.map);
    fl_buffer_free(&p.recipe);
    return is_known;
}
