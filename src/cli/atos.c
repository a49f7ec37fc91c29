#include "cli/commands.h"
#include "cli/common_options.h"
#include "cli/line_stream.h"
#include "store/single_image.h"
#include "symbolicate/atos_answer.h"
#include "symbolicate/prefetch.h"

#include <inttypes.h>
#include <stdio.h>

typedef enum { LINKED, BY_LOAD_ADDRESS, BY_SLIDE, BY_OFFSET, BY_TEXT_EXEC } placement;

static const fl_option image_option = {NULL, 'o', "FILE",
                                       "a dSYM, binary, PDB, Breakpad file or index"};
static const fl_option arch_option = {"-arch", 0, "ARCH",
                                      "which architecture, if FILE has several"};
static const fl_option load_option = {NULL, 'l', "ADDRESS", "where the image was loaded"};
static const fl_option slide_option = {NULL, 's', "SLIDE",
                                       "how far it was moved when it was loaded"};
static const fl_option text_exec_option = {"-textExecAddress", 0, "ADDRESS",
                                           "where a kernel's __TEXT_EXEC segment was loaded"};
static const fl_option offset_option = {"-offset", 0, NULL,
                                        "the addresses count from the image's start"};
static const fl_option inline_option = {"-inlineFrames", 'i', NULL,
                                        "print inlined calls too, innermost first"};
static const fl_option delimiter_option = {
    "--delimiter", 'd', "TEXT", "the line that ends each answer under -i (default: empty)"};
static const fl_option full_path_option = {"-fullPath", 0, NULL, "print whole source paths"};
static const fl_option dedup_option = {"-dedup", 0, NULL,
                                       "list the functions that the linker folded into one"};
static const fl_option header_option = {"-printHeader", 0, NULL, "describe the image first"};
static const fl_option addresses_option = {NULL, 'f', "FILE", "read the addresses from FILE"};
static const fl_option process_option = {NULL, 'p', "PID", NULL};

typedef struct {
    const char *path, *arch, *address_file, *delimiter;
    placement placement;
    uint64_t placement_value;
    fl_atos_style style;
    bool prints_header;

    fl_symbols *symbols;
    uint64_t load_address;
} request;

/* Takes a batch off the front of `words`, and starts to bring in what its lookups will read. */
static fl_str take_batch(const request *r, fl_str *words) {
    fl_str all = *words;
    uint64_t offsets[FL_PREFETCH_BATCH];
    size_t count = 0;
    while (count < FL_PREFETCH_BATCH && words->len) {
        if (fl_parse_address(fl_str_next_word(words), &offsets[count])) {
            offsets[count++] -= r->load_address;
        }
    }
    fl_prefetch_offsets(r->symbols, offsets, count);
    return fl_str_drop_last(all, words->len);
}

static void answer_batch(const request *r, fl_str words, fl_buffer *output) {
    for (fl_str word = fl_str_next_word(&words); word.len; word = fl_str_next_word(&words)) {
        uint64_t address = 0;
        if (!fl_parse_address(word, &address) ||
            !fl_put_atos_answer(output, r->symbols, address - r->load_address, r->style)) {
            fl_put_str(output, word);
            fl_put_char(output, '\n');
        }
        if (r->style.shows_inlined) {
            fl_put(output, r->delimiter);
            fl_put_char(output, '\n');
        }
    }
}

static void answer_words(void *context, fl_str words, fl_buffer *output) {
    while (words.len) {
        answer_batch(context, take_batch(context, &words), output);
    }
}

/* An index has no segment names, but a kernel's __TEXT_EXEC is its first executable range. */
static uint64_t text_exec_offset(const fl_symbols *symbols) {
    const fl_object *object = &symbols->file.object;
    for (size_t i = 0; i < object->segments.count; i++) {
        if (fl_str_is(object->segments.items[i].name, "__TEXT_EXEC")) {
            return object->segments.items[i].address - object->link_address;
        }
    }
    return symbols->executable.count ? symbols->executable.items[0].start : 0;
}

static uint64_t load_address_of(const request *r) {
    switch (r->placement) {
    case BY_LOAD_ADDRESS:
        return r->placement_value;
    case BY_TEXT_EXEC:
        return r->placement_value - text_exec_offset(r->symbols);
    case BY_OFFSET:
        return 0;
    default:
        return r->symbols->identity.link_address + r->placement_value;
    }
}

static void put_header(fl_buffer *out, const request *r) {
    const fl_identity *identity = &r->symbols->identity;
    fl_put(out, "Image:        ");
    fl_put_printable(out, identity->name);
    fl_printf(out, "\nUUID:         %s\nArchitecture: %s\nLoad Address: 0x%" PRIx64 "\n\n",
              fl_uuid_format(identity->id, FL_UUID_APPLE).text,
              fl_arch_traits_of(identity->arch)->apple_name, r->load_address);
}

