/* What identifies a PDB, and where its parts are. Errors give the cause only. */
#pragma once

#include "base/uuid.h"
#include "base/vec.h"
#include "debuginfo/pdb/msf.h"
#include "object/arch.h"

enum { FL_PDB_INFO_STREAM = 1, FL_PDB_TYPE_STREAM, FL_PDB_DBI_STREAM, FL_PDB_ID_STREAM };

/* The optional streams, in the order in which the DBI stream lists them. */
typedef enum {
    FL_PDB_FPO = 0,
    FL_PDB_OMAP_FROM_SOURCE = 4,
    FL_PDB_SECTIONS = 5,
    FL_PDB_FRAME_DATA = 9,
    FL_PDB_ORIGINAL_SECTIONS = 10,
    FL_PDB_EXTRA_COUNT = 11
} fl_pdb_extra;

typedef struct {
    fl_arena arena;
    fl_msf msf;
    fl_uuid guid;
    uint32_t age;
    fl_arch arch;
    bool is_stripped; /* of all but public symbols and frame data */
    /* Streams by number; one that is absent has a number that no stream has. */
    uint32_t string_stream, symbol_stream, extra_streams[FL_PDB_EXTRA_COUNT];
    /* The first two parts of the DBI stream, after its header. */
    uint32_t modules_size, contributions_size;
} fl_pdb_headers;

enum { FL_PDB_DBI_HEADER_SIZE = 64 };

/* Borrows `file`. Close the headers whatever the result. */
bool fl_pdb_headers_open(fl_pdb_headers *headers, fl_bytes file, fl_error *error);
void fl_pdb_headers_close(fl_pdb_headers *headers);

/* The table in which file names and frame programs lie. False when out of memory. */
bool fl_pdb_read_strings(const fl_pdb_headers *headers, fl_arena *arena, fl_bytes *strings);

/* A compiler's output, as the linker took it in. */
typedef struct {
    fl_str name;
    uint32_t stream;
    uint32_t symbols_size; /* at the start of the stream */
    uint32_t tables_size;
    uint64_t tables_offset;
} fl_pdb_module;

typedef FL_VEC(fl_pdb_module) fl_pdb_modules;

/* The names borrow from `arena`. */
bool fl_pdb_read_modules(const fl_pdb_headers *headers, fl_arena *arena, fl_pdb_modules *modules,
                         fl_error *error);
