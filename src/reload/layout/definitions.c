#include "reload/layout/definitions.h"

#include "base/sort.h"

/* A function's text. Those of one file sort in their order there. */
typedef struct {
    uint64_t start, size;
} extent;

typedef struct {
    fl_definitions *result;
    fl_speller *speller;
    const fl_text *const *files;
    size_t file_count;
    FL_VEC(extent) extents;
    fl_map hosts;   /* by an inlined function's offset: a function that it was inlined into */
    fl_map numbers; /* by a lambda's offset */
} reader;

static const fl_dwarf_node *function_around(const fl_dwarf_node *node) {
    do {
        node = fl_node_parent(node);
    } while (node && node->tag != DW_TAG_subprogram);
    return node;
}

static fl_str name_of(reader *self, const fl_dwarf_node *node) {
    if (!node) {
        return FL_NO_STR;
    }
    fl_buffer *text = &self->speller->text;
    fl_spell_name(self->speller, node);
    fl_str name = fl_arena_str(&self->result->names, fl_buffer_str(text));
    text->len = 0;
    return name;
}

/* An entry leaves out what its declaration already says. */
static const fl_text *place_of(const reader *self, const fl_dwarf_node *node, uint32_t *line) {
    uint32_t file = 0;
    *line = 0;
    for (unsigned i = 0; node && i < FL_MAX_TYPE_NESTING; i++) {
        file = file ? file : node->file;
        *line = *line ? *line : node->line;
        node = fl_forest_node(self->speller->forest,
                              node->origin ? node->origin : node->specification);
    }
    return file < self->file_count ? self->files[file] : NULL;
}

static uint64_t hash_of(fl_str code) {
    return code.len ? fl_hash_code(0, code) | 1 : 0;
}

static bool is_lambda(const fl_dwarf_node *node) {
    if (!fl_is_unnamed_compound(node)) {
        return false;
    }
    FL_EACH_CHILD(child, node) {
        if (fl_str_starts(child->name, "operator()") || fl_str_is(child->name, "~<lambda>")) {
            return true;
        }
    }
    return false;
}

static bool add_lambda(reader *self, const fl_dwarf_node *type) {
    uint32_t line = 0;
    const fl_text *file = place_of(self, type, &line);
    if (!file || file->is_toolchains) {
        return true;
    }
    const fl_dwarf_node *owner = function_around(type);
    fl_lambda_text lambda = {.text = hash_of(fl_text_definition_at(file, line)),
                             .number = fl_map_get(&self->numbers, type->offset),
                             .line = line,
                             .owner = name_of(self, owner)};
    fl_str symbol = owner ? fl_linkage_name_of(self->speller, owner) : FL_NO_STR;
    lambda.owner_key = (uint32_t)fl_str_hash(fl_str_or(symbol, lambda.owner));
    lambda.order = (uint64_t)lambda.owner_key << 32 | line;
    return lambda.owner.ptr && fl_vec_push(&self->result->lambdas, lambda);
}

/* An Objective-C method has a local symbol, but is always reached through the runtime. */
static bool is_local(reader *self, const fl_dwarf_node *function) {
    const fl_dwarf_node *declaration = fl_declaration_of(self->speller, function);
    return !declaration->is_external && !fl_str_starts(fl_str_drop(declaration->name, 1), "[");
}

static bool add_function(reader *self, const fl_dwarf_node *node) {
    const fl_dwarf_node *host = fl_map_get_pointer(&self->hosts, node->offset);
    uint32_t line = 0;
    const fl_text *file = host || node->has_code ? place_of(self, node, &line) : NULL;
    if (!file || file->is_toolchains || !line) {
        return true;
    }
    fl_str code = fl_text_definition_at(file, line);
    fl_function_text function = {hash_of(code), node->address, name_of(self, node),
                                 name_of(self, host), is_local(self, node)};
    return function.name.ptr && function.inlined_into.ptr &&
           fl_vec_push(&self->result->functions, function) &&
           fl_vec_push(&self->extents, ((extent){(uintptr_t)code.ptr, code.len}));
}

