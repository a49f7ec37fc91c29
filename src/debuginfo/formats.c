#include "debuginfo/formats.h"

#include "debuginfo/breakpad/file.h"
#include "debuginfo/pdb/pdb.h"
#include "debuginfo/pe/pe.h"

static const fl_debug_format *const formats[] = {
    &fl_pdb_format,
    &fl_pe_format,
    &fl_breakpad_format,
    NULL,
};

const fl_debug_format *fl_debug_format_by_magic(fl_bytes start) {
    const fl_debug_format *const *at = formats;
    while (*at && !(*at)->has_magic(start)) {
        at++;
    }
    return *at;
}

const fl_debug_format *fl_debug_format_of(fl_object_format format) {
    const fl_debug_format *const *at = formats;
    while (*at && (*at)->format != format) {
        at++;
    }
    return *at;
}
