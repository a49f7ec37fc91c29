#include "reload/objc/classes.h"

#include "base/path.h"
#include "reload/app_images.h"
#include "reload/objc/properties.h"
#include "reload/objc/rules.h"
#include "wire/reload_objc.h"
#include "wire/reload_plan.h"

typedef FL_VEC(const fl_app_file *) file_versions;

static bool is_method(const fl_app_symbol *symbol) {
    return symbol->kind == FL_APP_FUNCTION && fl_objc_is_method(symbol->name);
}

/* clang gives a module no name, but it begins with the ABI's version and its own size. */
static bool is_module(const fl_app_symbol *symbol) {
    static const uint64_t start[] = {8, 32};
    if (symbol->size != start[1] ||
        !(fl_str_is(symbol->name, "_OBJC_Module") || fl_str_starts(symbol->name, "__unnamed_"))) {
        return false;
    }
    fl_bytes bytes = fl_app_image_bytes(symbol->image, symbol->address, sizeof start);
    return bytes.len == sizeof start && memcmp(bytes.ptr, start, sizeof start) == 0;
}

static void describe_list(const fl_app_image *library, const char *name, fl_objc_fact_kind kind,
                          fl_buffer *facts) {
    const fl_section *list = fl_object_section(&library->object, name);
    if (list) {
        fl_objc_fact_write(
            facts, &(fl_objc_fact){kind, list->address, .value = list->size / sizeof(uint64_t)});
    }
}

static void describe_definitions(const fl_app_image *library, fl_buffer *facts) {
    describe_list(library, "__fl_classlist", FL_OBJC_CLASS_LIST, facts);
    describe_list(library, "__fl_catlist", FL_OBJC_CATEGORY_LIST, facts);
    for (size_t i = 0; i < library->symbols.count; i++) {
        const fl_app_symbol *symbol = &library->symbols.items[i];
        if (is_module(symbol)) {
            fl_objc_fact_write(facts, &(fl_objc_fact){FL_OBJC_MODULE, .address = symbol->address});
        }
    }
}

static const fl_app_symbol *symbol_at(const fl_app_file *file, size_t index) {
    return &file->image->symbols.items[file->first_symbol + index];
}

static bool shares_a_method(const fl_app_file *file, const fl_app_image *library) {
    for (size_t i = 0; i < file->symbol_count; i++) {
        const fl_app_symbol *symbol = symbol_at(file, i);
        if (is_method(symbol) && fl_app_image_next(library, symbol->name, NULL)) {
            return true;
        }
    }
    return false;
}

static bool is_named_for(const fl_app_file *file, fl_str source) {
    return fl_str_eq(file->name, source) || fl_str_eq(file->name, fl_path_basename(source));
}

/* Oldest first. Where ELF's short names fit several files, their methods tell them apart. */
static bool find_versions(const fl_app *app, fl_str source, const fl_app_image *library,
                          file_versions *versions) {
    size_t namesakes = 0;
    for (size_t i = 0; i < app->images.count; i++) {
        const fl_app_image *image = app->images.items[i];
        for (size_t j = 0; j < image->files.count; j++) {
            const fl_app_file *file = &image->files.items[j];
            if (is_named_for(file, source)) {
                namesakes += !fl_str_eq(file->name, source);
                if (!fl_vec_push(versions, file)) {
                    return false;
                }
            }
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < versions->count; i++) {
        const fl_app_file *file = versions->items[i];
        if (namesakes < 2 || fl_str_eq(file->name, source) || shares_a_method(file, library)) {
            versions->items[kept++] = file;
        }
    }
    versions->count = kept;
    return true;
}

/* The app may hold the address of any version of a method that the file's last version has. */
static void describe_methods(const file_versions *versions, const fl_app_image *library,
                             fl_buffer *facts) {
    for (size_t i = 0; i < versions->count; i++) {
        const fl_app_file *file = versions->items[i];
        for (size_t j = 0; j < file->symbol_count; j++) {
            const fl_app_symbol *old = symbol_at(file, j);
            if (!is_method(old) || fl_str_find(old->name, ".cxx_") != FL_NOT_FOUND ||
                !fl_app_find_in_file(*fl_vec_last(versions), old->name)) {
                continue;
            }
            const fl_app_symbol *next = fl_app_image_next(library, old->name, NULL);
            fl_objc_fact fact = {FL_OBJC_REMOVED, .value = old->address, .name = old->name};
            if (next) {
                fact = (fl_objc_fact){FL_OBJC_CHANGED, next->address, .value = old->address};
            }
            fl_objc_fact_write(facts, &fact);
        }
    }
}

static bool describe(fl_patch *patch, const fl_app_image *library, fl_buffer *facts,
                     fl_error *error) {
    describe_definitions(library, facts);
    for (size_t i = 0; i < patch->units.count; i++) {
        const fl_patch_unit *unit = &patch->units.items[i];
        if (unit->kind == FL_UNIT_C || unit->kind == FL_UNIT_CXX) {
            continue;
        }
        file_versions versions = {0};
        bool is_found = find_versions(patch->app, fl_str_of(unit->source), library, &versions);
        describe_methods(&versions, library, facts);
        fl_vec_free(&versions);
        if (!is_found) {
            return fl_fail_memory(error);
        }
    }
    if (fl_buffer_str(facts).len && !patch->may_write_code) {
        fl_objc_fact_write(facts, &(fl_objc_fact){.kind = FL_OBJC_NO_REDIRECTS});
    }
    return fl_objc_plan_properties(patch, library, facts, error);
}

static bool add_task(fl_patch *patch, const fl_buffer *facts) {
    fl_str data = fl_arena_str(&patch->arena, fl_buffer_str(facts));
    fl_plan_task task = {FL_TASK_OBJC, FL_NO_STR, .data = fl_str_as_bytes(data)};
    return !facts->failed && data.ptr && (!data.len || fl_vec_push(&patch->plan->tasks, task));
}

static bool uses_runtime(const fl_patch *patch) {
    const fl_app *app = patch->app;
    return fl_patch_has(patch, FL_UNIT_OBJC) || fl_patch_has(patch, FL_UNIT_OBJCXX) ||
           (fl_patch_has(patch, FL_UNIT_SWIFT) &&
            app->images.items[0]->object.format == FL_OBJECT_MACHO);
}

bool fl_objc_plan_classes(fl_patch *patch, fl_error *error) {
    if (!uses_runtime(patch)) {
        return true;
    }
    fl_app linked = {0};
    fl_buffer facts = {0};
    bool is_planned = fl_app_add_image(&linked, patch->library, (fl_uuid){0}, 0, error) &&
                      describe(patch, linked.images.items[0], &facts, error) &&
                      (add_task(patch, &facts) || fl_fail_memory(error));
    fl_buffer_free(&facts);
    fl_app_free(&linked);
    return is_planned;
}
