/* What a debug file or an index says about the image that it describes. */
#pragma once

#include "index/format.h"
#include "object/model.h"

typedef struct {
    fl_uuid id;
    uint32_t age;
    fl_arch arch;
    fl_object_format format;
    unsigned features; /* FL_HAS_... */
    uint64_t link_address;
    uint64_t image_size;
    fl_str name; /* of the debug file */
    fl_bytes build_id;
} fl_identity;

/* A Mach-O image's UUID, which the result points into, or else the build id. */
static inline fl_bytes fl_code_id_of(const fl_identity *identity) {
    return identity->format == FL_OBJECT_MACHO
               ? (fl_bytes){identity->id.bytes, sizeof identity->id.bytes}
               : identity->build_id;
}
