#include "report/read/unreal/context.h"

#include "io/json_mending.h"
#include "io/json_values.h"
#include "io/xml.h"

enum { MAX_PROPERTIES = 1000, MAX_VALUE_SIZE = 8192, TICKS_PER_SECOND = 10000000 };

/* The engine counts from the year 1. */
#define SECONDS_BEFORE_1970 UINT64_C(62135596800)

static fl_str value_of(const fl_report *report, fl_value_group group, fl_str key) {
    const fl_surroundings *surroundings = &report->surroundings;
    for (size_t i = 0; i < surroundings->values.count; i++) {
        const fl_record_value *value = &surroundings->values.items[i];
        if (value->group == group && fl_str_eq(value->key, key)) {
            return value->text;
        }
    }
    return FL_NO_STR;
}

static fl_str property(const fl_report *report, const char *name) {
    return value_of(report, FL_VALUE_ANNOTATION, fl_str_of(name));
}

static void add_value(fl_report *report, fl_value_group group, fl_str key, fl_str text) {
    if (text.len && !value_of(report, group, key).len) {
        fl_record_value value = {.group = group,
                                 .key = fl_report_keep(report, key),
                                 .text = fl_report_keep(report, fl_str_take(text, MAX_VALUE_SIZE))};
        fl_report_stored(report, fl_vec_push(&report->surroundings.values, value));
    }
}

/* "Module 0x00007ff6a0000000 + 1a2b", again and again. A module's name may have spaces. */
static void read_portable_stack(fl_report *report, fl_str text) {
    fl_report_add_stack(report, (fl_stack){.is_crashed = true});
    for (size_t at; !report->failure && (at = fl_str_find(text, "0x")) != FL_NOT_FOUND;) {
        fl_frame frame = {.image_name = fl_report_keep(report, fl_str_trim(fl_str_take(text, at))),
                          .has_symbol_offset = true};
        text = fl_str_drop(text, at);
        if (!fl_str_eat_hex(&text, &frame.stated_base) ||
            !fl_str_is(fl_str_next_word(&text), "+")) {
            return;
        }
        text = fl_str_trim_start(text);
        fl_str_eat_hex_digits(&text, &frame.symbol_offset);
        frame.address = frame.stated_base + frame.symbol_offset;
        fl_report_add_frame(report, &frame, (fl_place){0}, false);
    }
}

/* Sentry's plugin keeps the event's release, tags and user there. */
static void read_sentry_event(fl_report *report, fl_str json) {
    const char *cause = NULL;
    fl_json event = {{0}};
    report->document = fl_json_parse_leniently(json, &event, &cause);
    if (fl_json_type_of(event) == FL_JSON_OBJECT) {
        report->sentry_event = event;
    }
}

typedef struct {
    fl_report *report;
    size_t property_count;
} reader;

static void read_property(void *context, fl_str section, fl_str name, fl_str text) {
    reader *r = context;
    fl_report *report = r->report;
    if (r->property_count++ >= MAX_PROPERTIES) {
        return;
    }
    if (fl_str_is(section, "GameData") && fl_str_is(name, "__sentry")) {
        if (!report->document) {
            read_sentry_event(report, text);
        }
    } else if (fl_str_is(section, "GameData")) {
        add_value(report, FL_VALUE_TAG, name, fl_str_trim(text));
    } else if (fl_str_is(name, "PCallStack") && !report->stacks.count) {
        read_portable_stack(report, text);
    } else if (!fl_str_is(name, "PCallStack") && !fl_str_is(name, "Modules")) {
        add_value(report, FL_VALUE_ANNOTATION, name, fl_str_trim(text));
    }
}

static void copy_properties(fl_report *report) {
    static const struct {
        const char *property;
        fl_value_group group;
        const char *key;
    } copies[] = {
        {"LoginId", FL_VALUE_USER, "id"},
        {"UserName", FL_VALUE_USER, "username"},
        {"CrashType", FL_VALUE_TAG, "crash_type"},
        {"EngineVersion", FL_VALUE_TAG, "engine_version"},
        {"BuildConfiguration", FL_VALUE_TAG, "build_configuration"},
        {"RHI.AdapterName", FL_VALUE_TAG, "gpu"},
        {"Misc.PrimaryGPUBrand", FL_VALUE_TAG, "gpu"},
    };
    for (size_t i = 0; i < FL_COUNT(copies); i++) {
        add_value(report, copies[i].group, fl_str_of(copies[i].key),
                  property(report, copies[i].property));
    }
}

static void fill_header(fl_report *report) {
    static const struct {
        fl_field field;
        const char *property;
    } fallbacks[] = {
        {FL_FIELD_INCIDENT, "CrashGUID"},       {FL_FIELD_PROCESS, "ExecutableName"},
        {FL_FIELD_IDENTIFIER, "GameName"},      {FL_FIELD_VERSION, "BuildVersion"},
        {FL_FIELD_EXCEPTION_TYPE, "CrashType"}, {FL_FIELD_OS_VERSION, "Misc.OSVersionMajor"},
    };
    fl_str *fields = report->fields;
    fields[FL_FIELD_VERSION] =
        fl_str_or(fl_json_text_at(report->sentry_event, "release"), fields[FL_FIELD_VERSION]);
    for (size_t i = 0; i < FL_COUNT(fallbacks); i++) {
        fl_str *field = &fields[fallbacks[i].field];
        *field = fl_str_or(*field, property(report, fallbacks[i].property));
    }
    fields[FL_FIELD_APPLICATION_INFO] =
        fl_str_or(property(report, "ErrorMessage"), fields[FL_FIELD_APPLICATION_INFO]);
    /* The engine stops for an assertion or a hang with an exception code of its own. */
    fl_str type = property(report, "CrashType");
    if (type.len && !fl_str_is(type, "Crash")) {
        fields[FL_FIELD_EXCEPTION_TYPE] = type;
        fields[FL_FIELD_EXCEPTION_SUBTYPE] = FL_NO_STR;
    }
    uint64_t ticks = 0;
    if (!fields[FL_FIELD_DATE].len && fl_str_to_number(property(report, "TimeOfCrash"), &ticks) &&
        ticks / TICKS_PER_SECOND > SECONDS_BEFORE_1970) {
        fl_report_set_date(report, ticks / TICKS_PER_SECOND - SECONDS_BEFORE_1970);
    }
}

bool fl_read_unreal_context(fl_report *report, fl_str xml, fl_error *error) {
    bool ok = fl_xml_visit_settings(xml, read_property, &(reader){.report = report}, error);
    copy_properties(report);
    fill_header(report);
    /* The game goes on after these. */
    report->is_crash = !fl_str_is(property(report, "IsEnsure"), "true") &&
                       !fl_str_is(property(report, "IsStall"), "true");
    return ok;
}
