/* Finding the BCSymbolMap of a dSYM that was compiled from bitcode.
 *
 * `<the dSYM's UUID>.plist` gives the UUID of the original build, which names the map. */
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "store/attachment.h"

enum { FL_MAX_UUID_PLIST_SIZE = 4096 };

/* The maps and plists that have been seen. A zeroed one is empty. */
typedef struct {
    fl_attachments seen;
    fl_map original_ids, files;
    fl_arena arena;
} fl_symbol_maps;

void fl_symbol_maps_free(fl_symbol_maps *maps);

/* Both go by the file's name. */
bool fl_is_symbol_map(const char *path);
bool fl_is_uuid_plist(const char *path);

/* Reads the UUID of the original build from a plist. */
bool fl_read_original_id(fl_str text, fl_uuid *original);

/* These are false when out of memory. The last takes any file, and notes it if it is of use. */
bool fl_symbol_maps_add(fl_symbol_maps *maps, const char *path, fl_whereabouts where);
bool fl_symbol_maps_add_plist(fl_symbol_maps *maps, const char *path, fl_whereabouts where,
                              fl_str text);
bool fl_symbol_maps_add_file(fl_symbol_maps *maps, const char *path);

/* Looks among those seen, and then around `dwarf_path`. NULL when there is none. */
const fl_attached_file *fl_symbol_maps_find(fl_symbol_maps *maps, fl_uuid id,
                                            const char *dwarf_path);
