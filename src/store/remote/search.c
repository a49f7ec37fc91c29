#include "store/remote/search.h"

#include "base/file.h"
#include "index/format.h"
#include "store/remote/artifact_lookup.h"
#include "store/remote/cached_file.h"
#include "store/remote/location.h"
#include "store/remote/sentry_listing.h"
#include "store/symbol_maps.h"

typedef struct {
    const fl_channel *channel;
    const fl_search_goal *goal;
    fl_findings *findings;
    fl_uuid listed_id; /* whose files `listing` holds, for a Sentry source */
    bool has_listing;
    fl_buffer listing;
    bool is_incomplete; /* the cache does not know */
    bool has_timed_out; /* so the rest would too */
} search;

static const char *kept(fl_findings *findings, const char *text) {
    const char *copy = fl_arena_str(&findings->arena, fl_str_of(text)).ptr;
    return copy ? copy : "";
}

static void set_outcome(fl_findings *findings, fl_candidate *candidate, fl_download_status status,
                        const char *details) {
    candidate->download = status;
    candidate->details = status == FL_DOWNLOAD_OK ? "" : kept(findings, details);
}

/* NULL when out of memory. */
static fl_candidate *add_candidate(fl_findings *findings, const char *location,
                                   fl_download_status status, const char *details) {
    fl_candidate candidate = {.location = kept(findings, location)};
    set_outcome(findings, &candidate, status, details);
    return fl_vec_push(&findings->candidates, candidate) ? fl_vec_last(&findings->candidates)
                                                         : NULL;
}

static void note_trouble(fl_findings *findings, fl_download_status status) {
    static const fl_fetch_status troubles[] = {[FL_DOWNLOAD_NOT_FOUND] = FL_FETCH_MISSING,
                                               [FL_DOWNLOAD_NO_PERMISSION] = FL_FETCH_FAILED,
                                               [FL_DOWNLOAD_MALFORMED] = FL_FETCH_MALFORMED,
                                               [FL_DOWNLOAD_ERROR] = FL_FETCH_FAILED,
                                               [FL_DOWNLOAD_TIMED_OUT] = FL_FETCH_TIMED_OUT};
    findings->trouble = fl_max(findings->trouble, troubles[status]);
}

static bool is_over(const search *s) {
    return s->is_incomplete || s->has_timed_out;
}

static bool get(search *s, fl_file_request request, fl_cached_file *file) {
    request.scope = s->goal->scope;
    s->is_incomplete |= !fl_cached_file_get(s->channel, &request, file);
    s->has_timed_out |= file->status == FL_DOWNLOAD_TIMED_OUT;
    return !s->is_incomplete;
}

static void read_listing(search *s, const fl_remote_image *image) {
    fl_buffer url = {0};
    fl_cached_file file = {0};
    if (fl_put_sentry_listing_url(&url, s->channel->source, image) &&
        get(s,
            (fl_file_request){FL_WANT_LISTING, .address = fl_buffer_cstring(&url),
                              .location = fl_buffer_cstring(&url)},
            &file)) {
        if (file.status == FL_DOWNLOAD_OK && !fl_sentry_listing_is_valid(&file.text)) {
            file.status = FL_DOWNLOAD_ERROR;
            fl_error_set(&file.details, "the answer is not a list of debug files");
        }
        if (file.status != FL_DOWNLOAD_OK) {
            add_candidate(s->findings, FL_SENTRY_FILES, file.status, file.details.message);
            note_trouble(s->findings, file.status);
        }
    }
    fl_buffer_free(&s->listing);
    s->listing = file.text;
    s->listed_id = image->id;
    s->has_listing = true;
    fl_buffer_free(&url);
}

static void put_names(search *s, fl_buffer *names, fl_file_type type,
                      const fl_remote_image *image) {
    const fl_source *source = s->channel->source;
    if (!(source->file_types & 1U << type) || is_over(s)) {
        return;
    }
    if (source->type != FL_SOURCE_SENTRY) {
        fl_put_layout_paths(names, source->layout, source->casing, type, image);
        return;
    }
    if (!s->has_listing || !fl_uuid_eq(s->listed_id, image->id)) {
        read_listing(s, image);
    }
    fl_put_sentry_file_ids(names, &s->listing, type);
}

static bool was_tried(const fl_findings *findings, const char *location) {
    for (size_t i = 0; i < findings->candidates.count; i++) {
        if (strcmp(findings->candidates.items[i].location, location) == 0) {
            return true;
        }
    }
    return false;
}

