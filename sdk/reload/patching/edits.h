/* Changes to memory that are made together or not at all. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

enum { FL_MAX_EDIT_SIZE = 16 };

typedef struct {
    uint64_t address;
    size_t size;
    uint8_t bytes[FL_MAX_EDIT_SIZE];
    int protection; /* of its page; fl_edits_check finds it */
} fl_edit;

typedef FL_VEC(fl_edit) fl_edits;

bool fl_edits_add(fl_edits *edits, uint64_t address, const void *bytes, size_t size,
                  fl_error *error);

/* Must come before any of the next three. */
bool fl_edits_check(fl_edits *edits, bool may_write_code, fl_error *error);

/* For memory that no thread can reach yet. */
bool fl_edits_make(fl_edits *edits, fl_error *error);
/* The app's threads see none of the edits, or all. */
bool fl_edits_make_paused(fl_edits *edits, fl_error *error);
/* Makes them and undoes them in one pause: whether they could be made just now. */
bool fl_edits_rehearse(fl_edits *edits, fl_error *error);
