/* What the steps of making one ELF patch share. link.c gives their order. */
#pragma once

#include "reload/elf/declarations.h"
#include "reload/elf/options.h"

/* A symbol of an object, defined there or not, and what becomes of it. */
typedef struct fl_elf_name {
    fl_str name;
    fl_app_kind kind;
    fl_symbol_fate fate;
    bool is_defined, is_local;
    bool is_claimed;           /* a language chose its fate */
    bool is_ambiguous;         /* several of the app's symbols could be meant */
    bool is_overridden;        /* a weak default that the app does not use */
    const fl_app_symbol *live; /* NULL for what is new */
    uint32_t stand_in;         /* the added symbol that means `live`, once something uses it */
    const struct fl_elf_name **slots; /* for a virtual table that the app has: what each holds */
} fl_elf_name;

typedef struct {
    uint64_t place; /* as fl_elf_place gives it */
    uint64_t symbol;
} fl_elf_definition;

typedef struct {
    const fl_patch_unit *source; /* NULL for code out of a library */
    const char *label;           /* the source's path, or the library member's name */
    const char *path;            /* of the bound object */
    fl_str file_name;            /* under which the patch lists its local symbols */
    const fl_symbol_rules *rules;
    fl_elf_object object;
    fl_elf_name *names; /* one for each symbol that the object came with */
    size_t name_count;
    FL_VEC(fl_elf_definition) definitions;    /* sorted */
    FL_VEC(const fl_elf_name *) initialisers; /* to be called once the patch is loaded */
    uint16_t anchor;
} fl_elf_unit;

/* A thread-local variable of the app, under the name that the link knows it by. */
typedef struct {
    fl_str name;
    const fl_app_symbol *live, *carrier;
} fl_elf_thread_local;

typedef struct {
    fl_patch *patch;
    const fl_app *app;
    const fl_elf_options *options;
    const fl_app_image *home;
    const char *library;
    fl_plan *plan;
    uint64_t base;
    FL_VEC(fl_elf_unit *) units;
    fl_map defined; /* by a hash of the name: the global fl_elf_name that a unit defines */
    FL_VEC(const char *) libraries; /* shared ones to link against */
    FL_VEC(fl_elf_thread_local) thread_locals;
} fl_elf_job;

/* Each unit has a byte at this distance from the base. A live symbol is given to the linker as an
 * offset from there, so that code can reach it relative to the program counter. */
enum { FL_ELF_ANCHOR_OFFSET = 0x800, FL_ELF_MAX_UNITS = 10000 };
#define FL_ELF_ANCHOR_SECTION ".faultline.anchor"

/* unit.c */
fl_elf_unit *fl_elf_add_unit(fl_elf_job *job, const fl_patch_unit *source, const char *label,
                             fl_bytes object, fl_error *error);
/* The symbol that a relocation of `section` leads into, or 0. `*addend` is relative to it. */
size_t fl_elf_target(const fl_elf_unit *unit, size_t section, const fl_elf_relocation *relocation,
                     int64_t *addend);
/* Whether a definition has a section to itself, of which the patch needs nothing. */
bool fl_elf_gives_up_section(const fl_elf_unit *unit, size_t index);
bool fl_elf_is_call(const fl_elf_unit *unit, size_t section, const fl_elf_relocation *relocation);
bool fl_elf_need_library(fl_elf_job *job, const char *path, fl_error *error);
/* A name as people write it. It lasts as long as the patch. */
const char *fl_elf_readable(fl_elf_job *job, fl_str name);

/* placement.c */
const fl_app_image *fl_elf_home_of(fl_patch *patch, const fl_elf_unit *unit); /* NULL if new */
bool fl_elf_choose_base(fl_elf_job *job, fl_error *error);

/* locals.c: finds the live counterpart of each file-local symbol. */
bool fl_elf_match_locals(fl_elf_job *job, fl_elf_unit *unit, fl_error *error);

/* linkage.c: finds variables that were `static` and are global now, or the reverse. `files` are the
 * app's lists of the unit's local symbols. */
bool fl_elf_match_relinked(fl_elf_job *job, fl_elf_unit *unit, const fl_app_file *const *files,
                           size_t file_count, fl_error *error);

/* fates.c */
bool fl_elf_decide_fates(fl_elf_job *job, fl_elf_unit *unit, fl_error *error);

/* weak.c: whether a definition is a weak default, which the app has from another file. */
bool fl_elf_is_overridden(const fl_elf_job *job, const fl_elf_unit *unit, size_t index);

/* constants.c */
bool fl_elf_bind_unchanged_constants(fl_elf_job *job, fl_elf_unit *unit, fl_error *error);

/* initial_values.c */
void fl_elf_list_unused_initial_values(fl_elf_job *job, const fl_elf_unit *unit);

/* libraries.c: adds a unit or a library for each name that the app lacks, or lists them. */
bool fl_elf_supply_missing(fl_elf_job *job, fl_error *error);

/* initialisers.c */
bool fl_elf_choose_initialisers(fl_elf_job *job, fl_elf_unit *unit, fl_error *error);

/* bind.c */
bool fl_elf_uses_live(const fl_elf_job *job, const fl_elf_name *name);
bool fl_elf_bind(fl_elf_job *job, fl_elf_unit *unit, uint64_t anchor, fl_error *error);

/* thread_locals.c */
bool fl_elf_name_thread_local(fl_elf_job *job, const fl_app_symbol *live, fl_str *name,
                              fl_error *error);
bool fl_elf_fix_thread_locals(fl_elf_job *job, fl_error *error);

/* linker.c */
bool fl_elf_run_linker(fl_elf_job *job, fl_error *error);

/* plan.c */
bool fl_elf_fill_plan(fl_elf_job *job, const fl_app_image *linked, fl_error *error);
