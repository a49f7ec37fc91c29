#include "server/symbolicator/stored_file.h"

#include "base/file.h"
#include "io/http_client.h"
#include "io/json_values.h"
#include "io/text.h"
#include "server/remote.h"
#include "server/symbolicator/state.h"

#include <errno.h>
#include <stdio.h>

enum { MAX_TEXT_SIZE = 8192 };

bool fl_stored_file_read(fl_stored_file *file, fl_json json, fl_error *error) {
    fl_str type = fl_json_text_at(json, "type");
    fl_str url = fl_json_text_at(json, "storage_url");
    fl_str token = fl_json_text_at(json, "storage_token");
    if (!fl_str_is(type, "minidump") && !fl_str_is(type, "applecrashreport")) {
        return fl_fail(error, "symbolicate.type: expected minidump or applecrashreport");
    }
    if (!fl_is_http_url(url) || url.len > MAX_TEXT_SIZE) {
        return fl_fail(error, "symbolicate.storage_url: expected an http or https URL");
    }
    if (token.len && !fl_is_one_line(token, MAX_TEXT_SIZE)) {
        return fl_fail(error, "symbolicate.storage_token: expected one line of text");
    }
    fl_put_str(&file->url, url);
    if (token.len) {
        fl_printf(&file->authorization, "Authorization: Bearer %.*s", FL_STR_ARG(token));
    }
    return !(file->url.failed || file->authorization.failed) || fl_fail_memory(error);
}

typedef struct {
    int descriptor;
    fl_jobs *jobs;
} sink;

static bool save(void *context, fl_str data, fl_error *error) {
    const sink *to = context;
    if (fl_jobs_are_refused(to->jobs)) {
        return fl_fail(error, "the server is stopping");
    }
    return fl_write_all(to->descriptor, data) || fl_fail(error, "%s", strerror(errno));
}

static bool download(fl_stored_file *file, const fl_server *server, int descriptor,
                     fl_error *error) {
    const fl_settings *settings = &server->settings;
    const char *header = fl_buffer_cstring(&file->authorization);
    fl_buffer refusal = {0};
    fl_transfer transfer = {.url = fl_buffer_cstring(&file->url),
                            .headers = &header,
                            .header_count = file->authorization.len > 0,
                            .write = save,
                            .answer = &refusal,
                            .context = &(sink){descriptor, server->symbolication->jobs},
                            .max_size = settings->crash_file_body_max_bytes,
                            .connect_seconds = fl_transfer_seconds(settings->connect_timeout),
                            .silence_seconds = fl_transfer_seconds(settings->head_timeout),
                            .total_seconds = fl_transfer_seconds(settings->max_download_timeout),
                            .refuses_reserved_addresses = !settings->connect_to_reserved_ips,
                            .allowed_networks = settings->allowed_networks};
    int status = 0;
    bool is_answered = fl_transfer_run(&transfer, &status, error) == FL_TRANSFER_ANSWERED;
    fl_buffer_free(&refusal);
    return is_answered && (status / 100 == 2 || fl_fail(error, "the answer has status %d", status));
}

/* Through a file with no name, so that many at once do not fill the memory. */
bool fl_stored_file_fetch(fl_stored_file *file, const fl_server *server, fl_error *error) {
    FILE *spool = tmpfile();
    if (!spool) {
        return fl_fail(error, "no temporary file could be made: %s", strerror(errno));
    }
    bool ok = download(file, server, fileno(spool), error) &&
              fl_file_map_descriptor(fileno(spool), "the download", &file->contents, error);
    fclose(spool);
    return ok || fl_fail_in(error, "storage_url");
}

void fl_stored_file_free(fl_stored_file *file) {
    fl_buffer_free(&file->url);
    fl_buffer_free(&file->authorization);
    fl_file_unmap(&file->contents);
}
