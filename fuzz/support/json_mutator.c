#include "support/json_mutator.h"

#include "base/file.h"
#include "base/json_writer.h"
#include "base/vec.h"
#include "io/json_extent.h"
#include "io/json_values.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size); // NOLINT(*-identifier-naming)

enum { MAX_GROWTH = 256 };

static FL_VEC(fl_str) words; /* in quotes */

/* libFuzzer does not share its dictionary. */
int LLVMFuzzerInitialize(const int *argc, char ***argv) { // NOLINT(*-identifier-naming)
    fl_bytes dictionary = {0};
    for (int i = 1; i < *argc; i++) {
        fl_str option = fl_str_of((*argv)[i]);
        if (fl_str_eat(&option, "-dict=")) {
            fl_file_map(option.ptr, &dictionary, NULL);
        }
    }
    for (fl_str rest = fl_bytes_as_str(dictionary); rest.len;) {
        fl_str word = fl_str_next_part(&rest, '\n');
        if (fl_str_find(word, "\\x") == FL_NOT_FOUND && !fl_vec_push(&words, word)) {
            abort();
        }
    }
    return 0;
}

static size_t random_below(size_t limit) {
    return (size_t)random() % limit;
}

static fl_str random_word(void) {
    return words.count ? words.items[random_below(words.count)] : FL_STR("\"\"");
}

/* The first value after a random place. Empty if there is none. */
static fl_str random_value(fl_str text) {
    for (size_t at = random_below(text.len + 1); at < text.len; at++) {
        bool follows_key = at > 1 && text.ptr[at - 1] == ':' && text.ptr[at - 2] == '"';
        if (follows_key || text.ptr[at] == '{') {
            fl_str rest = fl_str_trim_start(fl_str_drop(text, at));
            fl_json_extent extent = fl_json_measure(rest);
            return fl_str_take(rest, extent.fault ? 0 : extent.offset);
        }
    }
    return FL_NO_STR;
}

static void put_value(fl_buffer *out, fl_str text);

static void put_member(fl_buffer *out, fl_str text) {
    fl_put_str(out, random_word());
    fl_put_char(out, ':');
    put_value(out, text);
}

static void put_value(fl_buffer *out, fl_str text) {
    // clang-format off
    static const char *const scalars[] = {
        "null", "true", "false", "0", "1", "2", "6", "11", "-1", "0.5", "1e30", "65536",
        "2147483648", "4294967295", "9223372036854775808", "18446744073709551615", "\"\"",
        "\"0x0\"", "\"0xffffffffffffffff\"", "\"\\n\"", "\"\\u0000\"", "[]", "{}"};
    // clang-format on
    switch (random_below(6)) {
    case 0:
        fl_put_char(out, '{');
        put_member(out, text);
        fl_put_char(out, '}');
        break;
    case 1:
        fl_put_char(out, '[');
        put_value(out, text);
        fl_put_char(out, ']');
        break;
    case 2:
        fl_put_str(out, fl_str_or(random_value(text), FL_STR("null")));
        break;
    case 3:
        fl_put_str(out, random_word());
        break;
    default:
        fl_put(out, scalars[random_below(FL_COUNT(scalars))]);
    }
}

static void put_mutated_string(fl_buffer *out, fl_str value) {
    fl_json root = {{0}};
    fl_json_document *document = fl_json_parse(value.ptr, value.len, &root, &(const char *){NULL});
    fl_buffer text = {0};
    fl_put_str(&text, fl_json_text(root));
    if (fl_buffer_reserve(&text, MAX_GROWTH)) {
        text.len = LLVMFuzzerMutate((uint8_t *)text.data, text.len, text.len + MAX_GROWTH);
    }
    fl_put_json_string(out, fl_buffer_str(&text));
    fl_buffer_free(&text);
    fl_json_destroy(document);
}

/* The new item goes first, so that it outranks a member with the same key. */
static void put_grown(fl_buffer *out, fl_str container, fl_str text) {
    fl_str items = fl_str_trim_start(fl_str_drop(container, 1));
    fl_put_char(out, container.ptr[0]);
    if (container.ptr[0] == '{') {
        put_member(out, text);
    } else if (items.len > 1 && random_below(2)) {
        fl_put_str(out, fl_str_drop_last(items, 1));
    } else {
        put_value(out, text);
    }
    fl_put(out, items.len > 1 ? "," : "");
    fl_put_str(out, items);
}

static void put_changed(fl_buffer *out, fl_str value, fl_str text) {
    bool is_replaced = !random_below(3);
    if (!is_replaced && value.ptr[0] == '"') {
        put_mutated_string(out, value);
    } else if (!is_replaced && (value.ptr[0] == '{' || value.ptr[0] == '[')) {
        put_grown(out, value, text);
    } else {
        put_value(out, text);
    }
}

size_t fuzz_mutate_json(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
    srandom(seed);
    fl_str text = {(const char *)data, size};
    fl_str value = random_below(8) ? random_value(text) : FL_NO_STR;
    fl_buffer out = {0};
    if (value.len) {
        fl_put_str(&out, fl_str_between(text.ptr, value.ptr));
        put_changed(&out, value, text);
        fl_put_str(&out, fl_str_between(value.ptr + value.len, text.ptr + size));
    }
    if (out.len && out.len <= max_size) {
        memcpy(data, out.data, size = out.len);
    } else {
        size = LLVMFuzzerMutate(data, size, max_size);
    }
    fl_buffer_free(&out);
    return size;
}
