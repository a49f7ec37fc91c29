/* The handlers by which an admin manages people. */
#pragma once

#include "server/inbox/inbox.h"

fl_inbox_handler fl_list_people, fl_change_role, fl_remove_person, fl_renew_welcome;

/* May hash a password. */
fl_inbox_handler fl_add_person;
