#include "debuginfo/dwarf/decoder.h"

#include "debuginfo/dwarf/entry_ranges.h"
#include "debuginfo/dwarf/twin_lines.h"

enum { MAX_DEPTH = 4096, MAX_NAME_REFERENCES = 16, PREFETCH_DISTANCE = 1024 };
enum { NAME_SLOTS = 1 << FL_SLOT_NAME | 1 << FL_SLOT_LINKAGE_NAME };

typedef struct {
    fl_dwarf_decoder *decoder;
    const fl_dwarf_unit *unit;
    fl_unit_info *info;
    size_t max_ranges;
    uint64_t max_text_size;
} walk;

static fl_language language_of(uint64_t code) {
    static const uint8_t languages[] = {
        [DW_LANG_C89] = FL_LANGUAGE_C,
        [DW_LANG_C] = FL_LANGUAGE_C,
        [DW_LANG_C99] = FL_LANGUAGE_C,
        [DW_LANG_C11] = FL_LANGUAGE_C,
        [DW_LANG_C17] = FL_LANGUAGE_C,
        [DW_LANG_C_plus_plus] = FL_LANGUAGE_CPP,
        [DW_LANG_C_plus_plus_03] = FL_LANGUAGE_CPP,
        [DW_LANG_C_plus_plus_11] = FL_LANGUAGE_CPP,
        [DW_LANG_C_plus_plus_14] = FL_LANGUAGE_CPP,
        [DW_LANG_C_plus_plus_17] = FL_LANGUAGE_CPP,
        [DW_LANG_C_plus_plus_20] = FL_LANGUAGE_CPP,
        [DW_LANG_ObjC] = FL_LANGUAGE_OBJC,
        [DW_LANG_ObjC_plus_plus] = FL_LANGUAGE_OBJCPP,
        [DW_LANG_Swift] = FL_LANGUAGE_SWIFT,
        [DW_LANG_Rust] = FL_LANGUAGE_RUST,
        [DW_LANG_Go] = FL_LANGUAGE_GO,
        [DW_LANG_D] = FL_LANGUAGE_D,
    };
    return code < FL_COUNT(languages) ? languages[code] : FL_LANGUAGE_UNKNOWN;
}

/* The first linkage name along the chain of declarations, else the first plain name. */
static fl_str find_name(const walk *w, const fl_dwarf_entry *entry) {
    const fl_dwarf_unit *unit = w->unit;
    fl_dwarf_entry declaration;
    fl_str plain = FL_NO_STR;
    for (unsigned hops = 0; hops < MAX_NAME_REFERENCES; hops++) {
        fl_str linkage = fl_dwarf_string(unit, fl_entry_value(entry, FL_SLOT_LINKAGE_NAME));
        if (linkage.len) {
            return linkage;
        }
        plain = plain.len ? plain : fl_dwarf_string(unit, fl_entry_value(entry, FL_SLOT_NAME));
        fl_dwarf_reference next = fl_entry_declaration(unit, entry);
        unit = fl_unit_cache_follow(&w->decoder->cache, unit, next);
        if (!unit || !fl_entry_read_at(unit, next.offset, &declaration)) {
            break;
        }
        entry = &declaration;
    }
    return plain;
}

static uint32_t name_of(const walk *w, const fl_dwarf_entry *entry) {
    fl_dwarf_decoder *decoder = w->decoder;
    fl_dwarf_reference declaration = fl_entry_declaration(w->unit, entry);
    bool is_borrowed = declaration.dwarf && !(entry->abbreviation->slots & NAME_SLOTS);
    uint64_t key = declaration.offset << 1 | (declaration.dwarf != w->unit->dwarf);
    uint64_t known = is_borrowed ? fl_map_get(&decoder->names, key) : 0;
    if (known) {
        return (uint32_t)known - 1;
    }
    fl_str name = find_name(w, entry);
    w->info->bytes_read += name.len;
    uint32_t place = name.len ? (uint32_t)w->info->strings.count : 0;
    if ((name.len && !fl_vec_push(&w->info->strings, name)) ||
        (is_borrowed && !fl_map_put(&decoder->names, key, (uint64_t)place + 1))) {
        decoder->out_of_memory = true;
        return 0;
    }
    return place;
}

/* Of functions folded onto the same code the first stays in place, and the rest are twins. */
static bool is_new_function(fl_dwarf_decoder *decoder, const fl_range *first_range) {
    if (fl_map_get(&decoder->function_ends, first_range->start) == first_range->end) {
        return false;
    }
    decoder->out_of_memory |=
        !fl_map_put(&decoder->function_ends, first_range->start, first_range->end);
    return true;
}

