/* What the reload agent and the build side send each other. The first byte says which it is. */
#include "support/target.h"
#include "wire/reload_channel.h"
#include "wire/reload_objc.h"
#include "wire/reload_plan.h"
#include "wire/reload_process.h"

#include <sys/socket.h>
#include <unistd.h>

enum { MAX_SENT = 4096 };

static void read_facts(fl_bytes data) {
    fl_cursor cursor = fl_cursor_of(data);
    for (fl_objc_fact fact; fl_objc_fact_read(&cursor, &fact);) {
        assert(strlen(fact.setter.ptr) == fact.setter.len);
    }
}

/* Gives the plan as it would be sent again; empty when it is refused. */
static fl_buffer reencode_plan(fl_bytes body) {
    fl_plan plan = {0};
    fl_buffer out = {0};
    if (fl_plan_decode(body, &plan, NULL)) {
        for (size_t i = 0; i < plan.tasks.count; i++) {
            assert(plan.tasks.items[i].kind < FL_TASK_KIND_COUNT);
            read_facts(plan.tasks.items[i].data);
        }
        fl_plan_encode(&plan, &out);
    }
    fl_plan_free(&plan);
    return out;
}

static fl_buffer reencode_process(fl_bytes body) {
    fl_process process = {0};
    fl_buffer out = {0};
    if (fl_process_decode(body, &process, NULL)) {
        fl_process_encode(&process, &out);
    }
    fl_process_free(&process);
    return out;
}

static void check_round_trip(fl_buffer (*reencode)(fl_bytes body), fl_bytes body) {
    fl_buffer first = reencode(body);
    fl_buffer second = reencode(fl_str_as_bytes(fl_buffer_str(&first)));
    assert(fl_str_eq(fl_buffer_str(&first), fl_buffer_str(&second)));
    fl_buffer_free(&first);
    fl_buffer_free(&second);
}

/* No bytes from a peer without the secret are taken for a message. */
static void hear_stranger(fl_bytes sent) {
    int ends[2];
    size_t size = fl_min(sent.len, MAX_SENT);
    bool is_sent = socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 &&
                   write(ends[0], sent.ptr, size) == (ssize_t)size &&
                   shutdown(ends[0], SHUT_WR) == 0;
    assert(is_sent);
    fl_channel channel;
    fl_buffer body = {0};
    bool is_heard = fl_channel_open(&channel, ends[1], true, &(fl_secret){{1}}, NULL) &&
                    fl_channel_receive(&channel, &(uint32_t){0}, &body, NULL);
    assert(!is_heard && !body.data);
    close(ends[0]);
    close(ends[1]);
}

void fuzz(fl_bytes input) {
    fl_cursor cursor = fl_cursor_of(input);
    uint8_t kind = fl_read_u8(&cursor);
    fl_bytes body = fl_read_bytes(&cursor, fl_cursor_left(&cursor));
    if (kind == FL_MESSAGE_APPLY) {
        check_round_trip(reencode_plan, body);
    } else if (kind == FL_MESSAGE_DESCRIBE) {
        check_round_trip(reencode_process, body);
    } else {
        hear_stranger(body);
    }
}
