#include "triage/grouping/attributes.h"

#include "io/json_values.h"
#include "triage/grouping/sent_values.h"

enum {
    MAX_TEXT = 200,
    MAX_TITLE = 300,
    MAX_TAGS = 64,
    MAX_FUNCTIONS = 256,
    MAX_LACKING = 256,
    MAX_WEIGHT = 1000000
};

typedef struct {
    fl_report *report;
    fl_arena *arena;
    fl_event *event;
} filling;

static void *room_for(const filling *f, size_t count, size_t item_size) {
    void *room = fl_arena_alloc(f->arena, fl_max(count, 1), item_size);
    return fl_report_stored(f->report, room) ? room : NULL;
}

/* How much of the text, in whole words, is surely ASCII without control characters. */
static size_t plain_start(const char *text, size_t size) {
    const uint64_t spaces = UINT64_C(0x2020202020202020);
    const uint64_t high_bits = UINT64_C(0x8080808080808080);
    size_t at = 0;
    for (uint64_t word = 0; at + sizeof word <= size; at += sizeof word) {
        memcpy(&word, text + at, sizeof word);
        if ((word | (word - spaces)) & high_bits) {
            break;
        }
    }
    return at;
}

/* A copy on one line, in sound UTF-8, of at most `limit` bytes. */
static fl_str kept_within(const filling *f, fl_str text, size_t limit) {
    text = fl_str_trim(text);
    limit = fl_min(limit, text.len);
    char *copy = limit ? room_for(f, limit, 1) : NULL;
    if (!copy) {
        return FL_NO_STR;
    }
    memcpy(copy, text.ptr, limit);
    for (size_t at = plain_start(text.ptr, limit); at < limit; at++) {
        if ((signed char)copy[at] >= ' ') {
            continue;
        }
        bool is_control = (uint8_t)copy[at] < ' ';
        size_t length = is_control ? 0 : fl_utf8_sequence_length(fl_str_drop(text, at));
        if (at + length > limit) {
            return (fl_str){copy, at};
        }
        if (length) {
            at += length - 1;
        } else {
            copy[at] = is_control ? ' ' : '?';
        }
    }
    return (fl_str){copy, limit};
}

static fl_str kept(const filling *f, fl_str text) {
    return kept_within(f, text, MAX_TEXT);
}

static fl_str sent_text(const filling *f, const char *path) {
    return fl_scalar_text(f->report, fl_json_path(f->report->sentry_event, path));
}

static fl_str recorded_text(const filling *f, fl_value_group group, const char *key) {
    const fl_surroundings *surroundings = &f->report->surroundings;
    for (size_t i = 0; i < surroundings->values.count; i++) {
        const fl_record_value *value = &surroundings->values.items[i];
        if (value->group == group && fl_str_is(value->key, key)) {
            return value->text;
        }
    }
    return FL_NO_STR;
}

static fl_str if_real(fl_str text) {
    text = fl_str_take(fl_str_trim(text), MAX_TEXT);
    return fl_is_real_name(text) ? text : FL_NO_STR;
}

/* Leaves "1.2" of "1.2 (34)", and returns "34". */
static fl_str split_aside(fl_str *text) {
    fl_str rest = *text;
    *text = if_real(fl_str_next_part(&rest, '('));
    return if_real(fl_str_next_part(&rest, ')'));
}

/* As SDKs spell it, so that a file and an event from the same build share a release. */
static fl_str release_of(const filling *f) {
    const fl_str *fields = f->report->fields;
    fl_str version = fields[FL_FIELD_VERSION];
    fl_str build = FL_NO_STR;
    bool is_event = fl_json_exists(f->report->sentry_event);
    if (is_event ? version.len : fl_str_find_char(version, '@') != FL_NOT_FOUND) {
        return version;
    }
    if (!is_event) {
        build = split_aside(&version);
    } else {
        version = if_real(sent_text(f, "contexts.app.app_version"));
        build = if_real(sent_text(f, "contexts.app.app_build"));
    }
    fl_str process = fields[FL_FIELD_PROCESS];
    fl_str app = fl_str_or(if_real(fields[FL_FIELD_IDENTIFIER]),
                           fl_str_or(recorded_text(f, FL_VALUE_APP, "app_name"),
                                     if_real(fl_str_next_part(&process, '['))));
    return fl_report_printf(f->report, "%.*s%s%.*s%s%.*s", FL_STR_ARG(if_real(app)),
                            app.len && version.len ? "@" : "", FL_STR_ARG(version),
                            build.len ? "+" : "", FL_STR_ARG(build));
}

