#include "server/remote.h"

#include "server/metrics.h"
#include "server/shared/derived.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

fl_conversion_end fl_convert_in_child(void *children, const fl_conversion *conversion,
                                      fl_error *error) {
    const char step[] = {(char)('0' + conversion->step), '\0'};
    char max_size[24];
    snprintf(max_size, sizeof max_size, "%" PRIu64, conversion->max_size);
    fl_uuid_text id = fl_uuid_format(conversion->id, FL_UUID_PLAIN);
    const char *arguments[] = {FL_CONVERT_COMMAND,    step,    conversion->input,
                               conversion->output,    id.text, max_size,
                               conversion->companion, NULL};
    fl_child_result child;
    bool ok = fl_child_run(children, arguments, &child, error);
    /* A file that crashes or stalls the child would do so again. */
    bool is_malformed = child.end == FL_CHILD_EXITED ? child.status == FL_CONVERSION_MALFORMED
                                                     : child.end != FL_CHILD_NOT_RUN;
    fl_child_result_free(&child);
    if (ok) {
        return FL_CONVERTED;
    }
    return is_malformed ? FL_CONVERSION_MALFORMED : FL_CONVERSION_FAILED;
}

static unsigned seconds(uint64_t milliseconds) {
    return (unsigned)fl_min(milliseconds / 1000 + (milliseconds % 1000 != 0), UINT_MAX);
}

/* libcurl counts milliseconds in an int. */
unsigned fl_transfer_seconds(uint64_t milliseconds) {
    return seconds(fl_min(milliseconds, INT_MAX - 1000));
}

fl_fetcher *fl_server_fetcher_create(fl_server *server) {
    const fl_settings *s = &server->settings;
    fl_cache_expiry expiry = {.unused_downloads = seconds(s->downloaded.max_unused_for),
                              .unused_indexes = seconds(s->derived.max_unused_for),
                              .misses = seconds(s->downloaded.retry_misses_after),
                              .public_misses = seconds(s->downloaded.retry_misses_after_public),
                              .malformed = seconds(fl_min(s->downloaded.retry_malformed_after,
                                                          s->derived.retry_malformed_after))};
    return fl_fetcher_create(
        &(fl_fetcher_settings){.cache = {s->cache_dir, expiry, s->cache_max_size},
                               .cleaning_seconds = seconds(s->cache_cleanup_interval),
                               .convert = fl_convert_in_child,
                               .convert_context = server->children,
                               .share = server->sharing ? fl_share_derived : NULL,
                               .share_context = server->sharing,
                               .connect_seconds = fl_transfer_seconds(s->connect_timeout),
                               .silence_seconds = fl_transfer_seconds(s->head_timeout),
                               .download_seconds = fl_transfer_seconds(s->max_download_timeout),
                               .max_download_size = s->max_download_size,
                               .requests_may_reach_reserved_addresses = s->connect_to_reserved_ips,
                               .requests_may_read_files = s->allow_filesystem_sources,
                               .allowed_networks = s->allowed_networks});
}

void fl_put_fetcher_metrics(fl_fetcher *fetcher, fl_buffer *out) {
    fl_fetcher_counts c = fl_fetcher_count(fetcher);
    fl_put_counter(out, "source_downloads_total", "Files downloaded from sources.", c.downloads);
    fl_put_counter(out, "source_downloaded_bytes_total", "Bytes received from sources.",
                   c.downloaded_bytes);
    fl_put_counter(out, "source_misses_total", "Files that a source did not have.", c.misses);
    fl_put_counter(out, "source_failures_total", "Files that were refused, broken or too slow.",
                   c.failures);
    fl_put_counter(out, "source_conversions_total", "Downloads that were indexed.", c.conversions);
    fl_put_gauge(out, "source_searches", "Searches of a source that run or wait.",
                 c.fetches_under_way);
    fl_put_counter(out, "cache_hits_total", "Answers that needed no source.", c.cache_hits);
    fl_put_counter(out, "cache_evictions_total", "Files removed from the cache.", c.evictions);
    fl_put_gauge(out, "cache_bytes", "The size of the cache.", c.cache_bytes);
}
