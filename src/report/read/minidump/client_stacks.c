#include "report/read/minidump/client_stacks.h"

enum { VERSION = 1, THREAD_SIZE = 12, FRAME_SIZE = 16, MAX_FRAMES = 256 };

fl_client_stacks fl_minidump_client_stacks(fl_minidump *dump) {
    fl_cursor stream = fl_cursor_of(fl_minidump_stream(dump, FL_STREAM_CLIENT_STACKS));
    uint32_t version = fl_read_u32(&stream);
    uint64_t thread_count = fl_read_u32(&stream);
    uint64_t frame_count = fl_read_u32(&stream);
    uint32_t names_size = fl_read_u32(&stream);
    fl_client_stacks stacks = {.threads = fl_read_bytes(&stream, thread_count * THREAD_SIZE)};
    fl_skip(&stream, stacks.threads.len % sizeof(uint64_t));
    stacks.frames = fl_read_bytes(&stream, frame_count * FRAME_SIZE);
    stacks.names = fl_read_bytes(&stream, names_size);
    bool is_sound = version == VERSION && !stream.failed;
    for (size_t offset = 0; is_sound && offset < stacks.threads.len; offset += THREAD_SIZE) {
        fl_cursor thread = fl_cursor_at(stacks.threads, offset, false);
        is_sound = fl_report_stored(dump->report,
                                    fl_map_put(&stacks.offsets, fl_read_u32(&thread), offset + 1));
    }
    return stacks;
}

static void add_frame(fl_minidump *dump, fl_bytes names, fl_cursor *frames) {
    fl_frame frame = {.address = fl_read_u64(frames), .trust = FL_TRUST_PREWALKED};
    fl_cursor name = fl_cursor_at(names, fl_read_u32(frames), false);
    fl_str function = fl_minidump_utf8(dump, fl_read_bytes(&name, fl_read_u32(frames)));
    fl_report_add_frame(dump->report, &frame, (fl_place){.function = function}, false);
}

bool fl_add_client_frames(fl_minidump *dump, const fl_client_stacks *stacks) {
    uint64_t number = fl_map_get(&stacks->offsets, fl_vec_last(&dump->report->stacks)->thread_id);
    if (!number) {
        return false;
    }
    fl_cursor thread = fl_cursor_at(stacks->threads, number - 1 + sizeof(uint32_t), false);
    fl_cursor frames =
        fl_cursor_at(stacks->frames, (uint64_t)fl_read_u32(&thread) * FRAME_SIZE, false);
    uint64_t count = fl_min(fl_read_u32(&thread), MAX_FRAMES);
    count = fl_min(count, fl_cursor_left(&frames) / FRAME_SIZE);
    for (size_t i = 0; i < count && !dump->report->failure; i++) {
        add_frame(dump, stacks->names, &frames);
    }
    return count;
}
