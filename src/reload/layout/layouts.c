#include "reload/layout/layouts.h"

#include "base/file.h"
#include "reload/layout/compare.h"
#include "reload/layout/describe.h"
#include "reload/layout/edits.h"
#include "reload/layout/image_dwarf.h"

#include <sys/stat.h>

/* One source file as it is running. */
typedef struct {
    const fl_dwarf *dwarf; /* NULL once described, and for a file that came with a patch */
    const fl_unit_header *header;
    fl_map shapes; /* by key, and types by class key too */
    fl_definitions built, patched;
    bool is_incomplete, lacks_types, is_patched;
} running_unit;

struct fl_layouts {
    fl_arena arena;
    fl_image_dwarf images;
    FL_VEC(running_unit *) units;
    fl_map units_by_source, units_by_shared_key;
    fl_texts built_texts;
    /* The objects of the patch in the making. */
    fl_arena pending_arena;
    FL_VEC(fl_unit_description) pending;
    fl_texts pending_texts;
    fl_map unedited;
};

fl_layouts *fl_layouts_create(void) {
    return calloc(1, sizeof(fl_layouts));
}

void fl_layouts_destroy(fl_layouts *layouts) {
    if (!layouts) {
        return;
    }
    fl_layouts_settle(layouts, false);
    for (size_t i = 0; i < layouts->units.count; i++) {
        fl_map_free(&layouts->units.items[i]->shapes);
        fl_definitions_free(&layouts->units.items[i]->built);
        fl_definitions_free(&layouts->units.items[i]->patched);
    }
    fl_texts_free(&layouts->built_texts);
    fl_map_free(&layouts->unedited);
    fl_vec_free(&layouts->units);
    fl_vec_free(&layouts->pending);
    fl_map_free(&layouts->units_by_source);
    fl_map_free(&layouts->units_by_shared_key);
    fl_image_dwarf_free(&layouts->images);
    fl_arena_free(&layouts->pending_arena);
    fl_arena_free(&layouts->arena);
    free(layouts);
}

static bool put_if_absent(fl_map *map, uint64_t key, const running_unit *unit) {
    return !key || fl_map_get(map, key) || fl_map_put(map, key, (uintptr_t)unit);
}

static bool share(fl_layouts *layouts, const fl_shape *shape, const running_unit *unit) {
    fl_map *units = &layouts->units_by_shared_key;
    return !shape->shared_key || (put_if_absent(units, shape->shared_key, unit) &&
                                  put_if_absent(units, fl_class_key(shape->name), unit));
}

static running_unit *add_unit(fl_layouts *layouts, uint64_t source_key) {
    running_unit *unit = fl_arena_zeroed(&layouts->arena, 1, sizeof *unit);
    return unit && fl_vec_push(&layouts->units, unit) &&
                   put_if_absent(&layouts->units_by_source, source_key, unit)
               ? unit
               : NULL;
}

/* A unit that cannot be read is still listed: the fault is told if its source is ever saved. */
static bool index_unit(fl_layouts *layouts, fl_dwarf_forest *forest, const fl_unit_header *header,
                       time_t built, fl_arena *scratch) {
    fl_unit_description outline = {.arena = scratch,
                                   .wants_only_shared_keys = true,
                                   .texts = &layouts->built_texts,
                                   .built = &built};
    bool is_sound = fl_describe_unit(forest, header, &outline, NULL);
    running_unit *unit = add_unit(layouts, outline.source_key);
    bool ok = unit != NULL;
    if (ok) {
        *unit = (running_unit){.dwarf = forest->dwarf, .header = header};
    }
    for (size_t i = 0; ok && is_sound && i < outline.shapes.count; i++) {
        ok = share(layouts, &outline.shapes.items[i], unit);
    }
    fl_unit_description_free(&outline);
    fl_arena_reset(scratch);
    return ok;
}

