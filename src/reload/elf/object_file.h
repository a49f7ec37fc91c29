/* An object file that is read, edited and written out again. */
#pragma once

#include "base/buffer.h"
#include "reload/binaries/elf_tables.h"

typedef struct {
    fl_elf_relocation *items;
    size_t count;
    size_t table; /* the section that holds them, or 0 */
} fl_elf_relocations;

typedef struct {
    fl_elf_tables tables;
    uint8_t *contents; /* a copy of the file, in which code may be changed */
    size_t symbol_table;
    FL_VEC(fl_elf_symbol) symbols;   /* only global ones can be added */
    fl_elf_relocations *relocations; /* for each section that is loaded */
    fl_buffer names, section_names;
} fl_elf_object;

/* Every relocation's symbol is in range afterwards. Close the object whatever the result. */
bool fl_elf_object_open(fl_elf_object *object, fl_bytes file, fl_arena *arena, fl_error *error);
void fl_elf_object_close(fl_elf_object *object);

/* The name that a symbol had in the file. */
fl_str fl_elf_object_name(const fl_elf_object *object, const fl_elf_symbol *symbol);
/* For a symbol's `name`. A lack of memory shows when the object is written. */
uint32_t fl_elf_object_add_name(fl_elf_object *object, fl_str name);

/* Adds a loaded section of one byte, and gives its index, or 0 when out of memory. */
uint16_t fl_elf_object_add_marker(fl_elf_object *object, const char *name);
/* Leaves nothing of a section but its header. */
void fl_elf_object_empty(fl_elf_object *object, size_t section);

bool fl_elf_object_write(fl_elf_object *object, const char *path, fl_error *error);
