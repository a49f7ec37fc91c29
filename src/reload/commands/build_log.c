/* Xcode logs each step as a heading, a `cd`, any `export`s and a command. An .xcactivitylog holds
 * the same text, among the strings of a gzipped stream of tokens, which is called SLF. */
#include "base/file.h"
#include "io/folder.h"
#include "io/text.h"
#include "io/unpack.h"
#include "reload/commands/files.h"
#include "reload/commands/flags.h"
#include "reload/commands/readers.h"
#include "reload/commands/words.h"

/* Room for the longest path, with each of its characters escaped. */
enum { MAX_CD_SIZE = 16 << 10 };

typedef struct {
    fl_command_table *table;
    fl_str last_cd; /* with its quoting */
    fl_arena scratch;
    fl_error *error;
} log_reader;

static bool split(fl_arena *arena, fl_str text, fl_arguments *arguments, fl_error *error) {
    fl_words words = {.arena = arena};
    fl_words_split(&words, text);
    return fl_words_finish(&words, arguments, error);
}

static bool add_command(log_reader *reader, fl_str line) {
    fl_arena *arena = &reader->table->arena;
    fl_arguments arguments;
    fl_arguments folder;
    fl_arena_reset(&reader->scratch);
    if (!split(&reader->scratch, line, &arguments, reader->error)) {
        return false;
    }
    arguments = fl_without_launchers(arguments);
    if (arguments.count < 2 || fl_tool_of(fl_str_of(arguments.items[0])) == FL_TOOL_OTHER) {
        return true;
    }
    return split(arena, line, &arguments, reader->error) &&
           split(&reader->scratch, reader->last_cd, &folder, reader->error) &&
           fl_table_add(reader->table, fl_resolve_path(arena, "/", fl_str_of(folder.items[0])),
                        arguments, NULL, reader->error);
}

static bool read_line(log_reader *reader, fl_str line) {
    line = fl_str_trim(line);
    if (fl_str_eat(&line, "cd ")) {
        reader->last_cd = fl_str_take(line, MAX_CD_SIZE);
        return true;
    }
    /* Swift's frontend jobs are not always logged, and their file lists do not outlive the build.
     * The driver's command is always there. */
    if (fl_str_eat(&line, "builtin-SwiftDriver -- ") ||
        fl_str_eat(&line, "builtin-Swift-Compilation -- ") || fl_str_starts(line, "/") ||
        fl_str_starts(line, "\"/")) {
        return !reader->last_cd.len || add_command(reader, line);
    }
    return true;
}

static bool read_lines(log_reader *reader, fl_str text) {
    bool ok = true;
    reader->last_cd = FL_NO_STR;
    while (ok && text.len) {
        for (fl_str part = fl_str_next_part(&text, '\n'); ok && part.len;) {
            ok = read_line(reader, fl_str_next_part(&part, '\r'));
        }
    }
    return ok;
}

/* Some versions count a string's length in bytes, and some in UTF-16 units. */
static size_t size_in_bytes(fl_str text, uint64_t length, bool counts_units) {
    if (!counts_units) {
        return length;
    }
    size_t at = 0;
    for (uint64_t units = 0; units < length && at <= text.len; units++) {
        uint8_t lead = at < text.len ? (uint8_t)text.ptr[at] : 0;
        at += 1U + (lead >= 0xc0) + (lead >= 0xe0) + (lead >= 0xf0);
        units += lead >= 0xf0;
    }
    return at;
}

/* A token is hexadecimal or decimal digits and a mark. After three of the marks comes text of that
 * length. Gives false at a malformed one. */
static bool next_token(fl_str *rest, bool counts_units, fl_str *string) {
    size_t digits = 0;
    while (digits < rest->len && fl_hex_digit(rest->ptr[digits]) >= 0) {
        digits++;
    }
    if (digits == rest->len || !rest->ptr[digits] || !strchr("#^-(@\"%*", rest->ptr[digits])) {
        return false;
    }
    char mark = rest->ptr[digits];
    uint64_t length = 0;
    if (strchr("\"%*", mark) && !fl_str_to_number(fl_str_take(*rest, digits), &length)) {
        return false;
    }
    *rest = fl_str_drop(*rest, digits + 1);
    size_t size = size_in_bytes(*rest, length, counts_units);
    *string = fl_str_take(*rest, size);
    *rest = fl_str_drop(*rest, size);
    return string->len == size;
}

static bool is_well_formed(fl_str tokens, bool counts_units) {
    for (fl_str string; fl_str_trim_start(tokens).len;) {
        if (!next_token(&tokens, counts_units, &string)) {
            return false;
        }
    }
    return true;
}

static bool read_tokens(log_reader *reader, fl_str tokens) {
    bool counts_units = !is_well_formed(tokens, false);
    if (counts_units && !is_well_formed(tokens, true)) {
        return fl_fail(reader->error, "the activity log is damaged or cut short");
    }
    bool ok = true;
    for (fl_str string; ok && next_token(&tokens, counts_units, &string);) {
        ok = read_lines(reader, string);
    }
    return ok;
}

static bool unpack(fl_bytes packed, fl_bytes *unpacked, fl_error *error) {
    fl_buffer folder = {0};
    fl_buffer path = {0};
    if (!fl_make_temporary_folder(&folder, NULL, error)) {
        return false;
    }
    fl_printf(&path, "%s/log", fl_buffer_cstring(&folder));
    fl_output_file output;
    bool ok = fl_output_file_open(&output, fl_buffer_cstring(&path), error);
    if (ok && !fl_unpack(packed, FL_MAX_BUILD_FILE_SIZE, &output, error)) {
        fl_output_file_abandon(&output);
        ok = false;
    }
    ok = ok && fl_output_file_commit(&output, error) &&
         fl_file_map(fl_buffer_cstring(&path), unpacked, error);
    fl_remove_tree(fl_buffer_cstring(&folder));
    fl_buffer_free(&folder);
    fl_buffer_free(&path);
    return ok;
}

static bool read_contents(log_reader *reader, fl_str contents) {
    if (fl_str_starts(contents, "SLF0")) {
        return read_tokens(reader, fl_str_drop(contents, strlen("SLF")));
    }
    fl_buffer storage = {0};
    bool ok =
        fl_text_clean(contents, &storage, &contents, reader->error) && read_lines(reader, contents);
    fl_buffer_free(&storage);
    return ok;
}

bool fl_read_build_log(fl_command_table *table, const char *path, fl_error *error) {
    fl_buffer file = {0};
    fl_bytes unpacked = {0};
    log_reader reader = {.table = table, .error = error};
    bool ok = fl_file_read(path, FL_MAX_BUILD_FILE_SIZE, &file, error);
    if (ok) {
        fl_bytes bytes = fl_str_as_bytes(fl_buffer_str(&file));
        ok = fl_is_compressed(bytes) ? unpack(bytes, &unpacked, error) &&
                                           read_contents(&reader, fl_bytes_as_str(unpacked))
                                     : read_contents(&reader, fl_buffer_str(&file));
        ok = ok || fl_fail_in(error, path);
    }
    fl_arena_free(&reader.scratch);
    fl_file_unmap(&unpacked);
    fl_buffer_free(&file);
    return ok;
}
