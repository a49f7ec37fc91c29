#include "triage/grouping/sent_values.h"

#include "io/json_values.h"

/* The start of the year 10000. */
#define END_OF_TIME UINT64_C(253402300800)

typedef struct {
    fl_report *report;
    fl_str text;
} spelling;

static void keep_spelling(void *context, const char *text, size_t size) {
    spelling *kept = context;
    kept->text = fl_report_keep(kept->report, (fl_str){text, size});
}

fl_str fl_scalar_text(fl_report *report, fl_json value) {
    spelling kept = {report, fl_json_text(value)};
    if (fl_json_type_of(value) == FL_JSON_NUMBER || fl_json_type_of(value) == FL_JSON_BOOL) {
        fl_json_print(value, keep_spelling, &kept);
    }
    return kept.text;
}

static uint64_t with_fraction(uint64_t seconds, fl_str text) {
    fl_str_next_part(&text, '.');
    uint64_t ms = 0;
    for (unsigned scale = 100; scale && text.len && fl_is_digit(text.ptr[0]); scale /= 10) {
        ms += (uint64_t)(text.ptr[0] - '0') * scale;
        text = fl_str_drop(text, 1);
    }
    return seconds < END_OF_TIME ? seconds * 1000 + ms : 0;
}

uint64_t fl_date_ms(fl_str date) {
    uint64_t seconds = 0;
    return fl_parse_time(date, &seconds) ? with_fraction(seconds, date) : 0;
}

uint64_t fl_time_ms(fl_report *report, fl_json timestamp) {
    uint64_t seconds = 0;
    if (!fl_json_integer(timestamp, &seconds)) {
        return fl_date_ms(fl_json_text(timestamp));
    }
    fl_str text = fl_scalar_text(report, timestamp);
    return with_fraction(seconds, fl_str_ifind(text, "e") == FL_NOT_FOUND ? text : FL_NO_STR);
}
