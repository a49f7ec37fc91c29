/* One symbol source, as Symbolicator's settings describe it. docs/sources.md has the fields. */
#pragma once

#include "io/digest.h"
#include "store/remote/paths.h"

typedef enum {
    FL_SOURCE_FILESYSTEM,
    FL_SOURCE_HTTP,
    FL_SOURCE_S3,
    FL_SOURCE_GCS,
    FL_SOURCE_SENTRY
} fl_source_type;

/* A request's sources reach no local file, private address or credential of the server's own,
 * unless the fetcher's settings allow it. */
typedef enum { FL_OPERATORS_SOURCE, FL_REQUESTS_SOURCE } fl_source_owner;

/* Text that is not given is empty, never NULL. */
typedef struct {
    const char *id;
    fl_source_type type;
    fl_source_owner owner;
    const char *root; /* a folder, a URL, or the endpoint of a bucket */
    const char *bucket, *prefix, *region;
    const char *account, *secret; /* S3's two keys, or GCS's client_email and private_key */
    const char *token_url;
    const char *headers;  /* each "Name: value" and a newline */
    const char *patterns; /* each with a newline after it */
    const char *origins;  /* NULL but for a web site that is scraped; see origins.h */
    fl_layout layout;
    fl_casing casing;
    unsigned file_types; /* a bit for each fl_file_type */
    bool is_public, requires_checksum, accepts_invalid_certificates, uses_container_credentials;
    fl_digest identity; /* of where its files are and who asks for them */
    fl_digest holdings; /* the same, less the credentials where they need not be proven again */
} fl_source;
