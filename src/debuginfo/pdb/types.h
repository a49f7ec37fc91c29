/* A PDB's two numbered lists of records: types (TPI), and ids of functions and scopes (IPI). */
#pragma once

#include "base/map.h"
#include "debuginfo/pdb/codeview.h"
#include "debuginfo/pdb/headers.h"

/* Numbers below this are built-in types, which have no record. */
enum { FL_PDB_FIRST_TYPE = 0x1000 };

typedef struct {
    fl_bytes records;
    uint32_t first_number;
    FL_VEC(uint32_t) offsets;
} fl_pdb_list;

typedef struct {
    fl_pdb_list types, ids;
    fl_map sizes; /* of the classes that are defined, by the hash of their unique names */
    uint8_t pointer_size;
} fl_pdb_types;

/* The result borrows from `arena`. False when out of memory. */
bool fl_pdb_types_read(fl_pdb_types *types, const fl_pdb_headers *headers, fl_arena *arena);
void fl_pdb_types_free(fl_pdb_types *types);

static inline fl_cv_record fl_pdb_record(const fl_pdb_list *list, uint32_t number) {
    uint32_t position = number - list->first_number;
    bool is_listed = number >= FL_PDB_FIRST_TYPE && position < list->offsets.count;
    fl_cursor cursor = fl_cursor_at(
        list->records, is_listed ? list->offsets.items[position] : list->records.len, false);
    return fl_cv_read_record(&cursor);
}

/* A class, structure, union or enumeration. */
typedef struct {
    fl_str name;
    fl_cursor after_name;
    uint32_t properties;
    uint64_t size;
} fl_pdb_tag;

/* False for a record of another kind. */
bool fl_pdb_read_tag(fl_cv_record record, fl_pdb_tag *tag);

typedef struct {
    uint32_t element;
    uint64_t size; /* in bytes */
} fl_pdb_array;

fl_pdb_array fl_pdb_read_array(fl_cursor body);

/* NULL for an unknown one. Whether it is a pointer to that type is not told. */
const char *fl_pdb_builtin_name(uint32_t type);

static inline bool fl_pdb_is_builtin_pointer(uint32_t type) {
    return type < FL_PDB_FIRST_TYPE && type >> 8;
}

/* In bytes; 0 when unknown. */
uint64_t fl_pdb_type_size(const fl_pdb_types *types, uint32_t type);
