/* What the store has for one id. Only the index is opened, never an original. */
#pragma once

#include "io/json.h"
#include "store/layout.h"
#include "store/quality.h"

/* How many a server takes or gives in one request. */
enum { FL_MAX_HOLDINGS_AT_ONCE = 1000 };

typedef struct {
    fl_uuid id;
    uint32_t age; /* this and the next three are those of the index, if there is one */
    fl_arch arch;
    char name[256];
    fl_quality quality;
    uint64_t original_sizes[FL_ORIGINAL_KIND_COUNT]; /* 0 for one that is not there */
    bool has_any_file;
} fl_holding;

fl_holding fl_store_holding(const char *store, fl_uuid id);

/* Whether it has the image, and says as much as a file with these contents does. */
bool fl_holding_covers(const fl_holding *holding, fl_contents contents);

/* As a server tells it: an item of an array, of whose quality only the contents remain. */
void fl_put_holding_json(fl_buffer *out, const fl_holding *holding);
fl_holding fl_holding_from_json(fl_json item);
