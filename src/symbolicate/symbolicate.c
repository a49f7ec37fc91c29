#include "symbolicate/symbolicate.h"

#include "report/read/read.h"
#include "report/write/explanation.h"
#include "report/write/json.h"
#include "report/write/text.h"
#include "symbolicate/diagnose.h"
#include "symbolicate/remap.h"
#include "symbolicate/resolve.h"
#include "symbolicate/source_context.h"
#include "symbolicate/warnings.h"

/* It goes from the output, not from the source: frames may have been read in the text it quotes. */
static void drop_earlier_explanation(fl_buffer *out, size_t start) {
    fl_str kept = fl_without_explanation(fl_str_drop(fl_buffer_str(out), start));
    if (start + kept.len < out->len) {
        memmove(out->data + start, kept.ptr, kept.len);
        out->len = start + kept.len;
    }
}

static void write_report(fl_buffer *out, fl_report *report, const fl_symbolicate_options *options) {
    if (options->format == FAULTLINE_FORMAT_JSON) {
        fl_write_json(out, report, &options->json);
    } else {
        fl_put(out, out->len && !report->source.len ? "\n" : "");
        if (options->explains) {
            fl_write_explanation(out, report);
        }
        size_t start = out->len;
        if (options->is_brief) {
            fl_write_brief_text(out, report);
        } else {
            fl_write_text(out, report,
                          options->imitates_symbolicatecrash ? 8 : fl_address_digits(report));
        }
        if (options->explains && report->source.len && !out->failed) {
            drop_earlier_explanation(out, start);
        }
    }
}

static void learn_arch(fl_report *report) {
    for (size_t i = 0; report->arch == FL_ARCH_UNKNOWN && i < report->images.count; i++) {
        report->arch = report->images.items[i].debug_arch;
    }
}

static void finish(const fl_image_map *map, const fl_symbolicate_options *options,
                   bool is_left_alone, fl_outcome *outcome) {
    fl_report *report = map->report;
    learn_arch(report);
    /* Plain text that is only edited has no place for what these find. */
    if (options->format == FAULTLINE_FORMAT_JSON || options->explains || !report->source.len) {
        fl_diagnose(report);
        if (!options->json.omits_source_context) {
            fl_add_source_context(map, options->sources);
        }
    }
    fl_put_warnings(&outcome->warnings, map);
    if (is_left_alone) {
        fl_put_str(&outcome->output, report->source);
    } else {
        write_report(&outcome->output, report, options);
    }
}

static bool complete(fl_provider *provider, fl_report *report,
                     const fl_symbolicate_options *options, fl_outcome *outcome) {
    fl_resolve_options resolving = {
        .names = options->format == FAULTLINE_FORMAT_JSON ? FL_NAMES_SENTRY : FL_NAMES_APPLE,
        .imitates_symbolicatecrash = options->imitates_symbolicatecrash && report->source.len};
    if (options->amend) {
        options->amend(options->amend_context, report);
    }
    fl_remap(report, provider, &outcome->warnings);
    fl_image_map map;
    bool ok = fl_image_map_init(&map, report, provider);
    size_t named = ok ? fl_resolve(&map, resolving) : 0;
    outcome->named_frames += named;
    if (ok && !provider->awaits_fetch) {
        finish(&map, options, resolving.imitates_symbolicatecrash && !named, outcome);
    }
    fl_image_map_free(&map);
    return ok && !report->failure && !outcome->output.failed && !outcome->warnings.failed;
}

bool fl_symbolicate(fl_provider *provider, fl_str contents, const fl_symbolicate_options *options,
                    fl_outcome *outcome, fl_error *error) {
    *outcome = (fl_outcome){0};
    fl_report_input input;
    bool ok = fl_report_input_open(&input, contents, error);
    for (fl_read_result result = FL_READ_REPORT;
         ok && result == FL_READ_REPORT && fl_has_room(outcome->output.len, &options->json);) {
        fl_report report;
        result = fl_report_read(&input, &report, error);
        ok = result == FL_READ_REPORT
                 ? complete(provider, &report, options, outcome) || fl_fail_memory(error)
                 : result == FL_READ_END;
        fl_report_free(&report);
    }
    fl_report_input_close(&input);
    return ok;
}

void fl_outcome_free(fl_outcome *outcome) {
    fl_buffer_free(&outcome->output);
    fl_buffer_free(&outcome->warnings);
}
