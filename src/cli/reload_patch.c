#include "cli/commands.h"
#include "cli/common_options.h"
#include "cli/reload_session.h"
#include "io/folder.h"

#include <stdlib.h>

static bool write_patch(fl_session_options *options, char *const *sources, const char *output,
                        fl_error *error) {
    char *folder = fl_make_patch_folder(NULL, error);
    if (!folder) {
        return false;
    }
    options->work_folder = folder;
    fl_session *session = fl_session_open(options, error);
    bool ok = session && fl_session_write_patch(session, sources, output, error);
    if (session) {
        fl_session_close(session);
    }
    fl_remove_tree(folder);
    free(folder);
    return ok;
}

static const fl_option output_option = {"--output", 'o', "FILE", "where the library goes"};
static const fl_option address_option = {"--load-address", 'l', "ADDRESS",
                                         "where a position-independent ELF executable is loaded"};

static int run(const fl_call *call) {
    fl_session_options session = fl_session_options_of(call);
    const char *output = fl_value_of(call, &output_option);
    const char *address = fl_value_of(call, &address_option);
    if (address && !fl_parse_address(fl_str_of(address), &session.load_address)) {
        return fl_wrong_usage(call->command, "--load-address takes a hexadecimal address");
    }
    if (!output || call->operand_count < 2) {
        return fl_wrong_usage(call->command,
                              output ? "give an executable and a source" : "no -o given");
    }
    fl_error error;
    return write_patch(&session, call->operands + 1, output, &error) ? FL_EXIT_DONE
                                                                     : fl_bad_input(&error);
}

const fl_command fl_patch_command = {
    .name = "patch",
    .summary = "Write the library that a reload of some sources would load",
    .usage = "[-p PATH] [-l ADDRESS] -o FILE EXECUTABLE SOURCE...",
    .about = "The sources are compiled, checked and linked against the executable, which need not "
             "be running. A header stands for the sources that include it.",
    .examples = FL_LIST(char, "faultline patch -p build -o fix.dylib build/MyApp src/Cart.m"),
    .options = FL_LIST(fl_option, &fl_build_option, &output_option, &address_option),
    .operand = "FILE",
    .run = run};