bool fl_layouts_add_image(fl_layouts *layouts, const char *path, fl_arch arch, fl_error *error) {
    size_t first = layouts->images.files.count;
    if (!fl_image_dwarf_add(&layouts->images, path, arch, error)) {
        return false;
    }
    struct stat status;
    if (stat(path, &status) != 0) {
        return fl_fail_errno(error, path);
    }
    fl_arena scratch = {0};
    bool ok = true;
    for (size_t i = first; ok && i < layouts->images.files.count; i++) {
        fl_dwarf_forest forest = {.dwarf = &layouts->images.files.items[i]->dwarf};
        const fl_unit_list *units = &forest.dwarf->units;
        for (size_t j = 0; ok && j < units->headers.count; j++) {
            ok = index_unit(layouts, &forest, &units->headers.items[j], status.st_mtime, &scratch);
        }
        fl_forest_free(&forest);
    }
    fl_arena_free(&scratch);
    return ok || fl_fail_memory(error);
}

/* Shapes that the source no longer has are kept, since their instances may live on. */
static bool adopt_shapes(fl_layouts *layouts, running_unit *unit, const fl_shapes *shapes) {
    bool ok = true;
    for (size_t i = 0; ok && i < shapes->count; i++) {
        const fl_shape *shape = &shapes->items[i];
        const fl_shape *known = fl_map_get_pointer(&unit->shapes, shape->key);
        if (!known || !fl_shapes_are_equal(known, shape)) {
            const fl_shape *copy = fl_shape_copy(shape, &layouts->arena);
            ok = copy && fl_map_put(&unit->shapes, shape->key, (uintptr_t)copy) &&
                 (!shape->shared_key ||
                  fl_map_put(&unit->shapes, fl_class_key(shape->name), (uintptr_t)copy)) &&
                 share(layouts, shape, unit);
        }
    }
    return ok;
}

static void move_definitions(fl_definitions *to, fl_unit_description *from) {
    fl_definitions_free(to);
    *to = from->definitions;
    from->definitions = (fl_definitions){0};
}

static bool describe_running(fl_layouts *layouts, running_unit *unit, fl_error *error) {
    if (!unit || !unit->dwarf) {
        return true;
    }
    fl_arena scratch = {0};
    fl_dwarf_forest forest = {.dwarf = unit->dwarf};
    fl_unit_description description = {.arena = &scratch, .texts = &layouts->built_texts};
    bool ok = fl_describe_unit(&forest, unit->header, &description, error) &&
              (adopt_shapes(layouts, unit, &description.shapes) || fl_fail_memory(error));
    unit->dwarf = ok ? NULL : unit->dwarf;
    unit->is_incomplete = description.is_incomplete;
    unit->lacks_types = !description.has_types;
    if (ok) {
        move_definitions(&unit->built, &description);
    }
    fl_unit_description_free(&description);
    fl_forest_free(&forest);
    fl_arena_free(&scratch);
    return ok || fl_fail_in(error, "the running app");
}

void fl_layouts_prepare(fl_layouts *layouts, const char *source) {
    uint64_t key = fl_source_key(FL_NO_STR, fl_str_of(source));
    describe_running(layouts, fl_map_get_pointer(&layouts->units_by_source, key), NULL);
}

static const fl_shape *find_class(void *context, fl_str name) {
    fl_layouts *layouts = context;
    uint64_t key = fl_class_key(name);
    running_unit *unit = fl_map_get_pointer(&layouts->units_by_shared_key, key);
    return unit && describe_running(layouts, unit, NULL) ? fl_map_get_pointer(&unit->shapes, key)
                                                         : NULL;
}

/* A type that is new to this source may already be in use elsewhere in the app. */
static bool check_shape(fl_layouts *layouts, const running_unit *own, const fl_shape *edited,
                        fl_error *error) {
    const fl_shape *running = own ? fl_map_get_pointer(&own->shapes, edited->key) : NULL;
    if (!running) {
        running_unit *other = fl_map_get_pointer(&layouts->units_by_shared_key, edited->shared_key);
        if (!describe_running(layouts, other, error)) {
            return false;
        }
        running = other ? fl_map_get_pointer(&other->shapes, edited->key) : NULL;
    }
    return !running ||
           fl_shape_may_become(running, edited, (fl_running_classes){find_class, layouts}, error);
}

static const fl_definitions *in_force(const running_unit *unit) {
    return unit->is_patched ? &unit->patched : &unit->built;
}

