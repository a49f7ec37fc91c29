/* A Content-Type on one line, then a minidump's form, with its MessagePack and pieces of JSON. */
#include "server/ingest/form_event.h"
#include "support/checks.h"
#include "support/target.h"

void fuzz(fl_bytes input) {
    fl_str body = fl_bytes_as_str(input);
    fl_str content_type = fl_str_next_part(&body, '\n');
    fl_form form = {0};
    fl_buffer event = {0};
    fl_error error = {{0}};
    if (fuzz_check_outcome(fl_form_read(&form, content_type, body, &error), &error)) {
        fl_put_form_event(&event, &form);
        assert(event.len && !event.failed);
        fuzz_check_json_lines(fl_buffer_str(&event));
    }
    fl_buffer_free(&event);
    fl_vec_free(&form);
}
