#include "store/remote/source.h"

#include "base/json_writer.h"
#include "io/json_values.h"
#include "io/s3/amazon.h"
#include "store/remote/source_identity.h"

enum { MAX_TEXT_LENGTH = 16 << 10 };

static const char *const type_names[] = {"filesystem", "http", "s3", "gcs", "sentry", NULL};
static const char *const layout_names[] = {"native",     "symstore", "symstore_index2", "ssqp",
                                           "debuginfod", "unified",  "slashsymbols",    NULL};
static const char *const casing_names[] = {"default", "lowercase", "uppercase", NULL};
static const char *const provider_names[] = {"static", "container", NULL};
static const char *const file_type_names[FL_FILE_TYPE_COUNT + 1] = {
    "mach_debug",  "mach_code",   "elf_debug", "elf_code",     "wasm_debug",   "wasm_code",
    "pdb",         "portablepdb", "pe",        "breakpad",     "sourcebundle", "uuidmap",
    "bcsymbolmap", "il2cpp",      "proguard",  "dartsymbolmap"};

/* The first mistake is kept, so that the fields can be read one after the other. */
typedef struct {
    fl_json json;
    fl_arena *arena;
    fl_buffer headers;
    fl_error *error;
    bool failed;
} reader;

static void reject(reader *r, const char *field, const char *problem) {
    if (!r->failed) {
        fl_error_set(r->error, "%s %s", field, problem);
    }
    r->failed = true;
}

static fl_json typed(reader *r, const char *field, fl_json value, fl_json_type type) {
    static const char *const problems[] = {[FL_JSON_BOOL] = "must be true or false",
                                           [FL_JSON_STRING] = "must be text",
                                           [FL_JSON_ARRAY] = "must be a list",
                                           [FL_JSON_OBJECT] = "must be an object"};
    if (fl_json_exists(value) && fl_json_type_of(value) != type) {
        reject(r, field, problems[type]);
        return (fl_json){{0}};
    }
    return value;
}

static fl_json field_of(reader *r, const char *field, fl_json_type type) {
    return typed(r, field, fl_json_path(r->json, field), type);
}

static const char *kept(reader *r, const char *field, fl_str text) {
    if (text.len > MAX_TEXT_LENGTH) {
        reject(r, field, "is longer than the limit of 16 KiB");
    }
    const char *copy = r->failed ? "" : fl_arena_str(r->arena, text).ptr;
    if (!copy) {
        reject(r, field, "does not fit in memory");
    }
    return copy ? copy : "";
}

static const char *text_or(reader *r, const char *field, const char *fallback) {
    fl_str text = fl_json_text(field_of(r, field, FL_JSON_STRING));
    if (!text.len && !fallback) {
        reject(r, field, "is missing");
    }
    return text.len ? kept(r, field, text) : fl_str_of(fallback).ptr;
}

static const char *checked_url(reader *r, const char *field, const char *url) {
    fl_str text = fl_str_of(url);
    if (!fl_str_istarts(text, "http://") && !fl_str_istarts(text, "https://")) {
        reject(r, field, "must start with http:// or https://");
    }
    return url;
}

static const char *url_or(reader *r, const char *field, const char *fallback) {
    return checked_url(r, field, text_or(r, field, fallback));
}

static bool flag(reader *r, const char *field) {
    return fl_json_is_true(field_of(r, field, FL_JSON_BOOL));
}

/* An absent value is the first name. */
static unsigned choice_of(reader *r, const char *field, fl_json value, const char *const *names) {
    fl_buffer problem = {0};
    unsigned i = 0;
    for (; names[i] && fl_json_exists(value) && !fl_str_iis(fl_json_text(value), names[i]); i++) {
        fl_printf(&problem, "%s%s", i ? ", " : "must be one of ", names[i]);
    }
    if (!names[i]) {
        reject(r, field, fl_buffer_cstring(&problem));
    }
    fl_buffer_free(&problem);
    return names[i] ? i : 0;
}

static unsigned choice(reader *r, const char *field, const char *const *names) {
    return choice_of(r, field, fl_json_path(r->json, field), names);
}

