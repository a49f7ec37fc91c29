#include "support/checks.h"

#include "io/json.h"
#include "support/target.h"

void fuzz_check_json_lines(fl_str lines) {
    while (lines.len) {
        fl_str line = fl_str_next_part(&lines, '\n');
        fl_json_document *document =
            fl_json_parse(line.ptr, line.len, &(fl_json){{0}}, &(const char *){NULL});
        assert(document);
        fl_json_destroy(document);
    }
}

bool fuzz_check_outcome(bool ok, const fl_error *error) {
    assert(ok || (error->message[0] && strcmp(error->message, "out of memory") != 0));
    return ok;
}
