#include "store/remote/artifact_lookup.h"

#include "index/format.h"
#include "io/http_client.h"
#include "io/json_values.h"
#include "store/remote/cached_file.h"
#include "store/remote/location.h"
#include "store/scripts/bundle.h"
#include "store/scripts/url.h"

enum { MAX_BUNDLES = 20 };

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

static bool get(const fl_channel *channel, const fl_search_goal *goal, fl_want want,
                const char *url, fl_cached_file *file) {
    fl_file_request request = {want, .address = url, .location = url, .scope = goal->scope};
    return fl_cached_file_get(channel, &request, file);
}

static void choose(fl_findings *findings, const char *path) {
    fl_candidate found = {
        .location = FL_SENTRY_FILES, .details = "", .features = FL_HAS_DEBUG_INFO};
    if (fl_vec_push(&findings->candidates, found)) {
        findings->best = findings->candidates.count - 1;
        findings->path = fl_arena_str(&findings->arena, fl_str_of(path)).ptr;
    }
}

/* The source's token goes to no address but its own. */
static bool is_own_bundle(const fl_source *source, fl_json entry) {
    fl_str url = fl_json_text_at(entry, "url");
    fl_str root = fl_str_of(source->root);
    root = fl_str_next_part(&root, '?');
    fl_str rest = fl_str_drop(url, root.len);
    return fl_str_is(fl_json_text_at(entry, "type"), "bundle") &&
           fl_str_eq(fl_str_take(url, root.len), root) &&
           (fl_str_ends(root, "/") || fl_str_starts(rest, "/") || fl_str_starts(rest, "?"));
}

bool fl_search_artifacts(const fl_channel *channel, const fl_search_goal *goal,
                         fl_findings *findings) {
    const fl_remote_image *image = &goal->image;
    fl_script_label label = {image->id, image->code_file, image->debug_file, image->code_id};
    if (channel->source->type != FL_SOURCE_SENTRY) {
        return true;
    }
    fl_buffer url = {0};
    fl_cached_file listing;
    put_lookup_url(&url, channel->source, &label);
    bool is_known = get(channel, goal, FL_WANT_LISTING, fl_buffer_cstring(&url), &listing);
    fl_json entries = {{0}};
    fl_json_document *document = fl_json_parse(fl_buffer_str(&listing.text).ptr, listing.text.len,
                                               &entries, &(const char *){NULL});
    size_t count = 0;
    FL_JSON_EACH (entry, entries) {
        fl_cached_file bundle;
        if (is_known && !findings->path && is_own_bundle(channel->source, entry.value) &&
            count++ < MAX_BUNDLES) {
            is_known =
                get(channel, goal, FL_WANT_FILE, fl_json_text_at(entry.value, "url").ptr, &bundle);
            if (is_known && bundle.status == FL_DOWNLOAD_OK &&
                fl_artifact_bundle_holds(bundle.path.text, &label)) {
                choose(findings, bundle.path.text);
            }
        }
    }
    fl_json_destroy(document);
    fl_buffer_free(&listing.text);
    fl_buffer_free(&url);
    return is_known;
}