/* Its spans get addresses after those of the twins before it. */
static void add_twin(const walk *w, uint32_t scope, fl_range code) {
    fl_ranges *twins = &w->info->twins;
    fl_range last = twins->count ? *fl_vec_last(twins) : (fl_range){0};
    code.end = code.start + fl_min(code.end - code.start, UINT32_MAX);
    code.value = last.value + (last.end - last.start);
    w->decoder->out_of_memory |=
        !fl_vec_push(twins, code) || !fl_map_put(&w->decoder->twin_numbers, scope, twins->count);
}

static void move_to_twin(const walk *w, const fl_range *twin, size_t first_range) {
    fl_dwarf_decoder *decoder = w->decoder;
    for (size_t i = first_range; i < decoder->layers.count; i++) {
        fl_range range = decoder->layers.items[i];
        if (range.start < twin->end && range.end > twin->start) {
            range.start = fl_max(range.start, twin->start) - twin->start + twin->value;
            range.end = fl_min(range.end, twin->end) - twin->start + twin->value;
            decoder->out_of_memory |= !fl_vec_push(&decoder->twin_layers, range);
        }
    }
    decoder->layers.count = first_range;
}

static bool is_in_focus(const fl_dwarf_decoder *decoder, size_t first_range) {
    for (size_t i = first_range; i < decoder->layers.count; i++) {
        if (fl_focus_touches(decoder->focus, decoder->layers.items[i])) {
            return true;
        }
    }
    return false;
}

/* Whether a function is to be decoded. Those outside the focus still count as having come first, so
 * that the focus does not change which is the twin. */
static bool admit_function(const walk *w, const fl_dwarf_entry *entry, uint32_t scope) {
    fl_dwarf_decoder *decoder = w->decoder;
    size_t first_range = decoder->layers.count;
    decoder->out_of_memory |= !fl_entry_ranges(w->unit, entry, scope, &decoder->layers);
    bool is_twin = decoder->layers.count > first_range &&
                   !is_new_function(decoder, &decoder->layers.items[first_range]);
    if (!is_in_focus(decoder, first_range)) {
        decoder->layers.count = first_range;
        return false;
    }
    if (is_twin) {
        add_twin(w, scope, decoder->layers.items[first_range]);
    }
    return true;
}

/* An inlined call that strays from its function would be given for the addresses of another, and
 * only when both are decoded. So it keeps only what lies in `parts`. */
static void confine(fl_dwarf_decoder *decoder, const fl_range *parts, size_t part_count) {
    for (size_t i = 0; i < decoder->call_ranges.count; i++) {
        for (size_t k = 0; k < part_count; k++) {
            fl_range range = decoder->call_ranges.items[i];
            range.start = fl_max(range.start, parts[k].start);
            range.end = fl_min(range.end, parts[k].end);
            decoder->out_of_memory |=
                range.start < range.end && !fl_vec_push(&decoder->layers, range);
        }
    }
}

static void add_inlined_ranges(const walk *w, const fl_dwarf_entry *entry, uint32_t scope,
                               uint32_t function) {
    fl_dwarf_decoder *decoder = w->decoder;
    /* Not so for a function of very many parts, or after another was nested in it. */
    bool has_parts = decoder->part_count && decoder->function_parts[0].value == function;
    decoder->call_ranges.count = 0;
    decoder->out_of_memory |= !fl_entry_ranges(
        w->unit, entry, scope, has_parts ? &decoder->call_ranges : &decoder->layers);
    confine(decoder, decoder->function_parts, decoder->part_count);
}

static void note_function_parts(fl_dwarf_decoder *decoder, size_t first_range) {
    size_t count = decoder->layers.count - first_range;
    decoder->part_count = count <= FL_COUNT(decoder->function_parts) ? count : 0;
    for (size_t i = 0; i < decoder->part_count; i++) {
        decoder->function_parts[i] = decoder->layers.items[first_range + i];
    }
}

