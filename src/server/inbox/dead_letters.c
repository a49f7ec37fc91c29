#include "server/inbox/dead_letters.h"

#include "base/buffer.h"
#include "server/inbox/kafka_options.h"
#include "triage/queue/kafka_dead_letters.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

static void print_letter(void *context, const fl_dead_letter *letter) {
    (void)context;
    const fl_message *message = &letter->message;
    fl_buffer line = {0};
    struct tm parts;
    char received[32];
    if (message->kind && gmtime_r(&(time_t){(time_t)(message->received_ms / 1000)}, &parts) &&
        strftime(received, sizeof received, "%FT%TZ", &parts)) {
        fl_printf(&line, "%s\t%" PRIu64 "\t%s\t", received, message->project,
                  fl_uuid_format(message->id, FL_UUID_PLAIN).text);
    } else {
        fl_put(&line, "-\t-\t-\t");
    }
    fl_put_printable(&line, letter->reason);
    puts(fl_buffer_cstring(&line));
    fl_buffer_free(&line);
}

static void count_letter(void *count, const fl_dead_letter *letter) {
    (void)letter;
    ++*(size_t *)count;
}

bool fl_handle_dead_letters(const fl_settings *settings, const char *action, fl_error *error) {
    if (!settings->kafka.brokers) {
        return fl_fail(error, "dead letters are kept in Kafka, and kafka.brokers is not set");
    }
    fl_kafka_options options = fl_kafka_options_of(settings);
    if (strcmp(action, "list") == 0) {
        return fl_kafka_dead_letters(&options, FL_LETTERS_LIST, print_letter, NULL, error);
    }
    size_t count = 0;
    fl_letters_action chosen =
        strcmp(action, "discard") == 0 ? FL_LETTERS_DISCARD : FL_LETTERS_REPLAY;
    if (!fl_kafka_dead_letters(&options, chosen, count_letter, &count, error)) {
        return false;
    }
    printf("%sed %zu\n", action, count);
    return true;
}
