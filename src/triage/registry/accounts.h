/* People's accounts, and the secrets that stand for them. These work within the caller's
 * transaction, whose end tells of any failure. Times are seconds since 1970. */
#pragma once

#include "triage/sql/sql.h"

enum { FL_MAX_ACCOUNT_NAME = 100, FL_MAX_ACCOUNTS = 1000 };

typedef struct {
    char text[160]; /* empty until the person has chosen a password */
} fl_password_hash;

typedef struct {
    uint64_t id; /* 0 for nobody */
    char name[FL_MAX_ACCOUNT_NAME + 1];
    bool is_admin;
    fl_password_hash password;
    uint64_t created;
} fl_account;

const char *fl_account_role(const fl_account *account);

uint64_t fl_accounts_count(fl_sql *sql);
fl_account fl_account_named(fl_sql *sql, fl_str name);

/* In the order of their names. */
typedef void fl_account_visitor(void *context, const fl_account *account);
void fl_accounts_each(fl_sql *sql, fl_account_visitor *visit, void *context);

/* Sets the id and the time, and ends set-up. The id is 0 when the name is taken. */
void fl_account_add(fl_sql *sql, fl_account *account);
void fl_account_save_role(fl_sql *sql, const fl_account *account);
/* These two end all of the account's sign-ins and links. */
void fl_account_save_password(fl_sql *sql, const fl_account *account);
void fl_account_remove(fl_sql *sql, const fl_account *account);

typedef enum {
    FL_SECRET_SIGN_IN, /* a browser's cookie */
    FL_SECRET_WELCOME, /* lets a person choose a password */
    FL_SECRET_SETUP    /* makes the first account, and so belongs to none */
} fl_secret_purpose;

/* Only the digest is kept, so a copy of the database lets nobody in. */
typedef struct {
    fl_secret_purpose purpose;
    fl_str digest;
} fl_account_secret;

uint64_t fl_secret_lifetime(fl_secret_purpose purpose);

/* A welcome replaces the account's earlier one. */
void fl_secret_add(fl_sql *sql, fl_account_secret secret, uint64_t account);
void fl_secret_remove(fl_sql *sql, fl_account_secret secret);
/* For these two, a secret that has expired is not there. */
bool fl_secret_exists(fl_sql *sql, fl_account_secret secret);
fl_account fl_secret_owner(fl_sql *sql, fl_account_secret secret);
