/* Tags, state and breadcrumbs. Each of these writes nothing for a report that has none. */
#pragma once

#include "base/buffer.h"
#include "report/surroundings.h"

/* A paragraph for each. `has_state` adds those on the app, the device and the system. */
void fl_put_surroundings(fl_buffer *out, const fl_surroundings *surroundings, bool has_state);

/* The members "tags", "user", "app", "device", "os" and "breadcrumbs". */
void fl_json_put_surroundings(fl_buffer *out, const fl_surroundings *surroundings);

/* One of those members. */
void fl_json_put_value_group(fl_buffer *out, const fl_surroundings *surroundings,
                             fl_value_group group);
void fl_json_put_breadcrumbs(fl_buffer *out, const fl_surroundings *surroundings);
