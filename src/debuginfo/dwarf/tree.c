#include "debuginfo/dwarf/tree.h"

#include "base/sort.h"

/* An attribute's slot is its position here. */
static const uint16_t wanted[] = {
    0,
    DW_AT_name,
    DW_AT_type,
    DW_AT_decl_file,
    DW_AT_decl_line,
    DW_AT_linkage_name,
    DW_AT_MIPS_linkage_name,
    DW_AT_abstract_origin,
    DW_AT_specification,
    DW_AT_byte_size,
    DW_AT_alignment,
    DW_AT_bit_size,
    DW_AT_bit_offset,
    DW_AT_data_bit_offset,
    DW_AT_data_member_location,
    DW_AT_vtable_elem_location,
    DW_AT_const_value,
    DW_AT_count,
    DW_AT_upper_bound,
    DW_AT_declaration,
    DW_AT_external,
    DW_AT_artificial,
    DW_AT_virtuality,
    DW_AT_low_pc,
    DW_AT_ranges,
    DW_AT_location,
    DW_AT_APPLE_runtime_class,
    DW_AT_calling_convention,
};
_Static_assert(FL_COUNT(wanted) <= 32, "an abbreviation has one bit for each slot");

static unsigned slot_of(uint64_t attribute) {
    for (unsigned slot = 1; slot < FL_COUNT(wanted); slot++) {
        if (wanted[slot] == attribute) {
            return slot;
        }
    }
    return FL_SLOT_UNWANTED;
}

typedef struct {
    fl_dwarf_value value;
    fl_bytes expression;
} attribute;

static attribute read_attribute(fl_cursor *cursor, const fl_dwarf_unit *unit,
                                const fl_dwarf_step *step) {
    attribute read = {.value = {.form = step->form}};
    if (step->form == DW_FORM_exprloc) {
        read.expression = fl_read_bytes(cursor, fl_read_uleb(cursor));
    } else if (step->form == DW_FORM_block1) {
        read.expression = fl_read_bytes(cursor, fl_read_u8(cursor));
    } else if (step->size == 0) {
        read.value.number = step->form == DW_FORM_flag_present ? 1 : step->constant;
    } else {
        fl_dwarf_read_any(cursor, step->form, unit->header->encoding, &read.value);
    }
    fl_skip(cursor, step->skip_after);
    return read;
}

/* A number, or an expression that only gives one. A virtual base's offset is neither, and is 0. */
static uint64_t constant_of(const attribute *read) {
    fl_cursor cursor = fl_cursor_of(read->expression);
    uint8_t operation = fl_read_u8(&cursor);
    return operation == DW_OP_constu || operation == DW_OP_plus_uconst ? fl_read_uleb(&cursor)
                                                                       : read->value.number;
}

static bool is_static_location(fl_bytes expression) {
    if (!expression.len) {
        return false;
    }
    uint8_t first = expression.ptr[0];
    uint8_t last = expression.ptr[expression.len - 1];
    return last == DW_OP_form_tls_address || last == DW_OP_GNU_push_tls_address ||
           ((first == DW_OP_addr || first == DW_OP_addrx) && last != DW_OP_stack_value);
}

static uint64_t address_of(const fl_dwarf_unit *unit, fl_bytes expression) {
    fl_cursor cursor = fl_cursor_of(expression);
    uint8_t operation = fl_read_u8(&cursor);
    if (operation == DW_OP_addrx) {
        return fl_dwarf_indexed_address(unit, fl_read_uleb(&cursor));
    }
    return operation == DW_OP_addr ? fl_read_sized(&cursor, unit->header->encoding.address_size)
                                   : 0;
}

static uint64_t target_of(fl_dwarf_forest *forest, const fl_dwarf_unit *unit,
                          const attribute *read) {
    fl_dwarf_reference reference = fl_dwarf_follow(unit, &read->value);
    forest->is_incomplete |= reference.dwarf != forest->dwarf;
    return reference.dwarf == forest->dwarf ? reference.offset : 0;
}

/* The length of a variable-length array is a reference or an expression. */
static bool is_fixed_bound(const fl_dwarf_unit *unit, const attribute *read) {
    return !read->expression.len && !fl_dwarf_follow(unit, &read->value).dwarf;
}

