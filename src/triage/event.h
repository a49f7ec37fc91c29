/* What the inbox knows of one crash, notice or session. All text is borrowed. */
#pragma once

#include "base/uuid.h"

/* The digest of what makes events the same bug, below 2^63 and never 0. An issue is one group, or
 * several once issues are merged. */
typedef uint64_t fl_group;

typedef struct {
    fl_str key, value;
} fl_tag;

/* An image that holds a frame, and for which there were no symbols. */
typedef struct {
    fl_uuid id;
    fl_str name, arch;
    bool is_system;
} fl_lacking_image;

typedef struct {
    uint64_t project;
    fl_uuid id; /* unique in the project */
    uint64_t received_ms, occurred_ms;
    uint64_t weight; /* how many equal events it stands for; at least 1 */

    fl_group group; /* 0 for one that could not be processed */
    fl_str failure; /* and why */
    fl_str title, culprit;
    fl_str kind; /* "crash", "hang", "guard", "error"... */
    fl_str release, environment, os, os_build, device, user;
    const fl_tag *tags;
    size_t tag_count;
    const fl_str *functions; /* that a search should find it by */
    size_t function_count;
    const fl_lacking_image *lacking;
    size_t lacking_count;

    /* Both are packed by triage/packing.h: the JSON that its page shows, and what was sent. The
     * first is empty when it is to be made from the second. */
    fl_bytes detail, original;

    /* Only for what moves into a cluster. An evicted event is just its count, with a made-up id
     * and the fl_user_digest of a user whose id is gone. */
    bool is_evicted;
    fl_str user_digest;
} fl_event;

typedef struct {
    uint64_t project;
    fl_uuid event_id;
    uint32_t position; /* among the event's */
    uint64_t received_ms;
    fl_str name, content_type;
    uint64_t size;
    fl_bytes contents; /* packed */
} fl_attachment;

/* Of several updates to one session, the greatest counts, so their order does not matter. */
typedef enum {
    FL_SESSION_OK,
    FL_SESSION_ERRORED,
    FL_SESSION_ABNORMAL,
    FL_SESSION_CRASHED
} fl_session_outcome;

typedef struct {
    uint64_t project;
    fl_uuid id; /* for an aggregate, a digest of its place in its envelope */
    uint64_t started_ms;
    uint64_t weight; /* the sessions in an aggregate; else 1 */
    fl_str release, environment, user;
    fl_session_outcome outcome;
    fl_str user_digest; /* as an event's */
} fl_app_session;
