#include "symbolicate/culprit.h"

#include "symbolicate/nearest_line.h"
#include "symbolicate/outlined.h"

static uint64_t blame_of(const fl_stack *stack) {
    if (!stack->frame_count) {
        return 0;
    }
    uint64_t rank = stack->kind == FL_STACK_EXCEPTION ? 2 : stack->is_crashed || stack->is_subject;
    return rank << 60 | (fl_min(stack->sample_count, UINT32_MAX) + 1);
}

const fl_stack *fl_blamed_stack(const fl_report *report) {
    const fl_stack *blamed = NULL;
    for (size_t i = 0; i < report->stacks.count; i++) {
        const fl_stack *stack = &report->stacks.items[i];
        blamed = blame_of(stack) > (blamed ? blame_of(blamed) : 0) ? stack : blamed;
    }
    return blamed;
}

static bool starts_with_any(fl_str text, const char *const *prefixes) {
    while (*prefixes && !fl_str_starts(text, *prefixes)) {
        prefixes++;
    }
    return *prefixes;
}

typedef enum { BORROWED, MAYBE_OWN, OWN } ownership;

/* An app may link the guards into its own image. The SDK leaves their frames out, but the system's
 * reports have them. */
static bool is_guard_hook(const fl_frame *frame) {
    fl_place place = fl_frame_outermost(frame);
    return fl_str_find(place.path, "sdk/guard/") != FL_NOT_FOUND ||
           fl_str_starts(place.function, "fl_guard_");
}

/* MetricKit and pasted stacks give no paths, and no list of the system's names is complete. */
static ownership ownership_of(const fl_report *report, const fl_frame *frame) {
    /* Apps carry these, but nobody's bug is in them. */
    static const char *const carried[] = {"libswift",
                                          "KSCrash",
                                          "CrashReporter",
                                          "libclang_rt",
                                          "FirebaseCrashlytics",
                                          "libfaultline-",
                                          "FaultlineGuard",
                                          NULL};
    if (frame->runtime) {
        fl_place place = fl_frame_outermost(frame);
        bool is_library = (place.notes && place.notes->is_library) || !place.line ||
                          fl_str_starts(place.path, "node:") ||
                          fl_str_find(place.path, "node_modules/") != FL_NOT_FOUND;
        return is_library ? BORROWED : OWN;
    }
    const fl_image unlisted = {.name = frame->image_name, .path = frame->image_name};
    const fl_image *image = frame->image_number ? fl_frame_image(report, frame) : &unlisted;
    if (!fl_is_real_name(image->name) || starts_with_any(image->name, carried) ||
        fl_str_is(image->name, "Sentry") || fl_str_is(image->name, "kernel") ||
        fl_image_is_system(image) || is_guard_hook(frame)) {
        return BORROWED;
    }
    fl_str process = fl_str_take(report->fields[FL_FIELD_PROCESS], image->name.len + strlen(" ["));
    bool is_process = fl_str_eq(fl_str_take(process, fl_str_find(process, " [")), image->name);
    return is_process || fl_str_starts(image->path, "/") || image->features & FL_HAS_DEBUG_INFO ||
                   (frame->is_named_by_us && frame->origin == FL_ORIGIN_OBJC_METADATA)
               ? OWN
               : MAYBE_OWN;
}

bool fl_is_in_own_image(const fl_report *report, const fl_frame *frame) {
    return ownership_of(report, frame) != BORROWED;
}

bool fl_is_toolchain_path(fl_str path) {
    static const char *const borrowed[] = {".sdk/", ".xctoolchain/", "/usr/include/", "/rustc/"};
    for (size_t i = 0; i < FL_COUNT(borrowed); i++) {
        if (fl_str_find(path, borrowed[i]) != FL_NOT_FOUND) {
            return true;
        }
    }
    return false;
}

static bool is_own_line(const fl_place *place) {
    return fl_is_real_location(place->path, place->line) && !fl_is_toolchain_path(place->path);
}

/* Chooses the level to show. False when all of the frame is generated
 * or borrowed, which cannot be told of one with no lines. */
static bool own_level(const fl_frame *frame, uint32_t *level) {
    for (*level = 0; *level < frame->place_count; ++*level) {
        if (is_own_line(&frame->places[*level])) {
            return true;
        }
    }
    *level -= *level > 0;
    fl_place outermost = fl_frame_outermost(frame);
    return !fl_is_outlined(outermost.function) &&
           (!outermost.path.len || (outermost.notes && outermost.notes->is_guess));
}

void fl_find_culprit(const fl_report *report, const fl_stack *stack, fl_diagnosis *diagnosis) {
    enum { BEST_FIT = 2 * OWN + 1 };
    unsigned best = 0;
    for (size_t i = 0; i < stack->frame_count && best < BEST_FIT; i++) {
        const fl_frame *frame = &fl_stack_frames(report, stack)[i];
        ownership owned = ownership_of(report, frame);
        uint32_t level = 0;
        unsigned fit = owned == BORROWED ? 0 : 2 * owned + own_level(frame, &level);
        if (fit > best) {
            best = fit;
            diagnosis->frame_number = stack->first_frame + i + 1;
            diagnosis->level = level;
        }
    }
}
