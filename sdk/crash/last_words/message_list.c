/* Crash path. */
#include "crash/last_words/message_list.h"

#include "crash/images/memory.h"

void fl_message_list_add(fl_message_list *list, uint64_t address) {
    size_t start = list->length ? list->length + 1 : 0;
    if (!address || start + 1 >= list->capacity) {
        return;
    }
    fl_str message =
        fl_str_trim_end(fl_safe_read_string(address, list->text + start, list->capacity - start));
    /* Darwin's abort leaves this whatever the cause. */
    if (!message.len || fl_str_is(message, "abort() called")) {
        return;
    }
    if (start) {
        list->text[list->length] = '\n';
    }
    list->length = start + message.len;
}

void fl_message_list_add_crash_info(fl_message_list *list, uint64_t section, uint64_t size) {
    /* Versions 4, 5 and 7 all begin so: each has only added fields. */
    enum { FIRST_VERSION = 4 };
    struct {
        uint64_t version, message, signature, backtrace, second_message;
    } info;
    if (size >= sizeof info && fl_safe_read(section, &info, sizeof info) &&
        info.version >= FIRST_VERSION) {
        fl_message_list_add(list, info.message);
        fl_message_list_add(list, info.second_message);
    }
}
