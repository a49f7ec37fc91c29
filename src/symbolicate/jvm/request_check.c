#include "report/read/request.h"
#include "symbolicate/jvm/library.h"
#include "symbolicate/jvm/request.h"
#include "symbolicate/request_shape.h"

static bool check_exception(fl_json exception, size_t *count, fl_error *error) {
    return fl_count_frame(count, error) && fl_has_text(exception, "type", error) &&
           fl_has_text(exception, "module", error);
}

static bool check_frame(fl_json frame, size_t *count, fl_error *error) {
    return fl_count_frame(count, error) && fl_has_text(frame, "function", error) &&
           fl_has_text(frame, "module", error) && fl_has_count(frame, "index", error) &&
           (!fl_json_exists(fl_json_get(frame, "lineno")) || fl_has_count(frame, "lineno", error));
}

static bool check_stack(fl_json stack, size_t *count, fl_error *error) {
    fl_json exception = fl_json_get(stack, "exception");
    return (!fl_json_exists(exception) || check_exception(exception, count, error) ||
            fl_fail_in(error, "exception")) &&
           fl_check_list(stack, "frames", check_frame, count, error);
}

static bool check_module(fl_json module, size_t *count, fl_error *error) {
    fl_str id = fl_json_text_at(module, "uuid");
    fl_str type = fl_json_text_at(module, "type");
    return (++*count <= FL_MAX_JVM_MODULES ||
            fl_fail(error, "more modules than the limit of %d", FL_MAX_JVM_MODULES)) &&
           (fl_uuid_eat(&id, &(fl_uuid){{0}}) || fl_fail_type(error, FL_STR("uuid"), "a UUID")) &&
           (fl_str_is(type, "proguard") || fl_str_is(type, "source") ||
            fl_fail_type(error, FL_STR("type"), "proguard or source"));
}

bool fl_jvm_request_check(fl_json request, fl_error *error) {
    return (fl_json_type_of(request) == FL_JSON_OBJECT || fl_fail(error, "expected an object")) &&
           fl_typed_container(fl_json_get(request, "classes"), "classes", FL_JSON_ARRAY, error) &&
           fl_request_options_read(&(fl_request_options){0}, fl_json_get(request, "options"),
                                   error) &&
           fl_check_list(request, "modules", check_module, &(size_t){0}, error) &&
           fl_check_list(request, "exceptions", check_exception, &(size_t){0}, error) &&
           fl_check_list(request, "stacktraces", check_stack, &(size_t){0}, error);
}
