#include "random_history.h"

enum { GROUP_COUNT = 9, USER_COUNT = 60, SESSION_COUNT = 700, MOST_PARTS = 3 };

static const char *const words[] = {"",        "Beta",    "it's \\ 100%", "a_b\tc\n",
                                    "Épsilon", "\xff\"?", "{x:String}"};

static fl_str word_number(size_t number) {
    return fl_str_of(words[number % FL_COUNT(words)]);
}

static fl_str any_word(void) {
    return word_number(random_bits());
}

static fl_str any_user(fl_arena *arena) {
    return random_below(4) ? fl_arena_printf(arena, "u%d", (int)random_below(USER_COUNT))
                           : FL_NO_STR;
}

/* The smallest and the greatest that there can be. */
static fl_group group_number(uint64_t number) {
    return number % 2 ? (fl_group)INT64_MAX - number / 2 : 1 + number / 2;
}

/* With NULs within and at the end, and bytes that would be negative. */
static fl_uuid id_number(size_t number) {
    return (fl_uuid){{(uint8_t)(number * 73), 0, (uint8_t)(number >> 8), [15] = number % 2}};
}

uint64_t any_hour(void) {
    return START_MS + random_below(SPAN_MS / HOUR_MS) * HOUR_MS;
}

fl_uuid any_image_id(void) {
    return id_number(1 + random_below(MOST_PARTS));
}

static fl_tag any_tag(size_t key) {
    static const char *const keys[MOST_PARTS] = {"plan", "z'one\n", "Ünit"};
    return (fl_tag){fl_str_of(keys[key]), any_word()};
}

static void add_parts(fl_event *event, fl_arena *arena) {
    fl_tag *tags = fl_arena_alloc(arena, MOST_PARTS, sizeof *tags);
    fl_str *functions = fl_arena_alloc(arena, MOST_PARTS, sizeof *functions);
    fl_lacking_image *images = fl_arena_alloc(arena, MOST_PARTS, sizeof *images);
    for (size_t i = 0; i < MOST_PARTS; i++) {
        tags[i] = any_tag(i);
        functions[i] =
            i == 1 ? any_word() : fl_arena_printf(arena, "-[Cart f%d]", (int)random_below(30));
        images[i] =
            (fl_lacking_image){id_number(1 + i), word_number(1 + i), FL_STR("arm64"), i == 1};
    }
    event->tags = tags;
    event->tag_count = random_below(MOST_PARTS + 1);
    event->functions = functions;
    event->function_count = random_below(MOST_PARTS + 1);
    event->lacking = images;
    event->lacking_count = random_below(MOST_PARTS + 1);
}

fl_event event_number(size_t number, fl_arena *arena) {
    /* Five at a time arrive together. */
    uint64_t received_ms = START_MS + number / 5 * 5 * (SPAN_MS / EVENT_COUNT);
    fl_event event = {
        .project = number % 4 ? 1 : 2,
        .id = id_number(number),
        .received_ms = received_ms,
        .release = word_number(number),
        .original = fl_str_as_bytes(fl_arena_printf(arena, "sent %zu", number)),
    };
    event.occurred_ms = received_ms - random_below(SPAN_MS / 4);
    event.occurred_ms -= random_below(2) * (event.occurred_ms % HOUR_MS);
    event.weight = random_below(2) ? 1 : 1 + random_below((uint64_t)1 << 24);
    event.group = random_below(15) ? group_number(random_below(GROUP_COUNT)) : 0;
    event.user = any_user(arena);
    event.detail = fl_str_as_bytes(any_word());
    fl_str *texts[] = {&event.failure,     &event.title, &event.culprit,  &event.kind,
                       &event.environment, &event.os,    &event.os_build, &event.device};
    for (size_t i = 0; i < FL_COUNT(texts); i++) {
        *texts[i] = any_word();
    }
    add_parts(&event, arena);
    return event;
}

static fl_attachment any_attachment(const fl_event *event, uint32_t position) {
    fl_attachment attachment = {event->project, event->id, position,
                                .received_ms = event->received_ms};
    attachment.name = any_word();
    attachment.content_type = any_word();
    attachment.size = random_below(1000);
    attachment.contents = fl_str_as_bytes(FL_STR("\0packed\0"));
    return attachment;
}

/* The updates of one session disagree in all but its release. */
static fl_app_session any_session(fl_arena *arena) {
    size_t number = random_below(SESSION_COUNT);
    fl_app_session session = {number % 4 ? 1 : 2, id_number(number), any_hour(),
                              .release = word_number(number)};
    session.weight = 1 + random_below(3);
    session.environment = any_word();
    session.user = any_user(arena);
    session.outcome = (fl_session_outcome)random_below(FL_SESSION_CRASHED + 1);
    return session;
}

fl_event_batch any_batch(size_t first, size_t count, fl_arena *arena) {
    fl_event *events = fl_arena_alloc(arena, count, sizeof *events);
    fl_attachment *attachments = fl_arena_alloc(arena, count * MOST_PARTS, sizeof *attachments);
    fl_app_session *sessions = fl_arena_alloc(arena, count, sizeof *sessions);
    size_t attached = 0;
    for (size_t i = 0; i < count; i++) {
        events[i] = event_number(first + i, arena);
        sessions[i] = any_session(arena);
        for (uint32_t position = (uint32_t)random_below(MOST_PARTS); position-- > 0;) {
            attachments[attached++] = any_attachment(&events[i], position);
        }
    }
    return (fl_event_batch){events, count, attachments, attached, sessions, .session_count = count};
}

static void choose_groups(fl_event_filter *filter, fl_arena *arena) {
    static const size_t sets[MOST_FILTERED_GROUPS] = {0, 0, 2, 0};
    fl_group *groups = fl_arena_alloc(arena, MOST_FILTERED_GROUPS, sizeof *groups);
    uint64_t first = random_below(GROUP_COUNT);
    for (size_t i = 0; i < MOST_FILTERED_GROUPS; i++) {
        groups[i] = group_number(first + i);
    }
    filter->groups = groups;
    filter->group_count = random_below(MOST_FILTERED_GROUPS + 1);
    filter->group_sets = random_below(2) ? sets : NULL;
}

fl_event_filter any_filter(fl_arena *arena) {
    static const char *const searches[] = {"bETA", "cart F1", "u7",   "U7",      "%",
                                           "_",    "'S \\",   "Épsi", "épsilon", "\xff"};
    fl_event_filter filter = {.project = random_below(5) ? 1 : 2};
    filter.since_ms = random_below(2) ? 0 : any_hour() - SPAN_MS / 3;
    filter.until_ms = random_below(2) ? 0 : any_hour() + SPAN_MS / 3;
    fl_str *texts[] = {&filter.release, &filter.environment, &filter.os, &filter.device,
                       &filter.kind};
    for (size_t i = 0; i < FL_COUNT(texts); i++) {
        *texts[i] = random_below(7) ? FL_NO_STR : any_word();
    }
    fl_tag *tags = fl_arena_alloc(arena, 2, sizeof *tags);
    tags[0] = any_tag(1);
    tags[1] = any_tag(0);
    filter.tags = tags;
    filter.tag_count = random_below(4) ? 0 : 1 + random_below(2);
    filter.search = fl_str_of(random_below(2) ? "" : searches[random_below(FL_COUNT(searches))]);
    choose_groups(&filter, arena);
    return filter;
}
