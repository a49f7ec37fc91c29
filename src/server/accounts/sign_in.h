/* The handlers by which a person gets in and out. */
#pragma once

#include "server/inbox/inbox.h"

fl_inbox_handler fl_show_session, fl_sign_out;

/* Each of these hashes a password, and signs the browser in. */
fl_inbox_handler fl_sign_in_by_password, fl_set_up_first_account, fl_accept_welcome,
    fl_change_password;
