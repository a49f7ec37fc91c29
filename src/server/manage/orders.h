/* The handler of each route, by the file that has it. */
#pragma once

#include "server/manage/order.h"

/* projects.c */
fl_order_handler fl_order_list_projects, fl_order_add_project, fl_order_show_project,
    fl_order_rename_project, fl_order_delete_project, fl_order_add_key, fl_order_revoke_key;

/* releases.c */
fl_order_handler fl_order_list_releases, fl_order_delete_release;

/* issues.c */
fl_order_handler fl_order_set_status, fl_order_merge, fl_order_unmerge;

/* webhook.c */
fl_order_handler fl_order_show_webhook, fl_order_set_webhook, fl_order_delete_webhook,
    fl_order_test_webhook;
