#include "reload/layout/describe.h"

#include "base/path.h"
#include "base/sort.h"
#include "reload/layout/parts.h"

/* Real units take about one step for each byte. */
enum { STEPS_PER_BYTE = 256 };

typedef struct {
    fl_unit_description *result;
    fl_part_lister lister;
    const fl_dwarf_node *root;
    fl_line_header files;
    fl_unit_info file_names;
    bool is_cxx, is_objc;
} describer;

uint64_t fl_source_key(fl_str folder, fl_str name) {
    fl_buffer path = {0};
    fl_path_join_source(&path, (fl_str[]){folder, name}, 2);
    char *real = realpath(fl_buffer_cstring(&path), NULL);
    uint64_t key = fl_str_hash(real ? fl_str_of(real) : fl_buffer_str(&path)) | 1;
    free(real);
    fl_buffer_free(&path);
    return key;
}

/* The standard library changes only with the types that it is given, and those are the ones to
 * name. The Objective-C compilers' own tables grow with every method. */
static bool is_toolchains(const describer *d, const fl_dwarf_node *node) {
    fl_str name = node->name;
    if (node->tag == DW_TAG_namespace) {
        return fl_str_is(name, "std") || fl_str_starts(name, "__");
    }
    return d->is_objc && (fl_str_istarts(name, "_objc_") || fl_str_starts(name, "objc_"));
}

/* Templates of two lambdas can have one name. A lambda is checked through its call operator. */
static bool is_ambiguous(fl_str name) {
    static const char *const marks[] = {"(lambda)", "<lambda(", "(unnamed ", "<unnamed "};
    for (size_t i = 0; i < FL_COUNT(marks); i++) {
        if (fl_str_find(name, marks[i]) != FL_NOT_FOUND) {
            return true;
        }
    }
    return false;
}

/* Leaves out `this`, whose type is spelled by its size for a lambda. */
static uint64_t key_of_parameters(fl_speller *speller, const fl_dwarf_node *function) {
    FL_EACH_CHILD(child, function) {
        if (child->tag == DW_TAG_formal_parameter && !child->is_artificial) {
            fl_spell_type(speller, fl_type_of(speller, child));
        }
    }
    uint64_t key = fl_str_hash(fl_buffer_str(&speller->text));
    speller->text.len = 0;
    return key;
}

/* GCC gives no linkage name to what is local to a file, so there overloads differ by parameters. */
static uint64_t key_of(describer *d, const fl_dwarf_node *node) {
    fl_speller *speller = &d->lister.speller;
    const fl_dwarf_node *declaration = fl_declaration_of(speller, node);
    if (!fl_node_parent(declaration) || !fl_speller_enter(speller)) {
        return 0;
    }
    fl_str linkage_name = fl_is_compound(node) ? FL_NO_STR : fl_linkage_name_of(speller, node);
    uint64_t key =
        linkage_name.len ? fl_str_hash(linkage_name) : key_of(d, fl_node_parent(declaration));
    if (!linkage_name.len && node->tag != DW_TAG_lexical_block) {
        key = fl_key_join(key, fl_str_hash(declaration->name));
        if (d->is_cxx && node->tag == DW_TAG_subprogram && !declaration->is_external) {
            key = fl_key_join(key, key_of_parameters(speller, declaration));
        }
    }
    fl_speller_leave(speller);
    return key;
}

static bool is_within_toolchains(describer *d, const fl_dwarf_node *node) {
    node = fl_declaration_of(&d->lister.speller, node);
    for (unsigned i = 0; node && i < FL_MAX_TYPE_NESTING; i++, node = fl_node_parent(node)) {
        if (is_toolchains(d, node)) {
            return true;
        }
    }
    return false;
}

/* False for what is not to be compared. */
static bool begin_shape(describer *d, const fl_dwarf_node *node, fl_shape_kind kind,
                        fl_shape *shape) {
    if (is_within_toolchains(d, node)) {
        return false;
    }
    fl_spell_name(&d->lister.speller, node);
    *shape = (fl_shape){.line = fl_declaration_of(&d->lister.speller, node)->line,
                        .kind = kind,
                        .name = fl_lister_take_text(&d->lister)};
    /* In C a struct, a typedef and a variable can share a name. */
    shape->key = fl_key_join(key_of(d, node), fl_is_compound(node) ? 0 : node->tag);
    d->lister.parts.count = 0;
    return !is_ambiguous(shape->name);
}

