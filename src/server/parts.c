#include "server/parts.h"

#include "server/accounts/part.h"
#include "server/dashboard/part.h"
#include "server/inbox/part.h"
#include "server/ingest/part.h"
#include "server/manage/part.h"
#include "server/operations.h"
#include "server/pages/part.h"
#include "server/symbolicator/part.h"
#include "server/token_routes.h"
#include "server/upload/part.h"

/* They start in this order, and stop in the opposite one. */
const fl_server_part *const fl_server_parts[] = {
    &fl_operations_part,
    &fl_token_part,
    &fl_symbolicator_part,
    &fl_inbox_part,
    /* These use the inbox. */
    &fl_upload_part,
    &fl_ingest_part,
    &fl_dashboard_part,
    &fl_manage_part,
    &fl_accounts_part,
    &fl_pages_part,
    NULL,
};
