/* One image's description in a file: a Mach-O slice, an ELF file, a file of
 * debuginfo/format.h, an index or a library in a shared cache. Errors give the cause only. */
#pragma once

#include "index/reader.h"
#include "object/dyld_cache_image.h"
#include "object/object.h"

typedef struct {
    fl_bytes mapping; /* set when closing should unmap the file */
    fl_bytes image;   /* all of this architecture; empty for a library in a shared cache */
    bool is_index;
    fl_index index;
    fl_object object;
    fl_joined_symbols cached_symbols; /* of a library in a shared cache */
    fl_identity identity;
} fl_debug_file;

/* Needs only the first 32 bytes. */
bool fl_debug_file_has_magic(fl_bytes file);

/* Reads the headers of one of the images that fl_object_slices gives. Borrows `image` and `name`.
 * Close the file whatever the result. */
bool fl_debug_file_open(fl_debug_file *file, fl_bytes image, fl_str name, fl_error *error);
bool fl_debug_file_open_cached(fl_debug_file *file, fl_dyld_cache *cache, size_t index, fl_str name,
                               fl_error *error);
void fl_debug_file_close(fl_debug_file *file);

/* Whether `binary` can add its stubs and function starts to `dsym`, which has the same id. */
bool fl_is_binary_of(const fl_identity *binary, const fl_identity *dsym);

/* An index's functions, or the entries of a symbol table, whatever they name. */
size_t fl_debug_file_symbol_count(const fl_debug_file *file);

/* False for a file that can be identified but not used, such as a truncated one. */
bool fl_debug_file_check(const fl_debug_file *file, fl_error *error);

/* Maps `path` and opens its image with this id, if it has a usable one. Needs no close if not.
 * An id that is not set matches any image. */
bool fl_debug_file_open_by_id(fl_debug_file *file, const char *path, fl_uuid id);
