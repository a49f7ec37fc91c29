#include "reload/swift/types.h"

#include "metadata/swift_context.h"
#include "metadata/swift_types.h"

/* Offsets in a context descriptor, in a list of fields, and in one field. */
enum { OPAQUE_GENERICS = 8, SIGNATURE_COUNT = 12, REQUIREMENT_COUNT = 16, FIELDS = 16 };
enum { SUPERCLASS = 20, ASSOCIATED_TYPES = 20, PROTOCOL_SIZE = 24 };
enum { FIELD_COUNT = 12, FIRST_FIELD = 16 };
enum { FIELD_TYPE = 4, FIELD_NAME = 8, FIELD_SIZE = 12, IS_INDIRECT_CASE = 1 };

/* One thing, as the patch and as the app describe it. */
typedef struct {
    fl_swift_place fresh, live;
} pair;

typedef struct {
    fl_swift_review *review;
    pair descriptor;
    fl_str name; /* mangled */
    fl_error *error;
} comparison;

#define REFUSE(c, format, ...)                                                                     \
    fl_fail((c)->error, "%s changed: " format, fl_swift_readable((c)->review, (c)->name),          \
            __VA_ARGS__)

static pair after(pair both, uint64_t offset) {
    return (pair){fl_swift_after(both.fresh, offset), fl_swift_after(both.live, offset)};
}

static bool lead_alike(const comparison *c, pair pointers) {
    return fl_swift_lead_alike(c->review, pointers.fresh, pointers.live);
}

static bool read_alike(const comparison *c, pair words) {
    return fl_swift_u32(c->review, words.fresh) == fl_swift_u32(c->review, words.live);
}

static const char *target_name(const comparison *c, fl_swift_place pointer) {
    fl_str name = fl_swift_name_at(c->review, fl_swift_follow(c->review, pointer));
    /* An async method is listed by the record that holds its frame's size. */
    name = fl_str_ends(name, "Tu") ? fl_str_drop_last(name, 2) : name;
    return name.len ? fl_swift_readable(c->review, name) : "nothing";
}

static bool refuse_type(const comparison *c, pair type, const char *noun, fl_str name) {
    const char *before = target_name(c, type.live);
    const char *now = target_name(c, type.fresh);
    return before[0] && now[0]
               ? REFUSE(c, "%s %.*s was %s, and is now %s", noun, FL_STR_ARG(name), before, now)
               : REFUSE(c, "%s %.*s has another type", noun, FL_STR_ARG(name));
}

/* As many of `count` entries as the file holds. */
static uint32_t fitting(const comparison *c, fl_swift_place first, uint32_t count, size_t size) {
    return (uint32_t)fl_view_fitting(fl_swift_view(c->review, first.image),
                                     first.address - first.image->slide, count, size);
}

static uint32_t field_count(const comparison *c, fl_swift_place list) {
    return fitting(c, fl_swift_after(list, FIRST_FIELD),
                   fl_swift_u32(c->review, fl_swift_after(list, FIELD_COUNT)), FIELD_SIZE);
}

static fl_str field_name(const comparison *c, fl_swift_place list, uint64_t index) {
    fl_swift_place pointer = fl_swift_after(list, FIRST_FIELD + index * FIELD_SIZE + FIELD_NAME);
    return fl_swift_string(c->review, fl_swift_follow(c->review, pointer));
}

/* The name of a field of `list`, from `index` on, that `other` lacks. */
static fl_str field_missing_from(const comparison *c, fl_swift_place other, fl_swift_place list,
                                 uint32_t index) {
    for (uint32_t i = index; i < field_count(c, list); i++) {
        fl_str name = field_name(c, list, i);
        bool is_there = false;
        for (uint32_t j = index; j < field_count(c, other) && !is_there; j++) {
            is_there = fl_str_eq(name, field_name(c, other, j));
        }
        if (!is_there) {
            return name;
        }
    }
    return FL_NO_STR;
}

static bool refuse_fields(const comparison *c, pair lists, uint32_t index, const char *noun) {
    fl_str name = field_missing_from(c, lists.live, lists.fresh, index);
    if (name.len) {
        return REFUSE(c, "%s %.*s was added", noun, FL_STR_ARG(name));
    }
    name = field_missing_from(c, lists.fresh, lists.live, index);
    const char *change = name.len ? "was removed" : "has moved";
    name = fl_str_or(name, field_name(c, lists.fresh, index));
    return REFUSE(c, "%s %.*s %s", noun, FL_STR_ARG(name), change);
}

