#include "report/read/minidump/container.h"
#include "report/read/minidump/minidump.h"
#include "report/read/unreal/archive.h"
#include "server/dashboard/lookup.h"
#include "server/dashboard/views.h"
#include "server/symbolicator/state.h"
#include "store/search.h"
#include "store/store_reader.h"
#include "triage/grouping/apple_report.h"
#include "triage/packing.h"

/* A browser is never told the type that a sender claimed. */
static const char OPAQUE_TYPE[] = "application/octet-stream";

static fl_buffer *emptied(fl_buffer *buffer) {
    buffer->len = 0;
    return buffer;
}

static fl_str name_of(fl_view *view, const fl_event *event, const char *ending) {
    return fl_arena_printf(view->arena, "%s.%s", fl_uuid_format(event->id, FL_UUID_PLAIN).text,
                           ending);
}

bool fl_view_original(fl_view *view) {
    fl_event event;
    if (!fl_view_find_event(view, &event) ||
        !fl_put_unpacked(emptied(view->out), event.original, view->error)) {
        return false;
    }
    bool is_json = fl_str_starts(fl_buffer_str(view->out), "{");
    bool is_dump = fl_is_minidump(fl_str_as_bytes(fl_buffer_str(view->out)));
    bool is_unreal = fl_may_be_unreal_archive(fl_str_as_bytes(fl_buffer_str(view->out)));
    const char *ending = is_json ? "json" : is_dump ? "dmp" : is_unreal ? "ue4crash" : "txt";
    fl_view_make_download(view, OPAQUE_TYPE, name_of(view, &event, ending));
    return true;
}

/* With the store's symbols, and those that the sources have given already. In a cluster they
 * gave them to another node. */
static bool put_apple_report(fl_view *view, fl_sent sent) {
    enum { CLUSTER_FETCH_SECONDS = 5 };
    fl_symbolication *shared = view->server->symbolication;
    fl_open_files_catch_up(&shared->files);
    fl_store_reader store = fl_store_reader_of(view->server->settings.store, &shared->files);
    fl_search search = fl_search_of((fl_search_plan){.local = &store.provider,
                                                     .files = &shared->files,
                                                     .fetcher = shared->fetcher,
                                                     .sources = &shared->sources});
    bool ok = fl_put_apple_report(emptied(view->out), &search.provider, sent, view->error);
    if (ok && search.provider.awaits_fetch && view->server->sharing &&
        fl_search_fetch(&search, CLUSTER_FETCH_SECONDS)) {
        ok = fl_put_apple_report(emptied(view->out), &search.provider, sent, view->error);
    }
    fl_search_free(&search);
    fl_store_reader_free(&store);
    return ok;
}

bool fl_view_apple_report(fl_view *view) {
    fl_event event;
    if (!fl_view_find_event(view, &event)) {
        return false;
    }
    if (!event.group) {
        fl_error_set(view->error, "the event could not be processed: %.*s",
                     FL_STR_ARG(event.failure));
        return fl_view_refuse(view, 422);
    }
    fl_marker marker;
    if (!fl_view_mark_event(view, &event, "download", &marker)) {
        return fl_view_refuse(view, 422);
    }
    fl_buffer original = {0};
    bool ok = fl_put_unpacked(&original, event.original, view->error);
    fl_str contents = fl_buffer_str(&original);
    /* An event that is no more than a message is in none of the formats of a report. */
    ok = ok && (put_apple_report(view, (fl_sent){.contents = contents}) ||
                put_apple_report(view, (fl_sent){.contents = contents, .is_sentry_event = true}));
    fl_marker_clear(&marker);
    fl_buffer_free(&original);
    if (ok) {
        fl_view_make_download(view, "text/plain; charset=utf-8", name_of(view, &event, "crash"));
    }
    return ok;
}

bool fl_view_attachment(fl_view *view) {
    fl_event event;
    fl_attachment_list found = {0};
    uint64_t position = 0;
    if (!fl_view_find_event(view, &event)) {
        return false;
    }
    if (fl_str_to_number(fl_http_segment(view->request, "position"), &position) &&
        !view->events->attachments(view->events, view->filter.project, event.id,
                                   (uint32_t)fl_min(position, UINT32_MAX), view->arena, &found,
                                   view->error)) {
        return false;
    }
    for (size_t i = 0; i < found.count; i++) {
        const fl_attachment *attachment = &found.items[i];
        if (attachment->position == position) {
            fl_view_make_download(view, OPAQUE_TYPE,
                                  fl_str_or(attachment->name, FL_STR("attachment")));
            return fl_put_unpacked(emptied(view->out), attachment->contents, view->error);
        }
    }
    return fl_view_lacks(view, "attachment");
}
