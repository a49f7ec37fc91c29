#include "cli/symbols_listing.h"

#include "base/json_writer.h"
#include "cli/command.h"
#include "index/debug_id.h"

enum { OUTCOME_WIDTH = 10, ARCH_WIDTH = 10, CONTENTS_WIDTH = 12 };

static const char *const outcome_words[] = {
    [FL_ONLY_SEEN] = "",     [FL_ADDED] = "added",     [FL_REPLACED] = "replaced",
    [FL_KEPT] = "kept",      [FL_SKIPPED] = "skipped", [FL_PRESENT] = "present",
    [FL_MISSING] = "missing"};

fl_outcome fl_outcome_from_word(fl_str word) {
    fl_outcome outcome = FL_MISSING;
    while (outcome != FL_ONLY_SEEN && !fl_str_is(word, outcome_words[outcome])) {
        outcome--;
    }
    return outcome;
}

static const char *holds_word(const fl_listing_row *row, bool is_json) {
    if (row->is_attachment) {
        return row->kind == FL_ORIGINAL_SOURCE_BUNDLE ? "sources" : fl_original_name(row->kind);
    }
    return row->quality.contents == FL_HOLDS_NAMES && !is_json
               ? "names only"
               : fl_contents_word(row->quality.contents);
}

/* Empty when there is nothing to warn of. */
static fl_error warning_about(const fl_listing_row *row) {
    fl_error warning = {0};
    size_t damaged = row->quality.damaged_units;
    if (row->outcome != FL_KEPT && damaged) {
        fl_error_set(&warning, "%zu compilation unit%s damaged", damaged,
                     damaged == 1 ? " is" : "s are");
    } else if (row->quality.has_hidden_names) {
        fl_error_set(&warning, "its names are hidden, for want of its BCSymbolMap");
    }
    return warning;
}

static void put_line(fl_buffer *out, const fl_listing_row *row, bool shows_path) {
    fl_printf(out, "%-*s%s  %-*s%-*s", row->outcome == FL_ONLY_SEEN ? 0 : OUTCOME_WIDTH,
              outcome_words[row->outcome],
              fl_debug_id_format(row->id, row->age, FL_UUID_APPLE).text, ARCH_WIDTH,
              fl_arch_traits_of(row->arch)->apple_name, CONTENTS_WIDTH, holds_word(row, false));
    fl_put_printable(out, row->name);
    if (shows_path) {
        fl_put(out, "  ");
        fl_put_printable(out, fl_str_of(row->path));
    }
    fl_put_char(out, '\n');
}

static void put_json(fl_buffer *out, const fl_listing_row *row) {
    fl_json_open(out, NULL, '{');
    if (row->problem) {
        fl_json_put_text(out, "error", fl_str_of(row->problem));
    } else {
        fl_json_put_word(out, "debug_id",
                         fl_debug_id_format(row->id, row->age, FL_UUID_DASHED).text);
        fl_json_put_word(out, "arch", fl_arch_traits_of(row->arch)->apple_name);
        fl_json_put_text(out, "name", row->name);
        fl_json_put_word(out, "holds", holds_word(row, true));
        fl_json_put_text(out, "outcome", fl_str_of(outcome_words[row->outcome]));
        fl_error warning = warning_about(row);
        fl_json_put_text(out, "warning", fl_str_of(warning.message));
    }
    fl_json_put_text(out, "path", fl_str_of(row->path));
    fl_json_close(out, '}');
    fl_json_end_line(out);
}

static void complain_about(const fl_listing_row *row) {
    fl_error warning = warning_about(row);
    if (row->problem) {
        fl_complain("%s", row->problem);
    } else if (warning.message[0]) {
        fl_warn("%s: %s", row->path, warning.message);
    }
}

bool fl_print_listing(const fl_listing *listing, fl_listing_style style, fl_error *error) {
    fl_buffer out = {.failed = listing->out_of_memory};
    for (size_t i = 0; i < listing->rows.count; i++) {
        const fl_listing_row *row = &listing->rows.items[i];
        if (style.is_json) {
            put_json(&out, row);
        } else if (!row->problem) {
            put_line(&out, row, style.shows_paths);
        }
    }
    bool ok = fl_flush_to_stdout(&out, error);
    fl_buffer_free(&out);
    /* These come last, where thousands of rows cannot push them off the screen. */
    for (size_t i = 0; i < listing->rows.count; i++) {
        complain_about(&listing->rows.items[i]);
    }
    return ok;
}

size_t fl_count_problems(const fl_listing *listing) {
    size_t count = 0;
    for (size_t i = 0; i < listing->rows.count; i++) {
        count += listing->rows.items[i].problem != NULL;
    }
    return count;
}

void fl_print_import_totals(const fl_listing *listing, const char *store) {
    size_t counts[FL_COUNT(outcome_words)] = {0};
    for (size_t i = 0; i < listing->rows.count; i++) {
        const fl_listing_row *row = &listing->rows.items[i];
        counts[row->outcome] += !row->problem;
    }
    fl_note("%s: %zu added, %zu replaced, %zu kept, %zu skipped, %zu failed", store,
            counts[FL_ADDED], counts[FL_REPLACED], counts[FL_KEPT], counts[FL_SKIPPED],
            fl_count_problems(listing));
}
