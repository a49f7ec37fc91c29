/* The images, frames and registers that Sentry's events and Symbolicator's messages share. */
#pragma once

#include "report/report.h"

/* Sets the id and age to what `debug_id` says, or else what the image's code id stands for. */
void fl_read_sentry_image_id(fl_image *image, fl_str debug_id);

void fl_read_sentry_images(fl_report *report, fl_json images);

/* What holds for all of a message's frames. Finding a key takes as long as its object is, so these
 * are found once. */
typedef struct {
    fl_str platform; /* of a frame that names none */
    bool is_oldest_first;
} fl_frame_defaults;

/* Adds a `stacktrace` object as `stack`. The images must have been read. */
void fl_read_sentry_stack(fl_report *report, fl_stack stack, fl_json stacktrace,
                          fl_frame_defaults defaults);

/* Sets the Date/Time field from a date or from Unix seconds or microseconds. */
void fl_read_sentry_time(fl_report *report, fl_json timestamp);

/* Sets the OS Version field. */
void fl_read_sentry_os(fl_report *report, fl_str name, fl_str version, fl_str build);
