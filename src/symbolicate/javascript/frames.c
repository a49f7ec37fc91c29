#include "symbolicate/javascript/frames.h"

#include "index/format.h"
#include "io/json_values.h"
#include "store/scripts/stored.h"
#include "store/scripts/url.h"
#include "symbolicate/javascript/position.h"
#include "symbolicate/notes.h"
#include "symbolicate/source_context.h"

#include <inttypes.h>

#define IMAGE_TYPE "sourcemap"

enum { LONGEST_WRITTEN_LINE = 200 };

typedef struct {
    fl_report *report;
    fl_js_library library;
    fl_buffer *warnings;
    fl_buffer text;
    bool has_any_map;
} remapper;

static bool is_engines_own(fl_str url) {
    return fl_str_starts(url, "node:") || fl_str_starts(url, "internal/") ||
           fl_str_starts(url, "<") || fl_str_starts(url, "[") || fl_str_is(url, "native") ||
           fl_str_ends(url, "InternalBytecode.js");
}

/* NULL for a frame that no map could be about. */
static fl_js_script *script_of(remapper *r, const fl_frame *frame) {
    fl_place place = fl_frame_outermost(frame);
    return frame->runtime == FL_RUNTIME_JAVASCRIPT && place.line && !frame->is_changed &&
                   !is_engines_own(place.path)
               ? fl_js_script_at(&r->library, place.path)
               : NULL;
}

/* A server's scripts often run as they were written, and lack no map. */
static bool seems_generated(const fl_js_script *script, fl_place place) {
    fl_str name = fl_url_file_name(place.path);
    return fl_uuid_is_set(script->label.id) || place.line == 1 ||
           place.column > LONGEST_WRITTEN_LINE || fl_str_ends(name, "bundle") ||
           fl_str_ends(name, ".min.js") ||
           (fl_str_find(place.path, "://") != FL_NOT_FOUND && !fl_str_starts(place.path, "file:") &&
            !fl_str_starts(place.path, "webpack:") && fl_str_ends(name, "js"));
}

static void find_scripts(remapper *r) {
    fl_js_script *suspect = NULL;
    for (size_t i = 0; i < r->report->frames.count; i++) {
        const fl_frame *frame = &r->report->frames.items[i];
        fl_js_script *script = script_of(r, frame);
        r->has_any_map |= script && (script->finding.script || script->finding.rival);
        if (script && !suspect && seems_generated(script, frame->places[0])) {
            suspect = script;
        }
    }
    if (suspect && !r->has_any_map) {
        fl_js_take_any_map(&r->library, suspect);
        r->has_any_map = suspect->finding.script;
    }
}

static void put_subject(fl_buffer *out, const char *lack, const fl_script_label *label) {
    fl_put(out, lack);
    fl_put_printable(out, fl_str_or(label->url, FL_STR("the bundle")));
    if (fl_uuid_is_set(label->id)) {
        fl_printf(out, " (debug id %s)", fl_uuid_format(label->id, FL_UUID_DASHED).text);
    }
}

static void warn(fl_buffer *out, fl_js_script *script, bool is_outside_map) {
    const fl_script *found = script->finding.script;
    bool is_guess = found && script->finding.match == FL_BY_GUESS;
    if (script->was_warned_of || (fl_js_map_of(script) && !is_guess && !is_outside_map)) {
        return;
    }
    script->was_warned_of = true;
    if (!fl_js_map_of(script)) {
        put_subject(out, "no source map for ", &script->label);
        fl_put(out, found ? ": " : "");
        fl_put_printable(out, fl_str_of(found ? found->problem : ""));
        fl_put(out,
               script->finding.rival ? ": several have that name; give only the right one" : "");
    } else {
        put_subject(out, "the build could not be verified for ", &script->label);
        fl_put(out, is_outside_map ? ": a frame lies outside the map of "
                                   : ", so it was matched to the map of ");
        fl_put_printable(out, found->label.url);
    }
    fl_put_char(out, '\n');
}

static uint32_t image_of(fl_report *report, const fl_js_script *script) {
    const fl_script_label *label = &script->label;
    const fl_script *found = script->finding.script;
    uint32_t number = fl_uuid_is_set(label->id) ? fl_report_image_with_id(report, label->id) : 0;
    if (!number) {
        fl_image image = {.id = found ? found->label.id : fl_script_name_id(label->url),
                          .name = fl_url_file_name(label->url),
                          .path = label->url,
                          .type = FL_IMAGE_OTHER,
                          .type_name = FL_STR(IMAGE_TYPE)};
        fl_report_add_image(report, &image);
        number = report->failure ? 0 : (uint32_t)report->images.count;
    }
    if (number) {
        fl_image *image = &report->images.items[number - 1];
        image->status = !found       ? FL_DEBUG_MISSING
                        : found->map ? FL_DEBUG_FOUND
                                     : FL_DEBUG_MALFORMED;
        image->features = fl_js_map_of(script) ? FL_HAS_DEBUG_INFO : 0;
    }
    return number;
}