/* In an optimised file, a function whose text is the same may still hold a copy of another. */
static bool note_edits(fl_layouts *layouts, const running_unit *own, const fl_definitions *edited,
                       fl_layout_check *check) {
    if (!check->is_optimised) {
        return fl_note_unedited(&own->built, edited, &layouts->unedited);
    }
    fl_list_unreachable_copies(&own->built, in_force(own), edited, &check->warnings);
    return !check->warnings.failed;
}

static bool check_unit(fl_layouts *layouts, const fl_unit_description *edited,
                       fl_layout_check *check, fl_error *error) {
    running_unit *own = fl_map_get_pointer(&layouts->units_by_source, edited->source_key);
    bool ok = describe_running(layouts, own, error);
    if (own && own->lacks_types && check->omits_types) {
        fl_map_clear(&own->shapes); /* every function looks like `void f(void)` */
        own->lacks_types = false;
        own->is_incomplete = true;
    }
    ok = ok && (!own || check->is_applied ||
                (fl_lambdas_keep_their_places(in_force(own), &edited->definitions, error) &&
                 (note_edits(layouts, own, &edited->definitions, check) || fl_fail_memory(error))));
    for (size_t i = 0; ok && i < edited->shapes.count; i++) {
        ok = check_shape(layouts, own, &edited->shapes.items[i], error);
    }
    check->is_checked &= !edited->is_incomplete && own && !own->is_incomplete;
    return ok;
}

static bool check_dwarf(fl_layouts *layouts, const fl_dwarf *dwarf, fl_layout_check *check,
                        fl_error *error) {
    const char *path = check->object;
    fl_dwarf_forest forest = {.dwarf = dwarf};
    bool ok =
        !dwarf->units.lost_count || fl_fail(error, "%s: its debug information is damaged", path);
    check->is_checked = dwarf->units.headers.count > 0;
    for (size_t i = 0; ok && i < dwarf->units.headers.count; i++) {
        fl_unit_description empty = {.arena = &layouts->pending_arena,
                                     .texts = &layouts->pending_texts};
        ok = fl_vec_push(&layouts->pending, empty) || fl_fail_memory(error);
        fl_unit_description *edited = ok ? fl_vec_last(&layouts->pending) : NULL;
        ok = ok &&
             (fl_describe_unit(&forest, &dwarf->units.headers.items[i], edited, error) ||
              fl_fail_in(error, path)) &&
             check_unit(layouts, edited, check, error);
    }
    fl_forest_free(&forest);
    return ok;
}

bool fl_layouts_check(fl_layouts *layouts, fl_layout_check *check, fl_error *error) {
    const char *path = check->object;
    check->is_checked = false;
    fl_bytes mapping;
    if (!fl_file_map(path, &mapping, error)) {
        return false;
    }
    fl_dwarf_file file;
    bool ok = (fl_dwarf_file_open(&file, mapping, error) || fl_fail_in(error, path)) &&
              check_dwarf(layouts, &file.dwarf, check, error);
    fl_dwarf_file_close(&file);
    fl_file_unmap(&mapping);
    return ok;
}

bool fl_layouts_is_unedited(const fl_layouts *layouts, uint64_t address) {
    return fl_map_get(&layouts->unedited, address) != 0;
}

static bool commit(fl_layouts *layouts, fl_unit_description *edited) {
    running_unit *unit = fl_map_get_pointer(&layouts->units_by_source, edited->source_key);
    unit = unit ? unit : add_unit(layouts, edited->source_key);
    if (!unit) {
        return false;
    }
    move_definitions(&unit->patched, edited);
    unit->is_patched = true;
    return adopt_shapes(layouts, unit, &edited->shapes);
}

bool fl_layouts_settle(fl_layouts *layouts, bool was_applied) {
    bool ok = true;
    for (size_t i = 0; i < layouts->pending.count; i++) {
        fl_unit_description *edited = &layouts->pending.items[i];
        ok = ok && (!was_applied || !edited->source_key || commit(layouts, edited));
        fl_unit_description_free(edited);
    }
    layouts->pending.count = 0;
    fl_texts_free(&layouts->pending_texts);
    fl_map_clear(&layouts->unedited);
    fl_arena_reset(&layouts->pending_arena);
    return ok;
}
