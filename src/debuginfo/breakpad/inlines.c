#include "debuginfo/breakpad/inlines.h"

typedef struct {
    fl_breakpad_inlines *inlines;
    size_t next; /* the first range that has not started */
    const fl_range *latest[FL_BREAKPAD_MAX_DEPTH];
    size_t depth_count; /* how much of `latest` is set */
} nesting;

static void start_ranges(nesting *n, uint64_t at) {
    const fl_ranges *ranges = &n->inlines->ranges;
    for (; n->next < ranges->count && ranges->items[n->next].start <= at; n->next++) {
        const fl_range *range = &ranges->items[n->next];
        size_t depth = n->inlines->sites.items[range->value].depth;
        while (n->depth_count <= depth) {
            n->latest[n->depth_count++] = NULL;
        }
        n->latest[depth] = range->end > at ? range : n->latest[depth];
    }
}

/* Takes `span` from the function down to the innermost call at its start, and shortens it to where
 * that holds. */
static bool descend(nesting *n, fl_unit_info *info, fl_range *span) {
    uint32_t function = (uint32_t)span->value;
    for (size_t depth = 0; depth < n->depth_count; depth++) {
        const fl_range *range = n->latest[depth];
        if (!range || range->end <= span->start) {
            break;
        }
        fl_breakpad_site *site = &n->inlines->sites.items[range->value];
        if (site->call.parent != span->value) {
            site->call.parent = (uint32_t)span->value;
            site->call.function = function;
            site->scope = (uint32_t)info->scopes.count;
            if (!fl_vec_push(&info->scopes, site->call)) {
                return false;
            }
        }
        span->end = fl_min(span->end, range->end);
        span->value = site->scope;
    }
    return true;
}

bool fl_breakpad_add_scopes(fl_unit_info *info, fl_range function, fl_breakpad_inlines *inlines) {
    uint32_t scope = (uint32_t)info->scopes.count;
    fl_scope outermost = {.name = (uint32_t)function.value, FL_NO_SCOPE, scope, 0, 0};
    bool ok = fl_vec_push(&info->scopes, outermost) && fl_vec_sort(&inlines->ranges);
    nesting n; /* not zeroed: most functions use little of it */
    n.inlines = inlines;
    n.next = n.depth_count = 0;
    for (uint64_t at = function.start; ok && at < function.end;) {
        start_ranges(&n, at);
        fl_range span = {at, function.end, scope};
        if (n.next < inlines->ranges.count) {
            span.end = fl_min(span.end, inlines->ranges.items[n.next].start);
        }
        ok = descend(&n, info, &span) && fl_vec_push(&info->spans, span);
        at = span.end;
    }
    inlines->sites.count = inlines->ranges.count = 0;
    return ok;
}