static bool get_named(search *s, fl_str name, fl_file_request request, fl_cached_file *file) {
    fl_buffer address = {0};
    fl_buffer location = {0};
    fl_put_file_address(&address, s->channel->source, name);
    fl_put_file_location(&location, s->channel->source, name);
    request.address = fl_buffer_cstring(&address);
    request.location = fl_buffer_cstring(&location);
    bool is_known = get(s, request, file);
    fl_buffer_free(&address);
    fl_buffer_free(&location);
    return is_known;
}

/* Gives the new candidate, or NULL when there is none. */
static fl_candidate *try_name(search *s, fl_str name, fl_file_request request,
                              fl_cached_file *file) {
    fl_buffer text = {0};
    fl_put_file_location(&text, s->channel->source, name);
    const char *location = fl_buffer_cstring(&text);
    fl_candidate *candidate = NULL;
    if (!is_over(s) && !was_tried(s->findings, location) && get_named(s, name, request, file)) {
        candidate = add_candidate(s->findings, location, file->status, file->details.message);
    }
    fl_buffer_free(&text);
    return candidate;
}

/* The path of the first such file, whose candidate is then the last; or NULL. */
static const char *find_file(search *s, fl_file_type type, const fl_remote_image *image) {
    fl_buffer names = {0};
    put_names(s, &names, type, image);
    fl_file_request request = {.want =
                                   type == FL_FILE_SOURCE_BUNDLE ? FL_WANT_BUNDLE : FL_WANT_FILE};
    const char *path = NULL;
    for (fl_str rest = fl_buffer_str(&names); rest.len && !path;) {
        fl_cached_file file;
        if (try_name(s, fl_str_next_part(&rest, '\n'), request, &file) &&
            file.status == FL_DOWNLOAD_OK) {
            path = kept(s->findings, file.path.text);
        }
    }
    fl_buffer_free(&names);
    return path;
}

/* A map is named by the build before bitcode was compiled again, which a plist gives. */
static const char *find_symbol_map(search *s, fl_uuid id) {
    fl_remote_image build = {.type = FL_MODULE_MACHO, .id = id};
    const char *plist = find_file(s, FL_FILE_UUID_MAP, &build);
    fl_bytes text = {0};
    if (plist && fl_file_map(plist, &text, NULL)) {
        fl_read_original_id(fl_bytes_as_str(text), &build.id);
    }
    fl_file_unmap(&text);
    return find_file(s, FL_FILE_SYMBOL_MAP, &build);
}

/* dwz moves what a package's files share, names above all, to a file with a build id of its own. */
static const char *find_supplement(search *s, fl_str build_id) {
    fl_remote_image supplement = {.type = FL_MODULE_ELF, .code_id = build_id};
    supplement.id = fl_remote_image_id(&supplement);
    return build_id.len ? find_file(s, FL_FILE_ELF_DEBUG, &supplement) : NULL;
}

/* False when there is no new candidate, which otherwise is the first that this adds. */
static bool try_image(search *s, fl_str name, fl_file_request request, fl_cached_file *file) {
    if (s->goal->image.type == FL_MODULE_MACHO || s->goal->image.type == FL_MODULE_PE) {
        return try_name(s, name, request, file);
    }
    size_t at = s->findings->candidates.count;
    fl_file_request inspection = {FL_WANT_SUPPLEMENT_ID, .id = request.id};
    if (!try_name(s, name, inspection, file)) {
        return false;
    }
    if (file->status == FL_DOWNLOAD_OK) {
        request.companion = find_supplement(s, fl_buffer_str(&file->text));
        fl_buffer_free(&file->text);
        if (!get_named(s, name, request, file)) {
            return false;
        }
        set_outcome(s->findings, &s->findings->candidates.items[at], file->status,
                    file->details.message);
    }
    return true;
}

static void try_index(search *s, fl_str name) {
    fl_findings *findings = s->findings;
    fl_file_request request = {FL_WANT_INDEX, .id = fl_remote_image_id(&s->goal->image)};
    fl_cached_file file = {0};
    size_t at = findings->candidates.count;
    if (!try_image(s, name, request, &file)) {
        fl_buffer_free(&file.text);
        return;
    }
    note_trouble(findings, file.status);
    findings->candidates.items[at].features = file.features;
    if (file.status != FL_DOWNLOAD_OK || (findings->path && !(file.features & FL_HAS_DEBUG_INFO))) {
        return;
    }
    findings->best = at;
    findings->path = kept(findings, file.path.text);
    if (file.features & FL_HAS_HIDDEN_NAMES) {
        request.companion = find_symbol_map(s, request.id);
    }
    if (request.companion && get_named(s, name, request, &file) && file.status == FL_DOWNLOAD_OK) {
        findings->path = kept(findings, file.path.text);
    }
}

