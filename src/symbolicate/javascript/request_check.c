#include "report/read/request.h"
#include "report/read/typed_json.h"
#include "symbolicate/javascript/request.h"

typedef bool item_check(fl_json item, size_t *frame_count, fl_error *error);

static bool check_list(fl_json owner, const char *key, item_check *check, size_t *frame_count,
                       fl_error *error) {
    size_t index = 0;
    if (!fl_typed_container(fl_json_get(owner, key), key, FL_JSON_ARRAY, error)) {
        return false;
    }
    FL_JSON_EACH (entry, fl_json_get(owner, key)) {
        if (!(fl_json_type_of(entry.value) == FL_JSON_OBJECT
                  ? check(entry.value, frame_count, error)
                  : fl_fail(error, "expected an object"))) {
            return fl_fail_at_item(error, key, index);
        }
        index++;
    }
    return true;
}

static bool has_text(fl_json owner, const char *key, fl_error *error) {
    return fl_json_type_of(fl_json_get(owner, key)) == FL_JSON_STRING ||
           fl_fail_type(error, fl_str_of(key), "a string");
}

static bool has_count(fl_json owner, const char *key, fl_error *error) {
    uint64_t count = 0;
    return (fl_json_unsigned(fl_json_get(owner, key), &count) && count <= UINT32_MAX) ||
           fl_fail_type(error, fl_str_of(key), "an unsigned integer in range");
}

static bool check_frame(fl_json frame, size_t *frame_count, fl_error *error) {
    return (++*frame_count <= FL_MAX_REQUEST_FRAMES ||
            fl_fail(error, "more frames than the limit of %d", FL_MAX_REQUEST_FRAMES)) &&
           has_text(frame, "abs_path", error) && has_count(frame, "lineno", error) &&
           (!fl_json_exists(fl_json_get(frame, "colno")) || has_count(frame, "colno", error));
}

static bool check_stack(fl_json stack, size_t *frame_count, fl_error *error) {
    return check_list(stack, "frames", check_frame, frame_count, error);
}

bool fl_js_request_check(fl_json request, fl_error *error) {
    return (fl_json_type_of(request) == FL_JSON_OBJECT || fl_fail(error, "expected an object")) &&
           fl_typed_container(fl_json_get(request, "source"), "source", FL_JSON_OBJECT, error) &&
           fl_typed_container(fl_json_get(request, "modules"), "modules", FL_JSON_ARRAY, error) &&
           fl_request_options_read(&(fl_request_options){0}, fl_json_get(request, "options"),
                                   error) &&
           check_list(request, "stacktraces", check_stack, &(size_t){0}, error);
}
