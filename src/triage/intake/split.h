/* Cutting a file into its reports, so that each is queued, stored and counted by itself. */
#pragma once

#include "base/error.h"
#include "base/uuid.h"

typedef struct {
    fl_uuid id;
    fl_str contents;     /* a file of its own, whose first report is this one */
    const char *failure; /* why it cannot be read, or NULL */
} fl_report_piece;

/* The piece lasts until this returns. */
typedef bool fl_piece_visitor(void *context, const fl_report_piece *piece, fl_error *error);

/* There is at least one piece. Whatever cannot be read is a piece too. */
bool fl_split_reports(fl_str contents, fl_piece_visitor *visit, void *context, fl_error *error);
