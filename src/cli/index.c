#include "cli/commands.h"
#include "cli/common_options.h"
#include "store/index_file.h"

static int write_index(const char *path, const char *arch, const char *output, unsigned threads) {
    fl_error error;
    fl_index_summary summary;
    if (!fl_index_file_write(path, arch, output, threads, &summary, &error)) {
        return fl_bad_input(&error);
    }
    if (summary.damaged_units) {
        fl_warn("%s: %zu damaged %s unit%s left out, in whole or in part", path,
                summary.damaged_units, summary.has_dwarf_units ? "DWARF" : "compilation",
                summary.damaged_units == 1 ? " was" : "s were");
    }
    if (!summary.function_count) {
        fl_warn("%s: holds no functions, so the index is empty; give the dSYM, or the binary "
                "before it is stripped",
                path);
    }
    return FL_EXIT_DONE;
}

static int write_names(const char *path, const char *arch, const char *output) {
    fl_error error;
    size_t function_count = 0;
    if (!fl_names_file_write(path, arch, output, &function_count, &error)) {
        return fl_bad_input(&error);
    }
    if (!function_count) {
        fl_warn("%s: has no symbols, so the index is empty; use the dSYM, or the "
                "binary before it is stripped",
                path);
    }
    return FL_EXIT_DONE;
}

static const fl_option output_option = {"--output", 'o', "FILE",
                                        "the index, which is replaced whole or not at all"};
static const fl_option arch_option = {"--arch", 0, "ARCH",
                                      "which architecture, if there are several"};
static const fl_option names_option = {
    "--names-only", 0, NULL, "write only function names, for the crash SDK to use in the app"};

static int run(const fl_call *call) {
    const char *output = fl_value_of(call, &output_option);
    const char *arch = fl_value_of(call, &arch_option);
    unsigned threads = 0;
    if (!fl_read_threads(call, &threads)) {
        return FL_EXIT_USAGE;
    }
    if (call->operand_count != 1 || !output) {
        return fl_wrong_usage(call->command, "index needs one DEBUG_FILE and -o FILE");
    }
    return fl_is_given(call, &names_option) ? write_names(call->operands[0], arch, output)
                                            : write_index(call->operands[0], arch, output, threads);
}

const fl_command fl_index_command = {
    .name = "index",
    .summary = "Write the index of a debug file, for the fastest lookups",
    .usage = "DEBUG_FILE -o FILE [--arch ARCH] [OPTION]...",
    .about =
        "DEBUG_FILE is a dSYM, binary, PDB or Breakpad file. Its index can stand wherever it does.",
    .examples = FL_LIST(char, "faultline index MyApp.app.dSYM --arch arm64 -o MyApp.index"),
    .options = FL_LIST(fl_option, &output_option, &arch_option, &names_option, &fl_threads_option),
    .operand = "FILE",
    .run = run};
