/* Checking the shape of a request for frames with no address. Errors name the member. */
#pragma once

#include "report/read/request.h"
#include "report/read/typed_json.h"

typedef bool fl_item_check(fl_json item, size_t *count, fl_error *error);

static inline bool fl_check_list(fl_json owner, const char *key, fl_item_check *check,
                                 size_t *count, fl_error *error) {
    size_t index = 0;
    if (!fl_typed_container(fl_json_get(owner, key), key, FL_JSON_ARRAY, error)) {
        return false;
    }
    FL_JSON_EACH (entry, fl_json_get(owner, key)) {
        if (!(fl_json_type_of(entry.value) == FL_JSON_OBJECT
                  ? check(entry.value, count, error)
                  : fl_fail(error, "expected an object"))) {
            return fl_fail_at_item(error, key, index);
        }
        index++;
    }
    return true;
}

static inline bool fl_has_text(fl_json owner, const char *key, fl_error *error) {
    return fl_json_type_of(fl_json_get(owner, key)) == FL_JSON_STRING ||
           fl_fail_type(error, fl_str_of(key), "a string");
}

static inline bool fl_has_count(fl_json owner, const char *key, fl_error *error) {
    uint64_t count = 0;
    return (fl_json_unsigned(fl_json_get(owner, key), &count) && count <= UINT32_MAX) ||
           fl_fail_type(error, fl_str_of(key), "an unsigned integer in range");
}

static inline bool fl_count_frame(size_t *count, fl_error *error) {
    return ++*count <= FL_MAX_REQUEST_FRAMES ||
           fl_fail(error, "more frames than the limit of %d", FL_MAX_REQUEST_FRAMES);
}
