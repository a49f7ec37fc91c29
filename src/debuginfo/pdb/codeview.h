/* The framing of CodeView records, and the kinds of them that are read. */
#pragma once

#include "base/cursor.h"

enum {
    S_PUB32 = 0x110e,
    S_LPROC32 = 0x110f,
    S_GPROC32 = 0x1110,
    S_SEPCODE = 0x1132,
    S_COMPILE3 = 0x113c,
    S_LPROC32_ID = 0x1146,
    S_GPROC32_ID = 0x1147,
    S_INLINESITE = 0x114d,
    S_INLINESITE_END = 0x114e,
    S_INLINESITE2 = 0x115d
};

enum {
    LF_MODIFIER = 0x1001,
    LF_POINTER = 0x1002,
    LF_PROCEDURE = 0x1008,
    LF_MFUNCTION = 0x1009,
    LF_ARGLIST = 0x1201,
    LF_ARRAY = 0x1503,
    LF_CLASS = 0x1504,
    LF_STRUCTURE = 0x1505,
    LF_UNION = 0x1506,
    LF_ENUM = 0x1507,
    LF_INTERFACE = 0x1519,
    LF_FUNC_ID = 0x1601,
    LF_MFUNC_ID = 0x1602,
    LF_STRING_ID = 0x1605,
    LF_CLASS2 = 0x1608,
    LF_STRUCTURE2 = 0x1609,
    LF_UNION2 = 0x160a,
    LF_INTERFACE2 = 0x160b
};

enum {
    DEBUG_S_LINES = 0xf2,
    DEBUG_S_FILECHKSMS = 0xf4,
    DEBUG_S_INLINEELINES = 0xf6,
    DEBUG_S_CROSSSCOPEIMPORTS = 0xf7,
    DEBUG_S_CROSSSCOPEEXPORTS = 0xf8
};

/* Kind 0 stands for one that is missing or cut short. */
typedef struct {
    uint32_t kind;
    fl_cursor body;
} fl_cv_record;

/* A symbol or a type. */
FL_INLINE fl_cv_record fl_cv_read_record(fl_cursor *records) {
    fl_cursor body = fl_read_cursor(records, fl_read_u16(records));
    uint16_t kind = fl_read_u16(&body);
    return (fl_cv_record){kind, body};
}

/* One of the tables that follow a module's symbols. */
static inline fl_cv_record fl_cv_read_subsection(fl_cursor *tables) {
    uint32_t kind = fl_read_u32(tables);
    uint32_t size = fl_read_u32(tables);
    fl_cursor body = fl_read_cursor(tables, size);
    fl_skip(tables, fl_min(-size % 4, fl_cursor_left(tables)));
    return (fl_cv_record){body.failed ? 0 : kind, body};
}

static inline fl_bytes fl_cv_rest(const fl_cursor *body) {
    return (fl_bytes){body->at, fl_cursor_left(body)};
}
