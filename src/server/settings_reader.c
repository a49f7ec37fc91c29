#include "server/settings_reader.h"

#include "base/vec.h"
#include "io/address.h"
#include "io/json_values.h"
#include "io/yaml.h"
#include "server/log.h"
#include "server/roles.h"
#include "server/setting_values.h"

#include <ctype.h>
#include <unistd.h>

enum { MAX_DEFAULT_THREADS = 16, MAX_THREADS = 256, MAX_KEY_SIZE = 128 };

typedef struct {
    const fl_setting *setting;
    fl_str name, value;
} given_flag;

typedef struct {
    fl_settings *settings;
    const char *file;
    FL_VEC(given_flag) flags;
    FL_VEC(fl_str) unused_keys;
    fl_error *error;
} settings_reader;

static bool assign(settings_reader *reader, const fl_setting *setting, fl_str value,
                   fl_str subject) {
    fl_error cause;
    return fl_setting_assign(reader->settings, setting, value, &cause) ||
           fl_fail(reader->error, "%.*s: %s", FL_STR_ARG(subject), cause.message);
}

static char as_in_flag(char c) {
    return (char)(c == '_' || c == '.' ? '-' : c);
}

static const fl_setting *setting_with_flag(fl_str flag) {
    for (const fl_setting *setting = fl_setting_table; setting->name; setting++) {
        size_t same = 0;
        while (same < flag.len && flag.ptr[same] == as_in_flag(setting->name[same])) {
            same++;
        }
        if (same == flag.len && !setting->name[same]) {
            return setting;
        }
    }
    return NULL;
}

typedef struct {
    char text[96];
} variable_name;

static variable_name variable_name_of(const fl_setting *setting) {
    variable_name name = {"FAULTLINE_"};
    char *end = name.text + strlen(name.text);
    for (const char *at = setting->name; *at; at++) {
        *end++ = (char)(*at == '.' ? '_' : toupper(*at));
    }
    return name;
}

static bool is_config_flag(fl_str name) {
    return fl_str_is(name, "--config") || fl_str_is(name, "-c");
}

static bool note_flag(settings_reader *reader, given_flag flag) {
    if (flag.setting) {
        return fl_vec_push(&reader->flags, flag);
    }
    if (is_config_flag(flag.name)) {
        reader->file = flag.value.ptr;
        return true;
    }
    return fl_vec_push(&reader->settings->source_options,
                       (fl_source_option){flag.value.ptr, fl_str_is(flag.name, "--sources")});
}

/* Flags are applied last, but one of them names the file that is read first. */
static bool collect_flags(settings_reader *reader, int argc, char **argv) {
    for (int i = 0; i < argc; i++) {
        fl_str value = fl_str_of(argv[i]);
        bool has_value = strchr(argv[i], '=');
        fl_str name = fl_str_next_part(&value, '=');
        const fl_setting *setting =
            fl_str_starts(name, "--") ? setting_with_flag(fl_str_drop(name, 2)) : NULL;
        if (!setting && !is_config_flag(name) && !fl_str_is(name, "--source") &&
            !fl_str_is(name, "--sources")) {
            return fl_fail(reader->error, "unknown option %.*s", FL_STR_ARG(name));
        }
        if (setting && setting->has_no_flag) {
            return fl_fail(reader->error,
                           "unknown option %.*s: other users can read a command line, so set $%s",
                           FL_STR_ARG(name), variable_name_of(setting).text);
        }
        if (!has_value && setting && setting->kind == FL_SETTING_SWITCH) {
            value = FL_STR("true");
        } else if (!has_value && ++i < argc) {
            value = fl_str_of(argv[i]);
        }
        if (!value.len) {
            return fl_fail(reader->error, "%.*s needs a value", FL_STR_ARG(name));
        }
        if (!note_flag(reader, (given_flag){setting, name, value})) {
            return fl_fail_memory(reader->error);
        }
    }
    return true;
}

static bool apply_flags(settings_reader *reader) {
    for (size_t i = 0; i < reader->flags.count; i++) {
        const given_flag *flag = &reader->flags.items[i];
        if (!assign(reader, flag->setting, flag->value, flag->name)) {
            return false;
        }
    }
    return true;
}

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static bool apply_variables(settings_reader *reader) {
    for (const fl_setting *setting = fl_setting_table; setting->name; setting++) {
        variable_name name = variable_name_of(setting);
        const char *value = setting->has_no_variable ? NULL : variable(name.text);
        if (value && !assign(reader, setting, fl_str_of(value), fl_str_of(name.text))) {
            return false;
        }
    }
    return true;
}

static bool apply_defaults(settings_reader *reader) {
    reader->settings->threads =
        fl_min((uint64_t)sysconf(_SC_NPROCESSORS_ONLN), MAX_DEFAULT_THREADS);
    for (const fl_setting *setting = fl_setting_table; setting->name; setting++) {
        if (setting->initial &&
            !assign(reader, setting, fl_str_of(setting->initial), fl_str_of(setting->name))) {
            return false;
        }
    }
    return true;
}

