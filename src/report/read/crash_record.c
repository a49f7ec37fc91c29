#include "report/read/crash_record.h"

#include "base/path.h"
#include "report/read/mach_cause.h"
#include "report/read/sentry_parts.h"
#include "wire/record_reader.h"

#include <inttypes.h>

static fl_str text_of(const fl_record *record, fl_value_group group, const char *key) {
    const fl_record_value *value = fl_record_find_value(record, group, key);
    return value ? value->text : FL_NO_STR;
}

static void read_header(fl_report *report, const fl_record *record) {
    const fl_record_event *event = &record->event;
    fl_str *fields = report->fields;
    for (size_t i = 0; i < record->image_count; i++) {
        if (record->images[i].is_main) {
            fields[FL_FIELD_PATH] = record->images[i].path;
            report->process_id = record->images[i].uuid;
        }
    }
    fl_str name = fl_str_or(fl_path_basename(fields[FL_FIELD_PATH]),
                            fl_str_or(text_of(record, FL_VALUE_APP, "app_name"), FL_STR("???")));
    fields[FL_FIELD_PROCESS] =
        fl_report_printf(report, "%.*s [%" PRIu64 "]", FL_STR_ARG(name), event->process_id);
    fields[FL_FIELD_INCIDENT] =
        fl_report_printf(report, "%s", fl_uuid_format(event->id, FL_UUID_APPLE).text);
    fields[FL_FIELD_HARDWARE_MODEL] = text_of(record, FL_VALUE_DEVICE, "model");
    fields[FL_FIELD_IDENTIFIER] = text_of(record, FL_VALUE_APP, "app_identifier");
    fields[FL_FIELD_VERSION] =
        fl_report_with_aside(report, text_of(record, FL_VALUE_APP, "app_version"),
                             text_of(record, FL_VALUE_APP, "app_build"));
    fl_read_sentry_os(report, text_of(record, FL_VALUE_OS, "name"),
                      text_of(record, FL_VALUE_OS, "version"),
                      text_of(record, FL_VALUE_OS, "build"));
    fl_report_set_date(report, event->time_ms / 1000);
    report->arch = event->arch;
}

static void read_signal(fl_report *report, const fl_record_event *event) {
    fl_str code = fl_str_or(event->signal_code_name, FL_STR("BAD_ADDRESS"));
    report->signal = event->signal;
    report->fields[FL_FIELD_EXCEPTION_TYPE] = fl_str_or(event->signal_name, event->type);
    report->fields[FL_FIELD_EXCEPTION_SUBTYPE] =
        event->has_fault_address ? fl_report_printf(report, "%.*s at 0x%016" PRIx64,
                                                    FL_STR_ARG(code), event->fault_address)
                                 : event->signal_code_name;
}

static void read_crash(fl_report *report, const fl_record_event *event) {
    if (event->mach_exception) {
        fl_read_mach_cause(report, (fl_mach_cause){.exception = event->mach_exception,
                                                   .signal = event->signal,
                                                   .code = event->mach_code,
                                                   .subcode = event->mach_subcode,
                                                   .address = event->fault_address,
                                                   .has_code = true,
                                                   .has_address = event->has_fault_address});
    } else {
        read_signal(report, event);
    }
    if (event->is_stack_overflow) {
        report->fields[FL_FIELD_EXCEPTION_MESSAGE] = FL_STR("Thread stack size exceeded");
    }
    fl_str *said = &report->fields[FL_FIELD_APPLICATION_INFO];
    if (event->kind == FL_EVENT_OBJC_EXCEPTION) {
        *said = fl_report_printf(
            report, "*** Terminating app due to uncaught exception '%.*s', reason: '%.*s'",
            FL_STR_ARG(event->type), FL_STR_ARG(event->message));
    } else if (event->kind == FL_EVENT_CXX_EXCEPTION && event->type.len) {
        *said = fl_report_printf(report, "terminating due to uncaught exception of type %.*s%s%.*s",
                                 FL_STR_ARG(event->type), event->message.len ? ": " : "",
                                 FL_STR_ARG(event->message));
    } else {
        *said = event->message;
    }
}

static void read_event(fl_report *report, const fl_record_event *event) {
    report->is_crash = event->is_fatal;
    if (event->kind == FL_EVENT_HANG) {
        report->kind = FL_STR("hang");
        report->summary = fl_report_printf(
            report, "The main thread did not respond for %" PRIu64 " ms", event->duration_ms);
    } else if (event->kind == FL_EVENT_NOTICE || !event->is_fatal) {
        report->kind = fl_str_or(event->type, fl_str_or(event->signal_name, FL_STR("notice")));
        report->summary = fl_str_or(event->message, report->kind);
    } else {
        read_crash(report, event);
    }
}

