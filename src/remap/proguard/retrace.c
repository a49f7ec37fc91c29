#include "remap/proguard/comments.h"
#include "remap/proguard/mapping.h"
#include "remap/proguard/model.h"

/* One frame is compared with at most this many ranges. Only a frame with no line comes near. */
enum { MAX_COMPARED = 4096 };
enum { LAST_DEX_LINE = 65535, PREFETCHED_PLACES = 32 };

typedef struct {
    const fl_member_range *begin, *end;
} span;

typedef struct {
    const fl_member *members;
    span ranges; /* the whole class's */
    uint64_t name_hash;
    fl_jvm_frame frame;
    span near; /* the ranges that may hold the frame's line */
    fl_retraced *result;
} lookup;

/* The first range that sorts after the method's name and this line. */
static const fl_member_range *first_after(const lookup *l, int64_t line) {
    const fl_member_range *ranges = l->ranges.begin;
    for (size_t count = (size_t)(l->ranges.end - ranges); count;) {
        const fl_member_range *middle = ranges + count / 2;
        bool is_after = middle->name_hash != l->name_hash ? middle->name_hash > l->name_hash
                                                          : middle->first > line;
        ranges = is_after ? ranges : middle + 1;
        count = is_after ? count / 2 : count - count / 2 - 1;
    }
    return ranges;
}

static span around_line(const lookup *l) {
    const fl_member_range *end = first_after(l, l->frame.line);
    const fl_member_range *begin = end;
    while (begin > l->ranges.begin && begin[-1].name_hash == l->name_hash &&
           begin[-1].reach >= l->frame.line && end - begin < MAX_COMPARED) {
        begin--;
    }
    return (span){begin, end};
}

static span with_name(const lookup *l) {
    const fl_member_range *begin = first_after(l, -1);
    return (span){begin,
                  begin + fl_min((size_t)(first_after(l, UINT32_MAX) - begin), MAX_COMPARED)};
}

static const fl_member *outermost(const lookup *l, const fl_member_range *range) {
    return &l->members[range->first_member + range->member_count - 1];
}

static uint32_t original_line(const fl_jvm_frame *frame, const fl_member_range *range,
                              const fl_member *member) {
    if (!member->has_original_line || member->original_last < member->original_first) {
        return frame->line;
    }
    bool is_one_line = member->original_first == member->original_last;
    if (!frame->has_line) {
        bool is_whole_method = !range->last || range->last == LAST_DEX_LINE;
        return is_one_line && is_whole_method ? member->original_first : 0;
    }
    if (is_one_line || !range->last) {
        bool is_inside =
            frame->line >= member->original_first && frame->line <= member->original_last;
        return is_inside ? frame->line : member->original_first;
    }
    return member->original_first + (frame->line - range->first);
}

static fl_jvm_level level_of(const fl_member *member, uint32_t line) {
    return (fl_jvm_level){.class_name = member->class_name,
                          .method = member->method,
                          .file = member->file,
                          .line = line,
                          .is_synthesized = member->is_synthesized};
}

static void add_level(fl_retraced *result, fl_jvm_level level, bool starts_reading) {
    if (result->count < FL_MAX_JVM_LEVELS) {
        level.starts_alternative = starts_reading && result->count;
        result->levels[result->count++] = level;
    }
}

/* Overloads that nothing tells apart are one reading, whose line is known only if they agree. */
static void add_method(fl_retraced *result, fl_jvm_level level) {
    for (size_t i = 0; i < result->count; i++) {
        fl_jvm_level *known = &result->levels[i];
        if (fl_str_eq(known->method, level.method) &&
            fl_str_eq(known->class_name, level.class_name)) {
            known->line = known->line == level.line ? level.line : 0;
            return;
        }
    }
    add_level(result, level, true);
}

static void add_range(const lookup *l, const fl_member_range *range, fl_str thrown) {
    const fl_member *members = &l->members[range->first_member];
    size_t count = fl_min(range->member_count, FL_MAX_JVM_LEVELS);
    size_t removed = 0;
    for (size_t i = 0; thrown.len && i < count; i++) {
        removed += fl_comments_removed_levels(members[i].rules, thrown);
    }
    l->result->extent = FL_RETRACED_FULLY;
    for (size_t i = removed; i < count; i++) {
        fl_jvm_level level = level_of(&members[i], original_line(&l->frame, range, &members[i]));
        if (count == 1) {
            add_method(l->result, level);
        } else {
            add_level(l->result, level, i == removed);
        }
    }
}