static bool check_fields(const comparison *c, const char *noun) {
    pair pointers = after(c->descriptor, FIELDS);
    pair lists = {fl_swift_follow(c->review, pointers.fresh),
                  fl_swift_follow(c->review, pointers.live)};
    if (!lists.fresh.address &&
        (fl_str_starts(c->name, "$sSo") || fl_str_starts(c->name, "$sSC"))) {
        return true; /* imported from C, where it is declared */
    }
    if (!lists.fresh.address || !lists.live.address) {
        return fl_fail(c->error,
                       "%s was built without reflection metadata, so it cannot be checked",
                       fl_swift_readable(c->review, c->name));
    }
    uint32_t fresh_count = field_count(c, lists.fresh);
    uint32_t live_count = field_count(c, lists.live);
    for (uint32_t i = 0; i < fl_max(fresh_count, live_count); i++) {
        fl_str name = field_name(c, lists.fresh, i);
        if (i >= fl_min(fresh_count, live_count) ||
            !fl_str_eq(name, field_name(c, lists.live, i))) {
            return refuse_fields(c, lists, i, noun);
        }
        pair field = after(lists, FIRST_FIELD + (uint64_t)i * FIELD_SIZE);
        pair type = after(field, FIELD_TYPE);
        if (!lead_alike(c, type)) {
            return refuse_type(c, type, noun, name);
        }
        if ((fl_swift_u32(c->review, field.fresh) ^ fl_swift_u32(c->review, field.live)) &
            IS_INDIRECT_CASE) {
            return REFUSE(c, "%s %.*s gained or lost `indirect`", noun, FL_STR_ARG(name));
        }
    }
    return true;
}

/* Entries of one size, each of which ends with a pointer to its function. */
typedef struct {
    fl_swift_place start;
    uint64_t count;
} table;

static fl_swift_place function_in(table entries, uint64_t index, uint64_t entry_size) {
    return fl_swift_after(entries.start, (index + 1) * entry_size - sizeof(int32_t));
}

static bool check_table(const comparison *c, table fresh, table live, uint64_t entry_size,
                        const char *noun) {
    uint64_t same = 0;
    while (same < fl_min(fresh.count, live.count) &&
           fl_swift_lead_alike(c->review, function_in(fresh, same, entry_size),
                               function_in(live, same, entry_size))) {
        same++;
    }
    if (fresh.count > live.count) {
        return REFUSE(c, "%s %s was added", noun,
                      target_name(c, function_in(fresh, same, entry_size)));
    }
    if (fresh.count < live.count) {
        return REFUSE(c, "%s %s was removed", noun,
                      target_name(c, function_in(live, same, entry_size)));
    }
    return same == live.count || REFUSE(c, "%s %s took the place of %s", noun,
                                        target_name(c, function_in(fresh, same, entry_size)),
                                        target_name(c, function_in(live, same, entry_size)));
}

static void find_tables(const comparison *c, fl_swift_place class, table *methods,
                        table *overrides) {
    uint64_t slide = class.image->slide;
    fl_swift_type_parts parts =
        fl_swift_parts_of(fl_swift_view(c->review, class.image), class.address - slide);
    *methods = (table){{class.image, parts.methods + slide}, parts.method_count};
    *overrides = (table){{class.image, parts.overrides + slide}, parts.override_count};
}

static bool check_class(const comparison *c) {
    pair superclass = after(c->descriptor, SUPERCLASS);
    if (!lead_alike(c, superclass)) {
        return refuse_type(c, superclass, "its", FL_STR("superclass"));
    }
    table fresh_methods;
    table fresh_overrides;
    table live_methods;
    table live_overrides;
    find_tables(c, c->descriptor.fresh, &fresh_methods, &fresh_overrides);
    find_tables(c, c->descriptor.live, &live_methods, &live_overrides);
    return check_fields(c, "stored property") &&
           check_table(c, fresh_methods, live_methods, FL_SWIFT_METHOD_SIZE,
                       "overridable member") &&
           check_table(c, fresh_overrides, live_overrides, FL_SWIFT_OVERRIDE_SIZE, "override");
}