/* Static initialisers have finished, and GCC inlines one form of a destructor into another. */
static bool may_be_running(reader *self, const fl_dwarf_node *host, const fl_dwarf_node *call) {
    const fl_dwarf_node *declaration = fl_declaration_of(self->speller, host);
    return host->has_code && declaration != fl_declaration_of(self->speller, call) &&
           !fl_str_starts(fl_str_or(declaration->name, host->linkage_name), "_GLOBAL__sub_");
}

/* Of several hosts `main` is named, since it is always running. */
static bool note_hosts(reader *self, const fl_dwarf_node *root) {
    for (const fl_dwarf_node *node = root; node < fl_node_end(root); node++) {
        const fl_dwarf_node *host =
            node->tag == DW_TAG_inlined_subroutine ? function_around(node) : NULL;
        if (host && may_be_running(self, host, node) &&
            (fl_str_is(host->name, "main") || !fl_map_get(&self->hosts, node->origin)) &&
            !fl_map_put(&self->hosts, node->origin, (uintptr_t)host)) {
            return false;
        }
    }
    return true;
}

static bool note_numbers(reader *self, const fl_dwarf_node *root) {
    for (const fl_dwarf_node *node = root; node < fl_node_end(root); node++) {
        if (!node->specification || node->tag != DW_TAG_subprogram) {
            continue;
        }
        const fl_dwarf_node *type = fl_node_parent(fl_declaration_of(self->speller, node));
        fl_str rest = fl_str_drop(node->linkage_name, fl_str_find(node->linkage_name, "$_"));
        uint64_t number = 0;
        if (type && fl_str_eat(&rest, "$_") && fl_str_eat_decimal(&rest, &number) &&
            !fl_map_put(&self->numbers, type->offset, (uint32_t)number + 1ULL)) {
            return false;
        }
    }
    return true;
}

static uint64_t hash_between_functions(const reader *self, fl_str rest) {
    uint64_t hash = 0;
    for (size_t i = fl_vec_count_up_to(&self->extents, (uintptr_t)rest.ptr - 1);
         i < self->extents.count; i++) {
        extent function = self->extents.items[i];
        uint64_t at = (uintptr_t)rest.ptr;
        if (function.start >= at + rest.len) {
            break;
        }
        hash = fl_hash_code(hash, fl_str_take(rest, fl_max(function.start, at) - at));
        rest = fl_str_drop(rest, fl_max(function.start + function.size, at) - at);
    }
    return fl_hash_code(hash, rest);
}

static bool hash_other_text(reader *self) {
    fl_map seen = {0};
    bool ok = fl_vec_sort(&self->extents);
    for (size_t i = 0; ok && i < self->file_count; i++) {
        const fl_text *file = self->files[i];
        if (file->contents.len && !fl_map_get(&seen, (uintptr_t)file)) {
            self->result->other_text += hash_between_functions(self, file->contents);
            ok = fl_map_put(&seen, (uintptr_t)file, 1);
        }
    }
    fl_map_free(&seen);
    return ok;
}

bool fl_definitions_read(fl_definitions *definitions, fl_speller *speller,
                         const fl_dwarf_node *root, const fl_text *const *files,
                         size_t file_count) {
    reader self = {
        .result = definitions, .speller = speller, .files = files, .file_count = file_count};
    bool ok = note_hosts(&self, root) && note_numbers(&self, root);
    for (const fl_dwarf_node *node = root; ok && node < fl_node_end(root); node++) {
        if (node->tag == DW_TAG_subprogram) {
            ok = add_function(&self, node);
        } else if (is_lambda(node)) {
            ok = add_lambda(&self, node);
        }
    }
    ok = ok && hash_other_text(&self) && fl_vec_sort(&definitions->lambdas);
    fl_vec_free(&self.extents);
    fl_map_free(&self.hosts);
    fl_map_free(&self.numbers);
    return ok;
}

void fl_definitions_free(fl_definitions *definitions) {
    fl_arena_free(&definitions->names);
    fl_vec_free(&definitions->functions);
    fl_vec_free(&definitions->lambdas);
    *definitions = (fl_definitions){0};
}
