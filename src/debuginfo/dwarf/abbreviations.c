#include "debuginfo/dwarf/abbreviations.h"

#include "base/sort.h"

/* Real entries have a few dozen. The bound keeps a tiny entry from costing many steps. */
enum { MAX_ATTRIBUTES = 256 };

static unsigned slot_of(uint64_t attribute) {
    static const uint8_t slots[] = {
        [DW_AT_name] = FL_SLOT_NAME,
        [DW_AT_linkage_name] = FL_SLOT_LINKAGE_NAME,
        [DW_AT_low_pc] = FL_SLOT_LOW_PC,
        [DW_AT_high_pc] = FL_SLOT_HIGH_PC,
        [DW_AT_ranges] = FL_SLOT_RANGES,
        [DW_AT_abstract_origin] = FL_SLOT_ORIGIN,
        [DW_AT_specification] = FL_SLOT_SPECIFICATION,
        [DW_AT_call_file] = FL_SLOT_CALL_FILE,
        [DW_AT_call_line] = FL_SLOT_CALL_LINE,
        [DW_AT_decl_file] = FL_SLOT_DECL_FILE,
        [DW_AT_decl_line] = FL_SLOT_DECL_LINE,
        /* GNU's older call sites give these two as a low pc and an abstract origin. */
        [DW_AT_call_return_pc] = FL_SLOT_LOW_PC,
        [DW_AT_call_origin] = FL_SLOT_ORIGIN,
        [DW_AT_stmt_list] = FL_SLOT_STMT_LIST,
        [DW_AT_comp_dir] = FL_SLOT_COMP_DIR,
        [DW_AT_language] = FL_SLOT_LANGUAGE,
        [DW_AT_str_offsets_base] = FL_SLOT_STR_OFFSETS_BASE,
        [DW_AT_addr_base] = FL_SLOT_ADDR_BASE,
        [DW_AT_rnglists_base] = FL_SLOT_RNGLISTS_BASE,
    };
    attribute = attribute == DW_AT_MIPS_linkage_name ? DW_AT_linkage_name : attribute;
    attribute = attribute == DW_AT_GNU_addr_base ? DW_AT_addr_base : attribute;
    return attribute < FL_COUNT(slots) ? slots[attribute] : FL_SLOT_UNWANTED;
}

typedef unsigned slot_chooser(uint64_t attribute);

/* NULL for a tag that is never read. */
static slot_chooser *chooser_for(const fl_abbreviation_compiler *compiler, uint64_t tag) {
    bool is_code = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine ||
                   tag == DW_TAG_call_site || tag == DW_TAG_GNU_call_site;
    return fl_is_unit_tag(tag) || (is_code && !compiler->own_slot_of) ? slot_of
                                                                      : compiler->own_slot_of;
}

/* `choose` and `slots` are NULL for a program that only skips. */
FL_INLINE bool compile_program(fl_abbreviation_compiler *compiler, fl_arena *arena,
                               slot_chooser *choose, uint32_t *slots, fl_dwarf_program *program) {
    fl_dwarf_step steps[MAX_ATTRIBUTES + 2];
    uint32_t count = 0;
    steps[0].skip_after = 0;
    for (size_t i = 0; i < compiler->attributes.count; i++) {
        const fl_dwarf_attribute *attribute = &compiler->attributes.items[i];
        unsigned slot = choose ? choose(attribute->name) : FL_SLOT_UNWANTED;
        if (slot == FL_SLOT_UNWANTED && attribute->size != FL_VARIABLE_SIZE) {
            steps[count].skip_after += attribute->size;
            continue;
        }
        steps[++count] = (fl_dwarf_step){.constant = attribute->constant,
                                         .form = attribute->form,
                                         .size = attribute->size,
                                         .slot = (uint8_t)slot};
        if (slots) {
            *slots |= 1U << slot;
        }
    }
    *program =
        (fl_dwarf_program){count ? fl_arena_copy(arena, steps + 1, count, sizeof *steps) : NULL,
                           count, steps[0].skip_after};
    return !count || program->steps;
}

static void tabulate_sizes(fl_abbreviation_compiler *compiler, fl_dwarf_encoding encoding) {
    if (memcmp(&compiler->sized_for, &encoding, sizeof encoding) != 0) {
        compiler->sized_for = encoding;
        for (size_t form = 0; form < FL_COUNT(compiler->form_sizes); form++) {
            compiler->form_sizes[form] = (uint8_t)fl_dwarf_form_size(form, encoding);
        }
    }
}

/* False when out of memory. */
FL_INLINE bool read_attributes(fl_abbreviation_compiler *compiler, fl_cursor *cursor) {
    compiler->attributes.count = 0;
    for (;;) {
        uint64_t name = fl_read_uleb(cursor);
        uint64_t form = fl_read_uleb(cursor);
        uint64_t constant = form == DW_FORM_implicit_const ? (uint64_t)fl_read_sleb(cursor) : 0;
        if (compiler->attributes.count > MAX_ATTRIBUTES) {
            fl_cursor_fail(cursor);
            return true;
        }
        if (name == 0 && form == 0) {
            return true;
        }
        unsigned size = form < FL_COUNT(compiler->form_sizes)
                            ? compiler->form_sizes[form]
                            : fl_dwarf_form_size(form, compiler->sized_for);
        fl_dwarf_attribute attribute = {name, constant, (uint16_t)fl_min(form, UINT16_MAX),
                                        (uint8_t)size};
        if (!fl_vec_push(&compiler->attributes, attribute)) {
            return false;
        }
    }
}