static void read_node(fl_dwarf_forest *forest, fl_cursor *cursor, const fl_dwarf_unit *unit,
                      const fl_dwarf_program *program, fl_dwarf_node *node) {
    bool counts_from_top_bit = false;
    fl_skip(cursor, program->skip_before);
    for (uint32_t i = 0; i < program->step_count; i++) {
        attribute read = read_attribute(cursor, unit, &program->steps[i]);
        uint64_t number = read.value.number;
        switch (wanted[program->steps[i].slot]) {
        case DW_AT_name:
            node->name = fl_dwarf_string(unit, &read.value);
            break;
        case DW_AT_linkage_name:
        case DW_AT_MIPS_linkage_name:
            node->linkage_name = fl_dwarf_string(unit, &read.value);
            break;
        case DW_AT_type:
            node->type = target_of(forest, unit, &read);
            break;
        case DW_AT_abstract_origin:
            node->origin = target_of(forest, unit, &read);
            break;
        case DW_AT_specification:
            node->specification = target_of(forest, unit, &read);
            break;
        case DW_AT_decl_file:
            node->file = (uint32_t)number;
            break;
        case DW_AT_decl_line:
            node->line = (uint32_t)number;
            break;
        case DW_AT_byte_size:
            node->size = number;
            break;
        case DW_AT_alignment:
            node->alignment = number;
            break;
        case DW_AT_bit_size:
            node->bit_size = (uint32_t)number;
            break;
        case DW_AT_bit_offset:
            node->value -= number;
            counts_from_top_bit = true;
            break;
        case DW_AT_data_member_location:
            node->value += constant_of(&read) * 8;
            break;
        case DW_AT_data_bit_offset:
        case DW_AT_vtable_elem_location:
        case DW_AT_const_value:
            node->value = constant_of(&read);
            break;
        case DW_AT_count:
            node->value = is_fixed_bound(unit, &read) ? number : 0;
            break;
        case DW_AT_upper_bound:
            node->value = is_fixed_bound(unit, &read) ? number + 1 : 0;
            break;
        case DW_AT_declaration:
            node->is_declaration = number;
            break;
        case DW_AT_external:
            node->is_external = number;
            break;
        case DW_AT_artificial:
            node->is_artificial = number;
            break;
        case DW_AT_virtuality:
            node->is_virtual = number;
            break;
        case DW_AT_low_pc:
        case DW_AT_ranges:
            node->has_code = true;
            fl_dwarf_address(unit, &read.value, &node->address);
            break;
        case DW_AT_location:
            node->has_static_storage = is_static_location(read.expression);
            node->address = address_of(unit, read.expression);
            break;
        case DW_AT_APPLE_runtime_class:
            node->is_objc_class = true;
            break;
        case DW_AT_calling_convention:
            node->is_passed_by_reference = number == DW_CC_pass_by_reference;
            break;
        default:
            break;
        }
    }
    node->value += counts_from_top_bit ? node->size * 8 - node->bit_size : 0;
}

/* Ends the node at `index`, and gives its parent's. */
static size_t close_node(fl_dwarf_tree *tree, size_t index) {
    fl_dwarf_node *node = &tree->nodes.items[index];
    node->descendant_count = (uint32_t)(tree->nodes.count - index - 1);
    return index - node->parent_distance;
}

static bool read_tree(fl_dwarf_forest *forest, const fl_dwarf_unit *unit, fl_dwarf_tree *tree) {
    const fl_unit_header *header = unit->header;
    fl_cursor cursor = fl_unit_cursor(unit, header->first_entry);
    size_t parent = 0;
    while (fl_cursor_left(&cursor)) {
        fl_dwarf_node node = {.offset = header->end - fl_cursor_left(&cursor),
                              .parent_distance = (uint32_t)(tree->nodes.count - parent)};
        uint64_t code = fl_read_uleb(&cursor);
        if (code == 0 && tree->nodes.count) {
            parent = close_node(tree, parent);
            continue;
        }
        const fl_abbreviation *abbreviation = fl_abbreviations_find(unit->abbreviations, code);
        if (!abbreviation) {
            fl_cursor_fail(&cursor);
            break;
        }
        node.tag = abbreviation->tag;
        if (tree->nodes.count) {
            read_node(forest, &cursor, unit, &abbreviation->read, &node);
        } else {
            fl_entry_skip(&cursor, unit, abbreviation);
        }
        parent = abbreviation->has_children ? tree->nodes.count : parent;
        if (!fl_vec_push(&tree->nodes, node)) {
            return false;
        }
    }
    forest->is_damaged |= cursor.failed || parent != 0;
    while (parent) {
        parent = close_node(tree, parent);
    }
    if (tree->nodes.count) {
        close_node(tree, 0);
    }
    return true;
}

