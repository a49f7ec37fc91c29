#include "cli/command.h"
#include "io/parallel.h"
#include "store/index_file.h"

static int write_index(const char *path, const char *arch, const char *output, unsigned threads) {
    fl_error error;
    fl_index_summary summary;
    if (!fl_index_file_write(path, arch, output, threads, &summary, &error)) {
        return fl_bad_input(&error);
    }
    if (summary.damaged_units) {
        fl_complain("warning: %s: %zu damaged %s unit%s left out, in whole or in part", path,
                    summary.damaged_units, summary.has_dwarf_units ? "DWARF" : "compilation",
                    summary.damaged_units == 1 ? " was" : "s were");
    }
    if (!summary.function_count) {
        fl_complain("warning: %s: holds no functions, so the index is empty", path);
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
        fl_complain("warning: %s: has no symbols, so the index is empty; use the dSYM, or the "
                    "binary before it is stripped",
                    path);
    }
    return FL_EXIT_DONE;
}

static int run(int argc, char **argv) {
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'},  {"arch", required_argument, NULL, 'a'},
        {"threads", required_argument, NULL, 'j'}, {"names-only", no_argument, NULL, 'n'},
        {"help", no_argument, NULL, 'h'},          {0}};
    const fl_command *self = &fl_index_command;
    const char *output = NULL;
    const char *arch = NULL;
    unsigned threads = 0;
    bool names_only = false;
    for (int option = 0; (option = getopt_long(argc, argv, ":o:j:h", options, NULL)) != -1;) {
        switch (option) {
        case 'o':
            output = optarg;
            break;
        case 'a':
            arch = optarg;
            break;
        case 'j':
            if (!fl_parse_thread_count(optarg, &threads)) {
                return fl_wrong_usage(self, "--threads takes a number up to %d", FL_MAX_THREADS);
            }
            break;
        case 'n':
            names_only = true;
            break;
        case 'h':
            return fl_show_help(self);
        default:
            return fl_wrong_option(self, option, argv);
        }
    }
    if (argc - optind != 1 || !output) {
        return fl_wrong_usage(self, "index needs one FILE and -o OUT");
    }
    return names_only ? write_names(argv[optind], arch, output)
                      : write_index(argv[optind], arch, output, threads);
}

const fl_command fl_index_command = {
    .name = "index",
    .summary = "Write the index of a debug file, for the fastest lookups",
    .usage = "FILE -o OUT [--arch ARCH] [--threads N] [--names-only]",
    .help = "FILE is a dSYM, a Mach-O file or an ELF file.\n\n"
            "  -o, --output OUT   the index, which is replaced whole or not at all\n"
            "  --arch ARCH        which architecture, when FILE has several\n"
            "  --names-only       write only function names, for the crash SDK to use in the app\n"
            "  -j, --threads N    how many threads to use (default: all cores)\n",
    .run = run};
