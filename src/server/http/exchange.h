/* A request as this folder sees it, from its headers to the end of its answer. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/vec.h"
#include "server/http/route.h"

#include <stdatomic.h>

typedef struct {
    atomic_uint_fast64_t used;
    uint64_t limit;
} fl_body_memory;

/* A gathered part's bytes run from `start` in the body to the next part's start. */
typedef struct {
    fl_str name;
    size_t start;
} fl_gathered_part;

typedef struct {
    uint64_t limit, received;
    fl_body_memory *memory;
    uint64_t memory_used;
    fl_buffer gathered;
    FL_VEC(fl_gathered_part) parts;
    struct MHD_PostProcessor *splitter;
    size_t part_count;
    bool part_is_empty; /* so far */
    uint64_t part_hash; /* of its names */
} fl_http_body_state;

typedef struct {
    unsigned status; /* 0 until there is an answer */
    const char *content_type;
    fl_buffer body;
    int file; /* sent instead of the body, unless it is -1 */
    uint64_t file_size;
} fl_http_answer_state;

typedef struct {
    const char *name, *value;
} fl_http_header_line;

struct fl_http_request {
    struct MHD_Connection *connection;
    const char *method, *path;
    const fl_route *route; /* NULL when none matches */
    size_t route_index;
    uint64_t started_us;
    fl_http_body_state body;
    fl_http_answer_state answer;
    FL_VEC(fl_http_header_line) added_headers;
    bool is_deferred, awaits_admission;
    void *stream_state;
    fl_arena arena;
};