/* Returns the scope that the entry's children lie in. */
static uint32_t add_scope(const walk *w, const fl_dwarf_entry *entry, uint64_t offset,
                          uint32_t parent) {
    fl_dwarf_decoder *decoder = w->decoder;
    uint32_t number = (uint32_t)w->info->scopes.count;
    size_t first_range = decoder->layers.count;
    fl_scope scope = {.parent = parent, .function = number};
    if (parent != FL_NO_SCOPE) {
        scope.function = w->info->scopes.items[parent].function;
        scope.call_line = (uint32_t)fl_entry_number(entry, FL_SLOT_CALL_LINE);
        scope.call_file =
            fl_line_header_path(&decoder->line_header, fl_entry_number(entry, FL_SLOT_CALL_FILE));
        add_inlined_ranges(w, entry, number, scope.function);
    } else if (admit_function(w, entry, number)) {
        note_function_parts(decoder, first_range);
    } else {
        return FL_NO_SCOPE;
    }
    uint64_t twin_number = fl_map_get(&decoder->twin_numbers, scope.function);
    if (twin_number) {
        move_to_twin(w, &w->info->twins.items[twin_number - 1], first_range);
    }
    scope.name = name_of(w, entry);
    if (!fl_vec_push(&decoder->entry_offsets, offset) || !fl_vec_push(&w->info->scopes, scope)) {
        decoder->out_of_memory = true;
        return FL_NO_SCOPE;
    }
    return number;
}

static void add_call(const walk *w, const fl_dwarf_entry *entry) {
    fl_call call = {0};
    uint32_t callee = name_of(w, entry);
    call.callee = w->info->strings.items[callee];
    if (callee &&
        fl_dwarf_address(w->unit, fl_entry_value(entry, FL_SLOT_LOW_PC), &call.return_address)) {
        w->decoder->out_of_memory |= !fl_vec_push(&w->info->calls, call);
    }
}

/* The entries that are open around the current one and change its scope. */
typedef struct {
    uint32_t depth, scope;
} level;

/* Passes entries of known size that mean nothing here, without a branch that depends on them, and
 * stops when the depth falls to `floor`. Gives the new depth. */
FL_INLINE size_t pass_plain_entries(fl_cursor *cursor, const fl_strides *strides, size_t depth,
                                    size_t floor) {
    while (depth > floor && depth <= MAX_DEPTH && fl_cursor_left(cursor) > UINT8_MAX) {
        __builtin_prefetch(cursor->at + PREFETCH_DISTANCE);
        size_t code = *cursor->at;
        if (!strides->sizes[code]) {
            break;
        }
        cursor->at += strides->sizes[code];
        depth += (size_t)strides->depth_changes[code];
    }
    return depth;
}

/* Moves from the end of an entry's attributes past its children, if it says where they end. */
FL_INLINE bool leap_children(fl_cursor *cursor, const fl_dwarf_unit *unit,
                             const fl_abbreviation *abbreviation) {
    if (!abbreviation->can_leap || cursor->failed) {
        return false;
    }
    fl_cursor last = *cursor;
    last.at -= sizeof(uint32_t);
    uint64_t here = unit->header->end - fl_cursor_left(cursor);
    uint64_t distance = unit->header->offset + fl_read_u32(&last) - here;
    return distance <= fl_cursor_left(cursor) && fl_skip(cursor, distance);
}

/* Reads an entry that is a scope or a call. Gives the scope that its children lie in. */
FL_INLINE uint32_t add_entry(const walk *w, fl_cursor *cursor, const fl_abbreviation *abbreviation,
                             uint64_t offset, uint32_t scope) {
    fl_dwarf_entry entry;
    fl_entry_read(cursor, w->unit, abbreviation, &entry);
    if (abbreviation->role != FL_ROLE_CALL) {
        return add_scope(w, &entry, offset, scope);
    }
    add_call(w, &entry);
    return scope;
}

/* False when the entries are damaged. */
static bool read_scopes(const walk *w) {
    const fl_dwarf_unit *unit = w->unit;
    const fl_abbreviations *table = unit->abbreviations;
    fl_cursor cursor = fl_unit_cursor(unit, unit->header->first_entry);
    level levels[MAX_DEPTH + 2];
    level *top = levels;
    size_t depth = 0;
    unsigned roles_in_code = 1U << FL_ROLE_FUNCTION | 1U << FL_ROLE_INLINED |
                             (unsigned)(w->decoder->subject != FL_DECODE_LINES) << FL_ROLE_CALL;
    *top = (level){0, FL_NO_SCOPE};
    do {
        uint64_t offset = unit->header->end - fl_cursor_left(&cursor);
        __builtin_prefetch(cursor.at + PREFETCH_DISTANCE);
        uint64_t code = fl_read_uleb(&cursor);
        const fl_abbreviation *abbreviation = code ? fl_abbreviations_find(table, code) : NULL;
        if (FL_UNLIKELY(code && (!abbreviation || depth > MAX_DEPTH))) {
            return false;
        }
        if (abbreviation) {
            uint32_t scope = abbreviation->tag == DW_TAG_subprogram ? FL_NO_SCOPE : top->scope;
            unsigned roles = scope == FL_NO_SCOPE ? 1U << FL_ROLE_FUNCTION : roles_in_code;
            bool is_open = abbreviation->has_children;
            if (roles >> abbreviation->role & 1) {
                scope = add_entry(w, &cursor, abbreviation, offset, scope);
                if (w->decoder->layers.count + w->decoder->twin_layers.count > w->max_ranges ||
                    w->info->bytes_read > w->max_text_size) {
                    return false;
                }
            } else {
                fl_entry_skip(&cursor, unit, abbreviation);
                /* Not within a scope, where the answer would depend on whether calls are read. */
                is_open = is_open &&
                          (scope != FL_NO_SCOPE || !leap_children(&cursor, unit, abbreviation));
            }
            if (is_open && scope != top->scope) {
                *++top = (level){(uint32_t)depth, scope};
            }
            depth += is_open;
        } else {
            depth -= depth > 0;
        }
        for (;; top--) {
            depth = pass_plain_entries(&cursor, &table->strides[top->scope != FL_NO_SCOPE], depth,
                                       top->depth);
            if (depth > top->depth || top == levels) {
                break;
            }
        }
    } while (depth > 0 && fl_cursor_left(&cursor));
    /* Linkers may pad a unit, but only with zeros. */
    return !cursor.failed && (!fl_cursor_left(&cursor) || fl_read_u8(&cursor) == 0);
}

