#include "triage/grouping/blame.h"

#include "io/json_values.h"
#include "report/read/sentry.h"
#include "symbolicate/culprit.h"

static const fl_stack *thread_marked(const fl_report *report, const char *mark) {
    FL_JSON_EACH (entry, fl_sentry_threads(report->sentry_event)) {
        if (!fl_json_is_true(fl_json_get(entry.value, mark))) {
            continue;
        }
        uint64_t id = fl_json_number_at(entry.value, "id");
        for (size_t i = 0; i < report->stacks.count; i++) {
            const fl_stack *stack = &report->stacks.items[i];
            if (stack->thread_id == id && stack->frame_count) {
                return stack;
            }
        }
        break;
    }
    return NULL;
}

const fl_stack *fl_stack_to_blame(const fl_report *report) {
    const fl_stack *blamed = fl_blamed_stack(report);
    if (!blamed || blamed->kind == FL_STACK_EXCEPTION || blamed->is_crashed || blamed->is_subject) {
        return blamed;
    }
    for (size_t i = 0; i < report->stacks.count; i++) {
        if (report->stacks.items[i].is_crashed) {
            return NULL;
        }
    }
    const fl_stack *marked = thread_marked(report, "current");
    marked = marked ? marked : thread_marked(report, "main");
    return marked ? marked : blamed;
}

static bool is_same_function(const fl_frame *a, const fl_frame *b) {
    fl_str name = fl_frame_outermost(a).function;
    return a->address == b->address ||
           (name.len && fl_str_eq(name, fl_frame_outermost(b).function));
}

static size_t shared_callers(const fl_report *report, const fl_stack *a, const fl_stack *b) {
    size_t count = 0;
    while (count < fl_min(a->frame_count, b->frame_count) &&
           is_same_function(&fl_stack_frames(report, a)[a->frame_count - 1 - count],
                            &fl_stack_frames(report, b)[b->frame_count - 1 - count])) {
        count++;
    }
    return count;
}

size_t fl_chance_frames(const fl_report *report, const fl_stack *stack) {
    enum { MAX_CHANCE_FRAMES = 64 };
    /* The samples that part from the stack below each of its frames. */
    uint64_t parting[MAX_CHANCE_FRAMES] = {0};
    uint64_t total = 0;
    for (size_t i = 0; stack->sample_count && i < report->stacks.count; i++) {
        const fl_stack *other = &report->stacks.items[i];
        size_t shared =
            other->thread_id == stack->thread_id ? shared_callers(report, stack, other) : 0;
        if (shared) {
            uint64_t samples = fl_min(other->sample_count, UINT32_MAX);
            parting[fl_min(stack->frame_count - shared, MAX_CHANCE_FRAMES - 1)] += samples;
            total += samples;
        }
    }
    size_t count = 0;
    for (uint64_t within = parting[0]; total && 2 * within <= total; within += parting[count]) {
        count++;
    }
    return count;
}
