/* Finding a report's mappings and sources, and the images that stand for the mappings. */
#pragma once

#include "report/report.h"
#include "symbolicate/jvm/library.h"

/* Images' numbers, or 0. */
typedef struct {
    uint32_t of_mapping[FL_MAX_JVM_MODULES];
    uint32_t lacking; /* the first whose mapping cannot be used */
} fl_jvm_images;

/* Frames must have their classes. Appends a line to `warnings` for each mapping that is lacking. */
fl_jvm_images fl_find_jvm_files(fl_report *report, fl_jvm_library *library, fl_buffer *warnings);

/* Whether the class is Android's, the language's or a common library's. */
bool fl_is_jvm_library_class(fl_str class_name);
