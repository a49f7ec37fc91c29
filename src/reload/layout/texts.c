#include "reload/layout/texts.h"

#include "base/file.h"
#include "reload/layout/shape.h"

#include <sys/stat.h>

enum { MAX_FILE_SIZE = 16 << 20, MAX_TOTAL_SIZE = 512 << 20 };

static bool is_toolchains(fl_str path) {
    return fl_str_starts(path, "/usr/include/") || fl_str_starts(path, "/usr/lib/") ||
           fl_str_find(path, "/include/c++/") != FL_NOT_FOUND ||
           fl_str_find(path, ".sdk/") != FL_NOT_FOUND;
}

static bool is_wanted(const char *path, const time_t *not_after) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           (!not_after || status.st_mtime <= *not_after);
}

static bool keep(fl_text *text, fl_str contents, fl_arena *arena) {
    size_t count = 0;
    for (fl_str rest = contents; rest.len; fl_str_next_part(&rest, '\n')) {
        count++;
    }
    uint32_t *starts = fl_arena_alloc(arena, count + 1, sizeof *starts);
    *text = (fl_text){fl_arena_str(arena, contents), starts, 0, false};
    for (fl_str rest = contents; starts && rest.len; fl_str_next_part(&rest, '\n')) {
        starts[text->line_count++] = (uint32_t)(contents.len - rest.len);
    }
    return starts && text->contents.ptr;
}

const fl_text *fl_texts_get(fl_texts *texts, fl_str path, const time_t *not_after) {
    uint64_t key = fl_str_hash(path);
    fl_text *text = fl_map_get_pointer(&texts->by_path, key);
    if (text) {
        return text;
    }
    text = fl_arena_zeroed(&texts->arena, 1, sizeof *text);
    const char *name = fl_arena_str(&texts->arena, path).ptr;
    if (!text || !name || !fl_map_put(&texts->by_path, key, (uintptr_t)text)) {
        return NULL;
    }
    text->is_toolchains = is_toolchains(path);
    bool ok = true;
    fl_buffer contents = {0};
    if (!text->is_toolchains && texts->arena.total < MAX_TOTAL_SIZE && is_wanted(name, not_after) &&
        fl_file_read(name, MAX_FILE_SIZE, &contents, NULL)) {
        ok = keep(text, fl_buffer_str(&contents), &texts->arena);
    }
    fl_buffer_free(&contents);
    return ok ? text : NULL;
}

void fl_texts_free(fl_texts *texts) {
    fl_arena_free(&texts->arena);
    fl_map_free(&texts->by_path);
    *texts = (fl_texts){0};
}

static bool is_comment(fl_str code) {
    return fl_str_starts(code, "//") || fl_str_starts(code, "/*");
}

/* Takes a comment, a quoted literal, a number or else one character. */
static fl_str next_piece(fl_str *code) {
    const char *at = code->ptr;
    size_t size = 1;
    if (fl_str_starts(*code, "//")) {
        size = fl_str_find_char(*code, '\n');
    } else if (fl_str_starts(*code, "/*")) {
        size = fl_min(fl_str_find(fl_str_drop(*code, 2), "*/"), code->len) + 4;
    } else if (*at == '"' || *at == '\'') {
        while (size < code->len && at[size] != *at && at[size] != '\n') {
            size += at[size] == '\\' ? 2 : 1;
        }
        size++;
    } else if (fl_is_digit(*at)) {
        while (size + 1 < code->len && at[size] == '\'' && fl_hex_digit(at[size + 1]) >= 0) {
            size += 2;
        }
    }
    fl_str piece = fl_str_take(*code, size);
    *code = fl_str_drop(*code, size);
    return piece;
}

fl_str fl_text_definition_at(const fl_text *text, uint64_t line) {
    if (!line || line > text->line_count) {
        return FL_NO_STR;
    }
    fl_str whole = fl_str_drop(text->contents, text->line_starts[line - 1]);
    fl_str rest = whole;
    size_t depth = 0;
    bool has_ended = false;
    while (rest.len) {
        char first = next_piece(&rest).ptr[0];
        if (first == '{') {
            depth++;
        } else if (first == '}' || first == ';') {
            depth -= first == '}' && depth;
            has_ended = true;
        } else if (first == '\n' && has_ended && !depth) {
            break;
        }
    }
    return fl_str_drop_last(whole, rest.len);
}

uint64_t fl_hash_code(uint64_t hash, fl_str code) {
    while (code.len) {
        fl_str piece = next_piece(&code);
        if (!fl_is_space(piece.ptr[0]) && !is_comment(piece)) {
            hash = fl_key_join(hash, piece.len == 1 ? (uint8_t)piece.ptr[0] : fl_str_hash(piece));
        }
    }
    return hash;
}
