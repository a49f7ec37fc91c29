/* The main job, whole: the bytes of a report in, the symbolicated report out. */
#pragma once

#include "report/request.h"
#include "store/provider.h"
#include "symbolicate/source_tree.h"

typedef struct {
    faultline_format format;
    bool imitates_symbolicatecrash;
    bool explains;           /* in text; JSON always has the diagnosis */
    bool is_brief;           /* in text */
    fl_source_tree *sources; /* or NULL */
    fl_request_options json;
    /* If set, may change each report once it is read. */
    void (*amend)(const void *context, fl_report *report);
    const void *amend_context;
} fl_symbolicate_options;

typedef struct {
    fl_buffer output;
    fl_buffer warnings; /* a line for each lack of symbols */
    size_t named_frames;
} fl_outcome;

/* As thread-safe as the provider; if that is left awaiting a fetch, the outcome is of no use.
 * Errors give the cause only. Free the outcome whatever the result. */
bool fl_symbolicate(fl_provider *provider, fl_str contents, const fl_symbolicate_options *options,
                    fl_outcome *outcome, fl_error *error);
void fl_outcome_free(fl_outcome *outcome);
