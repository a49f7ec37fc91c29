/* Reloading on ELF without writing to code: only calls through a pointer can reach a patch. */
#pragma once

#include "reload/elf/direct_calls.h"
#include "reload/elf/pointer_slots.h"
#include "reload/layout/layouts.h"
#include "reload/patch.h"

/* How the app's functions are reached. It lasts as long as the app, and a zeroed one is empty. */
typedef struct {
    fl_pointer_slots slots;
    fl_direct_calls calls;
} fl_call_routes;

/* Turns a linked patch's redirects into replacements of import slots and virtual tables, and lists
 * the edited functions whose old code can still run. */
bool fl_elf_replace_pointers(fl_patch *patch, fl_call_routes *routes, const fl_layouts *layouts,
                             fl_error *error);
void fl_call_routes_free(fl_call_routes *routes);