static bool answer_all(request *r, size_t count, char **addresses, fl_error *error) {
    fl_buffer output = {0};
    r->load_address = load_address_of(r);
    if (r->prints_header) {
        put_header(&output, r);
    }
    fl_buffer words = {0};
    for (size_t i = 0; i < count; i++) {
        fl_printf(&words, "%s ", addresses[i]);
    }
    answer_words(r, fl_buffer_str(&words), &output);
    output.failed |= words.failed;
    fl_buffer_free(&words);
    bool ok = fl_flush_to_stdout(&output, error);
    fl_buffer_free(&output);
    if (!ok || (count && !r->address_file)) {
        return ok;
    }
    return fl_answer_lines(r->address_file ? r->address_file : "-", answer_words, r, error);
}

static int serve(request *r, size_t count, char **addresses) {
    fl_error error;
    fl_single_image image;
    bool ok = fl_single_image_open(&image, r->path, r->arch, FL_ARCH_ARM64, &error);
    if (!ok) {
        fprintf(stderr, "atos cannot load symbols for the file %s for architecture %s.\n", r->path,
                r->arch ? r->arch : "arm64");
    } else if (image.assumed_arch) {
        fl_warn("%s has several architectures; using arm64, as -arch is not given", r->path);
    }
    r->symbols = image.symbols;
    ok = ok && answer_all(r, count, addresses, &error);
    fl_single_image_close(&image);
    return ok ? FL_EXIT_DONE : fl_bad_input(&error);
}

/* Returns what is wrong, or NULL. */
static const char *read_placement(const fl_call *call, request *r) {
    static const fl_option *const options[] = {[BY_LOAD_ADDRESS] = &load_option,
                                               [BY_SLIDE] = &slide_option,
                                               [BY_OFFSET] = &offset_option,
                                               [BY_TEXT_EXEC] = &text_exec_option};
    for (placement each = BY_LOAD_ADDRESS; each <= BY_TEXT_EXEC; each++) {
        if (fl_is_given(call, options[each])) {
            if (r->placement != LINKED) {
                return "-l, -s, -offset and -textExecAddress exclude each other";
            }
            r->placement = each;
        }
    }
    if (r->placement == LINKED || r->placement == BY_OFFSET) {
        return NULL;
    }
    fl_str value = fl_str_of(fl_value_of(call, options[r->placement]));
    bool is_negative = r->placement == BY_SLIDE && fl_str_eat(&value, "-");
    if (!fl_parse_address(value, &r->placement_value)) {
        return "-l, -s and -textExecAddress take a hexadecimal number";
    }
    r->placement_value = is_negative ? -r->placement_value : r->placement_value;
    return NULL;
}

static int run(const fl_call *call) {
    request r = {.path = fl_value_of(call, &image_option),
                 .arch = fl_value_of(call, &arch_option),
                 .address_file = fl_value_of(call, &addresses_option),
                 .delimiter = fl_str_of(fl_value_of(call, &delimiter_option)).ptr,
                 .style = {.shows_inlined = fl_is_given(call, &inline_option),
                           .shows_full_path = fl_is_given(call, &full_path_option),
                           .shows_folded = fl_is_given(call, &dedup_option)},
                 .prints_header = fl_is_given(call, &header_option)};
    const char *mistake =
        fl_is_given(call, &process_option)
            ? "-p is not supported: give the program with -o and its load address with -l"
            : read_placement(call, &r);
    if (mistake || !r.path) {
        return fl_wrong_usage(call->command, "%s", mistake ? mistake : "atos needs -o FILE");
    }
    return serve(&r, call->operand_count, call->operands);
}

const fl_command fl_atos_command = {
    .name = "atos",
    .summary = "Name addresses, with the flags and output of Apple's atos",
    .usage = "-o FILE [-arch ARCH] [-l ADDRESS] [OPTION]... [ADDRESS]...",
    .about = "Addresses are hexadecimal. With none, each line of stdin is answered as it arrives.",
    .examples =
        FL_LIST(char, "faultline atos -o MyApp.app.dSYM -arch arm64 -l 0x102f04000 0x102f08020",
                "faultline atos -o libshop.so -offset -i -f addresses.txt"),
    .options = FL_LIST(fl_option, &image_option, &arch_option, &load_option, &slide_option,
                       &text_exec_option, &offset_option, &inline_option, &delimiter_option,
                       &full_path_option, &dedup_option, &header_option, &addresses_option,
                       &process_option),
    .style = FL_OPTIONS_OF_APPLE,
    .operand = "ADDRESS",
    .run = run};
