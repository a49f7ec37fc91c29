#include "store/remote/artifact_lookup.h"

#include "io/http_client.h"
#include "io/json_values.h"
#include "store/remote/location.h"
#include "store/remote/origins.h"
#include "store/remote/script_pair.h"
#include "store/scripts/bundle.h"
#include "store/scripts/url.h"

#include <time.h>

enum { MAX_BUNDLES = 20, FRESH_SECONDS = 3600 };

static void put_parameter(fl_buffer *url, const char *key, fl_str value) {
    if (value.len) {
        fl_printf(url, "&%s=", key);
        fl_put_url_encoded(url, value, "");
    }
}

/* Sentry matches any part of a URL, and a script's map shares all but the suffixes. */
static fl_str stem_of(fl_str url) {
    fl_str path = fl_url_path(url);
    fl_str name = fl_url_file_name(url);
    return fl_str_drop_last(path, name.len - fl_min(fl_str_find_char(name, '.'), name.len));
}

static void put_lookup_url(fl_buffer *url, const fl_source *source, const fl_script_label *label) {
    fl_uuid_text id = fl_uuid_format(label->id, FL_UUID_DASHED);
    if (!label->release.len) {
        fl_put_sentry_url(url, source, "debug_id", fl_str_of(id.text));
        return;
    }
    fl_put_sentry_url(url, source, "release", label->release);
    put_parameter(url, "url", stem_of(label->url));
    put_parameter(url, "dist", label->dist);
    put_parameter(url, "debug_id", fl_str_of(fl_uuid_is_set(label->id) ? id.text : ""));
}

static bool get(const fl_script_search *search, fl_want want, const char *url,
                fl_cached_file *file) {
    fl_file_request request = {want, .address = url, .location = url, .scope = search->goal->scope};
    return fl_cached_file_get(search->channel, &request, file);
}

/* NULL when there is no listing. */
static fl_json_document *list(const fl_script_search *search, const fl_script_label *label,
                              fl_json *entries, bool *is_known) {
    fl_buffer url = {0};
    fl_cached_file listing;
    put_lookup_url(&url, search->channel->source, label);
    *is_known = get(search, FL_WANT_LISTING, fl_buffer_cstring(&url), &listing);
    *entries = (fl_json){{0}};
    fl_json_document *document = fl_json_parse(fl_buffer_str(&listing.text).ptr, listing.text.len,
                                               entries, &(const char *){NULL});
    fl_buffer_free(&listing.text);
    fl_buffer_free(&url);
    return document;
}

/* The source's token goes to no address but its own. */
static bool is_own(const fl_source *source, fl_json entry, const char *type) {
    fl_str url = fl_json_text_at(entry, "url");
    fl_str root = fl_str_of(source->root);
    root = fl_str_next_part(&root, '?');
    fl_str rest = fl_str_drop(url, root.len);
    return fl_str_is(fl_json_text_at(entry, "type"), type) &&
           fl_str_eq(fl_str_take(url, root.len), root) &&
           (fl_str_ends(root, "/") || fl_str_starts(rest, "/") || fl_str_starts(rest, "?"));
}

static fl_str location_of(const fl_script_search *search, fl_json entry) {
    fl_str id = fl_json_text_at(entry, "id");
    return fl_arena_printf(&search->findings->arena, FL_SENTRY_FILES "%.*s", FL_STR_ARG(id));
}

static bool search_bundles(const fl_script_search *search) {
    fl_json entries;
    bool is_known = false;
    fl_json_document *document = list(search, &search->label, &entries, &is_known);
    size_t count = 0;
    FL_JSON_EACH (entry, entries) {
        fl_cached_file bundle;
        if (is_known && !search->findings->path &&
            is_own(search->channel->source, entry.value, "bundle") && count++ < MAX_BUNDLES) {
            is_known = get(search, FL_WANT_FILE, fl_json_text_at(entry.value, "url").ptr, &bundle);
            if (is_known && bundle.status == FL_DOWNLOAD_OK &&
                fl_artifact_bundle_holds(bundle.path.text, &search->label)) {
                fl_add_script_candidate(search->findings, location_of(search, entry.value),
                                        FL_DOWNLOAD_OK,
                                        fl_json_text_at(entry.value, "resolved_with"));
                fl_choose_script_bundle(search->findings, bundle.path.text);
            }
        }
    }
    fl_json_destroy(document);
    return is_known;
}

static fl_json release_file_at(const fl_source *source, fl_json entries, fl_str url) {
    fl_json best = {{0}};
    size_t best_fit = 0;
    FL_JSON_EACH (entry, entries) {
        fl_str path = fl_json_text_at(entry.value, "abs_path");
        size_t fit = fl_url_fit(url, path, true);
        if (fit > best_fit && fl_str_eq(fl_url_path(url), fl_url_path(path)) &&
            is_own(source, entry.value, "file")) {
            best = entry.value;
            best_fit = fit;
        }
    }
    return best;
}

static bool get_release_file(const fl_script_search *search, fl_str url, fl_script_part *part) {
    fl_script_label label = search->label;
    label.url = url;
    fl_json entries;
    bool is_known = false;
    fl_json_document *document = list(search, &label, &entries, &is_known);
    fl_json entry = release_file_at(search->channel->source, entries, url);
    part->file.status = FL_DOWNLOAD_NOT_FOUND;
    part->location = location_of(search, entry);
    if (fl_json_exists(entry)) {
        part->link = fl_arena_str(&search->findings->arena, fl_artifact_map_link(entry));
        is_known = get(search, FL_WANT_FILE, fl_json_text_at(entry, "url").ptr, &part->file);
    }
    fl_json_destroy(document);
    return is_known;
}

static bool get_from_web(const fl_script_search *search, fl_str url, fl_script_part *part) {
    part->location = fl_arena_str(&search->findings->arena, url);
    if (!part->location.ptr ||
        !fl_origins_allow(fl_str_of(search->channel->source->origins), url)) {
        part->file.status = FL_DOWNLOAD_NO_PERMISSION;
        fl_error_set(&part->file.details, FL_FOREIGN_ORIGIN);
        return true;
    }
    /* What a site serves at a URL changes, so each hour has a cache entry of its own. */
    fl_buffer location = {0};
    fl_printf(&location, "%s#%lld", part->location.ptr, (long long)time(NULL) / FRESH_SECONDS);
    fl_file_request request = {FL_WANT_FILE, .address = part->location.ptr,
                               .location = fl_buffer_cstring(&location),
                               .scope = search->goal->scope};
    bool is_known = !location.failed && fl_cached_file_get(search->channel, &request, &part->file);
    fl_buffer_free(&location);
    return is_known;
}

bool fl_search_artifacts(const fl_channel *channel, const fl_search_goal *goal,
                         fl_findings *findings) {
    const fl_remote_image *image = &goal->image;
    fl_script_search search = {channel,
                               goal,
                               findings,
                               {.id = image->id,
                                .url = image->code_file,
                                .release = image->debug_file,
                                .dist = image->code_id}};
    if (channel->source->origins) {
        return fl_search_script_pair(&search, get_from_web, "scraping");
    }
    return channel->source->type != FL_SOURCE_SENTRY ||
           (search_bundles(&search) &&
            (findings->path || !search.label.release.len ||
             fl_search_script_pair(&search, get_release_file, FL_BY_RELEASE_FILE)));
}
