#include "triage/grouping/describe.h"

#include "symbolicate/remap.h"
#include "symbolicate/resolve.h"
#include "symbolicate/source_context.h"
#include "triage/grouping/attributes.h"
#include "triage/grouping/detail.h"
#include "triage/grouping/sent.h"

/* The store keeps for good what it has under an id. Not so a source's cache, or a file that is
 * found by name. And a page must not show the app's late symbols before they regroup its event. */
static bool is_repeatable(const fl_report *report, const fl_event *event) {
    bool is_settled = !report->dump.is_present;
    for (size_t i = 0; is_settled && i < report->images.count; i++) {
        const fl_image *image = &report->images.items[i];
        is_settled = !image->fetched && fl_uuid_is_set(image->id);
    }
    for (size_t i = 0; is_settled && i < report->frames.count; i++) {
        is_settled = !report->frames.items[i].runtime;
    }
    for (size_t i = 0; is_settled && i < event->lacking_count; i++) {
        is_settled = event->lacking[i].is_system;
    }
    return is_settled;
}

static bool describe_report(fl_provider *provider, fl_report *report, bool is_record,
                            bool may_omit_detail, fl_description *description, fl_error *error) {
    fl_buffer warnings = {0};
    fl_remap(report, provider, &warnings);
    fl_buffer_free(&warnings);
    fl_image_map map;
    bool ok = fl_image_map_init(&map, report, provider) || fl_fail_memory(error);
    if (ok) {
        fl_resolve(&map, (fl_resolve_options){.names = FL_NAMES_SENTRY});
        fl_add_source_context(&map, NULL);
        fl_cause cause = fl_find_cause(report, is_record);
        fl_key key;
        ok = fl_make_key(report, &cause, &key, error);
        if (ok) {
            fl_fill_event(report, &cause, &key, &description->arena, &description->event);
        }
        if (ok && !(may_omit_detail && is_repeatable(report, &description->event))) {
            fl_put_detail(&description->detail, report, &cause, &key, &description->event);
        }
    }
    fl_image_map_free(&map);
    return ok && (!(report->failure || description->detail.failed) || fl_fail_memory(error));
}

bool fl_describe(fl_provider *provider, fl_sent sent, fl_detail_wish wish,
                 fl_description *description, fl_error *error) {
    fl_arena_reset(&description->arena);
    description->event = (fl_event){0};
    description->detail.len = 0;
    description->detail.failed = false;
    fl_sent_report read;
    bool ok = fl_read_sent(sent, &read, error) &&
              describe_report(provider, &read.report, read.input.is_record,
                              wish == FL_DETAIL_UNLESS_REPEATABLE && sent.is_sentry_event,
                              description, error);
    fl_sent_report_free(&read);
    return ok;
}

void fl_description_free(fl_description *description) {
    fl_buffer_free(&description->detail);
    fl_arena_free(&description->arena);
}
