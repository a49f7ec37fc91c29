/* A Java stack, a NUL, and the ProGuard or R8 mapping to retrace it with. */
#include "support/checks.h"
#include "support/reports.h"
#include "support/target.h"

static fl_mapping *mapping;

static fl_mapping_finding find_mapping(fl_provider *self, fl_uuid id) {
    (void)self, (void)id;
    return (fl_mapping_finding){.mapping = mapping, .path = "mapping.txt"};
}

/* Only a request can give a method's parameters. */
static void retrace_overload(void) {
    static fl_retraced result;
    fl_jvm_frame frame = {FL_STR("a.a"), FL_STR("b"), FL_STR("shop.Item,int[]"),
                          .has_parameters = true};
    bool ok = fl_retrace(mapping, &frame, &(fl_retrace_context){0}, &result);
    assert(ok && result.count <= FL_MAX_JVM_LEVELS);
}

void fuzz(fl_bytes input) {
    fl_str text = fl_bytes_as_str(input);
    fl_str stack = fl_str_next_part(&text, '\0');
    fl_error error = {{0}};
    fl_is_mapping(text);
    mapping = fl_mapping_open(text, &error);
    if (fuzz_check_outcome(mapping, &error)) {
        fuzz_touch(fl_mapping_r8_id(mapping));
        fuzz_provider()->find_mapping = find_mapping;
        fuzz_symbolicate(stack);
        retrace_overload();
        fl_mapping_close(mapping);
    }
}
