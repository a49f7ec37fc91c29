/* Each thread becomes a stack with its registers, its memory and its first frame. */
#include "report/read/minidump/client_stacks.h"
#include "report/read/minidump/context.h"
#include "report/read/minidump/memory.h"
#include "report/read/minidump/streams.h"

enum {
    THREAD_SIZE = 48,
    SCHEDULING_SIZE = 20, /* between a thread's id and its stack */
    NAME_ENTRY_SIZE = 12,
    MAX_THREADS = 1 << 15
};

typedef struct {
    fl_minidump *dump;
    fl_blamed_thread blamed;
    bool has_writer;
    uint32_t writer; /* the thread that wrote the dump, whose stack was changing meanwhile */
    fl_map name_offsets;
    fl_dump_memory memory;
    fl_client_stacks client_stacks;
} reader;

static void read_breakpad_info(reader *r) {
    enum { HAS_WRITER = 1, HAS_REQUESTER = 2 };
    fl_cursor info = fl_cursor_of(fl_minidump_stream(r->dump, FL_STREAM_BREAKPAD));
    uint32_t flags = fl_read_u32(&info);
    r->has_writer = flags & HAS_WRITER;
    r->writer = fl_read_u32(&info);
    if (!r->blamed.is_known && flags & HAS_REQUESTER) {
        r->blamed = (fl_blamed_thread){.is_known = true, .id = fl_read_u32(&info)};
    }
}

static void read_names(reader *r) {
    fl_minidump_list list =
        fl_minidump_list_of(fl_minidump_stream(r->dump, FL_STREAM_THREAD_NAMES), NAME_ENTRY_SIZE);
    for (fl_cursor entry; r->name_offsets.count < MAX_THREADS && fl_minidump_next(&list, &entry);) {
        uint32_t id = fl_read_u32(&entry);
        uint64_t offset = fl_read_u64(&entry);
        fl_report_stored(r->dump->report, !offset || fl_map_put(&r->name_offsets, id, offset));
    }
}

/* A full dump's threads point to no bytes, and a thread in a signal handler to another stack than
 * the one on which it faulted. */
static fl_memory_region stack_memory(const reader *r, fl_memory_region own, uint64_t pointer) {
    if (fl_region_holds(own, pointer)) {
        return own;
    }
    fl_memory_region listed = fl_dump_memory_at(&r->memory, pointer);
    if (listed.bytes.len) {
        return listed;
    }
    return own.bytes.len ? own : fl_dump_memory_at(&r->memory, own.address);
}

static void add_thread(reader *r, uint32_t id, fl_memory_region own, fl_bytes context) {
    fl_report *report = r->dump->report;
    bool is_blamed = r->blamed.is_known && r->blamed.id == id;
    r->blamed.is_known &= !is_blamed;
    fl_report_add_stack(report, (fl_stack){.thread_id = id,
                                           .has_thread_id = true,
                                           .is_crashed = is_blamed && report->is_crash,
                                           .is_subject = is_blamed && !report->is_crash,
                                           .name = fl_minidump_utf16_at(
                                               r->dump, fl_map_get(&r->name_offsets, id))});
    if (report->failure || (r->has_writer && r->writer == id && !is_blamed)) {
        return;
    }
    fl_stack *stack = fl_vec_last(&report->stacks);
    uint64_t pointer = 0;
    if ((is_blamed && fl_read_context(report, r->blamed.context, &pointer)) ||
        fl_read_context(report, context, &pointer)) {
        stack->memory = stack_memory(r, own, pointer);
    }
    fl_frame first = {.trust = FL_TRUST_CONTEXT};
    if (!fl_add_client_frames(r->dump, &r->client_stacks) &&
        fl_stack_pc(report, stack, &first.address)) {
        fl_report_add_frame(report, &first, (fl_place){0}, false);
    }
}

static void add_threads(reader *r, fl_minidump_list list) {
    for (fl_cursor entry; !r->dump->report->failure && fl_minidump_next(&list, &entry);) {
        uint32_t id = fl_read_u32(&entry);
        fl_skip(&entry, SCHEDULING_SIZE);
        fl_memory_region own = fl_minidump_region(r->dump, &entry);
        add_thread(r, id, own, fl_minidump_location(r->dump, &entry));
    }
    /* A writer leaves out a thread that it could not suspend. */
    if (r->blamed.is_known && r->blamed.context.len) {
        add_thread(r, r->blamed.id, (fl_memory_region){0}, (fl_bytes){0});
    }
}

bool fl_minidump_read_threads(fl_minidump *dump, fl_blamed_thread blamed, fl_error *error) {
    fl_minidump_list list =
        fl_minidump_list_of(fl_minidump_stream(dump, FL_STREAM_THREADS), THREAD_SIZE);
    if (list.count > MAX_THREADS) {
        return fl_fail(error, "the minidump has more threads than the limit of 32,768");
    }
    reader r = {.dump = dump, .blamed = blamed, .client_stacks = fl_minidump_client_stacks(dump)};
    read_breakpad_info(&r);
    read_names(&r);
    fl_minidump_read_memory(dump, &r.memory);
    add_threads(&r, list);
    fl_map_free(&r.name_offsets);
    fl_map_free(&r.client_stacks.offsets);
    fl_vec_free(&r.memory);
    return dump->report->stacks.count || dump->report->failure ||
           fl_fail(error, "the minidump %s no threads",
                   dump->report->is_cut_short ? "is cut short, and has" : "has");
}
