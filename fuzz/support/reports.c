#include "support/reports.h"

#include "store/finder.h"
#include "support/checks.h"
#include "support/target.h"
#include "symbolicate/symbolicate.h"

fl_provider *fuzz_provider(void) {
    static fl_finder finder;
    if (!finder.provider.find) {
        const char *folder = getenv("FUZZ_SYMBOLS");
        fl_finder_init(&finder);
        bool has_symbols = folder && fl_finder_add_path(&finder, folder, NULL);
        assert(has_symbols && "set $FUZZ_SYMBOLS to the folder symbols/ beside the corpora");
    }
    return &finder.provider;
}

static bool write_as(fl_str report, const fl_symbolicate_options *options) {
    fl_outcome outcome;
    fl_error error = {{0}};
    bool ok = fuzz_check_outcome(fl_symbolicate(fuzz_provider(), report, options, &outcome, &error),
                                 &error);
    if (ok && options->format == FAULTLINE_FORMAT_JSON) {
        fuzz_check_json_lines(fl_buffer_str(&outcome.output));
    }
    fl_outcome_free(&outcome);
    return ok;
}

void fuzz_symbolicate(fl_str report) {
    static const fl_symbolicate_options texts[] = {
        {.format = FAULTLINE_FORMAT_TEXT},
        {.format = FAULTLINE_FORMAT_TEXT, .imitates_symbolicatecrash = true},
        {.format = FAULTLINE_FORMAT_EXPLAINED_TEXT, .explains = true},
        {.format = FAULTLINE_FORMAT_EXPLAINED_TEXT, .explains = true, .is_brief = true}};
    if (write_as(report, &(fl_symbolicate_options){.format = FAULTLINE_FORMAT_JSON})) {
        bool ok = write_as(report, &texts[report.len % FL_COUNT(texts)]);
        assert(ok);
    }
}
