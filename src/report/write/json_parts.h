/* What a report's JSON and the response to a request share. */
#pragma once

#include "base/json_writer.h"
#include "report/request.h"

FL_INLINE void fl_json_put_even_if_empty(fl_buffer *out, const char *key, fl_str text) {
    fl_json_put_key(out, key);
    fl_put_json_item(out, text);
}

/* Which of `count` frames, or levels, to write at this position. */
static inline size_t fl_in_order(size_t position, size_t count, const fl_request_options *options) {
    return options->is_caller_first ? count - 1 - position : position;
}

/* Each of these opens an object, and writes the fields that say how symbolication went. */
void fl_json_open_result(fl_buffer *out, const fl_report *report);
void fl_json_open_frame(fl_buffer *out, const fl_frame *frame, size_t index);
const char *fl_debug_status_name(fl_debug_status status);
void fl_json_open_image(fl_buffer *out, const fl_image *image, const fl_request_options *options);

void fl_json_put_relative_mode(fl_buffer *out, uint64_t module_index);
void fl_json_put_address(fl_buffer *out, const fl_report *report, const fl_frame *frame);
/* `given` may be NULL. Its file stands where the level has none of its own. */
void fl_json_put_level(fl_buffer *out, const fl_frame *frame, uint32_t level,
                       const fl_given_frame *given);
void fl_json_put_source_context(fl_buffer *out, const fl_place_notes *notes, bool omits_empty);
void fl_json_put_registers(fl_buffer *out, const fl_report *report, const fl_stack *stack);

/* What stack walkers make up, and Symbolicator leaves out: a scan's false finds, and a caller for
 * the program's first function. `frame` is at `index` of its stack's `count`. */
bool fl_is_made_up(const fl_frame *frame, bool is_scanned, size_t index, size_t count);
