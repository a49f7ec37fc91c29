#include "debuginfo/breakpad/unwind_table.h"

#include "debuginfo/breakpad/fields.h"
#include "debuginfo/breakpad/header.h"
#include "debuginfo/stack_records.h"

enum { TYPE_FPO = 0, TYPE_FRAME_DATA = 4 };

/* The numbers of a STACK WIN record. */
enum {
    TYPE,
    START,
    SIZE,
    PROLOGUE_SIZE,
    EPILOGUE_SIZE,
    PARAMETER_SIZE,
    SAVED_REGISTER_SIZE,
    LOCAL_SIZE,
    MAX_STACK_SIZE,
    HAS_PROGRAM,
    FIELD_COUNT
};

static void read_win(fl_stack_records *records, fl_str line) {
    uint64_t fields[FIELD_COUNT];
    for (size_t i = 0; i < FIELD_COUNT; i++) {
        if (!fl_field_hex(&line, &fields[i])) {
            return;
        }
    }
    fl_win_frame frame = {.parameter_size = (uint32_t)fields[PARAMETER_SIZE],
                          .saved_register_size = (uint32_t)fields[SAVED_REGISTER_SIZE],
                          .local_size = (uint32_t)fields[LOCAL_SIZE],
                          .allocates_base_pointer = fl_str_is(line, "1"),
                          .program = fields[HAS_PROGRAM] ? line : FL_NO_STR};
    if (line.len && fields[TYPE] == (fields[HAS_PROGRAM] ? TYPE_FRAME_DATA : TYPE_FPO)) {
        fl_stack_records_add_frame(records, fields[START], fields[SIZE], &frame);
    }
}

/* Consumes the changes that follow a STACK CFI INIT record. */
static void read_changes(fl_buffer *rows, fl_str *text) {
    for (;;) {
        fl_str rest = fl_str_trim_start(*text);
        if (!fl_field_keyword(&rest, "STACK") || !fl_field_keyword(&rest, "CFI") ||
            fl_field_keyword(&rest, "INIT")) {
            return;
        }
        fl_put_char(rows, '\n');
        fl_put_str(rows, fl_field_rest(&rest));
        *text = rest;
    }
}

static void read_records(fl_stack_records *records, fl_str text) {
    fl_buffer rows = {0};
    while (text.len) {
        fl_str line = fl_field_rest(&text);
        uint64_t start = 0;
        uint64_t end = 0;
        if (!fl_field_keyword(&line, "STACK")) {
            continue;
        }
        if (fl_field_keyword(&line, "WIN")) {
            read_win(records, line);
        } else if (fl_field_keyword(&line, "CFI") && fl_field_keyword(&line, "INIT") &&
                   fl_field_range(&line, &start, &end)) {
            rows.len = 0;
            fl_put_str(&rows, line);
            read_changes(&rows, &text);
            fl_stack_records_add_cfi(records, start, end - start, fl_buffer_str(&rows));
        }
    }
    records->data.failed |= rows.failed;
    fl_buffer_free(&rows);
}

void fl_breakpad_put_unwind_table(fl_buffer *out, fl_bytes file) {
    fl_buffer storage = {0};
    fl_str text;
    fl_stack_records records = {0};
    if (fl_breakpad_text(file, &storage, &text, NULL)) {
        read_records(&records, fl_str_drop(text, fl_str_find(text, "\nSTACK")));
    }
    fl_stack_records_finish(&records, out);
    fl_buffer_free(&storage);
}
