/* Passwords, through libargon2. Each call takes 19 MiB and tens of milliseconds. */
#pragma once

#include "triage/registry/accounts.h"

bool fl_hash_password(fl_str password, fl_password_hash *hash, fl_error *error);

/* An empty hash matches nothing, and takes as long as any other to say so. */
bool fl_password_matches(fl_str password, const fl_password_hash *hash);
