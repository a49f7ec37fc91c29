#include "symbolicate/javascript/provenance.h"

#include "base/clock.h"
#include "base/json_writer.h"
#include "io/json_values.h"
#include "store/remote/artifact_lookup.h"
#include "store/remote/location.h"
#include "store/remote/origins.h"

enum { MAX_SCRAPED_SCRIPTS = 100 };

static bool is_on(fl_json flag) {
    return !fl_json_exists(flag) || fl_json_is_true(flag);
}

fl_js_provenance fl_js_provenance_of(fl_search *search, fl_json request, unsigned seconds) {
    fl_json settings = fl_json_get(request, "scraping");
    fl_json allows = fl_json_get(request, "allow_scraping");
    fl_js_provenance p = {.search = search,
                          .settings = settings,
                          .knows_web = fl_json_exists(settings) || fl_json_exists(allows) ||
                                       fl_json_exists(fl_json_get(request, "source")),
                          .may_scrape = is_on(allows) && is_on(fl_json_get(settings, "enabled")),
                          .deadline = fl_now_ms() + seconds * UINT64_C(1000)};
    fl_json origins = fl_json_get(settings, "allowed_origins");
    fl_put(&p.origins, fl_json_exists(origins) ? "" : "*\n");
    FL_JSON_EACH (origin, origins) {
        fl_put_str(&p.origins, fl_json_text(origin.value));
        fl_put_char(&p.origins, '\n');
    }
    return p;
}

/* With no `reason`, it succeeded. */
static void note_attempt(fl_js_provenance *p, fl_str url, const char *reason, const char *details) {
    fl_json_open(&p->attempts, NULL, '{');
    fl_json_put_text(&p->attempts, "url", url);
    fl_json_put_word(&p->attempts, "status", reason ? "failure" : "success");
    if (reason) {
        fl_json_put_word(&p->attempts, "reason", reason);
    }
    if (reason && *details) {
        fl_json_put_text(&p->attempts, "details", fl_str_of(details));
    }
    fl_json_close(&p->attempts, '}');
}

static const char *reason_of(const fl_candidate *candidate) {
    static const char *const reasons[] = {[FL_DOWNLOAD_NOT_FOUND] = "not_found",
                                          [FL_DOWNLOAD_NO_PERMISSION] = "permission_denied",
                                          [FL_DOWNLOAD_MALFORMED] = "other",
                                          [FL_DOWNLOAD_ERROR] = "download_error",
                                          [FL_DOWNLOAD_TIMED_OUT] = "timeout"};
    return strcmp(candidate->details, FL_FOREIGN_ORIGIN) == 0 ? "invalid_host"
                                                              : reasons[candidate->download];
}

static void put_printed(void *out, const char *text, size_t size) {
    fl_put_raw(out, text, size);
}

/* Each origin is a source of its own, so that a slow site holds up no other. */
static bool add_site(fl_js_provenance *p, fl_str url, fl_sources *site, fl_error *error) {
    fl_json headers = fl_json_get(p->settings, "headers");
    fl_buffer text = {0};
    fl_put(&text, "{\"id\":\"web\",\"type\":\"http\",");
    fl_json_put_text(&text, "url", fl_web_origin(url));
    fl_json_put_bool(&text, "accept_invalid_certs", !is_on(fl_json_get(p->settings, "verify_ssl")));
    fl_json_put_key(&text, "headers");
    if (fl_json_exists(headers)) {
        fl_json_print(headers, put_printed, &text);
    }
    fl_put(&text, fl_json_exists(headers) ? "}" : "{}}");
    fl_json source;
    fl_json_document *document =
        fl_json_parse(fl_buffer_cstring(&text), text.len, &source, &(const char *){NULL});
    bool ok = document ? fl_sources_add_one(site, source, FL_REQUESTS_SOURCE, error)
                       : fl_fail_memory(error);
    if (ok) {
        site->list.items->origins = fl_buffer_cstring(&p->origins);
    }
    fl_json_destroy(document);
    fl_buffer_free(&text);
    return ok;
}

