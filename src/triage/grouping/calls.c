#include "triage/grouping/calls.h"

#include "base/path.h"
#include "index/format.h"
#include "io/json_values.h"
#include "symbolicate/culprit.h"
#include "symbolicate/outlined.h"
#include "triage/grouping/names.h"
#include "triage/grouping/words.h"

#include <inttypes.h>

fl_str fl_frame_image_name(const fl_report *report, const fl_frame *frame) {
    const fl_image *image = fl_frame_image(report, frame);
    /* Some formats call an image by its bundle's identifier, but all agree on its file. */
    fl_str name = fl_path_basename(image ? image->path : frame->image_name);
    name = image && !fl_is_real_name(name) ? image->name : name;
    return fl_is_real_name(name) ? name : FL_NO_STR;
}

bool fl_frame_offset(const fl_report *report, const fl_frame *frame, uint64_t *offset) {
    const fl_image *image = fl_frame_image(report, frame);
    if (image) {
        *offset = frame->clean_address - image->address;
        return !frame->lacks_address;
    }
    uint64_t base = fl_json_number_at(frame->sent, "image_addr");
    *offset = base ? frame->address - base : frame->symbol_offset;
    return base || frame->has_symbol_offset;
}

bool fl_frame_awaits_symbols(const fl_report *report, const fl_frame *frame) {
    const fl_image *image = fl_frame_image(report, frame);
    if (!image || image->status == FL_DEBUG_UNUSED || image->features & FL_HAS_DEBUG_INFO ||
        !fl_uuid_is_set(image->id)) {
        return false;
    }
    /* The system's symbols hold only names, which the device may have given already. */
    return !fl_image_is_system(image) || (image->status != FL_DEBUG_FOUND &&
                                          !fl_is_real_name(fl_frame_outermost(frame).function));
}

/* A frame of Python, JavaScript or the like, which only its SDK can place. */
static bool is_script(const fl_frame *frame) {
    return frame->runtime || (frame->lacks_address && fl_json_exists(frame->sent));
}

static bool is_own_script(fl_call call) {
    fl_place place = fl_call_place(call);
    bool is_built_in = !place.path.len && !fl_json_exists(call.frame->sent);
    /* An SDK sees only the bundle, all of which it takes for the app's. */
    if (is_built_in || (place.notes && place.notes->is_library)) {
        return false;
    }
    fl_json said = fl_json_get(call.frame->sent, "in_app");
    return fl_json_exists(said) ? fl_json_is_true(said)
                                : !fl_mentions_any(place.path, FL_WORDS("-packages/", "/lib/python",
                                                                        "node_modules/", "node:"));
}

static bool is_own_without_image(fl_call call) {
    fl_json said = fl_json_get(call.frame->sent, "in_app");
    return fl_json_exists(said) ? fl_json_is_true(said) : fl_call_place(call).line > 0;
}

/* What compilers generate, and what they and crash reporters put into an app's own image. */
static bool is_carried(fl_str function) {
    static const char *const prefixes[] = {"std::",
                                           "core::",
                                           "alloc::",
                                           "__gnu_cxx::",
                                           "__cxa_",
                                           "__clang_call_terminate",
                                           "__rust_",
                                           "rust_panic",
                                           "rust_begin_unwind",
                                           "Swift runtime failure",
                                           "__swift_",
                                           "thunk for ",
                                           "partial apply for thunk",
                                           "reabstraction thunk",
                                           "protocol witness for ",
                                           "outlined ",
                                           "<deduplicated_symbol>",
                                           "_checkExpectedExecutor",
                                           "objc_msgSend",
                                           "DYLD-STUB$$",
                                           "symbol stub for",
                                           "__asan",
                                           "__sanitizer",
                                           "__ubsan",
                                           "faultline_",
                                           "sentry_",
                                           "sentrycrash",
                                           "SentrySDK",
                                           "kscrash",
                                           "plcrash",
                                           "FIRCLS",
                                           NULL};
    fl_str class_name = fl_str_drop(function, fl_str_find_char(function, '['));
    return fl_starts_with_any(fl_without_return_type(function), prefixes) ||
           fl_is_outlined(function) ||
           fl_starts_with_any(class_name, FL_WORDS("[Sentry", "[KSCrash", "[PLCrash", "[FIRCLS"));
}

bool fl_call_is_own(const fl_report *report, fl_call call) {
    if (is_script(call.frame)) {
        return is_own_script(call);
    }
    fl_place place = fl_call_place(call);
    bool is_in_app = fl_frame_image_name(report, call.frame).len
                         ? fl_is_in_own_image(report, call.frame)
                         : is_own_without_image(call);
    return is_in_app && !is_carried(place.function) && !fl_is_toolchain_path(place.path) &&
           !fl_is_any(place.function, FL_WORDS("_start", "start"));
}

