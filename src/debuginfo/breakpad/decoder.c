#include "debuginfo/breakpad/decoder.h"

#include "debuginfo/breakpad/fields.h"

typedef struct {
    fl_breakpad_decoder *decoder;
    const fl_breakpad_survey *survey;
    fl_unit_info *info;
    bool is_out_of_memory;
} decoding;

static uint32_t add_string(decoding *d, fl_str text) {
    if (!text.len) {
        return 0;
    }
    d->is_out_of_memory |= !fl_vec_push(&d->info->strings, text);
    return (uint32_t)d->info->strings.count - 1;
}

/* The position among the unit's strings of the record with this number; 0 if there is none. */
FL_INLINE uint32_t string_of(decoding *d, fl_breakpad_list list, uint64_t number) {
    const fl_breakpad_names *names = &d->survey->lists[list];
    /* Most files number their records without gaps. */
    size_t at = names->count ? number - names->items[0].key : 0;
    if (at >= names->count || names->items[at].key != number) {
        at = fl_vec_count_up_to(names, number) - 1;
        if (at >= names->count || names->items[at].key != number) {
            return 0;
        }
    }
    uint32_t *place = &d->decoder->places[list][at];
    fl_str name = names->items[at].name;
    if (*place >= d->info->strings.count || d->info->strings.items[*place].ptr != name.ptr) {
        *place = add_string(d, name);
    }
    return *place;
}

/* Some writers give a line that they do not know as a negative number. */
FL_INLINE bool read_line_number(fl_str *text, uint32_t *line) {
    bool is_negative = text->len && text->ptr[0] == '-';
    uint64_t value = 0;
    *text = fl_str_drop(*text, is_negative);
    bool ok = fl_field_decimal(text, &value);
    *line = is_negative || value > UINT32_MAX ? 0 : (uint32_t)value;
    return ok;
}

FL_INLINE bool read_line(decoding *d, fl_str *text) {
    fl_line_row line = {0};
    uint64_t end = 0;
    uint64_t file = 0;
    if (!fl_field_range(text, &line.address, &end) || !read_line_number(text, &line.line) ||
        !fl_field_decimal(text, &file)) {
        return false;
    }
    line.file = string_of(d, FL_BREAKPAD_FILES, file);
    line.line = line.file ? line.line : 0;
    d->is_out_of_memory |= line.address < end && !fl_vec_push(&d->decoder->lines, line);
    return true;
}

FL_INLINE bool read_inline(decoding *d, fl_str *text) {
    fl_breakpad_inlines *inlines = &d->decoder->inlines;
    fl_breakpad_site site = {.call.parent = FL_NO_SCOPE};
    uint64_t depth = 0;
    uint64_t file = UINT64_MAX;
    uint64_t origin = 0;
    if (!fl_field_decimal(text, &depth) || depth >= FL_BREAKPAD_MAX_DEPTH ||
        !read_line_number(text, &site.call.call_line) ||
        (!d->survey->has_early_inlines && !fl_field_decimal(text, &file)) ||
        !fl_field_decimal(text, &origin)) {
        return false;
    }
    site.depth = (uint32_t)depth;
    site.call.name = string_of(d, FL_BREAKPAD_ORIGINS, origin);
    site.call.call_file = string_of(d, FL_BREAKPAD_FILES, file);
    fl_range range = {.value = inlines->sites.count};
    size_t range_count = inlines->ranges.count;
    d->is_out_of_memory |= !fl_vec_push(&inlines->sites, site);
    do {
        if (!fl_field_range(text, &range.start, &range.end)) {
            inlines->ranges.count = range_count;
            return false;
        }
        d->is_out_of_memory |= !fl_vec_push(&inlines->ranges, range);
    } while (text->len && !fl_is_space(text->ptr[0]));
    return true;
}

/* Records of kinds that are yet to be invented are passed over, like empty lines. */
static bool is_other_record(fl_str line) {
    fl_str word = fl_str_next_word(&line);
    for (size_t i = 0; i < word.len; i++) {
        if ((word.ptr[i] < 'A' || word.ptr[i] > 'Z') && word.ptr[i] != '_') {
            return false;
        }
    }
    return !fl_str_is(word, "INLINE");
}

static void read_body(decoding *d, fl_str text) {
    while (text.len) {
        fl_str record = text;
        if (fl_field_keyword(&text, "INLINE") ? read_inline(d, &text) : read_line(d, &text)) {
            fl_field_rest(&text);
            continue;
        }
        if (fl_field_keyword(&record, "FUNC") || fl_field_keyword(&record, "PUBLIC") ||
            fl_field_keyword(&record, "STACK")) {
            return;
        }
        d->info->is_damaged |= !is_other_record(fl_field_rest(&record));
        text = record;
    }
}

/* A row takes the place of those that it does not follow. There is room for it. */
static void put_row(fl_line_rows *rows, fl_line_row row) {
    while (rows->count && fl_vec_last(rows)->address >= row.address) {
        rows->count--;
    }
    rows->items[rows->count++] = row;
}

/* As in Symbolicator, a line holds until the next one, whatever size it states. */
static bool add_rows(fl_line_rows *lines, fl_range function, fl_line_rows *rows) {
    if (!fl_vec_sort(lines) || !fl_vec_reserve(rows, rows->count + lines->count + 1)) {
        return false;
    }
    for (size_t i = 0; i < lines->count && lines->items[i].address < function.end; i++) {
        fl_line_row row = lines->items[i];
        row.address = fl_max(row.address, function.start);
        put_row(rows, row);
    }
    put_row(rows, (fl_line_row){.address = function.end});
    lines->count = 0;
    return true;
}

bool fl_breakpad_decode(fl_breakpad_decoder *decoder, fl_str text, const fl_breakpad_survey *survey,
                        size_t first, size_t end, fl_unit_info *info) {
    for (size_t list = 0; list < FL_COUNT(decoder->places); list++) {
        if (!decoder->places[list]) {
            decoder->places[list] = calloc(survey->lists[list].count + 1, sizeof(uint32_t));
        }
        if (!decoder->places[list]) {
            return false;
        }
    }
    decoder->lines.count = decoder->inlines.sites.count = decoder->inlines.ranges.count = 0;
    decoding d = {.decoder = decoder, .survey = survey, .info = info};
    for (size_t i = first; i < end; i++) {
        fl_range function = survey->functions.items[i];
        fl_str rest = fl_str_drop(text, function.value);
        function.value = add_string(&d, fl_field_rest(&rest));
        read_body(&d, rest);
        if (d.is_out_of_memory || !add_rows(&decoder->lines, function, &info->rows) ||
            !fl_breakpad_add_scopes(info, function, &decoder->inlines)) {
            return false;
        }
    }
    return true;
}

void fl_breakpad_decoder_free(fl_breakpad_decoder *decoder) {
    for (size_t list = 0; list < FL_COUNT(decoder->places); list++) {
        free(decoder->places[list]);
    }
    fl_vec_free(&decoder->lines);
    fl_vec_free(&decoder->inlines.sites);
    fl_vec_free(&decoder->inlines.ranges);
}
