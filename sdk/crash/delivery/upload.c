#include "crash/delivery/upload.h"

#include "crash/delivery/event.h"
#include "crash/delivery/sender.h"
#include "crash/delivery/transport.h"
#include "crash/state.h"

static bool explain(const fl_sender *sender, fl_send_result result, fl_error *error) {
    if (result == FL_SEND_PAUSED) {
        return fl_fail(error, "%s: the server is limiting its rate", sender->dsn.url);
    }
    if (sender->status) {
        return fl_fail(error, "%s: answered with status %d", sender->dsn.url, sender->status);
    }
    return fl_fail(error, "%s: no answer", sender->dsn.url);
}

static void set_release(fl_session *session, fl_release release) {
    _Static_assert(sizeof release == sizeof session->release, "a session holds any release");
    strncpy(session->release, release.text, sizeof release);
}

/* False if it is no record, or is still being written. */
static bool count_record(fl_session *session, const char *path) {
    fl_stored_record stored = {0};
    bool is_ready = fl_record_file_is_settled(path) && fl_stored_record_open(path, &stored);
    if (is_ready) {
        const fl_record_event *event = &stored.record.event;
        session->error_count++;
        session->crash_ms = fl_max(session->crash_ms, event->is_fatal ? event->time_ms : 0);
        set_release(session, fl_release_of_record(&stored.record));
    }
    fl_stored_record_close(&stored);
    return is_ready;
}

static bool send_records(fl_sender *sender, const char *folder, fl_session *session,
                         fl_send_result *last, fl_error *error) {
    fl_file_names names = {0};
    bool is_sent = fl_list_files(folder, FL_RECORD_SUFFIX, &names, error);
    for (size_t i = 0; i < names.count && *last != FL_SEND_FAILED; i++) {
        fl_record_path path = fl_path_in(folder, names.items[i].text);
        if (count_record(session, path.text)) {
            *last = fl_send_record(sender, path.text);
            is_sent = is_sent && (*last == FL_SEND_ACCEPTED || explain(sender, *last, error));
        }
    }
    fl_vec_free(&names);
    return is_sent;
}

bool fl_upload_run(const char *records_folder, const fl_finished_run *run, const char *dsn,
                   uint32_t timeout_ms, fl_error *error) {
    fl_sender sender = {.transport = faultline_curl_transport, .timeout_ms = timeout_ms};
    if (!fl_dsn_parse(dsn, &sender.dsn, error)) {
        return false;
    }
    if (!fl_curl_transport_load()) {
        return fl_fail(error, "sending needs %s, which could not be loaded", fl_libcurl_name);
    }
    fl_session session = {.id = fl_sdk_new_id(), .last_seen.time_ms = fl_sdk_time_ms()};
    fl_send_result last = FL_SEND_ACCEPTED;
    bool is_sent = send_records(&sender, records_folder, &session, &last, error);
    if (!run || last == FL_SEND_FAILED) {
        return is_sent;
    }
    if (!session.release[0]) {
        set_release(&session,
                    fl_release_of(fl_str_of(run->program), fl_str_of(run->version), FL_NO_STR));
    }
    session.start_ms = run->start_ms;
    session.last_seen.ending = run->has_exited ? FL_SESSION_EXITED : FL_SESSION_ABNORMAL;
    last = fl_send_sessions(&sender, &session, 1);
    return is_sent && (last == FL_SEND_ACCEPTED || explain(&sender, last, error));
}
