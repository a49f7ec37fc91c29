#include "index/format.h"
#include "report/write/json_parts.h"

static const char *const debug_statuses[] = {[FL_DEBUG_UNUSED] = "unused",
                                             [FL_DEBUG_FOUND] = "found",
                                             [FL_DEBUG_MISSING] = "missing",
                                             [FL_DEBUG_MALFORMED] = "malformed",
                                             [FL_DEBUG_FETCHING_FAILED] = "fetching_failed",
                                             [FL_DEBUG_TIMEOUT] = "timeout"};

static const char *const download_statuses[] = {[FL_DOWNLOAD_OK] = "ok",
                                                [FL_DOWNLOAD_NOT_FOUND] = "notfound",
                                                [FL_DOWNLOAD_NO_PERMISSION] = "noperm",
                                                [FL_DOWNLOAD_MALFORMED] = "malformed",
                                                [FL_DOWNLOAD_ERROR] = "error",
                                                [FL_DOWNLOAD_TIMED_OUT] = "error"};

const char *fl_debug_status_name(fl_debug_status status) {
    return debug_statuses[status];
}

static void put_features(fl_buffer *out, unsigned features, bool has_sources) {
    fl_json_open(out, "features", '{');
    fl_json_put_bool(out, "has_debug_info", features & FL_HAS_DEBUG_INFO);
    fl_json_put_bool(out, "has_unwind_info", features & FL_HAS_UNWIND_INFO);
    fl_json_put_bool(out, "has_symbols", features & FL_HAS_SYMBOLS);
    fl_json_put_bool(out, "has_sources", has_sources);
    fl_json_close(out, '}');
}

static void put_candidate(fl_buffer *out, const fl_candidate *candidate, bool is_used,
                          bool is_walked) {
    fl_json_open(out, NULL, '{');
    fl_json_put_even_if_empty(out, "source", fl_str_of(candidate->source));
    fl_json_put_even_if_empty(out, "location", fl_str_of(candidate->location));
    fl_json_open(out, "download", '{');
    fl_json_put_word(out, "status", download_statuses[candidate->download]);
    if (candidate->download == FL_DOWNLOAD_OK) {
        put_features(out, candidate->features, candidate->has_sources);
    } else if (candidate->download != FL_DOWNLOAD_NOT_FOUND) {
        fl_json_put_text(out, "details", fl_str_of(candidate->details));
    }
    fl_json_close(out, '}');
    if (is_walked) {
        fl_put(out, "\"unwind\":{\"status\":\"ok\"},");
    }
    if (is_used) {
        fl_put(out, "\"debug\":{\"status\":\"ok\"},");
    }
    fl_json_close(out, '}');
}

static void put_upload(fl_buffer *out, const fl_image *image) {
    fl_error location;
    fl_error_set(&location, "store:%s", fl_uuid_format(image->id, FL_UUID_DASHED).text);
    put_candidate(out,
                  &(fl_candidate){.source = "faultline:uploads",
                                  .location = location.message,
                                  .features = image->features,
                                  .has_sources = image->has_sources},
                  true, image->unwind_status == FL_DEBUG_FOUND && !image->unwind_source);
}

static bool is_same_file(const fl_candidate *a, const fl_candidate *b) {
    return fl_str_is(fl_str_of(a->source), b->source) &&
           fl_str_is(fl_str_of(a->location), b->location);
}

static void put_candidates(fl_buffer *out, const fl_image *image) {
    bool is_upload = image->status == FL_DEBUG_FOUND && !image->is_from_source;
    size_t count = image->fetched ? image->fetched->candidate_count : 0;
    const fl_candidate *unlisted = image->unwind_source;
    if (!is_upload && !count && !unlisted) {
        return;
    }
    fl_json_open(out, "candidates", '[');
    if (is_upload) {
        put_upload(out, image);
    }
    for (size_t i = 0; i < count; i++) {
        const fl_candidate *candidate = &image->fetched->candidates[i];
        bool is_walked = unlisted && is_same_file(candidate, unlisted);
        unlisted = is_walked ? NULL : unlisted;
        put_candidate(out, candidate, candidate->is_chosen && image->is_from_source, is_walked);
    }
    if (unlisted) {
        put_candidate(out, unlisted, false, true);
    }
    fl_json_close(out, ']');
}

void fl_json_open_image(fl_buffer *out, const fl_image *image, const fl_request_options *options) {
    /* Most of a report's hundreds of images are. */
    if (image->status == FL_DEBUG_UNUSED) {
        fl_put(out, "{\"debug_status\":\"unused\",\"features\":{\"has_debug_info\":false,"
                    "\"has_unwind_info\":false,\"has_symbols\":false,\"has_sources\":false},"
                    "\"arch\":\"unknown\",");
        return;
    }
    fl_json_open(out, NULL, '{');
    fl_json_put_word(out, "debug_status", debug_statuses[image->status]);
    if (image->is_unverified) {
        fl_json_put_bool(out, "is_unverified", true);
    }
    unsigned walked = image->unwind_status == FL_DEBUG_FOUND ? FL_HAS_UNWIND_INFO : 0;
    put_features(out, image->features | walked, image->has_sources);
    fl_json_put_word(out, "arch", fl_arch_traits_of(image->debug_arch)->name);
    if (options->lists_candidates) {
        put_candidates(out, image);
    }
}
