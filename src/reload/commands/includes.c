#include "reload/commands/includes.h"

#include "base/cursor.h"
#include "base/file.h"
#include "base/path.h"
#include "reload/commands/files.h"
#include "reload/commands/words.h"

/* Returns what follows the name. */
static fl_str read_make_name(fl_str text, fl_buffer *name) {
    size_t at = 0;
    for (; at < text.len && !fl_is_space(text.ptr[at]); at++) {
        fl_str here = fl_str_drop(text, at);
        if (fl_str_starts(here, "\\\n")) {
            break;
        }
        at += fl_str_starts(here, "\\ ") || fl_str_starts(here, "\\#") ||
              fl_str_starts(here, "\\:") || fl_str_starts(here, "$$");
        fl_put_char(name, text.ptr[at]);
    }
    return fl_str_drop(text, at);
}

bool fl_visit_dependency_file(const char *path, fl_include_visitor *visit, void *context,
                              fl_error *error) {
    fl_text_file file;
    fl_buffer name = {0};
    /* A compiler that was interrupted leaves an empty one. */
    bool ok = fl_text_file_read(&file, path, error) &&
              (fl_str_trim(file.text).len || fl_fail(error, "%s: it is empty", path));
    for (fl_str rest = fl_str_trim(file.text); rest.len; rest = fl_str_trim_start(rest)) {
        if (!fl_str_eat(&rest, "\\\n")) {
            name.len = 0;
            rest = read_make_name(rest, &name);
            if (!fl_str_ends(fl_buffer_str(&name), ":")) {
                visit(context, fl_buffer_str(&name));
            }
        }
    }
    ok = ok && (!name.failed || fl_fail_memory(error));
    fl_buffer_free(&name);
    fl_text_file_free(&file);
    return ok;
}

static bool read_ninja_inputs(fl_ninja_log *log, const char *directory, fl_cursor record,
                              size_t time_size) {
    uint32_t output = fl_read_u32(&record);
    if (!fl_skip(&record, time_size) || output >= log->paths.count) {
        return false;
    }
    fl_bytes inputs = fl_read_bytes(&record, fl_cursor_left(&record));
    const fl_bytes *kept = fl_arena_copy(&log->arena, &inputs, 1, sizeof inputs);
    const char *object = fl_resolve_path(&log->arena, directory, log->paths.items[output]);
    return kept && object &&
           fl_map_put(&log->inputs, fl_str_hash(fl_str_of(object)), (uintptr_t)kept);
}

/* A record is a padded path and a check word or, with the size's top bit, an output's inputs. */
static void read_ninja_records(fl_ninja_log *log, const char *directory, fl_bytes contents) {
    const uint32_t is_inputs = UINT32_C(1) << 31;
    fl_cursor cursor = fl_cursor_of(contents);
    bool ok = fl_str_is(fl_bytes_as_str(fl_read_bytes(&cursor, 12)), "# ninjadeps\n");
    uint32_t version = fl_read_u32(&cursor);
    for (ok = ok && (version == 3 || version == 4); ok && fl_cursor_left(&cursor);) {
        uint32_t size = fl_read_u32(&cursor);
        fl_cursor record = fl_read_cursor(&cursor, size & ~is_inputs);
        if (size & is_inputs) {
            ok = read_ninja_inputs(log, directory, record, version == 3 ? 4 : 8);
        } else {
            fl_str path = fl_read_padded_string(&record, (uint64_t)size - 4);
            ok = ~fl_read_u32(&record) == log->paths.count && fl_vec_push(&log->paths, path);
        }
    }
}

void fl_ninja_log_read(fl_ninja_log *log, const char *directory) {
    *log = (fl_ninja_log){0};
    const char *path = fl_arena_printf(&log->arena, "%s/.ninja_deps", directory).ptr;
    fl_buffer file = {0};
    if (path && fl_file_read(path, FL_MAX_BUILD_FILE_SIZE, &file, NULL)) {
        fl_str kept = fl_arena_str(&log->arena, fl_buffer_str(&file));
        read_ninja_records(log, directory, fl_str_as_bytes(kept.ptr ? kept : FL_NO_STR));
    }
    fl_buffer_free(&file);
}

