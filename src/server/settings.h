/* The server's settings: defaults, then the file, then FAULTLINE_* variables, then flags. */
#pragma once

#include "base/arena.h"
#include "io/json.h"
#include "store/source_option.h"

#define FL_NEVER UINT64_MAX /* a duration or count that the file gives as null */

/* All durations are in milliseconds. */
typedef struct {
    uint64_t max_unused_for, retry_misses_after, retry_misses_after_public, retry_malformed_after;
} fl_expiry_settings;

/* What a node of a cluster does. A single server does all. */
enum { FL_NODE_INGEST = 1, FL_NODE_WORKER = 2, FL_NODE_WEB = 4, FL_NODE_ALL = 7 };

typedef struct {
    const char *listen, *data;
    const char *store, *cache_dir; /* in the data folder, unless the operator chose others */
    const char *public_url;        /* without a final slash; NULL when there is none */
    const char *token;             /* the admin's; NULL when the data folder keeps it */
    const char *symbolicator_routes, *log_level, *log_format;

    uint64_t threads, max_connections, max_body_memory, client_timeout, shutdown_timeout;
    uint64_t symbolicate_body_max_bytes, crash_file_body_max_bytes, upload_max_bytes;
    uint64_t envelope_max_bytes, max_envelopes_per_minute;
    uint64_t max_concurrent_requests, max_concurrent_uploads;
    uint64_t request_timeout, result_retention;
    uint64_t max_conversions, conversion_timeout;

    fl_json sources;                  /* an array, or absent */
    fl_source_options source_options; /* these, or $FAULTLINE_SOURCES, replace the file's */
    bool symstore_proxy;
    bool connect_to_reserved_ips, allow_filesystem_sources; /* for sources that requests name */
    const char *allowed_networks;                           /* likewise; may be NULL */
    uint64_t connect_timeout, head_timeout, max_download_timeout, max_download_size;
    fl_expiry_settings downloaded, derived;
    uint64_t cache_max_size, cache_cleanup_interval;

    uint64_t inbox_max_age, inbox_max_size, inbox_trim_interval, inbox_workers, queue_max_size;

    /* The cluster. A back end is used when its first setting is not NULL. */
    const char *role;
    unsigned roles;         /* `role`, as FL_NODE_ bits */
    const char *ingest_url; /* for DSNs, in place of `public_url` */
    struct {
        const char *url;
    } postgres;
    struct {
        const char *brokers, *topic, *group, *options;
        uint64_t partitions;
    } kafka;
    struct {
        const char *url, *database, *user, *password, *cluster;
    } clickhouse;
    struct {
        const char *bucket, *endpoint, *region, *prefix, *access_key, *secret_key;
    } s3;

    fl_json_document *file;
    fl_arena arena;
} fl_settings;
