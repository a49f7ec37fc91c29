/* A mapping as it is held in memory. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/map.h"
#include "base/vec.h"

/* "first:last:type class.method(parameters):original_first:original_last -> name" */
typedef struct {
    fl_str class_name, file; /* its own, which for an inlined call is often another */
    fl_str method;
    uint32_t original_first, original_last;
    bool has_original_line, is_synthesized, is_outline;
    fl_str parameters;
    fl_str rules; /* the comments below it, if they rewrite frames or place an outline's lines */
} fl_member;

/* The members that one range of an obfuscated method stands for: inlined calls, innermost first. */
typedef struct {
    uint64_t name_hash;
    uint32_t first, last; /* both 0 when it has no range */
    uint32_t reach;       /* the greatest `last` among this and the name's earlier ranges */
    uint32_t member_count;
    size_t first_member;
} fl_member_range;

typedef struct {
    FL_VEC(fl_member) members;
    FL_VEC(fl_member_range) ranges; /* by name, then first line, then place in the file */
} fl_class_members;

typedef struct {
    fl_str original, obfuscated, file;
    fl_str body;
    bool is_synthesized;
    _Atomic(fl_class_members *) members; /* NULL until they are needed */
} fl_mapped_class;

typedef struct fl_mapping fl_mapping;

struct fl_mapping {
    FL_VEC(fl_mapped_class) classes;
    fl_map by_obfuscated, by_original; /* hashes of names, to numbers from 1 */
    fl_str r8_id;
    fl_buffer cleaned;
};

/* These give NULL for a class that the mapping lacks. */
fl_mapped_class *fl_class_by_obfuscated(const fl_mapping *mapping, fl_str name);
fl_mapped_class *fl_class_by_original(const fl_mapping *mapping, fl_str name);

/* NULL when out of memory. */
const fl_class_members *fl_members_of(const fl_mapping *mapping, fl_mapped_class *mapped);
void fl_class_members_destroy(fl_class_members *members);
