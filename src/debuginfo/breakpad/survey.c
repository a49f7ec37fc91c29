#include "debuginfo/breakpad/survey.h"

#include "base/byte_block.h"
#include "debuginfo/breakpad/fields.h"
#include "io/parallel.h"

enum { PIECE_SIZE = 1 << 20, UNDERSCORE_OFFSET = sizeof "\nINLINE" - 1 };

typedef struct {
    fl_breakpad_survey found;
    bool is_complete;
} piece;

typedef struct {
    fl_str text;
    piece *pieces;
} job;

/* The next line feed before `end` that may start a record of interest; else `end` or more. Most
 * lines are short and of no interest, so this does not stop at each. */
static size_t next_candidate(fl_str text, size_t at, size_t end) {
    for (; at < end && at + UNDERSCORE_OFFSET + sizeof(fl_block) <= text.len;
         at += sizeof(fl_block)) {
        fl_block first = fl_block_at(text.ptr + at + 1);
        fl_block matches = (fl_block_at(text.ptr + at) == '\n') &
                           ((first == 'F') | (first == 'P') | (first == 'M') |
                            (fl_block_at(text.ptr + at + UNDERSCORE_OFFSET) == '_'));
        if (fl_block_any(matches)) {
            return at + fl_block_first(matches);
        }
    }
    while (at < end && text.ptr[at] != '\n') {
        at++;
    }
    return at;
}

static bool add_name(fl_breakpad_survey *found, fl_breakpad_list list, fl_str *rest) {
    uint64_t key = 0;
    bool is_sound = list == FL_BREAKPAD_PUBLICS
                        ? fl_field_hex(rest, &key) && fl_field_hex(rest, &(uint64_t){0})
                        : fl_field_decimal(rest, &key);
    found->malformed_count += !is_sound;
    return !is_sound ||
           fl_vec_push(&found->lists[list], (fl_breakpad_name){key, fl_field_rest(rest)});
}

static bool add_function(fl_breakpad_survey *found, fl_str text, fl_str *rest) {
    fl_range range = {0};
    bool is_sound =
        fl_field_range(rest, &range.start, &range.end) && fl_field_hex(rest, &(uint64_t){0});
    found->malformed_count += !is_sound;
    range.value = text.len - rest->len;
    return !is_sound || range.start == range.end || fl_vec_push(&found->functions, range);
}

/* An `m` says that other functions share the code, but not which. False when out of memory. */
static bool add_record(fl_breakpad_survey *found, fl_str text, fl_str *rest) {
    if (fl_field_keyword(rest, "FUNC")) {
        fl_field_keyword(rest, "m");
        return add_function(found, text, rest);
    }
    if (fl_field_keyword(rest, "PUBLIC")) {
        fl_field_keyword(rest, "m");
        return add_name(found, FL_BREAKPAD_PUBLICS, rest);
    }
    if (fl_field_keyword(rest, "FILE")) {
        return add_name(found, FL_BREAKPAD_FILES, rest);
    }
    if (fl_field_keyword(rest, "INLINE_ORIGIN")) {
        return add_name(found, FL_BREAKPAD_ORIGINS, rest);
    }
    found->has_second_module |= fl_field_keyword(rest, "MODULE");
    return true;
}

/* A record belongs to the piece that holds the line feed before it. */
static void survey_piece(void *context, unsigned worker, size_t index) {
    (void)worker;
    job *j = context;
    piece own = {.is_complete = true};
    size_t end = fl_min((index + 1) * PIECE_SIZE, j->text.len);
    size_t at = index * PIECE_SIZE;
    while (own.is_complete && (at = next_candidate(j->text, at, end)) < end) {
        fl_str rest = fl_str_drop(j->text, at + 1);
        own.is_complete = add_record(&own.found, j->text, &rest);
        at = fl_max(at + 1, j->text.len - rest.len - 1);
    }
    j->pieces[index] = own;
}

static bool join(fl_breakpad_survey *all, const fl_breakpad_survey *part) {
    bool ok = true;
    for (size_t list = 0; list < FL_BREAKPAD_LIST_COUNT; list++) {
        for (size_t i = 0; ok && i < part->lists[list].count; i++) {
            ok = fl_vec_push(&all->lists[list], part->lists[list].items[i]);
        }
    }
    for (size_t i = 0; ok && i < part->functions.count; i++) {
        ok = fl_vec_push(&all->functions, part->functions.items[i]);
    }
    all->malformed_count += part->malformed_count;
    all->has_second_module |= part->has_second_module;
    return ok;
}

/* Of the functions at one address the last counts, and each ends where the next starts. */
static void separate(fl_ranges *functions) {
    size_t count = 0;
    for (size_t i = 0; i < functions->count; i++) {
        fl_range function = functions->items[i];
        if (i + 1 < functions->count) {
            function.end = fl_min(function.end, functions->items[i + 1].start);
        }
        functions->items[count] = function;
        count += function.start < function.end;
    }
    functions->count = count;
}

/* Consumes the number of a file, which may be -1. No function's name starts like it. */
static bool eat_file_number(fl_str *name) {
    return fl_field_keyword(name, "-1") || fl_field_decimal(name, &(uint64_t){0});
}

static void note_early_inlines(fl_breakpad_survey *survey) {
    fl_breakpad_names *origins = &survey->lists[FL_BREAKPAD_ORIGINS];
    size_t count = 0;
    while (count < origins->count && eat_file_number(&origins->items[count].name)) {
        count++;
    }
    survey->has_early_inlines = count > 0;
}

bool fl_breakpad_survey_read(fl_breakpad_survey *survey, fl_str text, fl_error *error) {
    *survey = (fl_breakpad_survey){0};
    size_t count = text.len / PIECE_SIZE + 1;
    job j = {text, calloc(count, sizeof(piece))};
    if (!j.pieces) {
        return fl_fail_memory(error);
    }
    fl_parallel_for(count, fl_thread_count(0, count), survey_piece, &j);
    bool ok = true;
    for (size_t i = 0; i < count; i++) {
        ok = ok && j.pieces[i].is_complete && join(survey, &j.pieces[i].found);
        fl_breakpad_survey_free(&j.pieces[i].found);
    }
    free(j.pieces);
    for (size_t list = 0; list < FL_BREAKPAD_LIST_COUNT; list++) {
        ok = ok && fl_vec_sort(&survey->lists[list]);
    }
    if (!ok || !fl_vec_sort(&survey->functions)) {
        return fl_fail_memory(error);
    }
    separate(&survey->functions);
    note_early_inlines(survey);
    return !survey->has_second_module ||
           fl_fail(error, "has a second MODULE record: give each module a file of its own");
}

void fl_breakpad_survey_free(fl_breakpad_survey *survey) {
    for (size_t list = 0; list < FL_BREAKPAD_LIST_COUNT; list++) {
        fl_vec_free(&survey->lists[list]);
    }
    fl_vec_free(&survey->functions);
}
