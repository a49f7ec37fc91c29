/* What a look at debug files, or an import of them, has to tell: a row for each image or problem.
 */
#pragma once

#include "store/original.h"
#include "store/quality.h"

typedef enum {
    FL_ONLY_SEEN,
    FL_ADDED,
    FL_REPLACED, /* a worse index */
    FL_KEPT,     /* the store has one that is as good, which the row describes */
    FL_SKIPPED,  /* there is nothing in it to store */
    FL_PRESENT,  /* on a server */
    FL_MISSING
} fl_outcome;

static inline bool fl_changed_the_store(fl_outcome outcome) {
    return outcome == FL_ADDED || outcome == FL_REPLACED;
}

typedef struct {
    uint64_t order;
    fl_uuid id;
    uint32_t age;
    fl_arch arch;
    fl_str name;
    const char *path;
    const char *problem; /* names the file; when it is set, the rest may be unknown */
    fl_quality quality;
    fl_outcome outcome;
    bool is_attachment; /* then it has a kind, and no quality */
    fl_original_kind kind;
} fl_listing_row;

/* A zeroed one is empty. */
typedef struct {
    FL_VEC(fl_listing_row) rows;
    fl_map said_problems;
    fl_arena arena;
    bool out_of_memory;
} fl_listing;

void fl_listing_free(fl_listing *listing);

fl_listing_row fl_listing_row_of(const fl_catalog_entry *entry);
fl_listing_row fl_listing_row_of_attachment(const fl_original *attachment, const char *path);

/* Copies the row's text. A problem is listed once, however many images it concerns. */
void fl_listing_add(fl_listing *listing, fl_listing_row row);