static const fl_setting *setting_with_key(fl_str key) {
    for (const fl_setting *setting = fl_setting_table; setting->name; setting++) {
        if (fl_str_iis(key, setting->name) || (setting->alias && fl_str_iis(key, setting->alias))) {
            return setting;
        }
    }
    return NULL;
}

static bool apply_mapping(settings_reader *reader, fl_json mapping, const char *prefix);

static bool apply_entry(settings_reader *reader, fl_str key, fl_json value) {
    const fl_setting *setting = setting_with_key(key);
    fl_json_type type = fl_json_type_of(value);
    if (fl_str_iis(key, "sources")) {
        reader->settings->sources = value;
        return type == FL_JSON_ARRAY || type == FL_JSON_ABSENT ||
               fl_fail(reader->error, "sources: it must be a list");
    }
    if (!setting) {
        return type == FL_JSON_OBJECT && key.len <= MAX_KEY_SIZE
                   ? apply_mapping(reader, value, key.ptr)
                   : fl_vec_push(&reader->unused_keys, key) || fl_fail_memory(reader->error);
    }
    if (type == FL_JSON_OBJECT || type == FL_JSON_ARRAY) {
        return fl_fail(reader->error, "%s: it takes a single value", key.ptr);
    }
    fl_str truth = fl_str_of(fl_json_is_true(value) ? "true" : "false");
    return assign(reader, setting, type == FL_JSON_BOOL ? truth : fl_json_text(value), key);
}

static bool apply_mapping(settings_reader *reader, fl_json mapping, const char *prefix) {
    FL_JSON_EACH (entry, mapping) {
        fl_str key = fl_arena_printf(&reader->settings->arena, "%s%s%.*s", prefix,
                                     *prefix ? "." : "", FL_STR_ARG(fl_json_key(&entry)));
        if (!(key.ptr ? apply_entry(reader, key, entry.value) : fl_fail_memory(reader->error))) {
            return false;
        }
    }
    return true;
}

static bool apply_file(settings_reader *reader) {
    fl_json root = {0};
    if (reader->file &&
        !(reader->settings->file = fl_yaml_read(reader->file, &root, reader->error))) {
        return false;
    }
    if (fl_json_exists(root) && fl_json_type_of(root) != FL_JSON_OBJECT) {
        return fl_fail(reader->error, "%s: it should hold lines of `key: value`", reader->file);
    }
    return apply_mapping(reader, root, "") || fl_fail_in(reader->error, reader->file);
}

static bool settle_url(const char *name, const char **value, fl_arena *arena, fl_error *error) {
    if (!*value) {
        return true;
    }
    fl_str url = fl_str_of(*value);
    while (fl_str_ends(url, "/")) {
        url.len--;
    }
    fl_str host = url;
    if (!(fl_str_eat(&host, "https://") || fl_str_eat(&host, "http://")) ||
        strpbrk(host.ptr, " ?#")) {
        return fl_fail(error, "%s: '%s' is not an address such as https://example.com", name,
                       *value);
    }
    *value = fl_arena_str(arena, url).ptr;
    return *value || fl_fail_memory(error);
}

static bool settle(fl_settings *settings, fl_error *error) {
    if (settings->threads > MAX_THREADS) {
        return fl_fail(error, "threads: there can be at most %d", MAX_THREADS);
    }
    if (settings->allowed_networks &&
        !fl_networks_are_valid(fl_str_of(settings->allowed_networks))) {
        return fl_fail(error, "allowed_networks: '%s' is not a list such as 10.1.0.0/16, fd00::/8",
                       settings->allowed_networks);
    }
    return fl_settle_roles(settings, error) &&
           settle_url("public_url", &settings->public_url, &settings->arena, error) &&
           settle_url("ingest_url", &settings->ingest_url, &settings->arena, error);
}

static fl_settings_outcome read_all(settings_reader *reader, int argc, char **argv) {
    if (!collect_flags(reader, argc, argv)) {
        return FL_SETTINGS_BAD_USAGE;
    }
    if (!apply_defaults(reader) || !apply_file(reader) || !apply_variables(reader)) {
        return FL_SETTINGS_BAD_INPUT;
    }
    if (!apply_flags(reader) || !settle(reader->settings, reader->error)) {
        return FL_SETTINGS_BAD_USAGE;
    }
    fl_log_configure(reader->settings->log_level, reader->settings->log_format);
    for (size_t i = 0; i < reader->unused_keys.count; i++) {
        fl_log(FL_LOG_WARN, "a setting is unknown, and has no effect",
               FL_LOG_STR("key", reader->unused_keys.items[i]), FL_LOG_TEXT("file", reader->file));
    }
    return FL_SETTINGS_READ;
}

fl_settings_outcome fl_settings_read(fl_settings *settings, int argc, char **argv,
                                     fl_error *error) {
    *settings = (fl_settings){0};
    settings_reader reader = {settings, variable("FAULTLINE_CONFIG"), .error = error};
    fl_settings_outcome outcome = read_all(&reader, argc, argv);
    fl_vec_free(&reader.flags);
    fl_vec_free(&reader.unused_keys);
    return outcome;
}

void fl_settings_free(fl_settings *settings) {
    fl_json_destroy(settings->file);
    fl_vec_free(&settings->source_options);
    fl_arena_free(&settings->arena);
}
