#include "server/roles.h"

static unsigned roles_named(fl_str name) {
    return fl_str_iis(name, "ingest")   ? FL_NODE_INGEST
           : fl_str_iis(name, "worker") ? FL_NODE_WORKER
           : fl_str_iis(name, "web")    ? FL_NODE_WEB
           : fl_str_iis(name, "all")    ? FL_NODE_ALL
                                        : 0;
}

/* A node that only ingests reads no events, so it need not be told where they are. */
static const char *first_missing_back_end(const fl_settings *settings) {
    return !settings->postgres.url                                          ? "postgres.url"
           : !settings->kafka.brokers                                       ? "kafka.brokers"
           : !settings->clickhouse.url && settings->roles != FL_NODE_INGEST ? "clickhouse.url"
           : !settings->s3.bucket                                           ? "s3.bucket"
                                                                            : NULL;
}

bool fl_settle_roles(fl_settings *settings, fl_error *error) {
    for (fl_str rest = fl_str_of(settings->role); rest.len;) {
        fl_str name = fl_str_trim(fl_str_next_part(&rest, ','));
        unsigned named = roles_named(name);
        if (!named) {
            return fl_fail(error, "role: '%.*s' is not one of: ingest worker web all",
                           FL_STR_ARG(name));
        }
        settings->roles |= named;
    }
    const char *missing = settings->roles == FL_NODE_ALL ? NULL : first_missing_back_end(settings);
    return !missing ||
           fl_fail(error, "role: '%s' needs %s, or this node would keep data that no other sees",
                   settings->role, missing);
}

bool fl_uses_back_ends(const fl_settings *settings) {
    return settings->postgres.url || settings->kafka.brokers || settings->clickhouse.url ||
           settings->s3.bucket;
}