static void adopt(remapper *r, fl_frame *frame, const fl_js_script *script,
                  const fl_original_position *position, fl_str called) {
    fl_place *place = frame->places;
    fl_str function = fl_js_function_name(script, position, place->function, called);
    frame->is_named_by_us = function.ptr != place->function.ptr;
    *place = (fl_place){.function = function,
                        .symbol = frame->is_named_by_us ? place->function : FL_NO_STR,
                        .path = fl_str_or(position->source->path, place->path),
                        .line = position->line + 1,
                        .column = position->column + 1};
    frame->origin = FL_ORIGIN_DEBUG_INFO;
    frame->status = FL_FRAME_SYMBOLICATED;
    frame->is_changed = true;
    fl_place_notes *notes = fl_notes_of(r->report, place);
    const fl_source_file *file =
        fl_js_lines_of(&r->library, position->source->content, place->line);
    if (notes) {
        notes->is_library = position->source->is_ignored ||
                            fl_str_find(place->path, "node_modules/") != FL_NOT_FOUND;
    }
    if (notes && file) {
        fl_note_source_lines(notes, file, place->line);
    }
}

/* The first line of a Metro bundle has no source, so a frame there is in Hermes bytecode, even if
 * its text does not say so. The reader has adjusted those that do. */
static bool has_unmarked_offset(const fl_frame *frame, const fl_js_script *script) {
    const fl_sourcemap *map = fl_js_map_of(script);
    return map && fl_sourcemap_has_function_maps(map) && !script->first_line &&
           frame->places->line == 1 && frame->places->path.len && frame->source.len &&
           fl_str_find(frame->source, "address at ") == FL_NOT_FOUND;
}

/* Gives the name of the function that the frame calls, where the map has it. */
static fl_str remap_frame(remapper *r, fl_frame *frame, fl_str called) {
    fl_js_script *script = script_of(r, frame);
    if (!script) {
        return FL_NO_STR;
    }
    fl_place given = frame->places[0];
    const fl_script *found = script->finding.script;
    bool needs_map = found || script->finding.rival || seems_generated(script, given);
    given.column += has_unmarked_offset(frame, script);
    fl_original_position position;
    bool is_mapped = fl_js_look_up(script, given.line, given.column, &position);
    if (needs_map || !r->has_any_map) {
        /* A bundler's own code has no source, even in the right map. */
        warn(r->warnings, script, !is_mapped && script->finding.match != FL_BY_DEBUG_ID);
    }
    if (needs_map && !script->image_number) {
        script->image_number = image_of(r->report, script);
    }
    frame->image_number = script->image_number;
    frame->status = !found       ? FL_FRAME_MISSING
                    : found->map ? FL_FRAME_MISSING_SYMBOL
                                 : FL_FRAME_MALFORMED;
    if (is_mapped) {
        adopt(r, frame, script, &position, called);
    }
    return is_mapped ? position.name : FL_NO_STR;
}

/* In the dialect that the frame came in. */
static void add_edit(remapper *r, const fl_frame *frame) {
    const fl_place *place = frame->places;
    bool has_brackets = frame->source_head.len && place->function.len;
    r->text.len = 0;
    fl_put_printable(&r->text, place->function);
    fl_put(&r->text, has_brackets ? " (" : frame->source_head.len ? "" : "@");
    fl_put_printable(&r->text, place->path);
    fl_printf(&r->text, ":%" PRIu32 ":%" PRIu32 "%s", place->line, place->column,
              has_brackets ? ")" : "");
    fl_edit edit = {frame->source, fl_report_keep(r->report, fl_buffer_str(&r->text))};
    fl_report_stored(r->report, !r->text.failed && fl_vec_push(&r->report->edits, edit));
}

static void remap_stack(remapper *r, const fl_stack *stack) {
    fl_frame *frames = fl_stack_frames(r->report, stack);
    fl_str called = FL_NO_STR;
    for (size_t i = stack->frame_count; i > 0; i--) {
        called = remap_frame(r, &frames[i - 1], called);
    }
    for (size_t i = 0; i < stack->frame_count; i++) {
        if (frames[i].runtime == FL_RUNTIME_JAVASCRIPT && frames[i].is_changed &&
            frames[i].source.len) {
            add_edit(r, &frames[i]);
        }
    }
}

void fl_remap_javascript(fl_report *report, fl_provider *provider, fl_buffer *warnings) {
    remapper r = {.report = report,
                  .library = {.provider = provider,
                              .release = fl_json_text_at(report->sentry_event, "release"),
                              .dist = fl_json_text_at(report->sentry_event, "dist"),
                              .arena = &report->arena},
                  .warnings = warnings};
    for (size_t i = 0; i < report->images.count; i++) {
        const fl_image *image = &report->images.items[i];
        if (fl_str_is(image->type_name, IMAGE_TYPE)) {
            fl_js_note_debug_id(&r.library, image->path, image->id);
        }
    }
    find_scripts(&r);
    for (size_t i = 0; i < report->stacks.count; i++) {
        remap_stack(&r, &report->stacks.items[i]);
    }
    fl_report_stored(report, !r.library.out_of_memory);
    fl_js_library_free(&r.library);
    fl_buffer_free(&r.text);
}
