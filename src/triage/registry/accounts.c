#include "triage/registry/accounts.h"

#include <stdio.h>
#include <time.h>

#define SELECT_ACCOUNT "SELECT id, name, role, password_hash, created FROM accounts "

enum { HOUR = 3600, DAY = 24 * HOUR };

static const struct {
    const char *name;
    uint64_t lifetime;
} purposes[] = {[FL_SECRET_SIGN_IN] = {"sign-in", 30ULL * DAY},
                [FL_SECRET_WELCOME] = {"welcome", 7ULL * DAY},
                [FL_SECRET_SETUP] = {"setup", HOUR}};

static uint64_t now(void) {
    return (uint64_t)time(NULL);
}

static fl_sql_value text_of(const char *text) {
    return fl_sql_text(fl_str_of(text));
}

const char *fl_account_role(const fl_account *account) {
    return account->is_admin ? "admin" : "member";
}

static bool read_account(void *context, const fl_sql_value *columns) {
    fl_account *account = context;
    account->id = columns[0].number;
    snprintf(account->name, sizeof account->name, "%.*s", FL_STR_ARG(columns[1].text));
    account->is_admin = fl_str_is(columns[2].text, "admin");
    snprintf(account->password.text, sizeof account->password.text, "%.*s",
             FL_STR_ARG(columns[3].text));
    account->created = columns[4].number;
    return true;
}

static fl_account first_account(fl_sql *sql, fl_sql_statement statement) {
    fl_account account = {0};
    fl_sql_each(sql, statement, read_account, &account);
    return account;
}

uint64_t fl_accounts_count(fl_sql *sql) {
    return fl_sql_first_number(sql, FL_PLAIN_SQL("SELECT count(*) FROM accounts"));
}

fl_account fl_account_named(fl_sql *sql, fl_str name) {
    return first_account(sql, FL_SQL(SELECT_ACCOUNT "WHERE name = $1", fl_sql_text(name)));
}

typedef struct {
    fl_account_visitor *visit;
    void *context;
} account_walk;

static bool visit_row(void *context, const fl_sql_value *columns) {
    const account_walk *walk = context;
    fl_account account;
    read_account(&account, columns);
    walk->visit(walk->context, &account);
    return true;
}

void fl_accounts_each(fl_sql *sql, fl_account_visitor *visit, void *context) {
    fl_sql_each(sql, FL_PLAIN_SQL(SELECT_ACCOUNT "ORDER BY name"), visit_row,
                &(account_walk){visit, context});
}

void fl_account_add(fl_sql *sql, fl_account *account) {
    fl_sql_run(sql, FL_SQL("DELETE FROM account_secrets WHERE purpose = $1",
                           text_of(purposes[FL_SECRET_SETUP].name)));
    account->created = now();
    account->id = fl_sql_first_number(
        sql, FL_SQL("INSERT INTO accounts (name, role, password_hash, created) "
                    "VALUES ($1, $2, $3, $4) ON CONFLICT (name) DO NOTHING RETURNING id",
                    text_of(account->name), text_of(fl_account_role(account)),
                    text_of(account->password.text), fl_sql_number(account->created)));
}

void fl_account_save_role(fl_sql *sql, const fl_account *account) {
    fl_sql_run(sql, FL_SQL("UPDATE accounts SET role = $1 WHERE id = $2",
                           text_of(fl_account_role(account)), fl_sql_number(account->id)));
}

static void end_secrets(fl_sql *sql, const fl_account *account) {
    fl_sql_run(
        sql, FL_SQL("DELETE FROM account_secrets WHERE account = $1", fl_sql_number(account->id)));
}

void fl_account_save_password(fl_sql *sql, const fl_account *account) {
    end_secrets(sql, account);
    fl_sql_run(sql, FL_SQL("UPDATE accounts SET password_hash = $1 WHERE id = $2",
                           text_of(account->password.text), fl_sql_number(account->id)));
}

void fl_account_remove(fl_sql *sql, const fl_account *account) {
    end_secrets(sql, account);
    fl_sql_run(sql, FL_SQL("DELETE FROM accounts WHERE id = $1", fl_sql_number(account->id)));
}

uint64_t fl_secret_lifetime(fl_secret_purpose purpose) {
    return purposes[purpose].lifetime;
}

void fl_secret_add(fl_sql *sql, fl_account_secret secret, uint64_t account) {
    fl_sql_value purpose = text_of(purposes[secret.purpose].name);
    fl_sql_run(sql,
               FL_SQL("DELETE FROM account_secrets WHERE expires <= $1", fl_sql_number(now())));
    if (secret.purpose == FL_SECRET_WELCOME) {
        fl_sql_run(sql, FL_SQL("DELETE FROM account_secrets WHERE purpose = $1 AND account = $2",
                               purpose, fl_sql_number(account)));
    }
    fl_sql_run(sql, FL_SQL("INSERT INTO account_secrets (digest, purpose, account, expires) "
                           "VALUES ($1, $2, $3, $4)",
                           fl_sql_text(secret.digest), purpose, fl_sql_number(account),
                           fl_sql_number(now() + fl_secret_lifetime(secret.purpose))));
}

#define ABOUT_SECRET(before, after, secret)                                                        \
    FL_SQL(before                                                                                  \
           " FROM account_secrets WHERE digest = $1 AND purpose = $2 AND expires > $3" after,      \
           fl_sql_text((secret).digest), text_of(purposes[(secret).purpose].name),                 \
           fl_sql_number(now()))

void fl_secret_remove(fl_sql *sql, fl_account_secret secret) {
    fl_sql_run(sql, ABOUT_SECRET("DELETE", "", secret));
}

bool fl_secret_exists(fl_sql *sql, fl_account_secret secret) {
    return fl_sql_first_number(sql, ABOUT_SECRET("SELECT count(*)", "", secret)) != 0;
}

fl_account fl_secret_owner(fl_sql *sql, fl_account_secret secret) {
    return first_account(sql,
                         ABOUT_SECRET(SELECT_ACCOUNT "WHERE id = (SELECT account", ")", secret));
}
