/* The mappings and source bundles of one report or request. */
#pragma once

#include "store/provider.h"
#include "symbolicate/source_file.h"

/* An app has a mapping for each of its feature modules at most. */
enum { FL_MAX_JVM_MODULES = 64 };

typedef struct {
    fl_provider *provider;
    fl_arena *arena;
    const fl_mapping *mappings[FL_MAX_JVM_MODULES];
    fl_source_bundle *bundles[FL_MAX_JVM_MODULES];
    size_t mapping_count, bundle_count;
    fl_map source_files; /* by the hash of a name */
    fl_buffer name;
    bool out_of_memory;
} fl_jvm_library;

void fl_jvm_library_free(fl_jvm_library *library);

/* Past the limit, these do nothing. */
fl_mapping_finding fl_jvm_add_mapping(fl_jvm_library *library, fl_uuid id);
void fl_jvm_add_sources(fl_jvm_library *library, fl_uuid id);

/* By the first mapping that has the class; else nothing. */
fl_str fl_jvm_class(const fl_jvm_library *library, fl_str obfuscated);
fl_str fl_jvm_class_in(fl_jvm_library *library, fl_str package, fl_str obfuscated);

/* By the first mapping that has the class, whose position is returned. */
size_t fl_jvm_retrace(fl_jvm_library *library, const fl_jvm_frame *frame,
                      fl_retrace_context *context, fl_retraced *result);

/* NULL unless a bundle has the class's file, and that has the line. `file_name` may be empty. */
const fl_source_file *fl_jvm_source(fl_jvm_library *library, fl_str class_name, fl_str file_name,
                                    uint32_t line);

static inline fl_str fl_jvm_package(fl_str class_name) {
    size_t dot = fl_str_find_last_char(class_name, '.');
    return fl_str_take(class_name, dot == FL_NOT_FOUND ? 0 : dot);
}

static inline fl_str fl_jvm_simple_name(fl_str class_name) {
    return fl_str_drop(class_name, fl_str_find_last_char(class_name, '.') + 1);
}
