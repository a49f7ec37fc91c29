#include "symbolicate/jvm/frames.h"

#include "io/json_values.h"
#include "symbolicate/jvm/exceptions.h"
#include "symbolicate/jvm/images.h"
#include "symbolicate/jvm/levels.h"
#include "symbolicate/notes.h"
#include "symbolicate/source_context.h"

typedef struct {
    fl_report *report;
    fl_jvm_library library;
    fl_jvm_images images;
    size_t level_count;
    fl_retraced retraced;
} remapper;

static bool is_java(const fl_frame *frame) {
    return frame->runtime == FL_RUNTIME_JVM && frame->place_count;
}

static void take_sent_classes(fl_report *report) {
    for (size_t i = 0; i < report->frames.count; i++) {
        fl_frame *frame = &report->frames.items[i];
        fl_place_notes *notes = is_java(frame) ? fl_notes_of(report, frame->places) : NULL;
        if (notes) {
            notes->module = fl_str_or(notes->module, fl_json_text_at(frame->sent, "module"));
        }
    }
}

/* Line 0 is a real position where a build has offsets in place of lines. */
static fl_jvm_frame query_of(const fl_frame *frame) {
    const fl_place *place = frame->places;
    return (fl_jvm_frame){.class_name = place->notes->module,
                          .method = place->function,
                          .line = place->line,
                          .has_line = place->line || fl_str_ends(frame->source, ":0)") ||
                                      fl_json_exists(fl_json_get(frame->sent, "lineno"))};
}

static void note_other_readings(remapper *r, fl_place_notes *notes) {
    fl_str *others = fl_arena_alloc(&r->report->arena, r->retraced.count, sizeof *others);
    notes->other_functions = others;
    for (size_t i = 0; fl_report_stored(r->report, others) && i < r->retraced.count; i++) {
        if (r->retraced.levels[i].starts_alternative) {
            others[notes->other_function_count++] = r->retraced.levels[i].method;
        }
    }
}

/* The frame becomes the first reading. */
static void adopt(remapper *r, fl_frame *frame) {
    const fl_jvm_level *levels = r->retraced.levels;
    uint32_t count = 1;
    while (count < r->retraced.count && !levels[count].starts_alternative) {
        count++;
    }
    fl_place *places = fl_arena_alloc(&r->report->arena, count, sizeof *places);
    fl_place_notes *notes = fl_arena_alloc(&r->report->arena, count, sizeof *notes);
    if (!places || !notes) {
        fl_report_stored(r->report, false);
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        notes[i] = (fl_place_notes){.module = levels[i].class_name,
                                    .is_library = levels[i].is_synthesized};
        places[i] = (fl_place){.function = levels[i].method,
                               .path = levels[i].file,
                               .line = levels[i].line,
                               .notes = &notes[i]};
    }
    if (count < r->retraced.count) {
        note_other_readings(r, notes);
    }
    frame->places = places;
    frame->place_count = count;
    frame->origin = FL_ORIGIN_DEBUG_INFO;
    frame->status = FL_FRAME_SYMBOLICATED;
    frame->is_changed = frame->is_named_by_us = true;
}

static void annotate(remapper *r, const fl_frame *frame) {
    bool is_said_own = fl_json_is_true(fl_json_get(frame->sent, "in_app"));
    for (uint32_t i = 0; i < frame->place_count; i++) {
        fl_place *place = &frame->places[i];
        fl_place_notes *notes = fl_notes_of(r->report, place);
        notes->is_library |=
            fl_is_jvm_library_class(notes->module) && (frame->is_changed || !is_said_own);
        const fl_source_file *file =
            fl_jvm_source(&r->library, notes->module, place->path, place->line);
        if (file) {
            fl_note_source_lines(notes, file, place->line);
        }
    }
}

/* False when the source had no such call. */
static bool remap_frame(remapper *r, fl_frame *frame, fl_retrace_context *context) {
    fl_jvm_frame query = query_of(frame);
    size_t position = fl_jvm_retrace(&r->library, &query, context, &r->retraced);
    r->level_count += r->retraced.count;
    if (r->retraced.extent && r->level_count <= FL_MAX_FRAMES) {
        fl_present_levels(r->report, frame->places->path, &r->retraced);
        if (frame->source.len) {
            fl_edit_java_frame(r->report, frame, &r->retraced);
        }
        if (!r->retraced.count) {
            return false;
        }
        frame->image_number = r->images.of_mapping[position];
        adopt(r, frame);
    } else if (r->images.lacking) {
        frame->image_number = r->images.lacking;
        frame->status = FL_FRAME_MISSING;
    }
    annotate(r, frame);
    return true;
}

static void remap_stack(remapper *r, fl_stack *stack, fl_str thrown) {
    fl_frame *frames = fl_stack_frames(r->report, stack);
    fl_retrace_context context = {.thrown = thrown};
    size_t kept = 0;
    for (size_t i = 0; i < stack->frame_count && !r->report->failure; i++) {
        if (!is_java(&frames[i]) || remap_frame(r, &frames[i], &context)) {
            frames[kept++] = frames[i];
        }
    }
    stack->frame_count = kept;
}

void fl_remap_jvm(fl_report *report, fl_provider *provider, fl_buffer *warnings) {
    remapper r = {.report = report, .library = {.provider = provider, .arena = &report->arena}};
    take_sent_classes(report);
    r.images = fl_find_jvm_files(report, &r.library, warnings);
    const fl_str *thrown = fl_remap_exceptions(report, &r.library);
    for (size_t i = 0; i < report->stacks.count && !report->failure; i++) {
        remap_stack(&r, &report->stacks.items[i], thrown[i]);
    }
    if (r.level_count > FL_MAX_FRAMES) {
        fl_printf(warnings, "more calls than the limit of %d: the rest are as they came\n",
                  FL_MAX_FRAMES);
    }
    fl_report_stored(report, !r.library.out_of_memory);
    fl_jvm_library_free(&r.library);
}
