/* What a request's query string asks for. Errors name the parameter. */
#pragma once

#include "base/arena.h"
#include "server/http/request.h"
#include "triage/events/query.h"

/* Sets all of the filter but its project and groups. */
bool fl_read_event_filter(const fl_http_request *request, fl_arena *arena, fl_event_filter *filter,
                          fl_error *error);

/* These two leave their result alone when the parameter is absent or empty. `words` ends with
 * NULL. */
bool fl_read_count(const fl_http_request *request, const char *name, uint64_t least, uint64_t most,
                   uint64_t *count, fl_error *error);
bool fl_read_choice(const fl_http_request *request, const char *name, const char *const *words,
                    size_t *choice, fl_error *error);

bool fl_read_event_page(const fl_http_request *request, fl_event_page *page, fl_error *error);
/* The `after` that asks for the events that follow this one. */
void fl_put_event_cursor(fl_buffer *out, const char *key, const fl_event *last);
