#include "cli/reload_session.h"

#include "base/file.h"
#include "cli/common_options.h"
#include "io/folder.h"
#include "store/layout.h"

#include <stdlib.h>
#include <unistd.h>

static void say(const char *message) {
    fl_str text = fl_str_of(message);
    if (fl_str_eat(&text, "warning: ")) {
        fl_warn("%s", text.ptr);
    } else if (fl_str_starts(text, "not reloaded ") || fl_str_starts(text, "cannot reload ")) {
        fl_complain("%s", message);
    } else {
        fl_note("%s", message);
    }
}

static void quote(fl_str lines) {
    fl_write_all(STDERR_FILENO, lines);
    if (lines.len && !fl_str_ends(lines, "\n")) {
        fl_write_all(STDERR_FILENO, FL_STR("\n"));
    }
}

fl_session_options fl_session_options_of(const fl_call *call) {
    return (fl_session_options){.app = call->operands[0],
                                .build_path = fl_value_of(call, &fl_build_option),
                                .forbids_code_writes = fl_is_given(call, &fl_no_code_writes_option),
                                .reruns_tests = fl_is_given(call, &fl_rerun_tests_option),
                                .say = say,
                                .quote = quote};
}

char *fl_make_patch_folder(const char *parent, fl_error *error) {
    fl_buffer made = {0};
    char *whole = NULL;
    if ((!parent || fl_make_folders(parent, error)) &&
        fl_make_temporary_folder(&made, parent, error)) {
        whole = realpath(fl_buffer_cstring(&made), NULL);
        if (!whole) {
            fl_error_set_errno(error, fl_buffer_cstring(&made));
        }
    }
    fl_buffer_free(&made);
    return whole;
}