static void fill_os(const filling *f) {
    fl_str os = f->report->fields[FL_FIELD_OS_VERSION];
    f->event->os_build = kept(f, split_aside(&os));
    const char *name = fl_str_eat(&os, "iPhone OS")  ? "iOS"
                       : fl_str_eat(&os, "Mac OS X") ? "macOS"
                                                     : "";
    f->event->os = kept(f, fl_report_printf(f->report, "%s%.*s", name, FL_STR_ARG(os)));
}

static fl_str user_of(const filling *f) {
    static const char *const keys[] = {"id", "email", "username"};
    fl_json sent = fl_json_get(f->report->sentry_event, "user");
    fl_str user = FL_NO_STR;
    for (size_t i = 0; !user.len && i < FL_COUNT(keys); i++) {
        user = fl_str_or(fl_scalar_text(f->report, fl_json_get(sent, keys[i])),
                         recorded_text(f, FL_VALUE_USER, keys[i]));
    }
    return user;
}

static void add_tag(const filling *f, fl_tag *tags, fl_str key, fl_str value) {
    fl_event *event = f->event;
    uint64_t count = 0;
    if (fl_str_is(event->kind, "guard") && fl_str_is(key, FL_OCCURRENCES_TAG) &&
        fl_str_to_number(value, &count)) {
        event->weight = fl_max(fl_min(count, MAX_WEIGHT), 1);
        return;
    }
    if (event->tag_count == MAX_TAGS) {
        return;
    }
    fl_tag tag = {kept(f, key), kept(f, value)};
    size_t at = 0;
    while (at < event->tag_count && !fl_str_eq(tags[at].key, tag.key)) {
        at++;
    }
    if (tag.key.len && tag.value.len) {
        tags[at] = tag;
        event->tag_count += at == event->tag_count;
    }
}

static void fill_tags(const filling *f) {
    fl_tag *tags = room_for(f, MAX_TAGS, sizeof *tags);
    if (!tags) {
        return;
    }
    f->event->tags = tags;
    /* An object, or a list of pairs. */
    FL_JSON_EACH (entry, fl_json_get(f->report->sentry_event, "tags")) {
        fl_json_iterator pair = fl_json_iterate(entry.value);
        if (entry.key) {
            add_tag(f, tags, fl_json_key(&entry), fl_scalar_text(f->report, entry.value));
        } else if (fl_json_advance(&pair)) {
            fl_str key = fl_json_text(pair.value);
            add_tag(f, tags, key,
                    fl_json_advance(&pair) ? fl_scalar_text(f->report, pair.value) : FL_NO_STR);
        }
    }
    const fl_surroundings *surroundings = &f->report->surroundings;
    for (size_t i = 0; i < surroundings->values.count; i++) {
        if (surroundings->values.items[i].group == FL_VALUE_TAG) {
            add_tag(f, tags, surroundings->values.items[i].key, surroundings->values.items[i].text);
        }
    }
}

static void add_functions(const filling *f, const fl_stack *stack, fl_str *functions,
                          fl_map *seen) {
    size_t *count = &f->event->function_count;
    for (size_t i = 0; i < stack->frame_count && *count < MAX_FUNCTIONS; i++) {
        const fl_frame *frame = &fl_stack_frames(f->report, stack)[i];
        for (uint32_t level = 0; level < frame->place_count && *count < MAX_FUNCTIONS; level++) {
            fl_str name = fl_str_take(frame->places[level].function, MAX_TITLE);
            uint64_t hash = fl_str_hash(name);
            if (fl_is_real_name(name) && !fl_map_get(seen, hash) &&
                fl_report_stored(f->report, fl_map_put(seen, hash, 1))) {
                functions[(*count)++] = kept(f, name);
            }
        }
    }
}

