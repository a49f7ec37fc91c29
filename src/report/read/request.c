#include "report/read/request.h"

#include "base/path.h"
#include "report/read/request_frames.h"
#include "report/read/sentry_parts.h"
#include "report/read/typed_json.h"

typedef bool item_reader(fl_request *request, fl_json item, fl_error *error);

static bool read_list(fl_request *request, fl_json root, const char *key, item_reader *read,
                      fl_error *error) {
    fl_json list = fl_json_get(root, key);
    if (!fl_typed_container(list, key, FL_JSON_ARRAY, error)) {
        return false;
    }
    size_t index = 0;
    FL_JSON_EACH (entry, list) {
        bool ok = fl_json_type_of(entry.value) == FL_JSON_OBJECT
                      ? read(request, entry.value, error)
                      : fl_fail(error, "expected an object");
        if (!ok || (request->report.failure && !fl_fail(error, "%s", request->report.failure))) {
            return fl_fail_at_item(error, key, index);
        }
        index++;
    }
    return true;
}

FL_INLINE fl_str *text_named(fl_given_module *given, fl_str key) {
    return fl_str_is(key, "type")             ? &given->type
           : fl_str_is(key, "code_file")      ? &given->code_file
           : fl_str_is(key, "debug_id")       ? &given->debug_id
           : fl_str_is(key, "code_id")        ? &given->code_id
           : fl_str_is(key, "debug_file")     ? &given->debug_file
           : fl_str_is(key, "debug_checksum") ? &given->checksum
                                              : NULL;
}

static void add_image(fl_report *report, fl_given_module *given, uint64_t address) {
    fl_image image = {.address = address,
                      .size = given->size.value,
                      .path = given->code_file,
                      .code_id = given->code_id,
                      .debug_file = given->debug_file,
                      .type_name = given->type,
                      .has_checksum = given->checksum.len};
    if (fl_str_is(given->type, "elf")) {
        image.type = FL_IMAGE_ELF;
    } else if (fl_str_is(given->type, "pe")) {
        image.type = FL_IMAGE_PE;
    } else if (fl_str_is(given->type, "pe_dotnet") || fl_str_is(given->type, "wasm")) {
        image.type = FL_IMAGE_OTHER;
    } else if (!fl_str_is(given->type, "macho")) {
        given->type = FL_STR("unknown");
    }
    image.name = image.path.len ? FL_NO_STR : fl_path_basename(image.debug_file);
    fl_read_sentry_image_id(&image, given->debug_id);
    fl_report_add_image(report, &image);
}

static bool read_module(fl_request *request, fl_json json, fl_error *error) {
    if (!fl_vec_push(&request->modules, (fl_given_module){0})) {
        return fl_fail_memory(error);
    }
    fl_given_module *given = fl_vec_last(&request->modules);
    fl_given_number address = {0};
    bool ok = true;
    for (fl_json_iterator member = fl_json_iterate(json); ok && fl_json_advance(&member);) {
        fl_str key = fl_json_key(&member);
        fl_str *text = text_named(given, key);
        if (text) {
            ok = fl_typed_text(&member, text, error);
        } else if (fl_str_is(key, "image_addr")) {
            ok = fl_typed_address(&member, &address, error);
        } else if (fl_str_is(key, "image_size")) {
            ok = fl_typed_count(&member, UINT64_MAX, &given->size, error);
        }
    }
    if (!ok || (!given->type.ptr && !fl_fail(error, "missing field type"))) {
        return false;
    }
    add_image(&request->report, given, address.value);
    return true;
}

static bool read_registers(fl_report *report, fl_json registers, fl_error *error) {
    if (!fl_typed_container(registers, "registers", FL_JSON_OBJECT, error)) {
        return false;
    }
    FL_JSON_EACH (member, registers) {
        fl_given_number number;
        if (!fl_typed_address(&member, &number, error)) {
            return fl_fail_in(error, "registers");
        }
        if (number.is_given) {
            fl_report_add_register(report, fl_vec_last(&report->stacks), fl_json_key(&member),
                                   number.value);
        }
    }
    return true;
}

static bool read_thread(fl_request *request, fl_json json, fl_error *error) {
    fl_given_number id = {0};
    fl_given_flag is_requesting = FL_FLAG_ABSENT;
    fl_str name = {0};
    FL_JSON_EACH (member, json) {
        fl_str key = fl_json_key(&member);
        if ((fl_str_is(key, "thread_id") && !fl_typed_count(&member, UINT64_MAX, &id, error)) ||
            (fl_str_is(key, "thread_name") && !fl_typed_text(&member, &name, error)) ||
            (fl_str_is(key, "is_requesting") && !fl_typed_flag(&member, &is_requesting, error))) {
            return false;
        }
    }
    fl_report_add_stack(&request->report, (fl_stack){.thread_id = id.value,
                                                     .has_thread_id = id.is_given,
                                                     .name = name,
                                                     .is_crashed = is_requesting == FL_FLAG_TRUE});
    fl_report_stored(&request->report, fl_vec_push(&request->is_requesting, is_requesting));
    return !request->report.failure || fl_fail(error, "%s", request->report.failure);
}