static bool check_nominal_type(const comparison *c) {
    enum { IS_GENERIC = 0x80, KIND = 0x1f, CLASS_GENERICS = 52, VALUE_GENERICS = 36 };
    uint32_t flags = fl_swift_u32(c->review, c->descriptor.fresh);
    bool is_class = fl_swift_context_kind(flags) == FL_SWIFT_CLASS;
    pair counts = after(c->descriptor, is_class ? CLASS_GENERICS : VALUE_GENERICS);
    if ((flags ^ fl_swift_u32(c->review, c->descriptor.live)) & (KIND | IS_GENERIC) ||
        (flags & IS_GENERIC && !(read_alike(c, counts) && read_alike(c, after(counts, 4))))) {
        return REFUSE(c, "%s", "its generic parameters or their constraints differ");
    }
    if (is_class) {
        return check_class(c);
    }
    return check_fields(c,
                        fl_swift_context_kind(flags) == FL_SWIFT_ENUM ? "case" : "stored property");
}

/* Requirements have no names here, only kinds. */
static bool check_protocol(const comparison *c) {
    enum { ENTRY_SIZE = 8, KIND_AND_EFFECTS = 0xffff };
    pair counts = after(c->descriptor, REQUIREMENT_COUNT);
    pair signature = after(c->descriptor, SIGNATURE_COUNT);
    pair names = after(c->descriptor, ASSOCIATED_TYPES);
    uint32_t count = fl_swift_u32(c->review, counts.fresh);
    if (!read_alike(c, counts)) {
        return REFUSE(c, "its requirements went from %u to %u",
                      fl_swift_u32(c->review, counts.live), count);
    }
    if (!read_alike(c, signature) ||
        !fl_str_eq(fl_swift_string(c->review, fl_swift_follow(c->review, names.fresh)),
                   fl_swift_string(c->review, fl_swift_follow(c->review, names.live)))) {
        return REFUSE(c, "%s", "its associated types or constraints differ");
    }
    uint64_t constraints = fl_swift_u32(c->review, signature.fresh);
    pair entry = after(c->descriptor, PROTOCOL_SIZE + constraints * FL_SWIFT_REQUIREMENT_SIZE);
    count = fitting(c, entry.fresh, count, ENTRY_SIZE);
    for (uint32_t i = 0; i < count; i++, entry = after(entry, ENTRY_SIZE)) {
        if ((fl_swift_u32(c->review, entry.fresh) ^ fl_swift_u32(c->review, entry.live)) &
            KIND_AND_EFFECTS) {
            return REFUSE(c, "requirement %u is of another kind", i + 1);
        }
    }
    return true;
}

static fl_swift_place underlying_types(const comparison *c, fl_swift_place descriptor) {
    uint64_t slide = descriptor.image->slide;
    uint64_t types = fl_swift_skip_generics(fl_swift_view(c->review, descriptor.image),
                                            descriptor.address - slide + OPAQUE_GENERICS);
    return (fl_swift_place){descriptor.image, types ? types + slide : 0};
}

/* Callers have made room for, and cached, the type behind `some`. */
static bool check_opaque_type(const comparison *c) {
    pair type = {underlying_types(c, c->descriptor.fresh), underlying_types(c, c->descriptor.live)};
    uint32_t count = fl_swift_u32(c->review, c->descriptor.fresh) >> 16;
    if (!read_alike(c, c->descriptor) || !type.fresh.address || !type.live.address) {
        return REFUSE(c, "%s", "its result has other constraints");
    }
    for (uint32_t i = 0; i < count; i++, type = after(type, sizeof(int32_t))) {
        if (!lead_alike(c, type)) {
            return refuse_type(c, type, "its", FL_STR("opaque result"));
        }
    }
    return true;
}

bool fl_swift_check_types(fl_swift_review *review, fl_error *error) {
    static const struct {
        const char *suffix;
        bool (*check)(const comparison *c);
    } kinds[] = {{"Mn", check_nominal_type}, {"Mp", check_protocol}, {"QOMQ", check_opaque_type}};
    for (size_t i = 0; i < review->linked->symbols.count; i++) {
        const fl_app_symbol *fresh = &review->linked->symbols.items[i];
        for (size_t k = 0; k < FL_COUNT(kinds) && fl_str_starts(fresh->name, "$s"); k++) {
            const fl_app_symbol *live = fl_str_ends(fresh->name, kinds[k].suffix)
                                            ? fl_swift_live(review, fresh->name)
                                            : NULL;
            if (live && !kinds[k].check(
                            &(comparison){review,
                                          {fl_swift_place_of(fresh), fl_swift_place_of(live)},
                                          fl_str_drop_last(fresh->name, strlen(kinds[k].suffix)),
                                          error})) {
                return false;
            }
        }
    }
    return true;
}