static void fill_functions(const filling *f, const fl_stack *blamed) {
    fl_str *functions = room_for(f, MAX_FUNCTIONS, sizeof *functions);
    fl_map seen = {0};
    f->event->functions = functions;
    if (functions && blamed) {
        add_functions(f, blamed, functions, &seen);
    }
    for (size_t i = 0; functions && i < f->report->stacks.count; i++) {
        if (&f->report->stacks.items[i] != blamed) {
            add_functions(f, &f->report->stacks.items[i], functions, &seen);
        }
    }
    fl_map_free(&seen);
}

/* Unwind tables are often in the binary, which may come after the debug file. */
static bool awaits_tables(const fl_report *report, const fl_frame *frame, const fl_image *image) {
    return frame != fl_vec_last(&report->frames) && frame[1].trust == FL_TRUST_SCAN &&
           image->unwind_status != FL_DEBUG_FOUND && fl_uuid_is_set(image->id) &&
           !fl_image_is_system(image);
}

static void add_lacking(const filling *f, fl_lacking_image *lacking, const fl_frame *frame) {
    const fl_image *image = fl_frame_image(f->report, frame);
    for (size_t i = 0; image && i < f->event->lacking_count; i++) {
        if (fl_uuid_eq(lacking[i].id, image->id)) {
            return;
        }
    }
    if (image &&
        (fl_frame_awaits_symbols(f->report, frame) || awaits_tables(f->report, frame, image))) {
        fl_arch arch = image->arch == FL_ARCH_UNKNOWN ? f->report->arch : image->arch;
        lacking[f->event->lacking_count++] =
            (fl_lacking_image){image->id, kept(f, fl_frame_image_name(f->report, frame)),
                               fl_str_of(fl_arch_traits_of(arch)->name), fl_image_is_system(image)};
    }
}

static void fill_lacking(const filling *f) {
    const fl_report *report = f->report;
    size_t capacity = fl_min(report->images.count, MAX_LACKING);
    fl_lacking_image *lacking = room_for(f, capacity, sizeof *lacking);
    f->event->lacking = lacking;
    for (size_t i = 0; lacking && i < report->frames.count && f->event->lacking_count < capacity;
         i++) {
        add_lacking(f, lacking, &report->frames.items[i]);
    }
}

static void fill_title(const filling *f, const fl_cause *cause, const fl_key *key) {
    fl_event *event = f->event;
    event->culprit = kept(f, key->culprit.frame
                                 ? key->culprit_label
                                 : fl_str_or(sent_text(f, "transaction"), sent_text(f, "logger")));
    fl_str title = fl_str_take(cause->headline, 2 * (size_t)MAX_TITLE);
    if (!cause->is_worded && event->culprit.len) {
        title = fl_report_printf(f->report, "%.*s in %.*s", FL_STR_ARG(title),
                                 FL_STR_ARG(event->culprit));
    }
    event->title = kept_within(f, title, MAX_TITLE);
}

/* A clock that was never set says 1970 or 2001. */
static uint64_t time_of(fl_report *report) {
    const uint64_t start_of_2002_ms = UINT64_C(1009843200000);
    uint64_t ms = fl_time_ms(report, fl_json_get(report->sentry_event, "timestamp"));
    ms = ms ? ms : fl_date_ms(report->fields[FL_FIELD_DATE]);
    return ms < start_of_2002_ms ? 0 : ms;
}

void fl_fill_event(fl_report *report, const fl_cause *cause, const fl_key *key, fl_arena *arena,
                   fl_event *event) {
    const filling f = {report, arena, event};
    *event = (fl_event){.occurred_ms = time_of(report),
                        .weight = 1,
                        .group = key->group,
                        .kind = kept(&f, cause->kind),
                        .release = kept(&f, release_of(&f)),
                        .environment =
                            kept(&f, fl_str_or(sent_text(&f, "environment"),
                                               recorded_text(&f, FL_VALUE_APP, "environment"))),
                        .device = kept(&f, if_real(report->fields[FL_FIELD_HARDWARE_MODEL])),
                        .user = kept(&f, user_of(&f))};
    fill_title(&f, cause, key);
    fill_os(&f);
    fill_tags(&f);
    fill_functions(&f, cause->stack);
    fill_lacking(&f);
}
