/* The messages that workers have set aside. */
#pragma once

#include "triage/queue/kafka_queue.h"

typedef struct {
    fl_message message; /* zeroed if the record is unreadable */
    fl_str reason;
} fl_dead_letter;

typedef enum { FL_LETTERS_LIST, FL_LETTERS_REPLAY, FL_LETTERS_DISCARD } fl_letters_action;

typedef void fl_letter_visitor(void *context, const fl_dead_letter *letter);

/* Acts on each letter that is there now and was not replayed or discarded before, then visits it.
 * After a failure, those that were replayed may be replayed again. */
bool fl_kafka_dead_letters(const fl_kafka_options *options, fl_letters_action action,
                           fl_letter_visitor *visit, void *context, fl_error *error);
