#include "reload/swift/version.h"

#include "base/file.h"
#include "base/path.h"
#include "debuginfo/dwarf/tree.h"
#include "reload/layout/image_dwarf.h"
#include "reload/swift/copies.h"
#include "reload/swift/symbols.h"

typedef struct {
    fl_patch *patch;
    const fl_app_image *image;
    fl_str file_name;
    fl_swift_version *version;
} survey;

static uint64_t size_of(fl_patch *patch, const fl_app_image *image, fl_str function,
                        const char *suffix) {
    fl_str name = fl_arena_printf(&patch->arena, "%.*s%s", FL_STR_ARG(function), suffix);
    const fl_app_symbol *symbol = fl_app_image_next(image, name, NULL);
    return symbol ? symbol->size : 0;
}

static uint64_t hash_type(fl_dwarf_forest *forest, uint64_t offset) {
    enum { MAX_WRAPPERS = 8 };
    uint64_t hash = 0;
    const fl_dwarf_node *type = fl_forest_node(forest, offset);
    for (unsigned i = 0; type && i < MAX_WRAPPERS; i++, type = fl_forest_node(forest, type->type)) {
        hash = fl_swift_mix(fl_swift_mix(hash, type->tag),
                            fl_str_hash(fl_str_or(type->linkage_name, type->name)));
        /* A generic type is a nameless structure whose one member has the name. */
        if (!type->name.len && !type->linkage_name.len && type->descendant_count) {
            type++;
        }
    }
    return hash;
}

/* The function that makes a closure, whose name begins the closure's. Empty if there is none. */
static fl_str maker_of(const fl_app_image *image, fl_str closure) {
    fl_str name = fl_str_drop_last(closure, 1);
    while (name.len && !fl_app_image_next(image, name, NULL)) {
        name.len--;
    }
    return name;
}

/* An autoclosure or a method used as a value. These are many, and left alone. */
static bool is_implicit(fl_str name) {
    fl_str stem = fl_str_drop_last(name, 1);
    while (stem.len && fl_is_digit(stem.ptr[stem.len - 1])) {
        stem.len--;
    }
    return fl_str_ends(name, "_") && fl_str_ends(stem, "fu");
}

static bool is_closure(fl_str name) {
    return !is_implicit(name) && fl_swift_role_of(name, true) == FL_SWIFT_NESTED;
}

static fl_str linkage_name(fl_dwarf_forest *forest, const fl_dwarf_node *function) {
    const fl_dwarf_node *declaration = fl_forest_node(forest, function->specification);
    return declaration ? declaration->linkage_name : function->linkage_name;
}

/* What a closure captures comes as further parameters, and its generic arguments as "$τ_0_0". */
static uint64_t convention_of(fl_patch *patch, const fl_app_image *image, fl_dwarf_forest *forest,
                              const fl_dwarf_node *closure) {
    fl_str name = linkage_name(forest, closure);
    uint64_t hash = size_of(patch, image, name, "TA");
    bool has_mutable = false;
    FL_EACH_CHILD(child, closure) {
        if (child->tag == DW_TAG_formal_parameter ||
            (child->tag == DW_TAG_variable && fl_str_starts(child->name, "$τ"))) {
            const fl_dwarf_node *type = fl_forest_node(forest, child->type);
            has_mutable |= child->tag != DW_TAG_variable && type && type->tag != DW_TAG_const_type;
            hash = fl_swift_mix(fl_swift_mix(hash, fl_str_hash(child->name)),
                                hash_type(forest, child->type));
        }
    }
    /* DWARF does not say whether a `var` is boxed. Only the function that makes the closure does,
     * so that must look unchanged. */
    return fl_swift_mix(hash, has_mutable ? size_of(patch, image, maker_of(image, name), "") : 0) |
           1;
}

static bool is_of_file(fl_str file_name, fl_unit_cache *cache, const fl_dwarf *dwarf,
                       const fl_unit_header *header) {
    fl_dwarf_unit unit;
    fl_dwarf_entry root;
    return fl_unit_cache_open(cache, dwarf, header, &unit, &root) &&
           fl_str_eq(file_name,
                     fl_path_basename(fl_dwarf_string(&unit, fl_entry_value(&root, FL_SLOT_NAME))));
}

static bool add_function(const survey *s, fl_dwarf_forest *forest, const fl_dwarf_node *node) {
    fl_str name = linkage_name(forest, node);
    const fl_app_symbol *symbol = name.len ? fl_app_image_next(s->image, name, NULL) : NULL;
    if (!symbol) {
        return true;
    }
    const fl_dwarf_node *declaration = fl_forest_node(forest, node->specification);
    bool is_artificial = node->is_artificial || (declaration && declaration->is_artificial);
    fl_swift_function function = {
        .symbol = symbol,
        .line = declaration && !node->line ? declaration->line : node->line,
        .is_artificial = is_artificial,
        .convention = is_closure(name) && !is_artificial
                          ? convention_of(s->patch, s->image, forest, node)
                          : 0};
    return fl_vec_push(&s->version->functions, function) &&
           fl_map_put(&s->version->positions, fl_str_hash(name), s->version->functions.count);
}

