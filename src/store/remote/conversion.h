/* The work on a download that parses it, and that a server therefore leaves to a child. */
#pragma once

#include "base/error.h"
#include "base/uuid.h"

/* Runs fl_convert_here on the fields below, and exits with its result. */
#define FL_CONVERT_COMMAND "convert-download"

typedef enum {
    FL_UNPACK,
    FL_CHECK_BUNDLE,    /* writes an empty output */
    FL_NAME_SUPPLEMENT, /* writes the build id of an ELF file's dwz supplement, if it has one */
    FL_MAKE_UNWIND_FILE,
    FL_MAKE_INDEX
} fl_conversion_step;

typedef struct {
    fl_conversion_step step;
    const char *input, *output;
    fl_uuid id;            /* of the image, for the last three steps */
    const char *companion; /* for the index: a BCSymbolMap, a dwz supplement or NULL */
    uint64_t max_size;     /* of what is unpacked */
} fl_conversion;

typedef enum {
    FL_CONVERTED,
    FL_CONVERSION_MALFORMED, /* the file's fault, which is remembered */
    FL_CONVERSION_FAILED     /* ours, such as a full disk or a full queue */
} fl_conversion_end;

/* Called by several threads at once. Errors give the cause only. */
typedef fl_conversion_end fl_converter(void *context, const fl_conversion *conversion,
                                       fl_error *error);

/* Converts in this process, and reads no file but those named. Ignores `context`. */
fl_converter fl_convert_here;
