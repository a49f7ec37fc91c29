#include "triage/events/sqlite/reading.h"

#include "base/cursor.h"
#include "triage/events/sqlite/store.h"
#include "triage/events/sqlite/terms.h"

typedef struct {
    fl_arena *arena;
    fl_event *event;
    uint64_t block;
} event_reader;

static bool read_event(void *context, const fl_sql_value *row) {
    enum { FIRST_TEXT = 7 };
    event_reader *reader = context;
    fl_event *event = reader->event;
    reader->block = row[0].number;
    *event = (fl_event){.project = row[1].number,
                        .id = fl_id_in(&row[2]),
                        .received_ms = row[3].number,
                        .occurred_ms = row[4].number,
                        .weight = row[5].number,
                        .group = row[6].number};
    fl_str *texts[] = {&event->failure, &event->title,       &event->culprit, &event->kind,
                       &event->release, &event->environment, &event->os,      &event->os_build,
                       &event->device,  &event->user};
    bool ok = true;
    for (size_t i = 0; i < FL_COUNT(texts); i++) {
        *texts[i] = fl_arena_str(reader->arena, row[FIRST_TEXT + i].text);
        ok = ok && texts[i]->ptr;
    }
    return ok;
}

uint64_t fl_read_stored_event(fl_sql *sql, uint64_t number, fl_arena *arena, fl_event *event) {
    event_reader reader = {.arena = arena, .event = event};
    fl_sql_each(sql,
                FL_SQL("SELECT block, project, id, received_ms, occurred_ms, weight, group_id,"
                       " failure, title, culprit, kind, release, environment, os, os_build, device,"
                       " user FROM events JOIN readings USING (number) WHERE number = $1",
                       fl_sql_number(number)),
                read_event, &reader);
    return reader.block;
}

fl_bytes fl_read_stored_original(fl_sql *sql, uint64_t number, fl_arena *arena) {
    return fl_str_as_bytes(fl_first_text(
        sql, FL_SQL("SELECT original FROM originals WHERE number = $1", fl_sql_number(number)),
        arena));
}

void fl_read_stored_bodies(fl_sql *sql, uint64_t number, fl_arena *arena, fl_event *event) {
    event->original = fl_read_stored_original(sql, number, arena);
    event->detail = fl_str_as_bytes(fl_first_text(
        sql, FL_SQL("SELECT detail FROM readings WHERE number = $1", fl_sql_number(number)),
        arena));
}

void fl_read_tags_and_lacks(const fl_block *block, size_t row, fl_arena *arena, fl_event *event) {
    fl_block_span tag_span = fl_block_span_of(block, FL_COLUMN_TAGS_END, row);
    fl_block_span lack_span = fl_block_span_of(block, FL_COLUMN_LACKING_END, row);
    fl_tag *tags = fl_arena_alloc(arena, tag_span.end - tag_span.start, sizeof *tags);
    fl_lacking_image *lacks = fl_arena_alloc(arena, lack_span.end - lack_span.start, sizeof *lacks);
    if (!fl_require_memory(block->sql, tags && lacks)) {
        return;
    }
    for (size_t at = tag_span.start; at < tag_span.end; at++) {
        uint64_t term = fl_block_at(block, FL_COLUMN_TAGS, at);
        tags[event->tag_count++] =
            fl_tag_named(fl_term_name(block->sql, FL_COLUMN_TAGS, term, arena));
    }
    for (size_t at = lack_span.start; at < lack_span.end; at++) {
        uint64_t term = fl_block_at(block, FL_COLUMN_LACKING, at);
        lacks[event->lacking_count++] =
            fl_lack_named(fl_term_name(block->sql, FL_COLUMN_LACKING, term, arena), &(fl_str){0});
    }
    event->tags = tags;
    event->lacking = lacks;
}

void fl_read_functions(fl_sql *sql, uint64_t stack, fl_arena *arena, fl_event *event) {
    fl_cursor members = fl_cursor_of(fl_stack_members(sql, stack, arena));
    fl_str *functions = fl_arena_alloc(arena, fl_cursor_left(&members), sizeof *functions);
    event->functions = functions;
    while (fl_require_memory(sql, functions) && fl_cursor_left(&members)) {
        functions[event->function_count++] =
            fl_term_name(sql, FL_FUNCTION_TERMS, fl_read_uleb(&members), arena);
    }
}

