/* Where a source's layout puts an image's files. */
#pragma once

#include "base/buffer.h"
#include "base/uuid.h"

typedef enum {
    FL_MODULE_UNKNOWN,
    FL_MODULE_MACHO,
    FL_MODULE_ELF,
    FL_MODULE_PE,
    FL_MODULE_WASM,
    FL_MODULE_PROGUARD,
    FL_MODULE_JVM_SOURCES, /* which are only a source bundle */
    FL_MODULE_SCRIPT       /* see artifact_lookup.h */
} fl_module_type;

/* What a report or a request says about an image. Any part may be missing. */
typedef struct {
    fl_module_type type;
    fl_uuid id;
    uint32_t age;   /* of a PDB */
    fl_str code_id; /* in hexadecimal; for ELF, the whole build id */
    fl_str code_file, debug_file;
    bool has_checksum;
    bool wants_unwind; /* its unwind file is sought, in place of its index */
} fl_remote_image;

typedef enum {
    FL_FILE_MACH_DEBUG,
    FL_FILE_MACH_CODE,
    FL_FILE_ELF_DEBUG,
    FL_FILE_ELF_CODE,
    FL_FILE_WASM_DEBUG,
    FL_FILE_WASM_CODE,
    FL_FILE_PDB,
    FL_FILE_PORTABLE_PDB,
    FL_FILE_PE,
    FL_FILE_BREAKPAD,
    FL_FILE_SOURCE_BUNDLE,
    FL_FILE_UUID_MAP,
    FL_FILE_SYMBOL_MAP,
    FL_FILE_IL2CPP,
    FL_FILE_PROGUARD,
    FL_FILE_DART_SYMBOL_MAP,
    FL_FILE_TYPE_COUNT
} fl_file_type;

typedef enum {
    FL_LAYOUT_NATIVE,
    FL_LAYOUT_SYMSTORE,
    FL_LAYOUT_SYMSTORE_INDEX2,
    FL_LAYOUT_SSQP,
    FL_LAYOUT_DEBUGINFOD,
    FL_LAYOUT_UNIFIED,
    FL_LAYOUT_SLASH_SYMBOLS
} fl_layout;

typedef enum { FL_CASING_DEFAULT, FL_CASING_LOWER, FL_CASING_UPPER } fl_casing;

/* The id that the image's files carry: the one given, or else the code id's. */
fl_uuid fl_remote_image_id(const fl_remote_image *image);

/* Appends the relative paths to try, each with a newline after it. Whatever the image's names
 * hold, none leads out of the source. */
void fl_put_layout_paths(fl_buffer *out, fl_layout layout, fl_casing casing, fl_file_type type,
                         const fl_remote_image *image);

/* Reads `name/id/name`, as a debugger asks a symbol server. The image borrows from `path`. */
bool fl_parse_symstore_path(fl_str path, fl_file_type *type, fl_remote_image *image);