static void add_ranges_at_line(const lookup *l, fl_str thrown) {
    span near = l->near;
    for (const fl_member_range *range = near.begin; range < near.end; range++) {
        if (range->last && range->last >= l->frame.line) {
            add_range(l, range, thrown);
        }
    }
}

static void add_methods_without_range(const lookup *l, fl_str thrown) {
    span all = with_name(l);
    for (const fl_member_range *range = all.begin; range < all.end && !range->first; range++) {
        if (!range->last) {
            add_range(l, range, thrown);
        }
    }
}

static void add_methods(const lookup *l, bool by_parameters) {
    span all = with_name(l);
    for (const fl_member_range *range = all.begin; range < all.end; range++) {
        const fl_member *member = outermost(l, range);
        if (!by_parameters || fl_str_eq(member->parameters, l->frame.parameters)) {
            add_method(l->result, level_of(member, l->frame.line));
            l->result->extent = by_parameters ? FL_RETRACED_FULLY : FL_RETRACED_NAME;
        }
    }
}

/* An overload of an outline's name may be an ordinary method. */
static bool is_in_outline(const lookup *l) {
    span some = l->near.begin < l->near.end ? l->near : with_name(l);
    return some.begin < some.end && outermost(l, some.begin)->is_outline;
}

static void return_from_outline(lookup *l, uint32_t outline_line) {
    span near = l->near;
    for (const fl_member_range *range = near.begin; range < near.end; range++) {
        size_t count = range->last >= l->frame.line ? range->member_count : 0;
        for (size_t i = 0; i < fl_min(count, FL_MAX_JVM_LEVELS); i++) {
            if (fl_comments_place_outline(l->members[range->first_member + i].rules, outline_line,
                                          &l->frame.line)) {
                l->near = around_line(l);
                return;
            }
        }
    }
}

static void retrace_method(lookup *l, const fl_retrace_context *context) {
    if (!l->frame.has_line && l->frame.has_parameters) {
        add_methods(l, true);
    }
    if (!l->result->extent) {
        add_ranges_at_line(l, context->thrown);
    }
    if (!l->result->extent) {
        add_methods_without_range(l, context->thrown);
    }
    if (!l->result->extent) {
        add_methods(l, false);
    }
}

static void retrace_class(const fl_mapped_class *mapped, const fl_jvm_frame *frame,
                          fl_retraced *result) {
    result->extent = FL_RETRACED_CLASS;
    result->count = 1;
    result->levels[0] = (fl_jvm_level){.class_name = mapped->original,
                                       .method = frame->method,
                                       .file = mapped->file,
                                       .line = frame->line,
                                       .is_synthesized = mapped->is_synthesized};
}

/* Each step of a search would otherwise wait for memory in turn. */
static span prefetched_ranges(const fl_class_members *all) {
    const fl_member_range *ranges = all->ranges.items;
    size_t count = all->ranges.count;
    for (size_t i = 0; i < count; i += 2 + count / PREFETCHED_PLACES) {
        __builtin_prefetch(&ranges[i]);
    }
    return count ? (span){ranges, ranges + count} : (span){0};
}

bool fl_retrace(const fl_mapping *mapping, const fl_jvm_frame *frame, fl_retrace_context *context,
                fl_retraced *result) {
    result->extent = FL_RETRACED_NOTHING;
    result->count = 0;
    fl_mapped_class *mapped = fl_class_by_obfuscated(mapping, frame->class_name);
    const fl_class_members *all = mapped ? fl_members_of(mapping, mapped) : NULL;
    if (!all) {
        return !mapped;
    }
    lookup l = {.members = all->members.items,
                .ranges = prefetched_ranges(all),
                .name_hash = fl_str_hash(frame->method),
                .frame = *frame,
                .result = result};
    if (all->ranges.count) {
        l.near = around_line(&l);
        if (context->follows_outline) {
            return_from_outline(&l, context->outline_line);
        }
        if (frame->has_line && is_in_outline(&l)) {
            result->extent = FL_RETRACED_FULLY;
            context->follows_outline = true;
            context->outline_line = l.frame.line;
            return true;
        }
        retrace_method(&l, context);
    }
    if (!result->extent) {
        retrace_class(mapped, frame, result);
    }
    *context = (fl_retrace_context){0};
    return true;
}
