#include "triage/grouping/page.h"

#include "triage/grouping/describe.h"
#include "triage/packing.h"

bool fl_put_event_page(fl_buffer *out, fl_provider *store, const fl_event *event, fl_error *error) {
    if (event->detail.len) {
        return fl_put_unpacked(out, event->detail, error);
    }
    fl_buffer original = {0};
    fl_description description = {0};
    bool ok =
        fl_put_unpacked(&original, event->original, error) &&
        fl_describe(store, (fl_sent){.contents = fl_buffer_str(&original), .is_sentry_event = true},
                    FL_DETAIL_ALWAYS, &description, error);
    if (ok) {
        fl_put_str(out, fl_buffer_str(&description.detail));
    }
    fl_description_free(&description);
    fl_buffer_free(&original);
    return ok;
}