static void end_shape(describer *d, fl_shape *shape) {
    fl_part_lister *lister = &d->lister;
    shape->part_count = lister->parts.count;
    shape->parts =
        fl_arena_copy(lister->arena, lister->parts.items, shape->part_count, sizeof(fl_part));
    lister->out_of_memory |= !shape->parts || !fl_vec_push(&d->result->shapes, *shape);
}

/* GCC describes an Objective-C class as a struct that starts with its superclass, or with `isa`. */
static bool is_objc_class(describer *d, const fl_dwarf_node *type) {
    for (unsigned i = 0; d->is_objc && type && fl_is_compound(type) && i < FL_MAX_TYPE_NESTING;
         i++) {
        const fl_dwarf_node *first = type->descendant_count ? type + 1 : NULL;
        if (type->is_objc_class || (first && fl_str_is(first->name, "isa"))) {
            return true;
        }
        type = first && !first->name.len ? fl_type_of(&d->lister.speller, first) : NULL;
    }
    return false;
}

static fl_shape_kind kind_of(describer *d, const fl_dwarf_node *type) {
    switch (type->tag) {
    case DW_TAG_class_type:
        return FL_SHAPE_CLASS;
    case DW_TAG_union_type:
        return FL_SHAPE_UNION;
    case DW_TAG_enumeration_type:
        return FL_SHAPE_ENUM;
    default:
        return is_objc_class(d, type) ? FL_SHAPE_OBJC_CLASS : FL_SHAPE_STRUCT;
    }
}

/* `named` is the type itself, or its typedef. */
static void describe_type(describer *d, const fl_dwarf_node *named, const fl_dwarf_node *type) {
    fl_shape shape;
    if (type->is_declaration || !begin_shape(d, named, kind_of(d, type), &shape)) {
        return;
    }
    /* Each file sees only some of an Objective-C class's instance variables. */
    if (shape.kind != FL_SHAPE_OBJC_CLASS && named->file < d->files.files.count) {
        fl_str file = d->file_names.strings.items[d->files.files.items[named->file].string];
        shape.shared_key = fl_key_join(shape.key, fl_str_hash(file)) | 1;
    }
    shape.size = type->size;
    shape.alignment = type->alignment;
    shape.is_passed_by_reference = type->is_passed_by_reference;
    if (!d->result->wants_only_shared_keys) {
        fl_list_parts(&d->lister, type);
    }
    end_shape(d, &shape);
}

/* What a constant is made of, however many of them it holds; NULL for what is no constant. */
static const fl_dwarf_node *constant_element(fl_speller *speller, const fl_dwarf_node *type) {
    bool is_constant = false;
    for (unsigned i = 0; type && i < FL_MAX_TYPE_NESTING; i++) {
        if (!fl_is_qualifier(type) && type->tag != DW_TAG_array_type &&
            (type->tag != DW_TAG_typedef || fl_named_by_typedef(speller, type))) {
            break;
        }
        is_constant |= type->tag == DW_TAG_const_type;
        type = fl_type_of(speller, type);
    }
    return is_constant ? type : NULL;
}

/* A patch brings its own constants, except for C++ objects, which may have been constructed. */
static void describe_variable(describer *d, const fl_dwarf_node *variable) {
    fl_speller *speller = &d->lister.speller;
    const fl_dwarf_node *type = fl_type_of(speller, variable);
    const fl_dwarf_node *element = constant_element(speller, type);
    fl_shape shape;
    if (!fl_declaration_of(speller, variable)->name.len ||
        (element && !(d->is_cxx && fl_is_compound(element))) ||
        !begin_shape(d, variable, FL_SHAPE_VARIABLE, &shape)) {
        return;
    }
    fl_spell_type(speller, element ? element : type);
    shape.type = fl_lister_take_text(&d->lister);
    fl_list_unnamed_parts(&d->lister, variable);
    end_shape(d, &shape);
}

static void describe_function(describer *d, const fl_dwarf_node *function) {
    fl_shape shape;
    if (!begin_shape(d, function, FL_SHAPE_FUNCTION, &shape)) {
        return;
    }
    fl_spell_signature(&d->lister.speller, function);
    shape.type = fl_lister_take_text(&d->lister);
    FL_EACH_CHILD(child, function) {
        if (child->tag == DW_TAG_formal_parameter) {
            fl_list_unnamed_parts(&d->lister, child);
        }
    }
    end_shape(d, &shape);
}

static void describe_node(describer *d, const fl_dwarf_node *node) {
    const fl_dwarf_node *unnamed = fl_named_by_typedef(&d->lister.speller, node);
    if (unnamed || (fl_is_compound(node) && !fl_is_unnamed_compound(node))) {
        describe_type(d, node, unnamed ? unnamed : node);
    } else if (d->result->wants_only_shared_keys) {
        return;
    } else if (node->tag == DW_TAG_variable && node->has_static_storage) {
        describe_variable(d, node);
    } else if (node->tag == DW_TAG_subprogram && node->has_code) {
        describe_function(d, node);
    }
}

