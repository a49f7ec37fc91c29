#include "triage/intake/intake.h"

#include "report/read/minidump/container.h"
#include "report/read/minidump/minidump.h"
#include "report/read/unreal/archive.h"
#include "report/report.h"
#include "triage/intake/envelope.h"
#include "triage/intake/sessions.h"
#include "triage/packing.h"

#include <limits.h>

/* An attachment that comes apart from its event must take no other's position, and the same one
 * each time that it comes. */
static uint32_t position_apart(const fl_envelope_item *item) {
    uint64_t hash = fl_str_hash(item->filename) * 31 + fl_str_hash(item->payload);
    return (uint32_t)(FL_MAX_ENVELOPE_ITEMS + hash % (INT32_MAX - FL_MAX_ENVELOPE_ITEMS));
}

static bool add_attachment(fl_intake *intake, const fl_message *message,
                           const fl_envelope_item *item, fl_arena *arena, fl_error *error) {
    fl_buffer packed = {0};
    fl_put_packed(&packed, item->payload);
    fl_attachment attachment = {
        .project = message->project,
        .event_id = message->id,
        .position = intake->has_report ? (uint32_t)intake->attachments.count : position_apart(item),
        .received_ms = message->received_ms,
        .name = fl_str_or(item->filename, FL_STR("attachment")),
        .content_type = fl_str_or(item->content_type, FL_STR("application/octet-stream")),
        .size = item->payload.len,
        .contents = fl_str_as_bytes(fl_arena_str(arena, fl_buffer_str(&packed)))};
    bool ok =
        !packed.failed && attachment.contents.ptr && fl_vec_push(&intake->attachments, attachment);
    fl_buffer_free(&packed);
    return ok || fl_fail_memory(error);
}

/* The dump becomes the report. If it is too damaged to hold the event, that is attached. */
static bool take_minidump(fl_intake *intake, const fl_message *message, fl_str dump,
                          fl_arena *arena, fl_error *error) {
    fl_envelope_item event = {.filename = FL_STR("event.json"),
                              .content_type = FL_STR("application/json"),
                              .payload = intake->report};
    intake->report = dump;
    if (!event.payload.len || fl_str_is(fl_str_trim(event.payload), "{}")) {
        return true;
    }
    if (!fl_put_minidump_with_event(&intake->joined, fl_str_as_bytes(dump), event.payload)) {
        return add_attachment(intake, message, &event, arena, error);
    }
    intake->report = fl_buffer_str(&intake->joined);
    return !intake->joined.failed || fl_fail_memory(error);
}

/* So that the whole log can be downloaded. A damaged archive fails later, as a report. */
static bool attach_unreal_files(fl_intake *intake, const fl_message *message, fl_arena *arena,
                                fl_error *error) {
    fl_unreal_archive archive;
    fl_buffer unpacked = {0};
    bool is_sound = fl_unreal_archive_open(&archive, fl_str_as_bytes(intake->report),
                                           FL_MAX_REPORT_SIZE, &unpacked, NULL);
    bool ok = true;
    for (size_t i = 0; ok && is_sound && i < archive.count; i++) {
        const fl_unreal_file *file = &archive.files[i];
        if (file->kind != FL_UNREAL_MINIDUMP && file->kind != FL_UNREAL_APPLE_REPORT) {
            fl_envelope_item item = {.filename =
                                         fl_arena_str(arena, fl_str_take(file->name, NAME_MAX)),
                                     .payload = file->contents};
            ok = item.filename.ptr ? add_attachment(intake, message, &item, arena, error)
                                   : fl_fail_memory(error);
        }
    }
    fl_buffer_free(&unpacked);
    return ok;
}

bool fl_intake_read(fl_intake *intake, const fl_message *message, fl_str body, fl_arena *arena,
                    fl_error *error) {
    *intake = (fl_intake){0};
    if (message->kind != FL_MESSAGE_ENVELOPE) {
        *intake = (fl_intake){.has_report = true, .report = body};
        return !fl_may_be_unreal_archive(fl_str_as_bytes(body)) ||
               attach_unreal_files(intake, message, arena, error);
    }
    fl_envelope envelope;
    bool ok = fl_envelope_read(&envelope, body, arena, error);
    intake->has_report = envelope.has_event || envelope.has_minidump;
    fl_str dump = FL_NO_STR;
    for (size_t i = 0; ok && i < envelope.items.count; i++) {
        const fl_envelope_item *item = &envelope.items.items[i];
        if (item->type == FL_ITEM_EVENT) {
            intake->report = item->payload;
        } else if (item->type == FL_ITEM_MINIDUMP) {
            dump = item->payload;
        } else if (item->type == FL_ITEM_ATTACHMENT) {
            ok = add_attachment(intake, message, item, arena, error);
        } else {
            ok = fl_intake_add_sessions(intake, message, item, arena, error);
        }
    }
    fl_envelope_free(&envelope);
    return ok && (!dump.len || take_minidump(intake, message, dump, arena, error));
}

void fl_intake_free(fl_intake *intake) {
    fl_buffer_free(&intake->joined);
    fl_vec_free(&intake->attachments);
    fl_vec_free(&intake->sessions);
}
