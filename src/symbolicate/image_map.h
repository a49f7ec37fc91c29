/* Which of a report's images holds an address, and each image's symbols. */
#pragma once

#include "report/report.h"
#include "symbolicate/name_match.h"

typedef struct {
    fl_finding finding;
    fl_name_match by_name; /* for an image with no id */
    bool was_sought_locally, was_sought;
    /* What its frames still lack, for the warnings. */
    bool has_unnamed_frame, has_lineless_frame, has_damaged_frame;
} fl_image_state;

typedef struct {
    fl_report *report;
    fl_provider *provider;
    fl_image_state *states; /* one for each image */
    fl_ranges by_address;   /* as stated, and so maybe overlapping; values are image numbers */
} fl_image_map;

/* Adds the images that only frames tell of. False when out of memory. Free the map either way. */
bool fl_image_map_init(fl_image_map *map, fl_report *report, fl_provider *provider);
void fl_image_map_free(fl_image_map *map);

/* Sets the frame's `image_number` and `clean_address`. */
void fl_image_map_place(fl_image_map *map, fl_frame *frame);

/* Seeks the image's symbols if that has not been done. */
fl_image_state *fl_image_map_state(fl_image_map *map, uint32_t image_number);

fl_unwind_finding fl_image_map_find_unwind(fl_image_map *map, const fl_image *image);