/* These go by image, so that a stack has the same plumbing with the system's symbols as without. */
static bool is_runtime(fl_str image) {
    return fl_starts_with_any(
        image, FL_WORDS("libsystem_", "libobjc", "libc++", "libdyld", "libdispatch", "libunwind",
                        "libswiftCore", "libswift_Concurrency", "libc.so", "libc-", "libpthread",
                        "libstdc++", "libgcc_s", "linux-vdso", "libfaultline", "dyld", "Sentry",
                        "KSCrash", "libclang_rt"));
}

fl_code_owner fl_call_owner(const fl_report *report, fl_call call) {
    static const char *const throwers[] = {"__exceptionPreprocess",
                                           "+[NSException raise",
                                           "-[NSException raise",
                                           "-[NSAssertionHandler ",
                                           "-[NSObject(NSObject) doesNotRecognizeSelector",
                                           "___forwarding___",
                                           "_CF_forwarding_prep",
                                           "_CFThrowFormattedException",
                                           "__handleUncaughtException",
                                           NULL};
    if (fl_call_is_own(report, call)) {
        return FL_CODE_OWN;
    }
    fl_str function = fl_call_place(call).function;
    return is_runtime(fl_frame_image_name(report, call.frame)) || is_carried(function) ||
                   fl_starts_with_any(function, throwers)
               ? FL_CODE_PLUMBING
               : FL_CODE_LIBRARY;
}

fl_str fl_call_site(fl_report *report, fl_call call) {
    fl_str image = fl_frame_image_name(report, call.frame);
    uint64_t offset = 0;
    return image.len && fl_frame_offset(report, call.frame, &offset)
               ? fl_report_printf(report, "%.*s+0x%" PRIx64, FL_STR_ARG(image), offset)
               : fl_str_or(fl_path_basename(fl_call_place(call).path), image);
}

static bool is_bare_own_frame(const fl_report *report, const fl_frame *frame) {
    return !frame->is_named_by_us && !fl_frame_outermost(frame).line &&
           fl_frame_awaits_symbols(report, frame) && fl_is_in_own_image(report, frame);
}

bool fl_stack_is_stripped(const fl_report *report, const fl_stack *stack) {
    enum { MAX_LIKELY_FUNCTION_SIZE = 32 << 10 };
    for (size_t i = 0; i < stack->frame_count; i++) {
        const fl_frame *frame = &fl_stack_frames(report, stack)[i];
        bool is_doubtful = !fl_is_real_name(fl_frame_outermost(frame).function) ||
                           frame->symbol_offset > MAX_LIKELY_FUNCTION_SIZE;
        if (is_doubtful && is_bare_own_frame(report, frame)) {
            return true;
        }
    }
    return false;
}

bool fl_call_may_be_misnamed(const fl_report *report, fl_call call) {
    /* A method is never exported, so its name comes from a whole table. */
    return is_bare_own_frame(report, call.frame) &&
           fl_str_find_char(fl_call_place(call).function, '[') == FL_NOT_FOUND;
}

size_t fl_frames_above_entry(const fl_report *report, const fl_stack *stack) {
    enum { MAX_ENTRY_FRAMES = 6 };
    const fl_frame *frames = fl_stack_frames(report, stack);
    /* The entry is known by its place, between the loader and the toolkit, as it may be unnamed. */
    bool is_started = false;
    for (size_t count = stack->frame_count; count && stack->frame_count - count <= MAX_ENTRY_FRAMES;
         count--) {
        const fl_frame *frame = &frames[count - 1];
        fl_str image = fl_frame_image_name(report, frame);
        fl_str function = fl_frame_outermost(frame).function;
        if (fl_starts_with_any(image, FL_WORDS("dyld", "libdyld")) ||
            fl_is_any(function, FL_WORDS("main", "start"))) {
            is_started = true;
        } else if (fl_is_any(image, FL_WORDS("UIKit", "UIKitCore", "AppKit", "SwiftUI", "WatchKit",
                                             "Foundation", "CoreFoundation"))) {
            /* A `main` that calls Foundation for any other reason may well be at fault. */
            bool runs_loop = !fl_str_ends(image, "Foundation") ||
                             fl_str_find(function, "RunLoop") != FL_NOT_FOUND;
            return is_started && runs_loop ? count : stack->frame_count;
        }
    }
    return stack->frame_count;
}
