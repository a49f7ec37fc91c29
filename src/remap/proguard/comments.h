/* R8's comments, each a small JSON object on one line. A mapping has one for every few lines, and
 * their values hold no escapes, so they are searched and not parsed. */
#pragma once

#include "base/str.h"

typedef enum {
    FL_COMMENT_OTHER,
    FL_COMMENT_SOURCE_FILE,
    FL_COMMENT_SYNTHESIZED,
    FL_COMMENT_OUTLINE,
    FL_COMMENT_OUTLINE_CALLSITE,
    FL_COMMENT_REWRITE_FRAME
} fl_comment_kind;

fl_comment_kind fl_comment_kind_of(fl_str line);
fl_str fl_comment_file_name(fl_str line);

/* These take any number of lines. */

/* Turns a line of an outline into the line of its caller that the code came from. */
bool fl_comments_place_outline(fl_str comments, uint32_t outline_line, uint32_t *line);

/* How many inner levels are no calls but R8's own checks, when an exception of this class is
 * thrown there. */
size_t fl_comments_removed_levels(fl_str comments, fl_str thrown);
