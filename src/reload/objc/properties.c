#include "reload/objc/properties.h"

#include "base/file.h"
#include "reload/commands/rewrite.h"
#include "reload/objc/ivars.h"
#include "reload/objc/survey.h"
#include "reload/tool.h"
#include "wire/reload_objc.h"

#include <stdio.h>

enum { MAX_PREPROCESSED_SIZE = 256 << 20 };

/* The compiler's own view, so that no macro, header or #if hides a use or invents one. */
static bool preprocess(fl_patch *patch, const fl_patch_unit *unit, fl_buffer *text,
                       fl_error *error) {
    fl_build_command command = {.kind = FL_SOURCE_OBJC,
                                .source = unit->source,
                                .directory = unit->folder,
                                .arguments.items = unit->arguments};
    while (unit->arguments[command.arguments.count]) {
        command.arguments.count++;
    }
    fl_rewrite rewrite = {.object = fl_arena_printf(&patch->arena, "%s.i", unit->object).ptr,
                          .extra = (const char *[]){"-E", "-P", "-w", NULL}};
    fl_arguments arguments;
    bool ok = (rewrite.object || fl_fail_memory(error)) &&
              fl_command_rewrite(&command, &rewrite, &patch->arena, &arguments, error) &&
              fl_tool_run(arguments.items, unit->folder, &patch->remarks, error) &&
              fl_file_read(rewrite.object, MAX_PREPROCESSED_SIZE, text, error);
    if (rewrite.object) {
        remove(rewrite.object);
    }
    return ok;
}

static bool refuse(const fl_added_ivar *ivar, const char *advice, fl_error *error) {
    return fl_fail(
        error, "class %.*s: existing objects have no room for the new ivar %.*s; %s, or relaunch",
        FL_STR_ARG(ivar->owner), FL_STR_ARG(ivar->name), advice);
}

static fl_str setter_of(const fl_objc_property *property, fl_arena *arena) {
    if (property->setter.len) {
        return fl_arena_printf(arena, "%.*s:", FL_STR_ARG(property->setter));
    }
    char first = property->name.ptr[0];
    return fl_arena_printf(arena,
                           "set%c%.*s:", first >= 'a' && first <= 'z' ? first - 'a' + 'A' : first,
                           FL_STR_ARG(fl_str_drop(property->name, 1)));
}

static bool plan_ivar(fl_arena *arena, const fl_objc_survey *survey, const fl_added_ivar *ivar,
                      fl_buffer *facts, fl_error *error) {
    static const char *const use_accessors = "reach it only through synthesized accessors";
    bool is_own = fl_objc_implements(survey, ivar->owner);
    const fl_objc_property *property =
        is_own ? fl_objc_property_of(survey, ivar->owner, ivar->name) : NULL;
    if (is_own && !property) {
        /* An earlier patch's ivar may be gone from the source. */
        return !ivar->is_in_library || refuse(ivar, "make it a property", error);
    }
    if (fl_objc_may_use_ivar(survey, ivar->owner, ivar->name)) {
        return refuse(ivar, use_accessors, error);
    }
    if (!property) {
        return true;
    }
    fl_objc_fact fact = {FL_OBJC_PROPERTY, .owner = ivar->owner, .name = ivar->name,
                         .getter = fl_str_or(property->getter, property->name),
                         .setter = setter_of(property, arena)};
    if (!fact.setter.ptr) {
        return fl_fail_memory(error);
    }
    if (fl_objc_writes_method(survey, ivar->owner, fact.getter) ||
        fl_objc_writes_method(survey, ivar->owner, fl_str_drop_last(fact.setter, 1))) {
        /* With every accessor written by hand, the ivar of an earlier patch is gone. */
        return !ivar->is_in_library || refuse(ivar, use_accessors, error);
    }
    fl_objc_fact_write(facts, &fact);
    return true;
}

static bool plan_unit(fl_patch *patch, const fl_patch_unit *unit, const fl_added_ivars *added,
                      fl_buffer *facts, fl_error *error) {
    fl_buffer text = {0};
    fl_objc_survey survey = {0};
    bool ok = preprocess(patch, unit, &text, error) &&
              (fl_objc_survey_read(&survey, fl_buffer_str(&text)) || fl_fail_memory(error));
    for (size_t i = 0; ok && i < added->count; i++) {
        ok = plan_ivar(&patch->arena, &survey, &added->items[i], facts, error);
    }
    fl_objc_survey_free(&survey);
    fl_buffer_free(&text);
    return ok;
}

/* For Apple's runtime, an object names each ivar that it defines or uses. */
static bool names_none(const fl_patch_unit *unit, const fl_added_ivars *added) {
    fl_bytes object = {0};
    bool is_clear = fl_file_map(unit->object, &object, NULL);
    for (size_t i = 0; is_clear && i < added->count; i++) {
        const fl_added_ivar *ivar = &added->items[i];
        char symbol[256]; /* the start of a longer one serves as well */
        snprintf(symbol, sizeof symbol, "IVAR_$_%.*s.%.*s", FL_STR_ARG(ivar->owner),
                 FL_STR_ARG(ivar->name));
        is_clear = fl_str_find(fl_bytes_as_str(object), symbol) == FL_NOT_FOUND;
    }
    fl_file_unmap(&object);
    return is_clear;
}

bool fl_objc_plan_properties(fl_patch *patch, const fl_app_image *library, fl_buffer *facts,
                             fl_error *error) {
    fl_added_ivars added = {0};
    bool ok = fl_objc_find_added_ivars(patch->app, library, &added) || fl_fail_memory(error);
    for (size_t i = 0; ok && added.count && i < patch->units.count; i++) {
        const fl_patch_unit *unit = &patch->units.items[i];
        bool is_objc = unit->kind == FL_UNIT_OBJC || unit->kind == FL_UNIT_OBJCXX;
        if (is_objc && !(library->object.format == FL_OBJECT_MACHO && names_none(unit, &added))) {
            ok = plan_unit(patch, unit, &added, facts, error);
        }
    }
    fl_vec_free(&added);
    return ok;
}