static void scrape(fl_js_provenance *p, fl_js_script *script) {
    fl_str url = script->label.url;
    fl_sources site = {0};
    fl_error error;
    uint64_t now = fl_now_ms();
    if (!p->may_scrape) {
        script->was_kept_from_web = true;
        note_attempt(p, url, "disabled", "");
    } else if (!fl_origins_allow(fl_buffer_str(&p->origins), url)) {
        note_attempt(p, url, "invalid_host", FL_FOREIGN_ORIGIN);
    } else if (p->scraped_count++ >= MAX_SCRAPED_SCRIPTS || now >= p->deadline) {
        note_attempt(p, url, "other", "past the limit on a request's scripts or time");
    } else if (!add_site(p, url, &site, &error)) {
        note_attempt(p, url, "other", error.message);
    } else {
        unsigned seconds = (unsigned)((p->deadline - now) / 1000) + 1;
        script->finding = fl_search_web(p->search, &site, url, seconds);
        const fl_fetch_result *fetched = script->finding.fetched;
        for (size_t i = 0; i < fetched->candidate_count; i++) {
            const fl_candidate *each = &fetched->candidates[i];
            note_attempt(p, i ? fl_str_of(each->location) : url, reason_of(each), each->details);
        }
    }
    fl_sources_free(&site);
}

static const fl_candidate *chosen_for(const fl_js_script *script) {
    const fl_fetch_result *fetched = script->finding.fetched;
    return script->finding.script && fetched ? &fetched->candidates[fetched->candidate_count - 1]
                                             : NULL;
}

static bool was_code_fetched(const fl_js_script *script) {
    const fl_fetch_result *fetched = script->finding.fetched;
    return fetched && fetched->candidate_count && fetched->candidates->download == FL_DOWNLOAD_OK;
}

static void note_bundle(fl_js_provenance *p, const fl_candidate *chosen) {
    fl_str id = fl_str_of(chosen->location);
    if (strcmp(chosen->details, FL_BY_RELEASE_FILE) != 0 && fl_str_eat(&id, FL_SENTRY_FILES) &&
        !fl_map_get(&p->listed_bundles, fl_str_hash(id))) {
        p->bundles.failed |= !fl_map_put(&p->listed_bundles, fl_str_hash(id), 1);
        fl_put_json_item(&p->bundles, id);
    }
}

void fl_js_trace_script(fl_js_provenance *p, fl_js_script *script) {
    /* While a fetch is awaited, this answer is not the final one. */
    if (!script || script->was_traced || p->search->provider.awaits_fetch) {
        return;
    }
    script->was_traced = true;
    if (chosen_for(script)) {
        note_bundle(p, chosen_for(script));
    } else if (!script->finding.script && !was_code_fetched(script) && p->knows_web &&
               fl_str_find(script->label.url, "://") != FL_NOT_FOUND) {
        scrape(p, script);
    }
}

static void put_and_free(fl_buffer *out, const char *key, fl_buffer *items) {
    if (items->len) {
        fl_json_open(out, key, '[');
        fl_put_str(out, fl_buffer_str(items));
        fl_json_close(out, ']');
    }
    out->failed |= items->failed;
    fl_buffer_free(items);
}

void fl_js_provenance_finish(fl_js_provenance *p, fl_buffer *out) {
    put_and_free(out, "used_artifact_bundles", &p->bundles);
    put_and_free(out, "scraping_attempts", &p->attempts);
    out->failed |= p->origins.failed;
    fl_buffer_free(&p->origins);
    fl_map_free(&p->listed_bundles);
}

void fl_put_js_map_origin(fl_buffer *out, const fl_js_script *script) {
    const fl_candidate *chosen = chosen_for(script);
    const char *usual = script->finding.match == FL_BY_DEBUG_ID ? "debug-id" : "release";
    fl_json_put_text(out, "resolved_with",
                     fl_str_of(chosen && *chosen->details ? chosen->details : usual));
}

const char *fl_js_lack_of(const fl_js_script *script) {
    if (!script || script->finding.script || !was_code_fetched(script)) {
        return script && script->was_kept_from_web ? "scraping_disabled" : "missing_source";
    }
    return script->finding.fetched->candidate_count > 1 ? "missing_sourcemap" : NULL;
}