/* Things with one key, such as the lambdas of a function, are told apart by their order. */
static bool number_namesakes(fl_shapes *shapes) {
    fl_map counts = {0};
    bool ok = fl_vec_sort(shapes);
    for (size_t i = 0; ok && i < shapes->count; i++) {
        fl_shape *shape = &shapes->items[i];
        uint64_t earlier = fl_map_get(&counts, shape->key);
        ok = fl_map_put(&counts, shape->key, earlier + 1);
        if (earlier) {
            shape->key = fl_key_join(shape->key, earlier);
            shape->shared_key = 0;
        }
    }
    fl_map_free(&counts);
    return ok;
}

static void describe_tree(describer *d) {
    for (const fl_dwarf_node *node = d->root + 1; node < fl_node_end(d->root);) {
        d->result->has_types |= node->type != 0;
        describe_node(d, node);
        node = is_toolchains(d, node) ? fl_node_end(node) : node + 1;
    }
    d->lister.out_of_memory |= !number_namesakes(&d->result->shapes);
}

static bool read_texts(describer *d) {
    fl_unit_description *result = d->result;
    size_t count = d->files.files.count;
    const fl_text **files =
        (const fl_text **)fl_arena_alloc(result->arena, count + 1, sizeof *files);
    bool ok = files != NULL;
    for (size_t i = 0; ok && i < count; i++) {
        fl_str path = d->file_names.strings.items[d->files.files.items[i].string];
        files[i] = fl_texts_get(result->texts, path, result->built);
        ok = files[i] != NULL;
    }
    return ok &&
           (result->wants_only_shared_keys ||
            fl_definitions_read(&result->definitions, &d->lister.speller, d->root, files, count));
}

static bool is_cxx(uint64_t language) {
    return language == DW_LANG_C_plus_plus || language == DW_LANG_ObjC_plus_plus ||
           language == DW_LANG_C_plus_plus_03 || language == DW_LANG_C_plus_plus_11 ||
           language == DW_LANG_C_plus_plus_14 || language == DW_LANG_C_plus_plus_17 ||
           language == DW_LANG_C_plus_plus_20;
}

bool fl_describe_unit(fl_dwarf_forest *forest, const fl_unit_header *header,
                      fl_unit_description *description, fl_error *error) {
    fl_arena paths = {0};
    describer d = {.result = description, .lister = {.arena = description->arena}};
    d.lister.speller = (fl_speller){.forest = forest,
                                    .steps_left = (header->end - header->offset) * STEPS_PER_BYTE};
    d.files = (fl_line_header){.info = &d.file_names, .paths = &paths};
    d.lister.out_of_memory = !fl_unit_info_reset(&d.file_names);
    fl_dwarf_source source = {0};
    d.root = d.lister.out_of_memory ? NULL : fl_forest_open(forest, header, &source, &d.files);
    if (d.root && source.language != DW_LANG_Swift) {
        d.is_cxx = is_cxx(source.language);
        /* Given -std, GCC records Objective-C as the C or C++ that it extends. */
        d.is_objc = source.language == DW_LANG_ObjC || source.language == DW_LANG_ObjC_plus_plus ||
                    fl_str_ends(source.name, ".m") || fl_str_ends(source.name, ".mm");
        description->source_key = fl_source_key(source.folder, source.name);
        describe_tree(&d);
        d.lister.out_of_memory |= !read_texts(&d);
    }
    description->is_incomplete |= forest->is_incomplete;
    description->shapes.count = description->is_incomplete ? 0 : description->shapes.count;
    bool ok = false;
    if (d.lister.out_of_memory || forest->out_of_memory) {
        fl_fail_memory(error);
    } else if (forest->is_damaged) {
        fl_error_set(error, "its debug information is damaged");
    } else if (d.lister.speller.is_past_limit) {
        fl_error_set(error, "its types are too large to compare, or nest more than %d deep",
                     FL_MAX_TYPE_NESTING);
    } else {
        ok = true;
    }
    fl_part_lister_free(&d.lister);
    fl_line_header_free(&d.files);
    fl_unit_info_free(&d.file_names);
    fl_arena_free(&paths);
    fl_forest_clear(forest);
    return ok;
}

void fl_unit_description_free(fl_unit_description *description) {
    fl_vec_free(&description->shapes);
    fl_definitions_free(&description->definitions);
}
