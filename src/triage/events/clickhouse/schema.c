#include "triage/events/clickhouse/schema.h"

/* In columns, $ is the type of a text that has few values, and ~ is where packed data has its
 * codec. rows.c writes them in this order. */
#define SHARED_COLUMNS                                                                             \
    "project UInt64, id FixedString(16), version UInt64, received_ms UInt64,\n"                    \
    "  occurred_ms UInt64, weight UInt64, group_id UInt64, user_digest UInt64,\n"                  \
    "  title String, kind $, release $, environment $, os $, device $,\n"                          \
    "  tag_keys Array($), tag_values Array(String)"

typedef struct {
    const char *name, *columns, *order;
    const char *time;      /* by which it is partitioned */
    unsigned partition_ms; /* 0 for a table of a few rows */
    unsigned granularity;  /* small where single large rows are looked up */
} table;

static const table tables[] = {
    {FL_CLICKHOUSE_COUNTS, SHARED_COLUMNS ", stack UInt64", "project, group_id, id",
     FL_CLICKHOUSE_COUNTED_TIME, FL_CLICKHOUSE_WEEK_MS, 2048},
    {"stacks",
     "project UInt64, stack UInt64, version UInt64, received_ms UInt64, occurred_ms UInt64,\n"
     "  release $, functions Array(String)",
     "project, stack, release", FL_CLICKHOUSE_COUNTED_TIME, FL_CLICKHOUSE_WEEK_MS, 1024},
    {"events",
     SHARED_COLUMNS ",\n"
                    "  failure String, culprit String, os_build $, user_id String,\n"
                    "  lacking_ids Array(FixedString(16)), lacking_names Array($),\n"
                    "  lacking_archs Array($), lacking_is_system Array(UInt8),\n"
                    "  stored_size UInt64, detail String~, original String~",
     "project, id", "received_ms", FL_CLICKHOUSE_DAY_MS, 256},
    {"attachments",
     "project UInt64, event_id FixedString(16), position UInt32, version UInt64,\n"
     "  received_ms UInt64, name String, content_type $, size UInt64,\n"
     "  stored_size UInt64, contents String~",
     "project, event_id, position", "received_ms", FL_CLICKHOUSE_DAY_MS, 32},
    {"sessions",
     "project UInt64, id FixedString(16), version UInt64, received_ms UInt64,\n"
     "  started_ms UInt64, weight UInt64, user_digest UInt64,\n"
     "  has_crashed UInt8, release $, environment $",
     "project, id, has_crashed, user_digest", "received_ms", FL_CLICKHOUSE_WEEK_MS, 8192},
    {"evictions", "scope UInt8, version UInt64, before_ms UInt64", "scope", NULL, 0, 8192},
    {"versions", "scope UInt8, version UInt64", "scope", NULL, 0, 8192},
};

static void put_columns(fl_buffer *sql, const char *columns, bool is_current) {
    for (const char *at = columns; *at; at++) {
        if (*at == '$') {
            fl_put(sql, is_current ? "LowCardinality(String)" : "String");
        } else if (*at == '~') {
            fl_put(sql, is_current ? " CODEC(NONE)" : "");
        } else {
            fl_put_char(sql, *at);
        }
    }
}

static void put_cluster(fl_buffer *sql, const fl_clickhouse_layout *layout) {
    if (*layout->cluster) {
        fl_printf(sql, " ON CLUSTER `%s`", layout->cluster);
    }
}

static void put_table(fl_buffer *sql, const fl_clickhouse_layout *layout, const table *t) {
    fl_printf(sql, "CREATE TABLE IF NOT EXISTS `%s`.%s", layout->database, t->name);
    put_cluster(sql, layout);
    fl_put(sql, " (\n  ");
    put_columns(sql, t->columns, layout->is_current);
    fl_put(sql, "\n) ENGINE = ");
    if (*layout->cluster) {
        fl_printf(
            sql,
            "ReplicatedReplacingMergeTree('/clickhouse/faultline/%s/%s', '{replica}', version)",
            layout->database, t->name);
    } else {
        fl_put(sql, "ReplacingMergeTree(version)");
    }
    if (t->partition_ms) {
        fl_printf(sql, "\nPARTITION BY intDiv(%s, %u)", t->time, t->partition_ms);
    }
    fl_printf(sql, "\nORDER BY (%s)\nSETTINGS index_granularity = %u", t->order, t->granularity);
    if (layout->is_current && strchr(t->columns, '~')) {
        /* A batch and its first merges then make one file, not several for each column. */
        fl_put(sql, ", min_bytes_for_wide_part = 268435456");
    }
    if (layout->is_current && !*layout->cluster) {
        /* The queue forgets what is inserted. Replicas have a quorum instead. */
        fl_put(sql, ", fsync_after_insert = 1, fsync_part_directory = 1,"
                    " min_rows_to_fsync_after_merge = 1");
    }
}

/* Version 1 had a table `counts` by project and id, and the functions there and in `events`. */
static void put_upgrade(fl_buffer *sql, const fl_clickhouse_layout *layout, size_t step) {
    static const char *const copies[] = {
        "stacks SELECT project, cityHash64(functions), 1, received_ms, occurred_ms, release,"
        " functions",
        FL_CLICKHOUSE_COUNTS " SELECT project, id, version, received_ms, occurred_ms, weight,"
                             " group_id, user_digest, title, kind, release, environment, os,"
                             " device, tag_keys, tag_values, cityHash64(functions)"};
    const char *database = layout->database;
    if (step < FL_COUNT(copies)) {
        fl_printf(sql, "INSERT INTO `%s`.%s FROM `%s`.counts FINAL%s", database, copies[step],
                  database,
                  layout->is_current ? " SETTINGS max_partitions_per_insert_block = 0" : "");
    } else {
        fl_printf(sql, "ALTER TABLE `%s`.events DROP COLUMN %sfunctions", database,
                  layout->is_current ? "IF EXISTS " : "");
    }
}

bool fl_clickhouse_put_schema_step(fl_buffer *sql, const fl_clickhouse_layout *layout,
                                   size_t step) {
    enum { UPGRADE_STEPS = 3 };
    const char *database = layout->database;
    bool is_upgrade = layout->version == 1;
    size_t version_step = FL_COUNT(tables) + 1 + (is_upgrade ? UPGRADE_STEPS : 0);
    if (step == 0) {
        fl_printf(sql, "CREATE DATABASE IF NOT EXISTS `%s`", database);
        put_cluster(sql, layout);
    } else if (step <= FL_COUNT(tables)) {
        put_table(sql, layout, &tables[step - 1]);
    } else if (step < version_step) {
        put_upgrade(sql, layout, step - FL_COUNT(tables) - 1);
    } else if (step == version_step) {
        fl_printf(sql, "INSERT INTO `%s`.versions VALUES (0, %d)", database,
                  FL_CLICKHOUSE_SCHEMA_VERSION);
    } else if (step == version_step + 1 && is_upgrade) {
        fl_printf(sql, "DROP TABLE IF EXISTS `%s`.counts", database);
        put_cluster(sql, layout);
    } else {
        return false;
    }
    return true;
}
