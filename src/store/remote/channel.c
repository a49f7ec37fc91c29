#include "store/remote/channel.h"

#include "base/clock.h"
#include "io/s3/amazon.h"

enum { TIMEOUTS_BEFORE_PAUSE = 3, PAUSE_SECONDS = 60, MAX_ANSWER_SIZE = 1 << 20 };

static fl_download_status status_of_answer(const fl_source *source, int status,
                                           const fl_buffer *answer, fl_error *cause) {
    if (status / 100 == 2) {
        return FL_DOWNLOAD_OK;
    }
    fl_str code = source->type == FL_SOURCE_S3 && answer ? fl_s3_error_code(fl_buffer_str(answer))
                                                         : FL_NO_STR;
    fl_error_set(cause, "HTTP status %d%s%.*s", status, code.len ? ", " : "", FL_STR_ARG(code));
    if (status == 401 || status == 403 || fl_str_is(code, "AuthorizationHeaderMalformed")) {
        return FL_DOWNLOAD_NO_PERMISSION;
    }
    /* Web servers say "not here" in many ways. From a bucket, the others mean wrong settings. */
    bool is_bucket = source->type == FL_SOURCE_S3 || source->type == FL_SOURCE_GCS;
    bool is_missing =
        is_bucket ? status == 404 : status / 100 == 4 && status != 408 && status != 429;
    return is_missing ? FL_DOWNLOAD_NOT_FOUND : FL_DOWNLOAD_ERROR;
}

static void set_limits(const fl_channel *channel, fl_transfer *transfer) {
    const fl_fetcher_settings *settings = &channel->context->settings;
    transfer->max_size = transfer->write ? settings->max_download_size : MAX_ANSWER_SIZE;
    transfer->connect_seconds = settings->connect_seconds;
    transfer->silence_seconds = settings->silence_seconds;
    transfer->total_seconds = settings->download_seconds;
    transfer->is_cancelled = &channel->context->is_stopping;
    transfer->refuses_reserved_addresses = channel->source->owner == FL_REQUESTS_SOURCE &&
                                           !settings->requests_may_reach_reserved_addresses;
    transfer->allowed_networks = settings->allowed_networks;
    transfer->accepts_invalid_certificates = channel->source->accepts_invalid_certificates;
}

fl_download_status fl_channel_exchange(const fl_channel *channel, fl_transfer *transfer,
                                       fl_error *cause) {
    fl_source_state *state = channel->state;
    if (fl_now_ms() < state->paused_until) {
        fl_error_set(cause, "the source is left alone for %d seconds after %d timeouts in a row",
                     PAUSE_SECONDS, TIMEOUTS_BEFORE_PAUSE);
        return FL_DOWNLOAD_TIMED_OUT;
    }
    set_limits(channel, transfer);
    transfer->connections = channel->connections;
    int status = 0;
    switch (fl_transfer_run(transfer, &status, cause)) {
    case FL_TRANSFER_ANSWERED:
        state->timeouts = 0;
        return status_of_answer(channel->source, status, transfer->answer, cause);
    case FL_TRANSFER_TIMED_OUT:
        if (++state->timeouts >= TIMEOUTS_BEFORE_PAUSE) {
            state->paused_until = fl_now_ms() + PAUSE_SECONDS * UINT64_C(1000);
        }
        return FL_DOWNLOAD_TIMED_OUT;
    case FL_TRANSFER_TOO_LARGE:
        return FL_DOWNLOAD_MALFORMED;
    default:
        return FL_DOWNLOAD_ERROR;
    }
}

void fl_session_free(fl_session *session) {
    fl_buffer_free(&session->header);
    fl_buffer_free(&session->access_key);
    fl_buffer_free(&session->secret_key);
    *session = (fl_session){0};
}
