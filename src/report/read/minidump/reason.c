#include "report/read/minidump/reason.h"

#include <inttypes.h>

fl_str fl_find_code_name(const fl_code_name *table, size_t count, uint64_t code) {
    for (size_t i = 0; i < count; i++) {
        if (table[i].code == code) {
            return fl_str_of(table[i].name);
        }
    }
    return FL_NO_STR;
}

fl_str fl_name_or_code(fl_report *report, fl_str name, uint64_t code) {
    return name.len ? name : fl_report_printf(report, "0x%08" PRIx64, code);
}