static void find_index(search *s) {
    const fl_remote_image *image = &s->goal->image;
    fl_buffer names = {0};
    if (image->type == FL_MODULE_MACHO || image->type == FL_MODULE_UNKNOWN) {
        put_names(s, &names, FL_FILE_MACH_DEBUG, image);
        put_names(s, &names, FL_FILE_MACH_CODE, image);
    }
    if (image->type == FL_MODULE_ELF || image->type == FL_MODULE_UNKNOWN) {
        put_names(s, &names, FL_FILE_ELF_DEBUG, image);
        put_names(s, &names, FL_FILE_ELF_CODE, image);
    }
    if (image->type == FL_MODULE_PE) {
        put_names(s, &names, FL_FILE_PDB, image);
        put_names(s, &names, FL_FILE_PE, image);
    }
    put_names(s, &names, FL_FILE_BREAKPAD, image);
    for (fl_str rest = fl_buffer_str(&names); rest.len && !fl_findings_have_lines(s->findings);) {
        try_index(s, fl_str_next_part(&rest, '\n'));
    }
    fl_buffer_free(&names);
}

static void try_unwind_file(search *s, fl_str name) {
    fl_file_request request = {FL_WANT_UNWIND, .id = fl_remote_image_id(&s->goal->image)};
    fl_cached_file file = {0};
    fl_candidate *candidate = try_name(s, name, request, &file);
    if (!candidate) {
        return;
    }
    note_trouble(s->findings, file.status);
    candidate->features = file.features;
    if (file.status == FL_DOWNLOAD_OK && file.features) {
        s->findings->best = s->findings->candidates.count - 1;
        s->findings->path = kept(s->findings, file.path.text);
    }
}

/* The binary comes first: a dSYM has only some of its tables. */
static void find_unwind_file(search *s) {
    static const fl_file_type own_types[][2] = {
        [FL_MODULE_MACHO] = {FL_FILE_MACH_CODE, FL_FILE_MACH_DEBUG},
        [FL_MODULE_ELF] = {FL_FILE_ELF_CODE, FL_FILE_ELF_DEBUG},
        [FL_MODULE_PE] = {FL_FILE_PE, FL_FILE_PDB}};
    const fl_remote_image *image = &s->goal->image;
    fl_buffer names = {0};
    if (image->type != FL_MODULE_UNKNOWN && image->type < FL_COUNT(own_types)) {
        put_names(s, &names, own_types[image->type][0], image);
        put_names(s, &names, own_types[image->type][1], image);
    }
    put_names(s, &names, FL_FILE_BREAKPAD, image);
    for (fl_str rest = fl_buffer_str(&names); rest.len && !s->findings->path;) {
        try_unwind_file(s, fl_str_next_part(&rest, '\n'));
    }
    fl_buffer_free(&names);
}

static void find_bundle(search *s) {
    s->findings->bundle_path = find_file(s, FL_FILE_SOURCE_BUNDLE, &s->goal->image);
    if (s->findings->bundle_path) {
        fl_vec_last(&s->findings->candidates)->has_sources = true;
    }
}

bool fl_search_source(const fl_channel *channel, const fl_search_goal *goal,
                      fl_findings *findings) {
    if (goal->image.type == FL_MODULE_SCRIPT) {
        return fl_search_artifacts(channel, goal, findings);
    }
    search s = {.channel = channel, .goal = goal, .findings = findings};
    if (goal->wants_raw_file || goal->image.type == FL_MODULE_PROGUARD) {
        fl_file_type type = goal->wants_raw_file ? goal->raw_type : FL_FILE_PROGUARD;
        findings->path = find_file(&s, type, &goal->image);
        findings->best = findings->candidates.count - 1;
    } else if (goal->image.type == FL_MODULE_JVM_SOURCES) {
        find_bundle(&s);
    } else if (goal->image.wants_unwind) {
        find_unwind_file(&s);
    } else if (fl_uuid_is_set(fl_remote_image_id(&goal->image))) {
        find_index(&s);
        if (goal->wants_bundle) {
            find_bundle(&s);
        }
    }
    fl_buffer_free(&s.listing);
    return !s.is_incomplete;
}

void fl_findings_add_failure(fl_findings *findings, const fl_source *source, const char *details) {
    fl_buffer location = {0};
    fl_put_file_location(&location, source, FL_NO_STR);
    add_candidate(findings, fl_buffer_cstring(&location), FL_DOWNLOAD_ERROR, details);
    note_trouble(findings, FL_DOWNLOAD_ERROR);
    fl_buffer_free(&location);
}

bool fl_findings_have_lines(const fl_findings *findings) {
    return findings->path &&
           findings->candidates.items[findings->best].features & FL_HAS_DEBUG_INFO;
}

void fl_findings_free(fl_findings *findings) {
    fl_vec_free(&findings->candidates);
    fl_arena_free(&findings->arena);
    *findings = (fl_findings){0};
}
