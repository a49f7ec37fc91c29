/* Colour, which only a terminal gets. */
#pragma once

#include "base/buffer.h"

typedef enum { FL_BOLD, FL_RED, FL_YELLOW } fl_colour;

/* False for a file, a pipe or a dumb terminal, and under $NO_COLOR. */
bool fl_shows_colour(int descriptor);

/* Puts the text plainly unless `descriptor`, which it is bound for, shows colour. */
void fl_put_coloured(fl_buffer *out, int descriptor, fl_colour colour, fl_str text);

/* Writes a text report, on a terminal with its diagnosis and crashed thread picked out. */
bool fl_write_report(int descriptor, fl_str report);
