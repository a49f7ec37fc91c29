#include "base/path.h"
#include "cli/commands.h"
#include "cli/symbols_listing.h"
#include "store/sorter.h"

typedef struct {
    fl_sort_request sort;
    const char *output, *prefix;
    size_t compression;
    bool has_bundle_per_path, ignores_errors, is_quiet;
    size_t sorted, problems;
} request;

static const fl_option output_option = {"--output", 'o', "DIR", "where the layout goes"};
static const fl_option prefix_option = {"--prefix", 'p', "NAME",
                                        "a folder in DIR for it, such as ios"};
static const fl_option bundle_option = {"--bundle-id", 'b', "ID",
                                        "record the files as one bundle with this id"};
static const fl_option bundles_option = {"--multiple-bundles", 0, NULL,
                                         "make a bundle of each PATH, named after it"};
static const fl_option sources_option = {"--with-sources", 0, NULL,
                                         "also bundle the source files that are on this machine"};
static const fl_option compress_option = {"--compress", 'z', NULL,
                                          "compress with zstd; repeat it, up to 4 times, for more"};
static const fl_option ignore_option = {"--ignore-errors", 'I', NULL,
                                        "status 0 even if a file cannot be used"};
static const fl_option quiet_option = {"--quiet", 'q', NULL, "print only problems"};

static bool is_bundle_character(char c) {
    return fl_is_digit(c) || (fl_lower(c) >= 'a' && fl_lower(c) <= 'z') || c == '.' || c == ',' ||
           c == '-';
}

/* Each run of other characters becomes one underscore, or nothing at either end. NULL when what
 * is left is no file's name. */
static const char *bundle_id_from(fl_buffer *out, fl_str name) {
    out->len = 0;
    for (size_t i = 0; i < name.len; i++) {
        if (is_bundle_character(name.ptr[i])) {
            fl_put(out, out->len && !is_bundle_character(name.ptr[i - 1]) ? "_" : "");
            fl_put_char(out, name.ptr[i]);
        }
    }
    const char *id = fl_buffer_cstring(out);
    return id[strspn(id, ".")] ? id : NULL;
}

static bool is_bundle_id(const char *text) {
    fl_buffer clean = {0};
    const char *id = bundle_id_from(&clean, fl_str_of(text));
    bool is_same = id && strcmp(id, text) == 0;
    fl_buffer_free(&clean);
    return is_same;
}

static void put_row(fl_buffer *out, const fl_listing_row *row) {
    fl_put_printable(out, row->name);
    fl_printf(out, " (%s, %s) %s ", fl_original_name(row->kind), fl_arch_traits_of(row->arch)->name,
              row->outcome == FL_KEPT ? "is already at" : "->");
    fl_put_printable(out, fl_str_of(row->path));
    fl_put_char(out, '\n');
}

static bool sort_bundle(request *r, fl_error *error) {
    fl_listing listing = {0};
    bool ok = fl_sort_files(&r->sort, &listing, error);
    fl_buffer out = {.failed = listing.out_of_memory};
    for (size_t i = 0; i < listing.rows.count; i++) {
        const fl_listing_row *row = &listing.rows.items[i];
        r->sorted += row->outcome == FL_ADDED;
        if (row->problem) {
            fl_complain("%s%s", r->ignores_errors ? "ignored: " : "", row->problem);
        } else if (!r->is_quiet) {
            put_row(&out, row);
        }
    }
    r->problems += fl_count_problems(&listing);
    ok = fl_flush_to_stdout(&out, error) && ok;
    fl_buffer_free(&out);
    fl_listing_free(&listing);
    return ok;
}

static bool sort_each_path(request *r, fl_error *error) {
    fl_buffer id = {0};
    bool ok = true;
    size_t count = r->sort.path_count;
    for (r->sort.path_count = 1; ok && count; count--, r->sort.paths++) {
        fl_str path = fl_str_of(*r->sort.paths);
        r->sort.folder.bundle_id =
            bundle_id_from(&id, fl_path_basename(fl_str_drop_last(path, fl_str_ends(path, "/"))));
        ok = r->sort.folder.bundle_id
                 ? sort_bundle(r, error)
                 : fl_fail(error, "%s: no bundle id can be made of its name: use --bundle-id",
                           path.ptr);
    }
    fl_buffer_free(&id);
    return ok;
}

/* Returns the exit status. */
static int check_usage(const fl_command *self, const request *r) {
    const char *bundle_id = r->sort.folder.bundle_id;
    if (!r->output || !*r->output || !r->sort.path_count) {
        return fl_wrong_usage(self, "sort needs --output and a PATH");
    }
    if (bundle_id && r->has_bundle_per_path) {
        return fl_wrong_usage(self, "give --bundle-id or --multiple-bundles, not both");
    }
    if (bundle_id && !is_bundle_id(bundle_id)) {
        return fl_wrong_usage(self,
                              "invalid bundle id '%s': use letters, digits, '.', ',' and '-', "
                              "with single underscores between them",
                              bundle_id);
    }
    return FL_EXIT_DONE;
}

static request request_of(const fl_call *call) {
    request r = {.sort = {.paths = (const char *const *)call->operands,
                          .path_count = call->operand_count,
                          .folder.bundle_id = fl_value_of(call, &bundle_option),
                          .makes_source_bundles = fl_is_given(call, &sources_option)},
                 .output = fl_value_of(call, &output_option),
                 .prefix = fl_value_of(call, &prefix_option),
                 .has_bundle_per_path = fl_is_given(call, &bundles_option),
                 .ignores_errors = fl_is_given(call, &ignore_option),
                 .is_quiet = fl_is_given(call, &quiet_option)};
    for (size_t i = 0; i < call->options.count; i++) {
        r.compression += call->options.items[i].option == &compress_option;
    }
    return r;
}

static int run(const fl_call *call) {
    static const int zstd_levels[] = {0, 3, 10, 19, 22};
    request r = request_of(call);
    if (check_usage(call->command, &r) != FL_EXIT_DONE) {
        return FL_EXIT_USAGE;
    }
    fl_buffer root = {0};
    fl_printf(&root, "%s%s%s", r.output, r.prefix ? "/" : "", r.prefix ? r.prefix : "");
    r.sort.folder.root = fl_buffer_cstring(&root);
    r.sort.folder.zstd_level = zstd_levels[fl_min(r.compression, FL_COUNT(zstd_levels) - 1)];
    fl_error error;
    bool ok = fl_make_folders(r.sort.folder.root, &error) &&
              (r.has_bundle_per_path ? sort_each_path(&r, &error) : sort_bundle(&r, &error));
    if (ok && !r.is_quiet) {
        fl_note("%s: %zu sorted, %zu failed", r.sort.folder.root, r.sorted, r.problems);
    }
    fl_buffer_free(&root);
    if (!ok) {
        return fl_bad_input(&error);
    }
    return r.problems && !r.ignores_errors ? FL_EXIT_BAD_INPUT : FL_EXIT_DONE;
}

const fl_command fl_symbols_sort_command = {
    .name = "symbols sort",
    .summary = "Copy debug files into the unified layout, as symsorter does",
    .usage = "-o DIR [OPTION]... PATH...",
    .examples =
        FL_LIST(char, "faultline symbols sort -o symbols -p ios -b 17.4_21E219 -z DeviceSupport"),
    .options = FL_LIST(fl_option, &output_option, &prefix_option, &bundle_option, &bundles_option,
                       &sources_option, &compress_option, &ignore_option, &quiet_option),
    .operand = "PATH",
    .run = run};
