/* The JSON that several views share. */
#pragma once

#include "base/json_writer.h"
#include "triage/events/query.h"

/* Unlike fl_json_put_text, it writes empty text too. */
void fl_json_put_string(fl_buffer *out, const char *key, fl_str text);
void fl_json_put_null(fl_buffer *out, const char *key);
/* Null for 0. */
void fl_json_put_number_or_null(fl_buffer *out, const char *key, uint64_t number);
/* In ISO 8601; null for 0. */
void fl_json_put_time(fl_buffer *out, const char *key, uint64_t unix_ms);

void fl_json_put_group(fl_buffer *out, const char *key, fl_group group);
/* Its id, or null when there is none. */
void fl_json_put_first_event(fl_buffer *out, const char *key, const fl_event_list *events);
void fl_json_put_timeline(fl_buffer *out, const char *key, const fl_timeline *timeline);

/* These add members to an object that is open. */
void fl_json_put_facets(fl_buffer *out, const fl_facet_values *values);
void fl_json_put_lacking_image(fl_buffer *out, const fl_lacking_image *image);
