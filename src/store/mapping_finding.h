/* What a search for a ProGuard or R8 mapping gives. */
#pragma once

#include "base/uuid.h"
#include "remap/proguard/mapping.h"

typedef struct {
    const fl_mapping *mapping;
    const char *path;    /* of a file that was given */
    const char *problem; /* or NULL */
    bool is_malformed;
    bool is_guess; /* it is the only one that was given, and nothing ties it to the build */
} fl_mapping_finding;

/* The id that stands for R8's own: its first digits. None for the short ones of older versions. */
static inline fl_uuid fl_id_of_r8_id(fl_str r8_id) {
    fl_uuid id = {{0}};
    return fl_decode_hex(r8_id, id.bytes, sizeof id.bytes).len == sizeof id.bytes ? id
                                                                                  : (fl_uuid){{0}};
}
