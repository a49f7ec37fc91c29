/* One object on its way into a patch. */
#pragma once

#include "reload/app.h"
#include "reload/binaries/macho_object.h"

/* Where something lives in the app: at `offset` from an exported symbol, which dyld adds in, or
 * with no anchor at that very address. */
typedef struct {
    bool is_bound;
    fl_str anchor;
    uint64_t offset;
    uint64_t address; /* as the model of the app has it */
} fl_macho_target;

typedef enum {
    FL_PLACE_DISTANCE, /* 32 bits that are to hold the distance to `live` */
    FL_PLACE_FUNCTION, /* the new code of `function` */
    FL_PLACE_INITIALISER
} fl_macho_place_use;

/* Somewhere in the patch that the plan will name. */
typedef struct {
    fl_macho_place_use use;
    uint8_t section;
    uint64_t address; /* in the object, and once linked in the library */
    uint64_t live;
    const fl_app_symbol *function;
} fl_macho_place;

typedef FL_VEC(fl_macho_place) fl_macho_places;

typedef struct {
    const char *source; /* or the name of a library's member */
    bool is_swift;
    bool is_optimised; /* never said of Swift */
    bool has_renumbered_lambdas;
    bool is_from_library; /* then it only supplies what the app lacks */
    fl_macho_object object;
    /* These have an item for each symbol that the object began with. */
    const fl_app_symbol **live; /* the app's first definition, or NULL */
    uint64_t *sizes;
    fl_macho_target *targets;
    fl_map exported_names; /* their hashes */
    fl_macho_places places;
} fl_macho_unit;

typedef FL_VEC(fl_macho_unit) fl_macho_units;

/* As the model of the app has it. */
static inline fl_str fl_macho_plain_name(const fl_macho_symbol *symbol) {
    return fl_str_drop(symbol->name, fl_str_starts(symbol->name, "_"));
}

static inline bool fl_macho_is_defined(const fl_macho_symbol *symbol) {
    return symbol->type & FL_N_TYPE || fl_macho_is_common(symbol);
}

/* Appends a unit. `file` is not needed afterwards. */
bool fl_macho_add_unit(fl_macho_units *units, const char *source, fl_bytes file, fl_error *error);
void fl_macho_free_units(fl_macho_units *units);

/* Whether any of the units defines a name for the others. */
bool fl_macho_units_define(const fl_macho_units *units, fl_str name);

/* The linker moves sections about, so each object carries a list of pointers to its places, which
 * is read back from the library. */
bool fl_macho_list_places(fl_macho_unit *unit, fl_error *error);
bool fl_macho_locate_places(fl_macho_units *units, const fl_object *library, fl_error *error);
