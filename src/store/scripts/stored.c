#include "store/scripts/stored.h"

#include "base/file.h"
#include "base/json_writer.h"
#include "base/output_file.h"
#include "io/digest.h"
#include "io/json_values.h"
#include "store/scripts/bundle.h"
#include "store/scripts/url.h"

#include <time.h>

enum { MAX_LINK_SIZE = 64 << 10 };

static fl_uuid id_of_text(fl_str text) {
    fl_digest digest = {0};
    fl_uuid id = {{0}};
    fl_digest_of(FL_SHA256, text, &digest, NULL);
    fl_decode_hex(fl_str_of(digest.text), id.bytes, sizeof id.bytes);
    return id;
}

fl_uuid fl_script_name_id(fl_str url) {
    fl_buffer name = {0};
    fl_put_unescaped_url(&name, fl_url_file_name(url));
    fl_uuid id = id_of_text(fl_buffer_str(&name));
    fl_buffer_free(&name);
    return id;
}

void fl_store_links_path(fl_buffer *path, const char *store, fl_uuid name_id) {
    path->len = 0;
    fl_printf(path, "%s/scripts/%s", store, fl_uuid_format(name_id, FL_UUID_PLAIN).text);
}

static const char *links_folder(fl_buffer *path, const char *store, fl_str url, fl_str release) {
    fl_store_links_path(path, store, fl_script_name_id(url));
    if (release.len) {
        fl_printf(path, "/%s", fl_uuid_format(id_of_text(release), FL_UUID_PLAIN).text);
    }
    return fl_buffer_cstring(path);
}

static void put_link(fl_buffer *out, const fl_script_label *label) {
    struct timespec now = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    fl_json_open(out, NULL, '{');
    fl_json_put_word(out, "id", fl_uuid_format(label->id, FL_UUID_PLAIN).text);
    fl_json_put_text(out, "url", label->url);
    fl_json_put_text(out, "release", label->release);
    fl_json_put_text(out, "dist", label->dist);
    fl_json_put_text(out, "project", label->project);
    fl_json_put_number(out, "time", (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000);
    fl_json_close(out, '}');
    fl_json_end_line(out);
}

/* A later link with the same `slot`, URL and project takes the place of this one. */
static bool write_link(const char *store, const fl_script_label *label, fl_str release, fl_str slot,
                       fl_error *error) {
    fl_buffer path = {0};
    fl_buffer text = {0};
    bool ok = fl_make_folders(links_folder(&path, store, label->url, release), error);
    fl_printf(&text, "%.*s %.*s", FL_STR_ARG(slot), FL_STR_ARG(label->url));
    fl_printf(&text, "%s%.*s", label->project.len ? "\n" : "", FL_STR_ARG(label->project));
    fl_printf(&path, "/%s.json",
              fl_uuid_format(id_of_text(fl_buffer_str(&text)), FL_UUID_PLAIN).text);
    text.len = 0;
    put_link(&text, label);
    ok = ok && (!text.failed || fl_fail_memory(error)) &&
         fl_output_file_put(fl_buffer_cstring(&path), fl_buffer_str(&text), error);
    fl_buffer_free(&path);
    fl_buffer_free(&text);
    return ok;
}

bool fl_store_link_script(const char *store, const fl_script_label *label, fl_error *error) {
    return write_link(store, label, label->release, label->dist, error) &&
           (!label->release.len ||
            write_link(store, label, FL_NO_STR, FL_STR("the newest release"), error));
}

typedef struct {
    fl_script_label wanted; /* with no id, since a link's may be only a digest */
    size_t fit;
    uint64_t time;
    fl_uuid id;
    fl_script_match match;
} link_search;

static void weigh_link(link_search *search, fl_json link) {
    fl_script_label offered = {.url = fl_json_text_at(link, "url"),
                               .release = fl_json_text_at(link, "release"),
                               .dist = fl_json_text_at(link, "dist")};
    size_t fit = fl_script_fit(&search->wanted, &offered);
    bool is_own = search->wanted.project.len &&
                  fl_str_eq(search->wanted.project, fl_json_text_at(link, "project"));
    fit += fit && is_own ? (size_t)1 << 31 : 0;
    uint64_t time = fl_json_number_at(link, "time");
    fl_str id = fl_json_text_at(link, "id");
    if (fit && (fit > search->fit || (fit == search->fit && time > search->time)) &&
        fl_uuid_eat(&id, &search->id)) {
        search->fit = fit;
        search->time = time;
        search->match = fl_script_match_of(&search->wanted, &offered);
    }
}

static bool visit_link(void *search, const char *path) {
    fl_buffer text = {0};
    fl_json link = {{0}};
    fl_json_document *document =
        fl_file_read(path, MAX_LINK_SIZE, &text, NULL)
            ? fl_json_parse(text.data, text.len, &link, &(const char *){NULL})
            : NULL;
    if (document) {
        weigh_link(search, link);
    }
    fl_json_destroy(document);
    fl_buffer_free(&text);
    return true;
}

static const fl_script *script_with_id(const char *store, fl_loans *loans, fl_uuid id) {
    fl_buffer path = {0};
    fl_store_original_path(&path, store, id, FL_ORIGINAL_SOURCE_MAP);
    const fl_script *script =
        fl_uuid_is_set(id) ? fl_borrow_script(loans, fl_buffer_cstring(&path), NULL) : NULL;
    fl_buffer_free(&path);
    return script;
}

static void search_links(const char *store, fl_str release, link_search *search) {
    fl_buffer path = {0};
    fl_folder_glob(links_folder(&path, store, search->wanted.url, release), "*.json", visit_link,
                   search);
    fl_buffer_free(&path);
}

fl_script_finding fl_store_find_script(const char *store, fl_loans *loans,
                                       const fl_script_label *wanted) {
    const fl_script *script = script_with_id(store, loans, wanted->id);
    if (script) {
        return (fl_script_finding){.script = script, .match = FL_BY_DEBUG_ID};
    }
    bool has_id = fl_uuid_is_set(wanted->id);
    link_search search = {.wanted = *wanted};
    search.wanted.id = (fl_uuid){{0}};
    if (wanted->release.len) {
        search_links(store, wanted->release, &search);
    }
    if (!search.fit && !has_id) {
        search_links(store, FL_NO_STR, &search);
    }
    script = script_with_id(store, loans, search.id);
    /* An SDK that names a release would have named the script's id too. */
    bool expects_id = has_id || (wanted->release.len && search.match != FL_BY_RELEASE);
    bool is_other_build = script && expects_id && fl_uuid_is_set(script->label.id);
    return (fl_script_finding){.script = is_other_build ? NULL : script,
                               .match =
                                   search.match == FL_BY_RELEASE ? FL_BY_RELEASE : FL_BY_GUESS};
}
