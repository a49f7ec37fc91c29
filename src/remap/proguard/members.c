/* Reading one class's methods. Fields, and lines that cannot be read, are passed over. */
#include "remap/proguard/comments.h"
#include "remap/proguard/model.h"

#include <stdatomic.h>

enum { IS_SYNTHESIZED = 1, IS_OUTLINE = 2 };
enum { MAX_RULES_SIZE = 64 << 10 }; /* they are read for each frame */

typedef struct {
    fl_class_members *class_members;
    fl_map marks; /* by method: R8 writes them below only one of its lines */
    bool follows_method;
} reader;

static bool eat_line_number(fl_str *text, uint32_t *line) {
    uint64_t number = 0;
    bool is_there = fl_str_eat_decimal(text, &number);
    *line = is_there ? (uint32_t)fl_min(number, UINT32_MAX) : *line;
    return is_there;
}

/* "first:last" or "first" */
static bool eat_lines(fl_str *text, uint32_t *first, uint32_t *last) {
    if (!eat_line_number(text, first)) {
        return false;
    }
    *last = *first;
    if (fl_str_eat(text, ":") && eat_line_number(text, last)) {
        fl_str_eat(text, ":");
    }
    return true;
}

static bool parse_method(fl_str line, fl_member *member, fl_member_range *range) {
    uint32_t first = 0;
    uint32_t last = 0;
    eat_lines(&line, &first, &last);
    fl_str head = fl_str_next_part(&line, '(');
    member->parameters = fl_str_next_part(&line, ')');
    member->has_original_line =
        fl_str_eat(&line, ":") && eat_lines(&line, &member->original_first, &member->original_last);
    line = fl_str_trim_start(line);
    if (!fl_str_eat(&line, "->")) {
        return false;
    }
    fl_str_next_part(&head, ' ');
    size_t dot = fl_str_find_last_char(head, '.');
    member->class_name = dot == FL_NOT_FOUND ? FL_NO_STR : fl_str_take(head, dot);
    member->method = fl_str_drop(head, dot + 1);
    *range = (fl_member_range){.name_hash = fl_str_hash(fl_str_trim_start(line)),
                               .first = (uint32_t)fl_min(first, last),
                               .last = (uint32_t)fl_max(first, last),
                               .member_count = 1};
    return member->method.len;
}

static bool add_method(reader *r, fl_str line) {
    fl_class_members *all = r->class_members;
    fl_member member = {0};
    fl_member_range range;
    bool may_be_caller = r->follows_method && fl_is_digit(line.ptr[0]);
    r->follows_method = parse_method(line, &member, &range);
    if (!r->follows_method) {
        return true;
    }
    fl_member_range *previous = may_be_caller ? fl_vec_last(&all->ranges) : NULL;
    range.first_member = all->members.count;
    if (!fl_vec_push(&all->members, member)) {
        return false;
    }
    /* Overloads that ProGuard gave one name may share a range too, but have no original lines. */
    if (previous && member.has_original_line && previous->name_hash == range.name_hash &&
        previous->first == range.first && previous->last == range.last) {
        previous->member_count++;
        return true;
    }
    return fl_vec_push(&all->ranges, range);
}

static uint64_t key_of(const fl_member *member) {
    return fl_str_hash(member->class_name) + 3 * fl_str_hash(member->method) +
           5 * fl_str_hash(member->parameters);
}

static bool add_comment(reader *r, fl_str line) {
    fl_comment_kind kind = r->follows_method ? fl_comment_kind_of(line) : FL_COMMENT_OTHER;
    if (kind == FL_COMMENT_OTHER || kind == FL_COMMENT_SOURCE_FILE) {
        return true;
    }
    fl_member *member = fl_vec_last(&r->class_members->members);
    if (kind == FL_COMMENT_OUTLINE_CALLSITE || kind == FL_COMMENT_REWRITE_FRAME) {
        fl_str rules = fl_str_between(fl_str_or(member->rules, line).ptr, line.ptr + line.len);
        member->rules = rules.len <= MAX_RULES_SIZE ? rules : member->rules;
        return true;
    }
    uint64_t key = key_of(member);
    uint64_t mark = kind == FL_COMMENT_OUTLINE ? IS_OUTLINE : IS_SYNTHESIZED;
    return fl_map_put(&r->marks, key, fl_map_get(&r->marks, key) | mark);
}

/* Done once here, so that a frame need not visit other classes. */
static void complete(const reader *r, const fl_mapping *mapping, const fl_mapped_class *mapped) {
    for (size_t i = 0; i < r->class_members->members.count; i++) {
        fl_member *member = &r->class_members->members.items[i];
        uint64_t marks = r->marks.count ? fl_map_get(&r->marks, key_of(member)) : 0;
        const fl_mapped_class *owner =
            member->class_name.len ? fl_class_by_original(mapping, member->class_name) : mapped;
        member->class_name = fl_str_or(member->class_name, mapped->original);
        member->file = owner ? owner->file : FL_NO_STR;
        member->is_synthesized = marks & IS_SYNTHESIZED || (owner && owner->is_synthesized);
        member->is_outline = marks & IS_OUTLINE;
    }
}

static int compare_ranges(const void *left, const void *right) {
    const fl_member_range *a = left;
    const fl_member_range *b = right;
    if (a->name_hash != b->name_hash) {
        return a->name_hash < b->name_hash ? -1 : 1;
    }
    if (a->first != b->first) {
        return a->first < b->first ? -1 : 1;
    }
    return (a->first_member > b->first_member) - (a->first_member < b->first_member);
}

static void order_ranges(fl_member_range *ranges, size_t count) {
    if (count > 1) {
        qsort(ranges, count, sizeof *ranges, compare_ranges);
    }
    for (size_t i = 0; i < count; i++) {
        bool continues = i && ranges[i - 1].name_hash == ranges[i].name_hash;
        ranges[i].reach = (uint32_t)fl_max(ranges[i].last, continues ? ranges[i - 1].reach : 0);
    }
}

static fl_class_members *read_members(const fl_mapping *mapping, const fl_mapped_class *mapped) {
    fl_str body = mapped->body;
    reader r = {.class_members = calloc(1, sizeof *r.class_members)};
    bool ok = r.class_members;
    while (ok && body.len) {
        fl_str line = fl_str_trim(fl_str_next_part(&body, '\n'));
        ok = !line.len || (line.ptr[0] == '#' ? add_comment(&r, line) : add_method(&r, line));
    }
    if (ok) {
        complete(&r, mapping, mapped);
        order_ranges(r.class_members->ranges.items, r.class_members->ranges.count);
    } else {
        fl_class_members_destroy(r.class_members);
    }
    fl_map_free(&r.marks);
    return ok ? r.class_members : NULL;
}

const fl_class_members *fl_members_of(const fl_mapping *mapping, fl_mapped_class *mapped) {
    fl_class_members *known = atomic_load(&mapped->members);
    if (known) {
        return known;
    }
    fl_class_members *read = read_members(mapping, mapped);
    if (atomic_compare_exchange_strong(&mapped->members, &known, read)) {
        return read;
    }
    fl_class_members_destroy(read);
    return known;
}

void fl_class_members_destroy(fl_class_members *members) {
    if (members) {
        fl_vec_free(&members->members);
        fl_vec_free(&members->ranges);
        free(members);
    }
}
