/* The known function starts of an image, sorted, with the names that its symbol table gives. */
#pragma once

#include "base/buffer.h"
#include "object/model.h"
#include "object/origin.h"

typedef struct {
    /* Aliases stand together, in the order of the file. A start with no name has name offset 0. */
    fl_symbol_list symbols;
    fl_bytes names;
    /* Names from outside the symbol table. Each follows a byte that holds its fl_origin. */
    fl_buffer recovered_names;
    bool strips_underscore;
} fl_symbol_table;

/* False when out of memory. */
bool fl_symbol_table_read(fl_symbol_table *table, const fl_object *object);
void fl_symbol_table_free(fl_symbol_table *table);

/* The position of the first symbol at or after `address`. */
size_t fl_symbol_table_seek(const fl_symbol_table *table, uint64_t address);
/* The same, from position `from` on. Quicker when the answer is near. */
size_t fl_symbol_table_seek_on(const fl_symbol_table *table, size_t from, uint64_t address);

/* Empty when the symbol has none. */
fl_str fl_symbol_table_name(const fl_symbol_table *table, const fl_symbol *symbol);
fl_origin fl_symbol_table_origin(const fl_symbol_table *table, const fl_symbol *symbol);

typedef struct {
    fl_str name;
    uint64_t size; /* 0 when not stated */
    bool is_label; /* an untyped mark, which may stand inside a function */
    bool is_stub;  /* `name` is that of the function it jumps to */
    bool is_preferred;
    fl_origin origin;
} fl_symbol_choice;

/* Chooses among the aliases that start at `*position`, and moves past them. `preferred` wins if it
 * is one of them; otherwise the first of the best rank. */
fl_symbol_choice fl_symbol_table_choose(const fl_symbol_table *table, size_t *position,
                                        fl_str preferred);
