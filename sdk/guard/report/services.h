/* The crash SDK, as the guards see it. */
#pragma once

#include "crash/services.h"
#include "guard/report/own_code.h"

static inline const fl_sdk_services *fl_services(void) {
    return faultline_internal_services();
}
