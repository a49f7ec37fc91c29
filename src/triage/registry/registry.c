#include "triage/registry/registry.h"

#include "triage/sql/sqlite.h"

#define OF_PROJECT "project INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE"

/* Every group has an issue that was opened for it, its `origin`, to which unmerging returns it. */
static const char version_1[] =
    "CREATE TABLE projects (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL,"
    "  slug TEXT NOT NULL UNIQUE, created_ms INTEGER NOT NULL);"
    "CREATE TABLE project_keys (position INTEGER PRIMARY KEY, " OF_PROJECT ","
    "  public_key TEXT NOT NULL UNIQUE, created_ms INTEGER NOT NULL);"
    "CREATE TABLE releases (position INTEGER PRIMARY KEY, " OF_PROJECT ", name TEXT NOT NULL,"
    "  first_seen_ms INTEGER NOT NULL, UNIQUE (project, name));"

    "CREATE TABLE issues (id INTEGER PRIMARY KEY AUTOINCREMENT, " OF_PROJECT ","
    "  title TEXT NOT NULL, culprit TEXT NOT NULL, kind TEXT NOT NULL, created_ms INTEGER NOT NULL,"
    "  status INTEGER NOT NULL DEFAULT 0, status_ms INTEGER NOT NULL DEFAULT 0,"
    "  first_release TEXT NOT NULL, last_release TEXT NOT NULL,"
    "  regressed_in TEXT NOT NULL DEFAULT '',"
    "  is_regression INTEGER NOT NULL DEFAULT 0, successor INTEGER NOT NULL DEFAULT 0,"
    "  spiked_ms INTEGER NOT NULL DEFAULT 0);"
    "CREATE INDEX issues_by_project ON issues (project);"
    "CREATE TABLE issue_groups (" OF_PROJECT ", digest INTEGER NOT NULL, issue INTEGER NOT NULL,"
    "  origin INTEGER NOT NULL, PRIMARY KEY (project, digest)) WITHOUT ROWID;"
    "CREATE INDEX groups_by_issue ON issue_groups (issue, origin);"

    "CREATE TABLE webhooks (" OF_PROJECT " PRIMARY KEY, url TEXT NOT NULL, secret TEXT NOT NULL,"
    "  spike_threshold INTEGER NOT NULL, last_attempt_ms INTEGER NOT NULL DEFAULT 0,"
    "  last_failure TEXT NOT NULL DEFAULT '', failures INTEGER NOT NULL DEFAULT 0,"
    "  due_ms INTEGER NOT NULL DEFAULT 0);"
    "CREATE TABLE alerts (id INTEGER PRIMARY KEY AUTOINCREMENT,"
    "  project INTEGER NOT NULL REFERENCES webhooks ON DELETE CASCADE, kind INTEGER NOT NULL,"
    "  issue INTEGER NOT NULL, release_name TEXT NOT NULL, event_count INTEGER NOT NULL,"
    "  created_ms INTEGER NOT NULL);"
    "CREATE INDEX alerts_by_project ON alerts (project, id);"

    "CREATE TABLE accounts (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE,"
    "  role TEXT NOT NULL, password_hash TEXT NOT NULL, created INTEGER NOT NULL);"
    "CREATE TABLE account_secrets (digest TEXT PRIMARY KEY, purpose TEXT NOT NULL,"
    "  account INTEGER NOT NULL, expires INTEGER NOT NULL);"
    "CREATE TABLE sign_in_attempts (subject TEXT PRIMARY KEY, attempts INTEGER NOT NULL,"
    "  expires INTEGER NOT NULL);"

    "INSERT INTO projects (name, slug, created_ms)"
    "  VALUES ('Default', 'default', strftime('%s') * 1000);"
    "INSERT INTO project_keys (project, public_key, created_ms)"
    "  SELECT id, lower(hex(randomblob(16))), created_ms FROM projects;";

fl_registry *fl_registry_open(const char *path, fl_error *error) {
    static const char *const scripts[] = {version_1};
    return fl_sqlite_open(path, (fl_migrations){scripts, FL_COUNT(scripts)}, error);
}
