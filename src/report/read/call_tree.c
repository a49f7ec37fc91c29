#include "report/read/call_tree.h"

/* Paths repeat their callers, so they can hold the square of the tree's size. A level with long
 * names counts as several. */
enum { MAX_ROWS = FL_MAX_FRAMES / 2, MAX_COPIED_LEVELS = FL_MAX_FRAMES / 2, LEVEL_SIZE = 256 };

/* Of text that output repeats: a thread's name for each path, a row's frame for each level. */
enum { MAX_REPEATED_SIZE = 1024 };

bool fl_report_add_row(fl_report *report, fl_tree_row row) {
    if (report->rows.count == MAX_ROWS) {
        report->failure = "more calls in a tree than the limit of 1,048,576";
    }
    return !report->failure && fl_report_stored(report, fl_vec_push(&report->rows, row));
}

size_t fl_call_tree_add(fl_call_tree *tree, fl_call call, fl_place place, fl_tree_row row) {
    call.own_samples = row.sample_count;
    call.first_place = tree->places.count;
    call.frame.place_count = place.function.len || place.path.len;
    call.frame.source = row.source;
    row.thread_id = tree->thread.thread_id;
    if (!fl_report_stored(tree->report, fl_vec_push(&tree->places, place) &&
                                            fl_vec_reserve(&tree->calls, tree->calls.count + 1)) ||
        !fl_report_add_row(tree->report, row)) {
        return 0;
    }
    if (call.parent) {
        fl_call *caller = &tree->calls.items[call.parent - 1];
        caller->own_samples -= fl_min(caller->own_samples, row.sample_count);
        caller->has_callee = true;
    }
    tree->calls.items[tree->calls.count++] = call;
    return tree->calls.count;
}

bool fl_call_tree_join(fl_call_tree *tree, const fl_frame *frame, fl_place place, fl_str source) {
    fl_frame *newest = tree->calls.count ? &fl_vec_last(&tree->calls)->frame : NULL;
    if (!frame->is_marked_inlined || !newest || newest->address != frame->address ||
        !newest->place_count) {
        return false;
    }
    fl_tree_row *row = fl_vec_last(&tree->report->rows);
    if (row->head.len + row->image_part.len + row->tail.len > source.len + MAX_REPEATED_SIZE) {
        return false;
    }
    newest->place_count += fl_report_stored(tree->report, fl_vec_push(&tree->places, place));
    newest->is_marked_inlined = true;
    row->source = fl_str_between(row->source.ptr, source.ptr + source.len);
    return true;
}

static bool add_frame(fl_call_tree *tree, const fl_call *call, fl_step step) {
    fl_report *report = tree->report;
    fl_frame frame = call->frame;
    frame.step = step;
    if (frame.place_count) {
        frame.places = fl_arena_alloc(&report->arena, frame.place_count, sizeof(fl_place));
        if (!fl_report_stored(report, frame.places)) {
            return false;
        }
    }
    for (uint32_t level = 0; level < frame.place_count; level++) {
        fl_place place = tree->places.items[call->first_place + level];
        frame.places[frame.place_count - 1 - level] = place;
        tree->copied_levels += (place.function.len + place.path.len) / LEVEL_SIZE;
    }
    tree->copied_levels += fl_max(frame.place_count, 1) * (1 + frame.image_name.len / LEVEL_SIZE);
    bool ok = fl_report_stored(report, fl_vec_push(&report->frames, frame));
    fl_vec_last(&report->stacks)->frame_count += ok;
    return ok;
}

static void add_path(fl_call_tree *tree, size_t number, fl_tree_row *rows) {
    fl_report *report = tree->report;
    const fl_call *callee = NULL;
    while (number && !(tree->copied_levels >= MAX_COPIED_LEVELS && rows[number - 1].frame_number)) {
        const fl_call *call = &tree->calls.items[number - 1];
        /* A thread enters the kernel at an instruction, not by a call. */
        bool is_exact = callee ? callee->is_kernel && !call->is_kernel
                               : !tree->thread.starts_with_return_address;
        if (!add_frame(tree, call, is_exact ? FL_STEP_NONE : FL_STEP_BACK)) {
            return;
        }
        if (!rows[number - 1].frame_number && (callee || !call->has_callee)) {
            rows[number - 1].frame_number = report->frames.count;
        }
        callee = call;
        number = call->parent;
    }
}

void fl_call_tree_finish(fl_call_tree *tree) {
    fl_report *report = tree->report;
    fl_stack *stacks = NULL;
    size_t heaviest = report->stacks.count;
    for (size_t i = 0; i < tree->calls.count && !report->failure; i++) {
        const fl_call *call = &tree->calls.items[i];
        if (call->has_callee &&
            (!call->own_samples || tree->is_one_path || tree->copied_levels >= MAX_COPIED_LEVELS)) {
            continue;
        }
        fl_stack stack = tree->thread;
        stack.name = fl_str_take(stack.name, MAX_REPEATED_SIZE);
        stack.queue = fl_str_take(stack.queue, MAX_REPEATED_SIZE);
        stack.is_crashed = false;
        stack.sample_count = call->own_samples;
        fl_report_add_stack(report, stack);
        if (!report->failure) {
            add_path(tree, i + 1, &report->rows.items[report->rows.count - tree->calls.count]);
            stacks = report->stacks.items;
            heaviest = stack.sample_count > stacks[heaviest].sample_count ? report->stacks.count - 1
                                                                          : heaviest;
        }
    }
    if (stacks && !report->failure) {
        stacks[heaviest].is_crashed = tree->thread.is_crashed;
    }
    tree->calls.count = tree->places.count = 0;
    tree->thread = (fl_stack){0};
    tree->is_one_path = false;
}

void fl_call_tree_close(fl_call_tree *tree) {
    fl_report *report = tree->report;
    if (tree->copied_levels >= MAX_COPIED_LEVELS) {
        report->summary = fl_report_with_aside(
            report, report->summary,
            FL_STR(
                "past 1,048,576 frames, a stack leaves out the callers that an earlier one has"));
    }
    fl_vec_free(&tree->calls);
    fl_vec_free(&tree->places);
}
