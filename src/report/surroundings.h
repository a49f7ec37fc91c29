/* What the app says of itself around a crash: tags, its own and the device's state, breadcrumbs. */
#pragma once

#include "base/vec.h"
#include "wire/record.h"

/* A minidump's annotations, which no record has. */
#define FL_VALUE_ANNOTATION ((fl_value_group)(FL_VALUE_OS + 1))

enum { FL_VALUE_GROUP_COUNT = FL_VALUE_OS + 2 };

typedef struct {
    FL_VEC(fl_record_value) values;           /* no key twice in a group */
    FL_VEC(fl_record_breadcrumb) breadcrumbs; /* oldest first */
} fl_surroundings;
