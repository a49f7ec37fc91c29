/* Formats too small for a target each. The first byte says which it is. */
#include "base/cursor.h"
#include "crash/delivery/dsn.h"
#include "crash/delivery/pauses.h"
#include "crash/history/tally.h"
#include "crash/monitors/mach_message.h"
#include "guard/hook/encoding.h"
#include "io/address.h"
#include "io/s3/amazon.h"
#include "reload/objc/survey.h"
#include "reload/swift/text.h"
#include "store/remote/sentry_listing.h"
#include "support/checks.h"
#include "support/target.h"
#include "triage/queue/kafka/record.h"

#include <netinet/in.h>
#include <stdio.h>

typedef void reader(fl_str input);

static void read_kafka_record(fl_str input) {
    fl_kafka_record record;
    fl_error error = {{0}};
    if (fuzz_check_outcome(fl_kafka_record_read(fl_str_as_bytes(input), &record, &error), &error)) {
        fuzz_touch(record.message.name);
        fuzz_touch(fl_bytes_as_str(record.message.body));
    }
}

static void read_sentry_listing(fl_str input) {
    fl_buffer listing = {0};
    fl_buffer ids = {0};
    fl_put_str(&listing, input);
    for (fl_file_type type = 0; type < FL_FILE_TYPE_COUNT; type++) {
        fl_put_sentry_file_ids(&ids, &listing, type);
    }
    assert(!ids.len || fl_sentry_listing_is_valid(&listing));
    fl_buffer_free(&listing);
    fl_buffer_free(&ids);
}

static void read_s3_refusal(fl_str input) {
    fl_str code = fl_s3_error_code(input);
    assert(fl_str_find_char(code, '\n') == FL_NOT_FOUND && fl_s3_advice(code));
}

static void read_networks(fl_str input) {
    fl_networks_are_valid(input);
    fl_networks_contain(input, (struct sockaddr *)&(struct sockaddr_in6){.sin6_family = AF_INET6});
}

static void read_dsn(fl_str input) {
    fl_dsn dsn;
    fl_error error = {{0}};
    if (fuzz_check_outcome(fl_dsn_parse(input.ptr, &dsn, &error), &error)) {
        assert(fl_str_ends(fl_str_of(dsn.url), "/envelope/") && !strpbrk(dsn.url, " \r\n"));
        assert(!strpbrk(dsn.authorization, "\r\n"));
    }
}

static void read_rate_limits(fl_str input) {
    faultline_response response = {.status = 429};
    fl_str retry_after = fl_str_next_part(&input, '\n');
    snprintf(response.retry_after, sizeof response.retry_after, "%.*s", FL_STR_ARG(retry_after));
    snprintf(response.rate_limits, sizeof response.rate_limits, "%.*s", FL_STR_ARG(input));
    fl_pauses pauses = {{0}};
    fl_pauses_add(&pauses, &response, 0);
    assert(fl_pause_left_ms(&pauses, FL_CATEGORY_ERROR, 0) == pauses.until_ms[FL_CATEGORY_ERROR]);
}

static void read_past_crashes(fl_str input) {
    fl_tally tally;
    fl_error error = {{0}};
    bool ok = fl_tally_load(fuzz_file(fl_str_as_bytes(input)), &tally, &error) &&
              fl_tally_store("/dev/null", &tally, &error);
    fuzz_check_outcome(ok, &error);
    fl_tally_free(&tally);
}

static void read_type_encoding(fl_str input) {
    assert(fl_encodings_match(input.ptr, input.ptr));
}

static void read_objc_source(fl_str input) {
    fl_objc_survey survey = {0};
    bool ok = fl_objc_survey_read(&survey, input);
    assert(ok);
    fl_objc_property_of(&survey, FL_STR("Account"), FL_STR("_rate"));
    fl_objc_may_use_ivar(&survey, FL_STR("Account"), FL_STR("_rate"));
    fl_objc_survey_free(&survey);
}

static void read_swift_source(fl_str input) {
    fl_swift_text text = {0};
    bool ok = fl_swift_tokenise(input, &text);
    assert(ok && fl_swift_hash(fl_swift_head(fl_swift_statement_on(&text, 2))) &&
           fl_swift_hash(fl_swift_block(&text, 0)));
    fl_vec_free(&text);
}

static void read_mach_message(fl_str input) {
    fl_mach_message message = {{0}};
    memcpy(message.bytes, input.ptr, fl_min(input.len, sizeof message.bytes));
    fl_mach_exception exception;
    fl_mach_state state = {0};
    if (fl_mach_read_request(&message, &exception)) {
        fl_mach_write_reply(&message, 0, &(fl_mach_message){{0}});
    } else if (fl_mach_read_reply(&message, FL_MACH_STATE | FL_MACH_WIDE_CODES, &state)) {
        assert(state.count <= FL_MACH_STATE_WORDS);
    }
}

void fuzz(fl_bytes input) {
    static reader *const readers[] = {
        read_kafka_record, read_sentry_listing, read_s3_refusal,   read_networks,
        read_dsn,          read_rate_limits,    read_past_crashes, read_type_encoding,
        read_objc_source,  read_swift_source,   read_mach_message};
    fl_cursor cursor = fl_cursor_of(input);
    reader *read = readers[fl_read_u8(&cursor) % FL_COUNT(readers)];
    fl_arena arena = {0};
    read(fl_arena_str(&arena, fl_str_drop(fl_bytes_as_str(input), 1)));
    fl_arena_free(&arena);
}