static void add_header(reader *r, const char *field, fl_str name, const char *prefix,
                       fl_str value) {
    if (!value.len) {
        return;
    }
    size_t start = r->headers.len;
    fl_put_str(&r->headers, name);
    fl_printf(&r->headers, ": %s", prefix);
    fl_put_str(&r->headers, value);
    for (size_t i = start; i < r->headers.len; i++) {
        if ((uint8_t)r->headers.data[i] < ' ' && r->headers.data[i] != '\t') {
            reject(r, field, "must not hold line breaks or other control characters");
        }
    }
    fl_put_char(&r->headers, '\n');
}

static void add_secret(reader *r, const char *field, fl_str header, const char *prefix) {
    add_header(r, field, header, prefix, fl_str_trim(fl_str_of(text_or(r, field, ""))));
}

static void read_http(reader *r, fl_source *source) {
    source->root = url_or(r, "url", NULL);
    source->accepts_invalid_certificates = flag(r, "accept_invalid_certs");
    FL_JSON_EACH (header, field_of(r, "headers", FL_JSON_OBJECT)) {
        add_header(r, "headers", fl_json_key(&header), "",
                   fl_json_text(typed(r, "each header", header.value, FL_JSON_STRING)));
    }
}

static void read_s3(reader *r, fl_source *source) {
    fl_json region = fl_json_get(r->json, "region");
    fl_str parts[2] = {fl_json_text(region), FL_NO_STR};
    size_t count = 0;
    FL_JSON_EACH (part, region) {
        parts[count++ % 2] = fl_json_text(part.value);
    }
    source->region = kept(r, "region", parts[0]);
    if (!parts[0].len || (count && count != 2) || strpbrk(source->region, " /\\:@?#\r\n")) {
        reject(r, "region", "must be a name, or a list of a name and an endpoint");
    }
    fl_str usual = fl_s3_usual_endpoint(r->arena, source->region);
    source->root = checked_url(r, "region's endpoint", kept(r, "region", count ? parts[1] : usual));
    source->account = text_or(r, "access_key", "");
    source->secret = text_or(r, "secret_key", "");
    source->uses_container_credentials = choice(r, "aws_credentials_provider", provider_names);
}

static void read_gcs(reader *r, fl_source *source) {
    source->root = url_or(r, "endpoint", "https://storage.googleapis.com");
    source->token_url = url_or(r, "token_uri", "https://www.googleapis.com/oauth2/v4/token");
    source->secret = text_or(r, "private_key", "");
    source->account = text_or(r, "client_email", *source->secret ? NULL : "");
    add_secret(r, "bearer_token", FL_STR("Authorization"), "Bearer ");
}

static void read_place(reader *r, fl_source *source) {
    switch (source->type) {
    case FL_SOURCE_FILESYSTEM:
        source->root = text_or(r, "path", NULL);
        break;
    case FL_SOURCE_HTTP:
        read_http(r, source);
        break;
    case FL_SOURCE_S3:
    case FL_SOURCE_GCS:
        source->bucket = text_or(r, "bucket", NULL);
        source->prefix = text_or(r, "prefix", "");
        (source->type == FL_SOURCE_S3 ? read_s3 : read_gcs)(r, source);
        break;
    case FL_SOURCE_SENTRY:
        source->root = url_or(r, "url", NULL);
        add_secret(r, "token", FL_STR("Authorization"), "Bearer ");
        add_secret(r, "cookies", FL_STR("Cookie"), "");
        break;
    }
    source->headers = kept(r, "headers", fl_buffer_str(&r->headers));
}

static void read_filters(reader *r, fl_source *source) {
    field_of(r, "filters", FL_JSON_OBJECT);
    source->requires_checksum = flag(r, "filters.requires_checksum");
    FL_JSON_EACH (type, field_of(r, "filters.filetypes", FL_JSON_ARRAY)) {
        source->file_types |= 1U << choice_of(r, "each file type", type.value, file_type_names);
    }
    source->file_types = source->file_types ? source->file_types : ~0U;
    fl_buffer patterns = {0};
    FL_JSON_EACH (pattern, field_of(r, "filters.path_patterns", FL_JSON_ARRAY)) {
        fl_str rest = fl_json_text(typed(r, "each path pattern", pattern.value, FL_JSON_STRING));
        /* One star crosses folders, and two with a slash also stand for no folder at all. */
        for (size_t at = 0; (at = fl_str_find(rest, "**/")) != FL_NOT_FOUND;) {
            fl_put_str(&patterns, fl_str_take(rest, at + 1));
            rest = fl_str_drop(rest, at + 3);
        }
        fl_put_str(&patterns, rest);
        fl_put_char(&patterns, '\n');
    }
    source->patterns = kept(r, "filters.path_patterns", fl_buffer_str(&patterns));
    fl_buffer_free(&patterns);
}

