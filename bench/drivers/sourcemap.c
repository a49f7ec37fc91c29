/* Loads a source map and looks positions up in it, with Faultline or with symbolic.
 *
 * Usage: sourcemap faultline|symbolic answers|time MAP SCRIPT POSITIONS
 *
 * POSITIONS holds pairs of 32-bit lines and columns. `time` prints the processor's seconds for the
 * load, and then for one lookup. */
#include <stdio.h>
#include <time.h>

#include "remap/sourcemap/sourcemap.h"
#include "support.h"
#include "symbolic_abi.h"

typedef struct position {
    uint32_t line, column;
} position;

typedef struct answer {
    fl_str path, name, function;
    uint32_t line, column;
} answer;

typedef struct tool {
    void *(*open)(fl_str map, fl_str script);
    answer (*look_up)(void *map, position at);
} tool;

static symbolic_abi symbolic;

static void *open_ours(fl_str text, fl_str script) {
    fl_error error;
    fl_sourcemap *map = fl_sourcemap_open(text, script, &error);
    if (!map) {
        fail("faultline", error.message);
    }
    return map;
}

static answer look_up_ours(void *map, position at) {
    fl_original_position found;
    if (!fl_sourcemap_lookup(map, at.line, at.column, &found)) {
        return (answer){0};
    }
    fl_str unnamed = found.scope == FL_SCOPE_UNKNOWN ? FL_STR("<unknown>") : FL_STR("<anonymous>");
    return (answer){found.source->path, found.name, fl_str_or(found.function, unnamed),
                    found.line + 1, found.column + 1};
}

static void *open_theirs(fl_str text, fl_str script) {
    return symbolic_checked(&symbolic,
                            symbolic.sourcemap_open(script.ptr, script.len, text.ptr, text.len));
}

static fl_str borrowed(symbolic_string text) {
    return (fl_str){text.data, text.length};
}

static answer look_up_theirs(void *map, position at) {
    symbolic_token *token = symbolic.sourcemap_lookup(map, at.line + 1, at.column + 1, 0);
    if (!token) {
        return (answer){0};
    }
    answer found = {borrowed(token->path), borrowed(token->name), borrowed(token->function),
                    token->line, token->column};
    symbolic.token_free(token);
    return found.path.len ? found : (answer){0};
}

static fl_str text_of(const char *path) {
    file_contents file = read_file(path);
    return (fl_str){file.data, file.size};
}

static double seconds_since(clock_t start) {
    return (double)(clock() - start) / CLOCKS_PER_SEC;
}

int main(int argc, char **argv) {
    if (argc != 6) {
        fail("usage", "sourcemap faultline|symbolic answers|time MAP SCRIPT POSITIONS");
    }
    symbolic = symbolic_load();
    tool chosen = strcmp(argv[1], "symbolic") == 0 ? (tool){open_theirs, look_up_theirs}
                                                   : (tool){open_ours, look_up_ours};
    bool is_timed = strcmp(argv[2], "time") == 0;
    fl_str text = text_of(argv[3]);
    fl_str script = text_of(argv[4]);
    file_contents file = read_file(argv[5]);
    const position *positions = file.data;
    size_t count = file.size / sizeof *positions;

    clock_t start = clock();
    void *map = chosen.open(text, script);
    double load_seconds = seconds_since(start);

    start = clock();
    for (size_t i = 0; i < count; i++) {
        answer found = chosen.look_up(map, positions[i]);
        if (!is_timed) {
            printf("%.*s:%u:%u\t%.*s\t%.*s\n", FL_STR_ARG(found.path), found.line, found.column,
                   FL_STR_ARG(found.name), FL_STR_ARG(found.function));
        }
    }
    if (is_timed) {
        printf("%g %g\n", load_seconds, seconds_since(start) / (double)count);
    }
    return 0;
}