static bool survey_dwarf(const survey *s, const fl_dwarf *dwarf) {
    bool ok = true;
    fl_unit_cache names = {0};
    fl_dwarf_forest forest = {.dwarf = dwarf};
    for (size_t i = 0; i < dwarf->units.headers.count && ok; i++) {
        const fl_unit_header *header = &dwarf->units.headers.items[i];
        const fl_dwarf_node *root = is_of_file(s->file_name, &names, dwarf, header)
                                        ? fl_forest_node(&forest, header->first_entry)
                                        : NULL;
        for (const fl_dwarf_node *node = root; ok && root && node < fl_node_end(root); node++) {
            ok =
                node->tag != DW_TAG_subprogram || !node->has_code || add_function(s, &forest, node);
        }
    }
    fl_unit_cache_free(&names);
    fl_forest_free(&forest);
    return ok;
}

static uint64_t family_of(const fl_swift_function *closure) {
    return fl_str_hash(maker_of(closure->symbol->image, closure->symbol->name));
}

/* A closure's number means another as soon as its function gains or loses one. */
static bool mix_in_families(fl_swift_version *version) {
    fl_map families = {0};
    bool ok = true;
    for (size_t i = 0; i < version->functions.count && ok; i++) {
        const fl_swift_function *closure = &version->functions.items[i];
        if (closure->convention) {
            uint64_t family = family_of(closure);
            uint64_t member = fl_str_hash(closure->symbol->name) >> 16 | 1;
            ok = fl_map_put(&families, family, fl_map_get(&families, family) + member);
        }
    }
    for (size_t i = 0; i < version->functions.count; i++) {
        fl_swift_function *closure = &version->functions.items[i];
        if (closure->convention) {
            uint64_t members = fl_map_get(&families, family_of(closure));
            closure->convention = fl_swift_mix(closure->convention, members) | 1;
        }
    }
    fl_map_free(&families);
    return ok;
}

static bool read_version(const survey *s, const char *copy) {
    fl_swift_version *version = s->version;
    /* The build may have replaced the file since the app loaded it. */
    fl_image_dwarf dwarf = {0};
    fl_image_dwarf_add_mapped(&dwarf, s->image->path, &s->image->object, s->image->contents, NULL);
    bool ok = copy != NULL;
    for (size_t i = 0; i < dwarf.files.count && ok; i++) {
        ok = survey_dwarf(s, &dwarf.files.items[i]->dwarf);
    }
    fl_image_dwarf_free(&dwarf);
    fl_error absent;
    version->has_text = ok && fl_file_read(copy, FL_MAX_SWIFT_SOURCE, &version->source, &absent);
    return ok && mix_in_families(version) &&
           fl_swift_tokenise(fl_buffer_str(&version->source), &version->text);
}

/* The last patch that had the source, or else the image that it was built into, or NULL. */
static const fl_app_image *image_in_force(fl_swift_review *review, const fl_swift_version *fresh,
                                          const char *source) {
    const fl_app *app = review->patch->app;
    for (size_t i = app->images.count; i > 0; i--) {
        const fl_app_image *image = app->images.items[i - 1];
        const char *copy =
            fl_app_is_patch(image) ? fl_swift_copy_path(review->patch, image->path, source) : NULL;
        if (copy && fl_is_file(copy)) {
            return image;
        }
    }
    for (size_t i = 0; i < fresh->functions.count; i++) {
        const fl_swift_function *function = &fresh->functions.items[i];
        const fl_app_symbol *live = fl_swift_live(review, function->symbol->name);
        if (live && !live->is_weak && !function->is_artificial) {
            return live->image->home;
        }
    }
    return review->patch->home;
}

bool fl_swift_edit_open(fl_swift_edit *edit, fl_swift_review *review, const char *source,
                        fl_error *error) {
    fl_patch *patch = review->patch;
    *edit = (fl_swift_edit){.name = fl_path_basename(fl_str_of(source))};
    if (!fl_swift_copy_source(patch, source, error)) {
        return false;
    }
    if (!read_version(&(survey){patch, review->linked, edit->name, &edit->fresh},
                      fl_swift_copy_path(patch, patch->library, source))) {
        return fl_fail_memory(error);
    }
    const fl_app_image *live = image_in_force(review, &edit->fresh, source);
    const fl_build_command *command = fl_build_find(patch->build, source, error);
    if (!command) {
        return false;
    }
    edit->is_in_app = live && (fl_app_is_patch(live) || !command->is_borrowed);
    return !live ||
           read_version(
               &(survey){patch, live, edit->name, &edit->live},
               fl_swift_copy_path(patch, fl_app_is_patch(live) ? live->path : NULL, source)) ||
           fl_fail_memory(error);
}

static void free_version(fl_swift_version *version) {
    fl_vec_free(&version->functions);
    fl_map_free(&version->positions);
    fl_buffer_free(&version->source);
    fl_vec_free(&version->text);
}

void fl_swift_edit_close(fl_swift_edit *edit) {
    free_version(&edit->fresh);
    free_version(&edit->live);
}

const fl_swift_function *fl_swift_function_named(const fl_swift_version *version, fl_str name) {
    uint64_t position = fl_map_get(&version->positions, fl_str_hash(name));
    return position ? &version->functions.items[position - 1] : NULL;
}
