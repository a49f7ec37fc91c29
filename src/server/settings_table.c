#include "server/settings_table.h"

#include "server/settings.h"

#define SETTING(key, type, field, value)                                                           \
    .name = (key), .kind = FL_SETTING_##type, .offset = offsetof(fl_settings, field),              \
    .initial = (value)
#define PLAIN(type, field, value) SETTING(#field, type, field, value)
#define EXPIRY(field, value)                                                                       \
    SETTING("caches." #field, DURATION, field, value), .may_be_zero = true, .may_be_null = true

const fl_setting fl_setting_table[] = {
    {PLAIN(TEXT, listen, "127.0.0.1:3021"), .alias = "bind"},
    {PLAIN(TEXT, data, NULL)},
    /* FAULTLINE_STORE is the user's store, which goes with the user's data folder alone. */
    {PLAIN(TEXT, store, NULL), .has_no_variable = true},
    {PLAIN(TEXT, cache_dir, NULL)},
    {PLAIN(TEXT, public_url, NULL)},
    /* Other users can read a command line. */
    {PLAIN(TEXT, token, NULL), .has_no_flag = true},
    {PLAIN(TEXT, symbolicator_routes, "auto"), .choices = "auto open token"},
    {PLAIN(TEXT, log_level, "info"), .alias = "logging.level",
     .choices = "off error warn info debug trace"},
    {PLAIN(TEXT, log_format, "auto"), .alias = "logging.format",
     .choices = "auto json text pretty simplified"},

    {PLAIN(COUNT, threads, NULL)},
    {PLAIN(COUNT, max_connections, "1024")},
    {PLAIN(SIZE, max_body_memory, "1GiB")},
    {PLAIN(DURATION, client_timeout, "60s")},
    {PLAIN(DURATION, shutdown_timeout, "5s"), .may_be_zero = true},
    {PLAIN(SIZE, symbolicate_body_max_bytes, "55MiB")},
    {PLAIN(SIZE, crash_file_body_max_bytes, "250MiB")},
    {PLAIN(SIZE, envelope_max_bytes, "50MiB")},
    {PLAIN(COUNT, max_envelopes_per_minute, "1000000"), .may_be_null = true},
    {PLAIN(SIZE, upload_max_bytes, "16GiB")},
    {PLAIN(COUNT, max_concurrent_requests, "200"), .may_be_null = true},
    {PLAIN(COUNT, max_concurrent_uploads, "64")},
    {PLAIN(DURATION, request_timeout, "15m")},
    {PLAIN(DURATION, result_retention, "90s")},
    {PLAIN(COUNT, max_conversions, "4")},
    {PLAIN(DURATION, conversion_timeout, "30m")},

    {PLAIN(SWITCH, symstore_proxy, "true")},
    {PLAIN(SWITCH, connect_to_reserved_ips, "false")},
    {PLAIN(TEXT, allowed_networks, NULL)},
    {PLAIN(SWITCH, allow_filesystem_sources, "false")},
    {PLAIN(DURATION, connect_timeout, "5s")},
    {PLAIN(DURATION, head_timeout, "30s")},
    {PLAIN(DURATION, max_download_timeout, "5m")},
    {PLAIN(SIZE, max_download_size, "15GiB")},
    {EXPIRY(downloaded.max_unused_for, "1d")},
    {EXPIRY(downloaded.retry_misses_after, "1h")},
    {EXPIRY(downloaded.retry_misses_after_public, "1d")},
    {EXPIRY(downloaded.retry_malformed_after, "1d")},
    {EXPIRY(derived.max_unused_for, "7d")},
    {EXPIRY(derived.retry_malformed_after, "1d")},
    {PLAIN(SIZE, cache_max_size, "10GiB"), .may_be_null = true},
    {PLAIN(DURATION, cache_cleanup_interval, "15m")},

    {PLAIN(DURATION, inbox_max_age, "90d"), .may_be_null = true},
    {PLAIN(SIZE, inbox_max_size, "10GiB"), .may_be_null = true},
    {PLAIN(DURATION, inbox_trim_interval, "1m")},
    {PLAIN(COUNT, inbox_workers, "2"), .may_be_zero = true},
    {PLAIN(SIZE, queue_max_size, "1GiB")},

    {PLAIN(TEXT, role, "all")},
    {PLAIN(TEXT, ingest_url, NULL)},
    {PLAIN(TEXT, postgres.url, NULL), .has_no_flag = true},

    {PLAIN(TEXT, kafka.brokers, NULL)},
    {PLAIN(TEXT, kafka.topic, "faultline-events")},
    {PLAIN(TEXT, kafka.group, "faultline-workers")},
    {PLAIN(COUNT, kafka.partitions, "64")},
    {PLAIN(TEXT, kafka.options, NULL), .has_no_flag = true},

    {PLAIN(TEXT, clickhouse.url, NULL)},
    {PLAIN(TEXT, clickhouse.database, "faultline")},
    {PLAIN(TEXT, clickhouse.user, NULL)},
    {PLAIN(TEXT, clickhouse.password, NULL), .has_no_flag = true},
    {PLAIN(TEXT, clickhouse.cluster, NULL)},

    {PLAIN(TEXT, s3.bucket, NULL)},
    {PLAIN(TEXT, s3.endpoint, NULL)},
    {PLAIN(TEXT, s3.region, "us-east-1")},
    {PLAIN(TEXT, s3.prefix, NULL)},
    {PLAIN(TEXT, s3.access_key, NULL)},
    {PLAIN(TEXT, s3.secret_key, NULL), .has_no_flag = true},
    {0}};
