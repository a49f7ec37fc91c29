#include "server/shared/loose.h"

#include "triage/registry/rows.h"

#include <stdio.h>

/* A backup of the list stays usable for this long. */
#define IS_DUE "noted < now() - interval '30 days'"
/* Well above the time that a request to delete can take. */
#define LEASE "interval '10 minutes'"
#define IS_FREE "loose_objects.claimed_until < now()"
#define OR_RENEW "ON CONFLICT (digest) DO UPDATE SET noted = now() "

bool fl_loose_announce(fl_registry *registry, const fl_digest *digest, fl_error *error) {
    bool is_noted = false;
    return fl_registry_change(registry,
                              FL_SQL("INSERT INTO loose_objects (digest) VALUES ($1) " OR_RENEW
                                     "WHERE " IS_FREE,
                                     fl_sql_text(fl_str_of(digest->text))),
                              &is_noted, error) &&
           (is_noted || fl_fail(error, "an old copy of this file is being deleted: try again"));
}

void fl_loose_note_replaced(fl_sql *sql, fl_str path) {
    fl_sql_run(sql, FL_SQL("INSERT INTO loose_objects (digest) SELECT digest FROM shared_files "
                           "WHERE path = $1 AND digest <> '' " OR_RENEW,
                           fl_sql_text(path)));
}

static bool take_digest(void *context, const fl_sql_value *columns) {
    fl_digest *digest = context;
    snprintf(digest->text, sizeof digest->text, "%.*s", FL_STR_ARG(columns[0].text));
    return true;
}

/* Writers take turns, so the list cannot change between the two statements. */
bool fl_loose_claim(fl_registry *registry, fl_digest *digest, fl_error *error) {
    *digest = (fl_digest){0};
    fl_sql *sql = fl_sql_begin(registry, FL_SQL_WRITE, error);
    fl_sql_run(sql, FL_PLAIN_SQL("DELETE FROM loose_objects WHERE " IS_DUE
                                 " AND digest IN (SELECT digest FROM shared_files)"));
    fl_sql_each(sql,
                FL_PLAIN_SQL("UPDATE loose_objects SET claimed_until = now() + " LEASE
                             " WHERE digest = (SELECT digest FROM loose_objects WHERE " IS_DUE
                             " AND " IS_FREE " LIMIT 1) RETURNING digest"),
                take_digest, digest);
    return fl_sql_end(sql, error);
}

bool fl_loose_forget(fl_registry *registry, const fl_digest *digest, fl_error *error) {
    return fl_registry_change(registry,
                              FL_SQL("DELETE FROM loose_objects WHERE digest = $1 AND " IS_DUE,
                                     fl_sql_text(fl_str_of(digest->text))),
                              NULL, error);
}
