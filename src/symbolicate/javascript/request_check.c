#include "symbolicate/javascript/request.h"
#include "symbolicate/request_shape.h"

static bool check_frame(fl_json frame, size_t *frame_count, fl_error *error) {
    return fl_count_frame(frame_count, error) && fl_has_text(frame, "abs_path", error) &&
           fl_has_count(frame, "lineno", error) &&
           (!fl_json_exists(fl_json_get(frame, "colno")) || fl_has_count(frame, "colno", error));
}

static bool check_stack(fl_json stack, size_t *frame_count, fl_error *error) {
    return fl_check_list(stack, "frames", check_frame, frame_count, error);
}

/* Each script is compared with each origin. */
static bool check_origins(fl_json origins, fl_error *error) {
    enum { MAX_KIB = 64 };
    size_t size = 0;
    FL_JSON_EACH (origin, origins) {
        size += fl_json_text(origin.value).len + 1;
    }
    return fl_typed_container(origins, "scraping.allowed_origins", FL_JSON_ARRAY, error) &&
           (size <= MAX_KIB << 10 ||
            fl_fail(error, "scraping.allowed_origins: longer than the limit of %d KiB", MAX_KIB));
}

static bool check_scraping(fl_json scraping, fl_error *error) {
    return fl_typed_container(scraping, "scraping", FL_JSON_OBJECT, error) &&
           check_origins(fl_json_get(scraping, "allowed_origins"), error) &&
           fl_typed_container(fl_json_get(scraping, "headers"), "scraping.headers", FL_JSON_OBJECT,
                              error);
}

bool fl_js_request_check(fl_json request, fl_error *error) {
    return (fl_json_type_of(request) == FL_JSON_OBJECT || fl_fail(error, "expected an object")) &&
           fl_typed_container(fl_json_get(request, "source"), "source", FL_JSON_OBJECT, error) &&
           fl_typed_container(fl_json_get(request, "modules"), "modules", FL_JSON_ARRAY, error) &&
           check_scraping(fl_json_get(request, "scraping"), error) &&
           fl_request_options_read(&(fl_request_options){0}, fl_json_get(request, "options"),
                                   error) &&
           fl_check_list(request, "stacktraces", check_stack, &(size_t){0}, error);
}
