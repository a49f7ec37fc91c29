/* The source lines around a report's frames. */
#pragma once

#include "symbolicate/image_map.h"
#include "symbolicate/source_file.h"
#include "symbolicate/source_tree.h"

/* Gives them to each level that has a line in its image's source bundle or else, in images that
 * are not the system's, in the tree. `tree` may be NULL. */
void fl_add_source_context(const fl_image_map *map, fl_source_tree *tree);

/* The file must have that line, which counts from 1. */
void fl_note_source_lines(fl_place_notes *notes, const fl_source_file *file, uint32_t line);
