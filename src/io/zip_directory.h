/* Reading a zip archive's files in any order, which libarchive cannot do. Errors give the cause
 * only. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

enum {
    FL_ZIP_LOCAL_HEADER = 0x04034b50,
    FL_ZIP_DIRECTORY_HEADER = 0x02014b50,
    FL_ZIP_END_RECORD = 0x06054b50
};
enum { FL_ZIP_STORED = 0, FL_ZIP_DEFLATED = 8 };

typedef struct {
    fl_str name;
    fl_bytes from_header; /* from its local header to the archive's end */
    uint32_t packed_size, size, crc;
    uint16_t method;
} fl_zip_member;

typedef FL_VEC(fl_zip_member) fl_zip_members;

/* The members borrow `file`, in which other bytes may precede the archive. The caller frees them,
 * whatever the result. */
bool fl_zip_list(fl_bytes file, size_t max_count, fl_zip_members *members, fl_error *error);

/* Whether its bytes could unpack to its `size`. Ask before making room for that. */
static inline bool fl_zip_member_is_plausible(const fl_zip_member *member) {
    enum { BEST_DEFLATE_RATIO = 1032 };
    uint64_t packed_size = fl_min(member->packed_size, member->from_header.len);
    return member->size <= packed_size * (member->method == FL_ZIP_STORED ? 1 : BEST_DEFLATE_RATIO);
}

/* Stores the member's `size` bytes. False when it is damaged, encrypted or 4 GiB or larger. */
bool fl_zip_member_unpack(const fl_zip_member *member, uint8_t *output);
