#include "debuginfo/pdb/frames.h"

#include "debuginfo/pdb/addresses.h"
#include "debuginfo/stack_records.h"

enum { FPO_SIZE = 16, FRAME_DATA_SIZE = 32, WORD_SIZE = 4 };
/* Real programs are a few hundred bytes. Any number of records may share one. */
enum { MAX_PROGRAM_SIZE = 1024 };

typedef struct {
    fl_pdb_headers headers;
    fl_pdb_addresses addresses;
    fl_bytes strings;
    fl_stack_records records;
} reader;

/* `body` stands after the record's range. False for a record that gives no way to the caller. */
typedef bool frame_parser(const reader *r, fl_cursor body, fl_win_frame *frame);

static bool parse_fpo(const reader *r, fl_cursor body, fl_win_frame *frame) {
    (void)r;
    frame->local_size = fl_read_u32(&body) * WORD_SIZE;
    frame->parameter_size = fl_read_u16(&body) * WORD_SIZE;
    fl_skip(&body, 1); /* the prologue's size */
    uint8_t bits = fl_read_u8(&body);
    frame->saved_register_size = (bits & 7U) * WORD_SIZE;
    frame->allocates_base_pointer = bits & 0x10;
    return bits >> 6 == 0; /* the others are the kernel's, or have a frame pointer */
}

static bool parse_frame_data(const reader *r, fl_cursor body, fl_win_frame *frame) {
    frame->local_size = fl_read_u32(&body);
    frame->parameter_size = fl_read_u32(&body);
    fl_skip(&body, 4); /* the most that it pushes */
    fl_cursor text = fl_cursor_at(r->strings, fl_read_u32(&body), false);
    frame->program = fl_read_padded_string(&text, fl_min(MAX_PROGRAM_SIZE, fl_cursor_left(&text)));
    fl_skip(&body, 2); /* the prologue's size */
    frame->saved_register_size = fl_read_u16(&body);
    return frame->program.len && frame->program.len < MAX_PROGRAM_SIZE;
}

static bool add_frames(reader *r, fl_pdb_extra which, size_t record_size, frame_parser *parse) {
    fl_bytes stream;
    fl_ranges ranges = {0};
    bool ok =
        fl_msf_read(&r->headers.msf, r->headers.extra_streams[which], &r->headers.arena, &stream);
    /* Some writers put a word before the records. */
    for (size_t at = stream.len % record_size; ok && at < stream.len; at += record_size) {
        fl_cursor record = fl_cursor_at(stream, at, false);
        uint64_t start = fl_read_u32(&record);
        uint32_t size = fl_read_u32(&record);
        /* MSVC leaves some records with a negative size. */
        ok = size > INT32_MAX || fl_vec_push(&ranges, (fl_range){start, start + size, at + 8});
    }
    ok = ok && fl_pdb_place(&r->addresses, &ranges);
    for (size_t i = 0; ok && i < ranges.count; i++) {
        fl_range range = ranges.items[i];
        fl_win_frame frame = {.program = FL_NO_STR};
        if (parse(r, fl_cursor_at(stream, range.value, false), &frame)) {
            fl_stack_records_add_frame(&r->records, range.start, range.end - range.start, &frame);
        }
    }
    fl_vec_free(&ranges);
    return ok;
}

void fl_pdb_put_unwind_table(fl_buffer *out, fl_bytes file) {
    reader r = {0};
    if (fl_pdb_headers_open(&r.headers, file, NULL)) {
        out->failed |= !fl_pdb_addresses_read(&r.addresses, &r.headers) ||
                       !fl_pdb_read_strings(&r.headers, &r.headers.arena, &r.strings) ||
                       !add_frames(&r, FL_PDB_FPO, FPO_SIZE, parse_fpo) ||
                       !add_frames(&r, FL_PDB_FRAME_DATA, FRAME_DATA_SIZE, parse_frame_data);
        fl_stack_records_finish(&r.records, out);
    }
    fl_pdb_addresses_free(&r.addresses);
    fl_pdb_headers_close(&r.headers);
}