static bool read_stack(fl_request *request, fl_json json, fl_error *error) {
    fl_json frames = fl_json_get(json, "frames");
    return (fl_json_exists(frames) || fl_fail(error, "missing field frames")) &&
           fl_typed_container(frames, "frames", FL_JSON_ARRAY, error) &&
           read_thread(request, json, error) &&
           read_registers(&request->report, fl_json_get(json, "registers"), error) &&
           fl_read_request_frames(request, frames, error);
}

bool fl_request_options_read(fl_request_options *options, fl_json json, fl_error *error) {
    fl_given_flag candidates = FL_FLAG_ABSENT;
    fl_given_flag context = FL_FLAG_ABSENT;
    fl_str order = FL_STR("callee_first");
    if (!fl_typed_container(json, "options", FL_JSON_OBJECT, error)) {
        return false;
    }
    FL_JSON_EACH (member, json) {
        fl_str key = fl_json_key(&member);
        if ((fl_str_is(key, "dif_candidates") && !fl_typed_flag(&member, &candidates, error)) ||
            (fl_str_is(key, "apply_source_context") && !fl_typed_flag(&member, &context, error)) ||
            (fl_str_is(key, "frame_order") && !fl_typed_text(&member, &order, error))) {
            return fl_fail_in(error, "options");
        }
    }
    *options = (fl_request_options){.lists_candidates = candidates == FL_FLAG_TRUE,
                                    .omits_source_context = context == FL_FLAG_FALSE,
                                    .is_caller_first = fl_str_is(order, "caller_first")};
    return options->is_caller_first || fl_str_is(order, "callee_first") ||
           fl_fail(error, "options: frame_order: expected callee_first or caller_first");
}

/* Growing the lists would copy them several times. */
static void make_room(fl_request *request, fl_json root) {
    enum { MAX_RESERVED = 4096 };
    fl_report *report = &request->report;
    size_t modules = fl_min(fl_json_count(fl_json_get(root, "modules")), MAX_RESERVED);
    size_t frames = 0;
    FL_JSON_EACH (trace, fl_json_get(root, "stacktraces")) {
        frames = fl_min(frames + fl_json_count(fl_json_get(trace.value, "frames")), MAX_RESERVED);
    }
    fl_report_stored(report, fl_vec_reserve(&request->modules, modules) &&
                                 fl_vec_reserve(&report->images, modules) &&
                                 fl_vec_reserve(&request->frames, frames) &&
                                 fl_vec_reserve(&report->frames, frames));
}

static bool read_root(fl_request *request, fl_json root, fl_error *error) {
    if (fl_json_type_of(root) != FL_JSON_OBJECT) {
        return fl_fail(error, "expected a JSON object");
    }
    fl_str platform;
    FL_JSON_EACH (member, root) {
        fl_str key = fl_json_key(&member);
        if ((fl_str_is(key, "signal") &&
             !fl_typed_count(&member, UINT32_MAX, &request->signal, error)) ||
            (fl_str_is(key, "platform") && !fl_typed_text(&member, &platform, error))) {
            return false;
        }
    }
    request->report.signal = (unsigned)request->signal.value;
    make_room(request, root);
    request->sources = fl_json_get(root, "sources");
    return fl_typed_container(request->sources, "sources", FL_JSON_ARRAY, error) &&
           fl_typed_container(fl_json_get(root, "scraping"), "scraping", FL_JSON_OBJECT, error) &&
           fl_request_options_read(&request->options, fl_json_get(root, "options"), error) &&
           read_list(request, root, "modules", read_module, error) &&
           read_list(request, root, "stacktraces", read_stack, error);
}

fl_request_result fl_request_read(fl_request *request, fl_str body, fl_error *error) {
    *request = (fl_request){.report.is_request = true};
    fl_json root;
    const char *cause = NULL;
    request->report.document = fl_json_parse_padded(body.ptr, body.len, &root, &cause);
    if (!request->report.document) {
        fl_error_set(error, "the body is not valid JSON: %s", cause);
        return FL_REQUEST_NOT_JSON;
    }
    return read_root(request, root, error) ? FL_REQUEST_READ : FL_REQUEST_WRONG_SHAPE;
}

void fl_request_free(fl_request *request) {
    fl_report_free(&request->report);
    fl_vec_free(&request->frames);
    fl_vec_free(&request->modules);
    fl_vec_free(&request->is_requesting);
}