bool fl_sources_add_one(fl_sources *sources, fl_json json, fl_source_owner owner, fl_error *error) {
    if (sources->list.count == FL_MAX_SOURCES) {
        return fl_fail(error, "more than the limit of %d sources", FL_MAX_SOURCES);
    }
    fl_source source = {.owner = owner};
    source.bucket = source.prefix = source.region = "";
    source.account = source.secret = source.token_url = "";
    reader r = {.json = json, .arena = &sources->arena, .error = error};
    typed(&r, "it", json, FL_JSON_OBJECT);
    source.id = text_or(&r, "id", NULL);
    text_or(&r, "type", NULL);
    source.type = choice(&r, "type", type_names);
    read_place(&r, &source);
    field_of(&r, "layout", FL_JSON_OBJECT);
    source.layout = choice(&r, "layout.type", layout_names);
    source.casing = choice(&r, "layout.casing", casing_names);
    source.is_public = flag(&r, "is_public") && source.type != FL_SOURCE_SENTRY;
    read_filters(&r, &source);
    fl_buffer_free(&r.headers);
    if (r.failed) {
        fl_error subject;
        fl_error_set(&subject, "source %zu%s%s", sources->list.count + 1, *source.id ? ", " : "",
                     source.id);
        return fl_fail_in(error, subject.message);
    }
    return fl_source_identify(&source, error) &&
           (fl_vec_push(&sources->list, source) || fl_fail_memory(error));
}

bool fl_sources_add_json(fl_sources *sources, fl_json array, fl_source_owner owner,
                         fl_error *error) {
    if (fl_json_exists(array) && fl_json_type_of(array) != FL_JSON_ARRAY) {
        return fl_fail(error, "sources must be a list");
    }
    FL_JSON_EACH (source, array) {
        if (!fl_sources_add_one(sources, source.value, owner, error)) {
            return false;
        }
    }
    return true;
}

static fl_str eat_layout(fl_str *text) {
    fl_str rest = *text;
    fl_str word = fl_str_next_part(&rest, '+');
    for (size_t i = 0; rest.len && layout_names[i]; i++) {
        if (fl_str_iis(word, layout_names[i])) {
            *text = rest;
            return word;
        }
    }
    return FL_STR("unified");
}

bool fl_sources_add_url(fl_sources *sources, const char *text, fl_error *error) {
    fl_str place = fl_str_of(text);
    fl_str layout = eat_layout(&place);
    bool is_folder = fl_str_eat(&place, "file://") || fl_str_find(place, "://") == FL_NOT_FOUND;
    /* A URL may hold a password, so it is no id. */
    fl_buffer json = {0};
    fl_printf(&json, "{\"id\":\"source-%zu\",\"layout\":{", sources->list.count + 1);
    fl_json_put_text(&json, "type", layout);
    fl_json_close(&json, '}');
    fl_json_put_word(&json, "type", is_folder ? "filesystem" : "http");
    fl_json_put_text(&json, is_folder ? "path" : "url", place);
    fl_json_close(&json, '}');
    fl_json_end_line(&json);
    fl_json root;
    const char *cause = NULL;
    fl_json_document *document = fl_json_parse(fl_buffer_cstring(&json), json.len, &root, &cause);
    bool ok = document ? fl_sources_add_one(sources, root, FL_OPERATORS_SOURCE, error)
                       : fl_fail_memory(error);
    fl_json_destroy(document);
    fl_buffer_free(&json);
    return ok;
}

void fl_sources_free(fl_sources *sources) {
    fl_vec_free(&sources->list);
    fl_arena_free(&sources->arena);
}
