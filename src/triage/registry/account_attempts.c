#include "triage/registry/account_attempts.h"

#include <stdio.h>
#include <time.h>

enum { WINDOW_SECONDS = 15 * 60 };
enum { BY_BOTH, BY_ADDRESS, BY_NAME, COUNTER_COUNT };

/* The limit by name is the highest, so that one stranger cannot lock a person out. */
static const uint64_t limits[COUNTER_COUNT] = {[BY_BOTH] = 5, [BY_ADDRESS] = 20, [BY_NAME] = 30};

typedef struct {
    char text[160];
} subject;

static subject subject_of(fl_attempt attempt, int counter) {
    fl_str name = counter == BY_ADDRESS ? FL_NO_STR : attempt.name_digest;
    fl_str address = counter == BY_NAME ? FL_NO_STR : attempt.address;
    subject result;
    snprintf(result.text, sizeof result.text, "%.*s@%.*s", FL_STR_ARG(name), FL_STR_ARG(address));
    return result;
}

static uint64_t end_of_refusal(fl_sql *sql, fl_attempt attempt) {
    uint64_t latest = 0;
    for (int counter = 0; counter < COUNTER_COUNT; counter++) {
        subject key = subject_of(attempt, counter);
        uint64_t end = fl_sql_first_number(
            sql,
            FL_SQL("SELECT expires FROM sign_in_attempts WHERE subject = $1 AND attempts >= $2",
                   fl_sql_text(fl_str_of(key.text)), fl_sql_number(limits[counter])));
        latest = fl_max(latest, end);
    }
    return latest;
}

uint64_t fl_attempt_begin(fl_sql *sql, fl_attempt attempt) {
    uint64_t now = (uint64_t)time(NULL), end = end_of_refusal(sql, attempt);
    if (end > now) {
        return end - now;
    }
    fl_sql_run(sql, FL_SQL("DELETE FROM sign_in_attempts WHERE expires <= $1", fl_sql_number(now)));
    for (int counter = 0; counter < COUNTER_COUNT; counter++) {
        subject key = subject_of(attempt, counter);
        fl_sql_run(sql,
                   FL_SQL("INSERT INTO sign_in_attempts (subject, attempts, expires) "
                          "VALUES ($1, 1, $2) ON CONFLICT (subject) "
                          "DO UPDATE SET attempts = sign_in_attempts.attempts + 1",
                          fl_sql_text(fl_str_of(key.text)), fl_sql_number(now + WINDOW_SECONDS)));
    }
    return 0;
}

void fl_attempt_succeeded(fl_sql *sql, fl_attempt attempt) {
    subject both = subject_of(attempt, BY_BOTH), address = subject_of(attempt, BY_ADDRESS),
            name = subject_of(attempt, BY_NAME);
    fl_sql_run(sql, FL_SQL("DELETE FROM sign_in_attempts WHERE subject = $1",
                           fl_sql_text(fl_str_of(both.text))));
    fl_sql_run(sql,
               FL_SQL("UPDATE sign_in_attempts SET attempts = attempts - 1 "
                      "WHERE subject IN ($1, $2) AND attempts > 0",
                      fl_sql_text(fl_str_of(address.text)), fl_sql_text(fl_str_of(name.text))));
}
