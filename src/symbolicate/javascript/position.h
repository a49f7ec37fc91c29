/* One JavaScript frame, through its script's map. */
#pragma once

#include "store/provider.h"
#include "symbolicate/source_file.h"

/* The scripts and sources of one report or request, each sought once. For one thread. */
typedef struct {
    fl_provider *provider;
    fl_str release, dist;
    fl_map ids;     /* by URL */
    fl_map scripts; /* by URL */
    fl_map files;   /* by the address of their text */
    fl_arena *arena;
    bool out_of_memory;
} fl_js_library;

typedef struct {
    fl_script_label label;
    fl_script_finding finding;
    uint32_t first_line; /* of a RAM bundle's module */
    uint32_t image_number;
    bool was_warned_of, was_traced, was_kept_from_web;
} fl_js_script;

void fl_js_library_free(fl_js_library *library);

void fl_js_note_debug_id(fl_js_library *library, fl_str url, fl_uuid id);

/* NULL past the limit on scripts, or when out of memory. */
fl_js_script *fl_js_script_at(fl_js_library *library, fl_str url);

/* For a script that was not found: takes the one map that the user gave, if that may be its. */
void fl_js_take_any_map(fl_js_library *library, fl_js_script *script);

static inline const fl_sourcemap *fl_js_map_of(const fl_js_script *script) {
    return script && script->finding.script ? script->finding.script->map : NULL;
}

/* `line` and `column` count from 1. */
bool fl_js_look_up(const fl_js_script *script, uint32_t line, uint32_t column,
                   fl_original_position *position);

/* The best name for a frame that the engine calls `given`, and its caller `called`. */
fl_str fl_js_function_name(const fl_js_script *script, const fl_original_position *position,
                           fl_str given, fl_str called);

/* NULL unless the text has that line, which counts from 1. */
const fl_source_file *fl_js_lines_of(fl_js_library *library, fl_str text, uint32_t line);