bool fl_ninja_log_visit(const fl_ninja_log *log, const char *object, fl_include_visitor *visit,
                        void *context) {
    const fl_bytes *inputs = fl_map_get_pointer(&log->inputs, fl_str_hash(fl_str_of(object)));
    if (!inputs) {
        return false;
    }
    for (fl_cursor cursor = fl_cursor_of(*inputs); fl_cursor_left(&cursor) >= 4;) {
        uint32_t position = fl_read_u32(&cursor);
        if (position < log->paths.count) {
            visit(context, log->paths.items[position]);
        }
    }
    return true;
}

void fl_ninja_log_free(fl_ninja_log *log) {
    fl_arena_free(&log->arena);
    fl_vec_free(&log->paths);
    fl_map_free(&log->inputs);
}

typedef struct {
    const char *directory;
    fl_arena arena;
    FL_VEC(fl_str) folders;
    FL_VEC(const char *) found;
    fl_map seen;
} scan;

static bool try_folder(scan *s, fl_str folder, fl_str name) {
    fl_str path = fl_str_starts(name, "/") ? fl_arena_str(&s->arena, name)
                                           : fl_arena_printf(&s->arena, "%.*s/%.*s",
                                                             FL_STR_ARG(folder), FL_STR_ARG(name));
    if (!path.ptr || !fl_is_file(path.ptr)) {
        return false;
    }
    const char *resolved = fl_resolve_path(&s->arena, s->directory, path);
    uint64_t key = fl_str_hash(fl_str_of(resolved));
    return resolved && (fl_map_get(&s->seen, key) ||
                        (fl_map_put(&s->seen, key, 1) && fl_vec_push(&s->found, resolved)));
}

static void find_header(scan *s, fl_str beside, fl_str name) {
    bool is_found = beside.len && try_folder(s, beside, name);
    for (size_t i = 0; !is_found && i < s->folders.count; i++) {
        is_found = try_folder(s, s->folders.items[i], name);
    }
}

static void scan_file(scan *s, const char *path) {
    fl_text_file file;
    fl_text_file_read(&file, path, NULL);
    for (fl_str rest = file.text; rest.len;) {
        fl_str line = fl_str_trim_start(fl_str_next_part(&rest, '\n'));
        if (!fl_str_eat(&line, "#")) {
            continue;
        }
        line = fl_str_trim_start(line);
        if (fl_str_eat(&line, "include") || fl_str_eat(&line, "import")) {
            line = fl_str_trim_start(line);
            if (fl_str_eat(&line, "\"")) {
                find_header(s, fl_path_dirname(fl_str_of(path)), fl_str_next_part(&line, '"'));
            } else if (fl_str_eat(&line, "<")) {
                find_header(s, FL_NO_STR, fl_str_next_part(&line, '>'));
            }
        }
    }
    fl_text_file_free(&file);
}

/* The value of a flag that may be joined to it or follow it, or nothing. */
static fl_str value_at(fl_arguments arguments, size_t index, const char *flag) {
    fl_str argument = fl_str_of(arguments.items[index]);
    return fl_str_starts(argument, flag) ? fl_str_or(fl_str_drop(argument, strlen(flag)),
                                                     fl_str_of(arguments.items[index + 1]))
                                         : FL_NO_STR;
}

static void read_search_flags(scan *s, fl_arguments arguments) {
    for (size_t i = 0; i < arguments.count; i++) {
        fl_str value = fl_str_or(value_at(arguments, i, "-I"), value_at(arguments, i, "-iquote"));
        const char *folder = value.len ? fl_resolve_path(&s->arena, s->directory, value) : NULL;
        if (folder && !fl_vec_push(&s->folders, fl_str_of(folder))) {
            return;
        }
    }
    for (size_t i = 0; i < arguments.count; i++) {
        fl_str forced = value_at(arguments, i, "-include");
        if (forced.len) {
            find_header(s, fl_str_of(s->directory), forced);
        }
    }
}

void fl_scan_includes(const fl_build_command *command, fl_include_visitor *visit, void *context) {
    scan s = {.directory = command->directory};
    fl_words words = {.arena = &s.arena};
    fl_arguments arguments;
    fl_words_expand(&words, command->arguments, command->directory, NULL);
    fl_words_finish(&words, &arguments, NULL);
    read_search_flags(&s, arguments);
    scan_file(&s, command->source);
    for (size_t i = 0; i < s.found.count; i++) {
        visit(context, fl_str_of(s.found.items[i]));
        scan_file(&s, s.found.items[i]);
    }
    fl_vec_free(&s.folders);
    fl_vec_free(&s.found);
    fl_map_free(&s.seen);
    fl_arena_free(&s.arena);
}