static void read_whole(fl_sql *sql, uint64_t number, fl_arena *arena, fl_event *event) {
    fl_block block = {.sql = sql};
    uint64_t block_number = fl_read_stored_event(sql, number, arena, event);
    if (block_number && fl_block_load_whole(&block, block_number)) {
        size_t row = fl_block_find_event(&block, number);
        if (fl_require_intact(sql, row != FL_NOT_FOUND)) {
            fl_read_tags_and_lacks(&block, row, arena, event);
            fl_read_functions(sql, fl_block_at(&block, FL_COLUMN_STACK, row), arena, event);
        }
    }
    fl_block_free(&block);
    fl_read_stored_bodies(sql, number, arena, event);
}

static uint64_t number_of(fl_sql *sql, uint64_t project, fl_uuid id) {
    return fl_sql_first_number(sql,
                               FL_SQL("SELECT number FROM events WHERE project = $1 AND id = $2",
                                      fl_sql_number(project), fl_sql_id(&id)));
}

bool fl_events_keep_unknown(fl_event_store *self, fl_event *events, size_t *count,
                            fl_error *error) {
    fl_sql *sql = fl_sql_begin(fl_events_database(self), FL_SQL_READ, error);
    size_t kept = 0;
    for (size_t i = 0; i < *count; i++) {
        if (!number_of(sql, events[i].project, events[i].id)) {
            events[kept++] = events[i];
        }
    }
    *count = kept;
    return fl_sql_end(sql, error);
}

bool fl_events_event(fl_event_store *self, uint64_t project, fl_uuid id, fl_arena *arena,
                     fl_event_list *found, fl_error *error) {
    fl_sql *sql = fl_sql_begin(fl_events_database(self), FL_SQL_READ, error);
    uint64_t number = number_of(sql, project, id);
    *found = (fl_event_list){.items = fl_arena_zeroed(arena, 1, sizeof(fl_event))};
    if (number && fl_require_memory(sql, found->items)) {
        found->count = 1;
        read_whole(sql, number, arena, found->items);
    }
    return fl_sql_end(sql, error);
}

bool fl_read_attachment(const fl_sql_value *row, fl_arena *arena, fl_attachment *attachment) {
    *attachment = (fl_attachment){
        .project = row[0].number,
        .event_id = fl_id_in(&row[1]),
        .position = (uint32_t)row[2].number,
        .received_ms = row[3].number,
        .name = fl_arena_str(arena, row[4].text),
        .content_type = fl_arena_str(arena, row[5].text),
        .size = row[6].number,
        .contents = fl_str_as_bytes(fl_arena_str(arena, row[7].text)),
    };
    return attachment->name.ptr && attachment->content_type.ptr && attachment->contents.ptr;
}

typedef struct {
    fl_arena *arena;
    fl_attachment_list *list;
} attachment_reader;

static bool read_attachment(void *context, const fl_sql_value *row) {
    attachment_reader *reader = context;
    return fl_read_attachment(row, reader->arena, &reader->list->items[reader->list->count++]);
}

bool fl_events_attachments(fl_event_store *self, uint64_t project, fl_uuid event_id,
                           uint32_t position, fl_arena *arena, fl_attachment_list *attachments,
                           fl_error *error) {
    fl_sql *sql = fl_sql_begin(fl_events_database(self), FL_SQL_READ, error);
    uint64_t count = fl_sql_first_number(
        sql, FL_SQL("SELECT count(*) FROM attachments WHERE project = $1 AND event_id = $2",
                    fl_sql_number(project), fl_sql_id(&event_id)));
    *attachments =
        (fl_attachment_list){.items = fl_arena_alloc(arena, count, sizeof(fl_attachment))};
    fl_require_memory(sql, attachments->items);
    fl_sql_each(sql,
                FL_SQL("SELECT project, event_id, position, received_ms, name, content_type, size,"
                       " CASE position WHEN $3 THEN contents END FROM attachments"
                       " WHERE project = $1 AND event_id = $2 ORDER BY position",
                       fl_sql_number(project), fl_sql_id(&event_id), fl_sql_number(position)),
                read_attachment, &(attachment_reader){arena, attachments});
    return fl_sql_end(sql, error);
}