static bool open_unit(fl_dwarf_forest *forest, const fl_unit_header *header, fl_dwarf_unit *unit,
                      fl_dwarf_entry *root) {
    forest->units.compiler.own_slot_of = slot_of;
    bool is_open = fl_unit_cache_open(&forest->units, forest->dwarf, header, unit, root);
    uint32_t tag = is_open ? root->abbreviation->tag : 0;
    forest->out_of_memory |= forest->units.out_of_memory;
    forest->is_damaged |= !is_open;
    forest->is_incomplete |= tag != DW_TAG_compile_unit;
    return tag == DW_TAG_compile_unit;
}

static const fl_dwarf_tree *tree_of(fl_dwarf_forest *forest, const fl_unit_header *header) {
    uint64_t number = fl_map_get(&forest->tree_numbers, header->offset);
    if (number) {
        return &forest->trees.items[number - 1];
    }
    fl_dwarf_unit unit;
    fl_dwarf_entry root;
    if (!open_unit(forest, header, &unit, &root)) {
        return NULL;
    }
    if (!fl_vec_push(&forest->trees, (fl_dwarf_tree){0}) ||
        !read_tree(forest, &unit, fl_vec_last(&forest->trees)) ||
        !fl_map_put(&forest->tree_numbers, header->offset, forest->trees.count)) {
        forest->out_of_memory = true;
        return NULL;
    }
    return fl_vec_last(&forest->trees);
}

const fl_dwarf_node *fl_forest_open(fl_dwarf_forest *forest, const fl_unit_header *header,
                                    fl_dwarf_source *source, fl_line_header *files) {
    fl_dwarf_unit unit;
    fl_dwarf_entry root;
    if (!open_unit(forest, header, &unit, &root)) {
        return NULL;
    }
    *source = (fl_dwarf_source){fl_dwarf_string(&unit, fl_entry_value(&root, FL_SLOT_NAME)),
                                fl_dwarf_string(&unit, fl_entry_value(&root, FL_SLOT_COMP_DIR)),
                                fl_entry_number(&root, FL_SLOT_LANGUAGE)};
    if (fl_line_header_read(files, &unit, &root)) {
        for (size_t i = 0; i < files->files.count; i++) {
            fl_line_header_path(files, i);
        }
    } else {
        files->files.count = 0;
    }
    files->unit = NULL;
    forest->out_of_memory |= files->out_of_memory;
    const fl_dwarf_tree *tree = tree_of(forest, header);
    return tree ? tree->nodes.items : NULL;
}

const fl_dwarf_node *fl_forest_node(fl_dwarf_forest *forest, uint64_t offset) {
    const fl_unit_header *header = offset ? fl_unit_list_find(&forest->dwarf->units, offset) : NULL;
    const fl_dwarf_tree *tree = header ? tree_of(forest, header) : NULL;
    size_t count = tree ? fl_vec_count_up_to(&tree->nodes, offset) : 0;
    if (count && tree->nodes.items[count - 1].offset == offset) {
        return &tree->nodes.items[count - 1];
    }
    forest->is_damaged |= offset != 0;
    return NULL;
}

void fl_forest_clear(fl_dwarf_forest *forest) {
    for (size_t i = 0; i < forest->trees.count; i++) {
        fl_vec_free(&forest->trees.items[i].nodes);
    }
    forest->trees.count = 0;
    fl_map_clear(&forest->tree_numbers);
    forest->is_damaged = forest->is_incomplete = forest->out_of_memory = false;
}

void fl_forest_free(fl_dwarf_forest *forest) {
    fl_forest_clear(forest);
    fl_vec_free(&forest->trees);
    fl_map_free(&forest->tree_numbers);
    fl_unit_cache_free(&forest->units);
}
