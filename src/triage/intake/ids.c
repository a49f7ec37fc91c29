#include "triage/intake/ids.h"

#include "io/digest.h"
#include "io/json_mending.h"
#include "io/json_values.h"

fl_uuid fl_id_in(fl_str text) {
    fl_uuid id;
    return fl_uuid_eat(&text, &id) && !text.len ? id : (fl_uuid){{0}};
}

fl_uuid fl_id_at(fl_json object, const char *key) {
    return fl_id_in(fl_json_text_at(object, key));
}

bool fl_id_of_contents(fl_str contents, fl_uuid *id, fl_error *error) {
    fl_digest digest;
    if (!fl_digest_of(FL_SHA256, contents, &digest, error)) {
        return false;
    }
    fl_decode_hex(fl_str_of(digest.text), id->bytes, sizeof id->bytes);
    return true;
}

bool fl_id_of_text(fl_str text, fl_uuid *id, fl_error *error) {
    fl_buffer dense = {0};
    for (size_t i = 0; i < text.len; i++) {
        if (!fl_is_space(text.ptr[i])) {
            fl_put_char(&dense, text.ptr[i]);
        }
    }
    bool ok =
        dense.failed ? fl_fail_memory(error) : fl_id_of_contents(fl_buffer_str(&dense), id, error);
    fl_buffer_free(&dense);
    return ok;
}

bool fl_id_of_event(fl_str event, fl_uuid *id, fl_error *error) {
    fl_json root = {{0}};
    const char *cause = NULL;
    fl_json_document *document = fl_json_parse(event.ptr, event.len, &root, &cause);
    document = document ? document : fl_json_parse_mended(event, &root, &cause);
    *id = document ? fl_id_at(root, "event_id") : (fl_uuid){{0}};
    fl_json_destroy(document);
    return fl_uuid_is_set(*id) || fl_id_of_text(event, id, error);
}
