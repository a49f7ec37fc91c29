/* Whose code each call on a stack is. */
#pragma once

#include "report/report.h"

typedef enum {
    FL_CODE_OWN,
    FL_CODE_LIBRARY, /* somebody else's, which still tells one bug from another */
    FL_CODE_PLUMBING /* throws, aborts, sends messages or reports crashes, whatever the bug */
} fl_code_owner;

/* One function of a frame's inline chain, or a frame with no name. */
typedef struct {
    const fl_frame *frame;
    uint32_t level;
} fl_call;

static inline fl_place fl_call_place(fl_call call) {
    return call.frame->place_count ? call.frame->places[call.level] : (fl_place){0};
}

static inline bool fl_call_is_named(fl_call call) {
    return fl_is_real_name(fl_call_place(call).function);
}

static inline uint32_t fl_level_count(const fl_frame *frame) {
    return frame->place_count ? frame->place_count : 1;
}

/* Empty when the frame is in no known image. */
fl_str fl_frame_image_name(const fl_report *report, const fl_frame *frame);

/* False unless it is known where in its image the frame is. */
bool fl_frame_offset(const fl_report *report, const fl_frame *frame, uint64_t *offset);

/* Whether a debug file that has yet to come could say more of the frame. */
bool fl_frame_awaits_symbols(const fl_report *report, const fl_frame *frame);

bool fl_call_is_own(const fl_report *report, fl_call call);
fl_code_owner fl_call_owner(const fl_report *report, fl_call call);

/* The image and the offset in it, or else the source file. May be empty. */
fl_str fl_call_site(fl_report *report, fl_call call);

/* Whether the stack shows that the app was stripped. Most reporters then name a frame after the
 * nearest exported function before it, however far that is. */
bool fl_stack_is_stripped(const fl_report *report, const fl_stack *stack);

/* Whether its name could be such a guess. */
bool fl_call_may_be_misnamed(const fl_report *report, fl_call call);

/* How many of the stack's frames stand above a `main` that only starts the system's event loop. */
size_t fl_frames_above_entry(const fl_report *report, const fl_stack *stack);
