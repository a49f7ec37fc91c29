/* A JSON object that is put together from pieces, of which the later replace the earlier. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/map.h"

/* How far objects are merged; deeper ones are replaced whole. */
enum { FL_MAX_MERGED_DEPTH = 8 };

typedef struct fl_merged_member fl_merged_member;
struct fl_merged_member {
    fl_str key;
    fl_str json; /* empty in an object */
    fl_merged_member *first, *last, *next;
};

/* A zeroed one is empty. */
typedef struct {
    fl_merged_member root;
    fl_map members; /* by parent and key */
    fl_arena arena;
    bool failed; /* for lack of memory */
} fl_merged_json;

/* Text that is not a JSON object changes nothing. */
void fl_merge_object(fl_merged_json *merged, fl_str json);

/* Sets the member that a path of keys leads to. Copies all text. */
void fl_merge_value(fl_merged_json *merged, const fl_str *keys, size_t key_count, fl_str json);

/* Writes the object, and frees it. */
void fl_merged_json_finish(fl_merged_json *merged, fl_buffer *out);
