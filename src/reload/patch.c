#include "reload/patch.h"

#include <stdarg.h>
#include <stdio.h>

void fl_patch_remark(fl_patch *patch, const char *format, ...) {
    char line[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fl_put(&patch->remarks, "  ");
    fl_put_printable(&patch->remarks, fl_str_of(line));
    fl_put_char(&patch->remarks, '\n');
}

bool fl_unit_is_optimised(const fl_patch_unit *unit) {
    bool is_on = false;
    for (const char *const *word = unit->arguments; word && *word; word++) {
        bool is_level =
            fl_str_starts(fl_str_of(*word), "-O") && !fl_str_starts(fl_str_of(*word), "-ObjC");
        is_on = is_level ? strcmp(*word, "-O0") != 0 : is_on;
    }
    return is_on && unit->kind != FL_UNIT_SWIFT;
}

bool fl_unit_omits_types(const fl_patch_unit *unit) {
    static const char *const flags[] = {"-g1", "-ggdb1", "-gmlt", "-gline-", "-gsplit-dwarf"};
    for (const char *const *word = unit->arguments; word && *word; word++) {
        for (size_t i = 0; i < FL_COUNT(flags); i++) {
            if (fl_str_starts(fl_str_of(*word), flags[i])) {
                return true;
            }
        }
    }
    return false;
}