static void read_occurrences(fl_report *report, const fl_record *record) {
    const fl_record_value *tag = fl_record_find_value(record, FL_VALUE_TAG, FL_OCCURRENCES_TAG);
    if (tag && tag->number > 1 && report->summary.len) {
        report->summary = fl_report_printf(report, "%.*s (%" PRIu64 " more times)",
                                           FL_STR_ARG(report->summary), tag->number);
    }
}

static void read_images(fl_report *report, const fl_record *record) {
    bool is_elf = record->event.system == FL_SYSTEM_LINUX;
    for (size_t i = 0; i < record->image_count && !report->failure; i++) {
        const fl_record_image *image = &record->images[i];
        fl_report_add_image(report,
                            &(fl_image){.address = image->address,
                                        .size = image->size,
                                        .id = image->uuid,
                                        .name = fl_path_basename(image->path),
                                        .path = image->path,
                                        .code_id = fl_report_hexadecimal(report, image->build_id),
                                        .type = is_elf ? FL_IMAGE_ELF : FL_IMAGE_MACHO,
                                        .arch = image->arch ? image->arch : report->arch,
                                        .is_said_system = image->is_system});
    }
}

static void read_frame(fl_report *report, const fl_map *names, uint64_t address, bool is_pc) {
    const fl_record_name *name = fl_map_get_pointer(names, address);
    fl_frame frame = {.address = address, .step = is_pc ? FL_STEP_NONE : FL_STEP_BACK};
    if (name && name->function_address && name->function_address <= address) {
        frame.has_symbol_offset = true;
        frame.symbol_offset = address - name->function_address;
    }
    fl_report_add_frame(report, &frame, (fl_place){.function = name ? name->name : FL_NO_STR},
                        false);
}

static void read_thread(fl_report *report, const fl_map *names, const fl_record_thread *thread) {
    bool is_thread = !thread->is_exception;
    fl_report_add_stack(
        report, (fl_stack){.kind = is_thread ? FL_STACK_THREAD : FL_STACK_EXCEPTION,
                           .thread_id = thread->id,
                           .has_thread_id = is_thread && !thread->is_related,
                           .is_related = thread->is_related,
                           .is_crashed = is_thread && thread->is_crashed && report->is_crash,
                           .is_subject = thread->is_crashed,
                           .starts_with_return_address = thread->starts_with_return,
                           .name = thread->name,
                           .gap = {.position = thread->omitted_at,
                                   .frame_count = thread->omitted_count,
                                   .cycle_length = thread->cycle_length}});
    for (size_t i = 0; i < thread->frame_count && !report->failure; i++) {
        bool is_pc = (i == 0 && !thread->starts_with_return) ||
                     (thread->is_interrupted && thread->is_interrupted[i]);
        read_frame(report, names, thread->frames[i], is_pc);
    }
    for (size_t i = 0; i < thread->register_count && !report->failure; i++) {
        fl_report_add_register(report, fl_vec_last(&report->stacks), thread->registers[i].name,
                               thread->registers[i].value);
    }
}

static void read_stacks(fl_report *report, const fl_record *record) {
    fl_map names = {0};
    for (size_t i = 0; i < record->name_count && !report->failure; i++) {
        const fl_record_name *name = &record->names[i];
        fl_report_stored(report, fl_map_put(&names, name->address, (uintptr_t)name));
    }
    for (size_t i = 0; i < record->thread_count && !report->failure; i++) {
        read_thread(report, &names, &record->threads[i]);
    }
    fl_map_free(&names);
}

static void read_surroundings(fl_report *report, const fl_record *record) {
    fl_surroundings *kept = &report->surroundings;
    fl_map numbers = {0};
    for (size_t i = 0; i < record->value_count && !report->failure; i++) {
        const fl_record_value *value = &record->values[i];
        uint64_t key = fl_str_hash(value->key) * FL_VALUE_GROUP_COUNT + value->group;
        size_t earlier = fl_map_get(&numbers, key);
        if (earlier) {
            kept->values.items[earlier - 1] = *value;
        } else {
            fl_report_stored(report, fl_vec_push(&kept->values, *value) &&
                                         fl_map_put(&numbers, key, kept->values.count));
        }
    }
    fl_map_free(&numbers);
    for (size_t i = 0; i < record->breadcrumb_count && !report->failure; i++) {
        fl_report_stored(report, fl_vec_push(&kept->breadcrumbs, record->breadcrumbs[i]));
    }
}

bool fl_read_crash_record(fl_report *report, fl_bytes bytes, fl_error *error) {
    fl_record record;
    if (!fl_record_read(bytes, &report->arena, &record, error)) {
        return false;
    }
    report->is_cut_short = !record.is_complete;
    read_header(report, &record);
    read_event(report, &record.event);
    read_occurrences(report, &record);
    read_images(report, &record);
    read_stacks(report, &record);
    read_surroundings(report, &record);
    return true;
}
