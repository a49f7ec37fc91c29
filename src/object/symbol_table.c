#include "object/symbol_table.h"

#include "base/cursor.h"
#include "base/sort.h"
#include "object/elf.h"
#include "object/macho.h"

/* Any number of symbols may share one name, whose end is looked for each time. */
enum { MAX_NAME_SIZE = 1 << 20 };

/* These bound the symbol before them, so that a stripped function does not inherit its name. */
static bool add_function_starts(const fl_object *object, fl_symbol_list *symbols) {
    uint64_t thumb_bit = fl_arch_traits_of(object->arch)->family == FL_ARCH_ARM;
    fl_cursor cursor = fl_cursor_of(object->function_starts);
    uint64_t address = object->link_address;
    for (uint64_t delta = fl_read_uleb(&cursor); delta; delta = fl_read_uleb(&cursor)) {
        address += delta;
        if (!fl_vec_push(symbols, (fl_symbol){.address = address & ~thumb_bit})) {
            return false;
        }
    }
    return true;
}

bool fl_symbol_table_read(fl_symbol_table *table, const fl_object *object) {
    bool is_macho = object->format == FL_OBJECT_MACHO;
    *table = (fl_symbol_table){.names = object->symbol_names, .strips_underscore = is_macho};
    return (is_macho ? fl_macho_code_symbols(object, &table->symbols)
                     : fl_elf_code_symbols(object, &table->symbols)) &&
           add_function_starts(object, &table->symbols) && fl_vec_sort(&table->symbols);
}

void fl_symbol_table_free(fl_symbol_table *table) {
    fl_vec_free(&table->symbols);
    fl_buffer_free(&table->recovered_names);
}

size_t fl_symbol_table_seek(const fl_symbol_table *table, uint64_t address) {
    return address ? fl_vec_count_up_to(&table->symbols, address - 1) : 0;
}

size_t fl_symbol_table_seek_on(const fl_symbol_table *table, size_t from, uint64_t address) {
    const fl_symbol_list *symbols = &table->symbols;
    size_t step = 1;
    for (; step <= symbols->count - from && symbols->items[from + step - 1].address < address;
         step *= 2) {
        from += step;
    }
    size_t count = fl_min(step - 1, symbols->count - from);
    return count && address
               ? from + fl_count_up_to(symbols->items + from, count, sizeof(fl_symbol), address - 1)
               : from;
}

fl_str fl_symbol_table_name(const fl_symbol_table *table, const fl_symbol *symbol) {
    if (symbol->is_recovered) {
        return fl_str_of(table->recovered_names.data + symbol->name_offset);
    }
    uint64_t offset = symbol->name_offset;
    fl_bytes names = {table->names.ptr, fl_min(table->names.len, offset + MAX_NAME_SIZE)};
    fl_str name = offset ? fl_bytes_string_at(names, offset) : FL_NO_STR;
    /* strip(1) leaves this in place of the local symbols that it removes. */
    if (fl_str_starts(name, "radr://") || fl_str_is(name, "<redacted>")) {
        return FL_NO_STR;
    }
    return fl_str_drop(name, table->strips_underscore && fl_str_starts(name, "_"));
}

fl_origin fl_symbol_table_origin(const fl_symbol_table *table, const fl_symbol *symbol) {
    if (symbol->is_recovered) {
        return (fl_origin)table->recovered_names.data[symbol->name_offset - 1];
    }
    return symbol->is_stub ? FL_ORIGIN_STUB : FL_ORIGIN_SYMBOL_TABLE;
}

fl_symbol_choice fl_symbol_table_choose(const fl_symbol_table *table, size_t *position,
                                        fl_str preferred) {
    const fl_symbol_list *symbols = &table->symbols;
    uint64_t address = symbols->items[*position].address;
    fl_symbol_choice choice = {.name = FL_NO_STR, .origin = FL_ORIGIN_SYMBOL_TABLE};
    int best_rank = FL_RANK_LABEL + 1;
    for (; *position < symbols->count && symbols->items[*position].address == address;
         ++*position) {
        const fl_symbol *symbol = &symbols->items[*position];
        fl_str name = fl_symbol_table_name(table, symbol);
        int rank = fl_str_eq(name, preferred) ? -1 : symbol->rank;
        if (name.len && rank < best_rank) {
            best_rank = rank;
            choice.name = name;
            choice.is_stub = symbol->is_stub;
            choice.origin = fl_symbol_table_origin(table, symbol);
        }
        choice.size = fl_max(choice.size, symbol->size);
    }
    choice.is_label = best_rank == FL_RANK_LABEL;
    choice.is_preferred = best_rank < 0;
    return choice;
}