static void decode_unit(fl_dwarf_decoder *decoder, const fl_dwarf_unit *unit,
                        const fl_dwarf_entry *root, fl_unit_info *info) {
    info->language = language_of(fl_entry_number(root, FL_SLOT_LANGUAGE));
    if (!fl_line_header_read(&decoder->line_header, unit, root) ||
        (decoder->subject != FL_DECODE_CALLS &&
         !fl_line_program_run(&decoder->line_machine, &decoder->line_header, decoder->focus))) {
        info->is_damaged = true;
        info->rows.count = 0;
    }
    decoder->layers.count = decoder->twin_layers.count = decoder->entry_offsets.count = 0;
    fl_map_clear(&decoder->names);
    fl_map_clear(&decoder->function_ends);
    fl_map_clear(&decoder->twin_numbers);
    const fl_dwarf *dwarf = unit->dwarf;
    if (!read_scopes(&(walk){decoder, unit, info, fl_dwarf_max_ranges(dwarf),
                             fl_max_text_size(dwarf->size)})) {
        info->is_damaged = true;
        decoder->layers.count = decoder->twin_layers.count = 0;
        info->twins.count = info->calls.count = 0;
    }
    decoder->out_of_memory |= !fl_ranges_flatten(&decoder->layers, &info->spans) ||
                              !fl_ranges_flatten(&decoder->twin_layers, &info->twin_spans) ||
                              !fl_vec_sort(&info->twins) || !fl_vec_sort(&info->calls);
    if (info->twins.count && info->rows.count && !decoder->out_of_memory) {
        decoder->out_of_memory = !fl_assign_twin_lines(
            &(fl_twin_evidence){unit, &decoder->cache, &decoder->line_header,
                                &decoder->line_machine, decoder->entry_offsets.items});
    }
}

bool fl_dwarf_decode(fl_dwarf_decoder *decoder, const fl_dwarf *dwarf, size_t unit_number,
                     fl_arena *paths, fl_unit_info *info) {
    if (!fl_unit_info_reset(info)) {
        return false;
    }
    decoder->line_header.info = info;
    decoder->line_header.paths = paths;
    fl_dwarf_unit unit;
    fl_dwarf_entry root;
    if (fl_unit_cache_open(&decoder->cache, dwarf, &dwarf->units.headers.items[unit_number], &unit,
                           &root)) {
        decode_unit(decoder, &unit, &root, info);
        info->bytes_read += decoder->line_header.table_size;
    } else {
        info->is_damaged = true;
    }
    info->bytes_read += decoder->cache.compiler.bytes_read;
    return !decoder->out_of_memory && !decoder->cache.out_of_memory &&
           !decoder->line_header.out_of_memory;
}

void fl_dwarf_decoder_free(fl_dwarf_decoder *decoder) {
    fl_unit_cache_free(&decoder->cache);
    fl_line_header_free(&decoder->line_header);
    fl_line_machine_free(&decoder->line_machine);
    fl_vec_free(&decoder->layers);
    fl_vec_free(&decoder->twin_layers);
    fl_vec_free(&decoder->call_ranges);
    fl_vec_free(&decoder->entry_offsets);
    fl_map_free(&decoder->twin_numbers);
    fl_map_free(&decoder->names);
    fl_map_free(&decoder->function_ends);
    *decoder = (fl_dwarf_decoder){0};
}
