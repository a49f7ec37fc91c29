#include "base/ranges.h"

#include "base/str.h"

/* `open` is a heap of the ranges that have started, with the highest value on top. */
static bool heap_push(fl_ranges *open, fl_range range) {
    if (!fl_vec_push(open, range)) {
        return false;
    }
    size_t at = open->count - 1;
    for (; at > 0 && open->items[(at - 1) / 2].value < range.value; at = (at - 1) / 2) {
        open->items[at] = open->items[(at - 1) / 2];
    }
    open->items[at] = range;
    return true;
}

static void heap_pop(fl_ranges *open) {
    fl_range moved = open->items[--open->count];
    size_t at = 0;
    for (size_t child = 1; child < open->count; child = at * 2 + 1) {
        child += child + 1 < open->count && open->items[child + 1].value > open->items[child].value;
        if (open->items[child].value <= moved.value) {
            break;
        }
        open->items[at] = open->items[child];
        at = child;
    }
    open->items[at] = moved;
}

FL_INLINE bool append(fl_ranges *flat, fl_range range) {
    fl_range *last = flat->count ? fl_vec_last(flat) : NULL;
    if (last && last->end == range.start && last->value == range.value) {
        last->end = range.end;
        return true;
    }
    return fl_vec_push(flat, range);
}

/* The ranges that have started. One that outranks the last on the stack goes there, as a nested one
 * does, so the heap is seldom used. */
typedef struct {
    fl_ranges stack, heap;
} open_ranges;

/* The highest that has not ended by `at`, or NULL. */
FL_INLINE const fl_range *highest_open(open_ranges *open, uint64_t at) {
    while (open->stack.count && fl_vec_last(&open->stack)->end <= at) {
        open->stack.count--;
    }
    while (open->heap.count && open->heap.items[0].end <= at) {
        heap_pop(&open->heap);
    }
    const fl_range *top = open->stack.count ? fl_vec_last(&open->stack) : NULL;
    return open->heap.count && (!top || open->heap.items[0].value > top->value) ? open->heap.items
                                                                                : top;
}

FL_INLINE bool add_open(open_ranges *open, fl_range range) {
    return !open->stack.count || fl_vec_last(&open->stack)->value <= range.value
               ? fl_vec_push(&open->stack, range)
               : heap_push(&open->heap, range);
}

bool fl_ranges_flatten(fl_ranges *layers, fl_ranges *flat) {
    open_ranges open = {0};
    bool ok = fl_vec_sort(layers);
    uint64_t at = 0;
    flat->count = 0;
    for (size_t next = 0; ok && next <= layers->count; next++) {
        uint64_t limit = next < layers->count ? layers->items[next].start : UINT64_MAX;
        for (const fl_range *top = highest_open(&open, at); ok && top && at < limit;
             top = highest_open(&open, at)) {
            uint64_t end = fl_min(top->end, limit);
            ok = append(flat, (fl_range){at, end, top->value});
            at = end;
        }
        at = limit;
        ok = ok && (next == layers->count || add_open(&open, layers->items[next]));
    }
    fl_vec_free(&open.stack);
    fl_vec_free(&open.heap);
    return ok;
}