FL_INLINE void skip_attributes(fl_cursor *cursor) {
    for (uint64_t name = 1, form = 0; name || form;) {
        name = fl_read_uleb(cursor);
        form = fl_read_uleb(cursor);
        if (form == DW_FORM_implicit_const) {
            fl_read_sleb(cursor);
        }
    }
}

static fl_entry_role role_of(const fl_abbreviation *item) {
    switch (item->slots ? item->tag : 0) {
    case DW_TAG_subprogram:
        return item->slots & (1U << FL_SLOT_HIGH_PC | 1U << FL_SLOT_RANGES) ? FL_ROLE_FUNCTION
                                                                            : FL_ROLE_NONE;
    case DW_TAG_inlined_subroutine:
        return FL_ROLE_INLINED;
    case DW_TAG_call_site:
    case DW_TAG_GNU_call_site:
        return FL_ROLE_CALL;
    default:
        return FL_ROLE_NONE;
    }
}

/* Classes and functions are never leapt over: GCC keeps the code of lambdas deep inside them. */
static bool can_leap(const fl_abbreviation_compiler *compiler, const fl_abbreviation *item) {
    if (item->role != FL_ROLE_INLINED && item->role != FL_ROLE_CALL) {
        return false;
    }
    const fl_dwarf_attribute *last = fl_vec_last(&compiler->attributes);
    return last->name == DW_AT_sibling && last->form == DW_FORM_ref4;
}

static void set_stride(fl_strides *strides, uint64_t code, uint32_t size, int depth_change) {
    strides->sizes[code] = (uint8_t)size;
    strides->depth_changes[code] = (int8_t)depth_change;
}

static void tabulate_strides(fl_abbreviations *table) {
    set_stride(&table->strides[false], 0, 1, -1);
    set_stride(&table->strides[true], 0, 1, -1);
    for (size_t i = 0; i < table->count && table->items[i].code <= INT8_MAX; i++) {
        const fl_abbreviation *item = &table->items[i];
        uint64_t code = item->code;
        if (item != fl_abbreviations_find(table, code) || item->skip.step_count ||
            item->skip.skip_before >= UINT8_MAX) {
            continue;
        }
        uint32_t size = item->skip.skip_before + 1;
        if (item->role != FL_ROLE_FUNCTION && !item->can_leap) {
            set_stride(&table->strides[false], code, size, item->has_children);
        }
        if (item->role == FL_ROLE_NONE && item->tag != DW_TAG_subprogram) {
            set_stride(&table->strides[true], code, size, item->has_children);
        }
    }
}

const fl_abbreviations *fl_abbreviations_compile(fl_abbreviation_compiler *compiler,
                                                 fl_cursor cursor, fl_dwarf_encoding encoding,
                                                 fl_arena *arena) {
    compiler->abbreviations.count = 0;
    tabulate_sizes(compiler, encoding);
    size_t left_at_start = fl_cursor_left(&cursor);
    for (uint64_t code = fl_read_uleb(&cursor); code; code = fl_read_uleb(&cursor)) {
        fl_abbreviation item = {.code = code, .tag = (uint32_t)fl_read_uleb(&cursor)};
        item.has_children = fl_read_u8(&cursor);
        if (compiler->only_code && code != compiler->only_code) {
            skip_attributes(&cursor);
            continue;
        }
        if (!read_attributes(compiler, &cursor) ||
            !compile_program(compiler, arena, NULL, NULL, &item.skip)) {
            return NULL;
        }
        item.read = item.skip;
        slot_chooser *choose = chooser_for(compiler, item.tag);
        if (choose && !compile_program(compiler, arena, choose, &item.slots, &item.read)) {
            return NULL;
        }
        item.role = (uint8_t)role_of(&item);
        item.can_leap = can_leap(compiler, &item);
        if (!cursor.failed && !fl_vec_push(&compiler->abbreviations, item)) {
            return NULL;
        }
        if (compiler->only_code) {
            break;
        }
    }
    compiler->bytes_read += left_at_start - fl_cursor_left(&cursor);
    if (!fl_vec_sort(&compiler->abbreviations)) {
        return NULL;
    }
    fl_abbreviations table = {.count = compiler->abbreviations.count};
    table.items =
        fl_arena_copy(arena, compiler->abbreviations.items, table.count, sizeof(fl_abbreviation));
    if (!table.items) {
        return NULL;
    }
    tabulate_strides(&table);
    return fl_arena_copy(arena, &table, 1, sizeof table);
}

void fl_abbreviation_compiler_free(fl_abbreviation_compiler *compiler) {
    fl_vec_free(&compiler->abbreviations);
    fl_vec_free(&compiler->attributes);
}

const fl_abbreviation *fl_abbreviations_search(const fl_abbreviations *table, uint64_t code) {
    size_t count = fl_vec_count_up_to(table, code);
    return count && table->items[count - 1].code == code ? &table->items[count - 1] : NULL;
}
