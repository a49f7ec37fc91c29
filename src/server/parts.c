#include "server/parts.h"

#include "server/accounts/part.h"
#include "server/admission.h"
#include "server/dashboard/part.h"
#include "server/inbox/following.h"
#include "server/inbox/part.h"
#include "server/ingest/part.h"
#include "server/manage/part.h"
#include "server/operations.h"
#include "server/pages/part.h"
#include "server/shared/part.h"
#include "server/symbolicator/part.h"
#include "server/token_routes.h"
#include "server/upload/part.h"

static const struct {
    const fl_server_part *part;
    unsigned roles;
} parts[] = {
    {&fl_operations_part, FL_NODE_ALL},
    {&fl_token_part, FL_NODE_WEB},
    {&fl_sharing_part, FL_NODE_WORKER | FL_NODE_WEB},
    {&fl_symbolication_part, FL_NODE_WORKER | FL_NODE_WEB},
    {&fl_symbolicator_part, FL_NODE_WEB},
    {&fl_inbox_part, FL_NODE_ALL},
    /* These use the inbox. */
    {&fl_admission_part, FL_NODE_ALL},
    {&fl_upload_part, FL_NODE_WEB},
    /* An SDK drops an event that gets a 404, so a web node takes those that stray to it. */
    {&fl_ingest_part, FL_NODE_INGEST | FL_NODE_WEB},
    {&fl_report_files_part, FL_NODE_WEB},
    {&fl_dashboard_part, FL_NODE_WEB},
    {&fl_manage_part, FL_NODE_WEB},
    {&fl_accounts_part, FL_NODE_WEB},
    {&fl_pages_part, FL_NODE_WEB},
    {&fl_following_part, FL_NODE_WORKER | FL_NODE_WEB},
};

const fl_server_part *const *fl_server_parts(fl_settings *settings) {
    const fl_server_part *chosen[FL_COUNT(parts) + 1] = {0};
    size_t count = 0;
    for (size_t i = 0; i < FL_COUNT(parts); i++) {
        if (parts[i].roles & settings->roles) {
            chosen[count++] = parts[i].part;
        }
    }
    return fl_arena_copy(&settings->arena, chosen, 1, sizeof chosen);
}
