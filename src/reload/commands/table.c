#include "reload/commands/table.h"

#include "base/file.h"
#include "base/path.h"
#include "reload/commands/files.h"
#include "reload/commands/flags.h"
#include "reload/commands/words.h"

#include <limits.h>

void fl_table_free(fl_command_table *table) {
    for (size_t i = 0; i < table->invocations.count; i++) {
        fl_vec_free(&table->invocations.items[i]->module_sources);
        fl_arena_free(&table->invocations.items[i]->frontend_arena);
    }
    fl_vec_free(&table->invocations);
    fl_vec_free(&table->commands);
    fl_vec_free(&table->links);
    fl_map_free(&table->positions);
    fl_arena_free(&table->arena);
}

size_t fl_table_position(const fl_command_table *table, const char *source) {
    return fl_map_get(&table->positions, fl_str_hash(fl_str_of(source))) - 1;
}

/* A file may be compiled for several targets. CMake names the objects' folder after the target. */
static int likelihood(const fl_command_table *table, const fl_build_command *command) {
    if (!command->object || !fl_is_file(command->object)) {
        return 0;
    }
    const char *target = strstr(command->object, "/CMakeFiles/");
    fl_str rest = fl_str_of(target);
    return 1 + (table->program && fl_str_eat(&rest, "/CMakeFiles/") &&
                fl_str_eat(&rest, table->program) && fl_str_starts(rest, ".dir/"));
}

static bool put(fl_command_table *table, const fl_build_command *command) {
    const fl_build_command *copy = fl_arena_copy(&table->arena, command, 1, sizeof *command);
    if (!copy || !command->source) {
        return false;
    }
    size_t at = fl_table_position(table, command->source);
    if (at == FL_NOT_FOUND) {
        return fl_vec_push(&table->commands, copy) &&
               fl_map_put(&table->positions, fl_str_hash(fl_str_of(copy->source)),
                          table->commands.count);
    }
    if (copy->kind == FL_SOURCE_SWIFT ||
        likelihood(table, copy) >= likelihood(table, table->commands.items[at])) {
        table->commands.items[at] = copy;
    }
    return true;
}

/* An invocation while it is taken apart. */
typedef struct {
    fl_command_table *table;
    fl_build_command command;
    fl_arguments expanded;
    fl_arena scratch;
} reading;

static bool has(const reading *r, const char *flag) {
    return fl_arguments_find(r->expanded, flag) != FL_NOT_FOUND;
}

static const char *resolve(reading *r, const char *path) {
    return path ? fl_resolve_path(&r->table->arena, r->command.directory, fl_str_of(path)) : NULL;
}

/* What the command says of the language outweighs the file's name. */
static fl_source_kind kind_as_compiled(const reading *r, fl_source_kind by_name) {
    static const char *const names[] = {[FL_SOURCE_C] = "c",
                                        [FL_SOURCE_CXX] = "c++",
                                        [FL_SOURCE_OBJC] = "objective-c",
                                        [FL_SOURCE_OBJCXX] = "objective-c++"};
    fl_str language = fl_str_of(fl_flag_value(r->expanded, "-x"));
    for (fl_source_kind kind = FL_SOURCE_C; kind <= FL_SOURCE_OBJCXX; kind++) {
        if (fl_str_is(language, names[kind])) {
            return kind;
        }
    }
    if (fl_str_ends(language, "-header")) {
        return FL_SOURCE_OTHER;
    }
    fl_str program = fl_path_basename(fl_str_of(r->expanded.items[0]));
    return by_name == FL_SOURCE_C && fl_str_find(program, "++") != FL_NOT_FOUND ? FL_SOURCE_CXX
                                                                                : by_name;
}

static bool put_source(reading *r, const char *resolved) {
    if (!resolved || fl_source_kind_of(resolved) == FL_SOURCE_OTHER) {
        return resolved;
    }
    fl_build_command command = r->command;
    command.source = resolved;
    command.kind = kind_as_compiled(r, fl_source_kind_of(resolved));
    return put(r->table, &command);
}

static bool put_sources(reading *r) {
    bool ok = true;
    for (size_t i = 1; ok && i < r->expanded.count; i += fl_argument_span(r->expanded, i)) {
        const char *argument = r->expanded.items[i];
        ok = !fl_argument_is_source(argument) || put_source(r, resolve(r, argument));
    }
    return ok;
}

static bool put_link(reading *r) {
    fl_build_commands *links = &r->table->links;
    fl_build_command *link = fl_arena_copy(&r->table->arena, &r->command, 1, sizeof *link);
    const char *output = fl_flag_value(r->expanded, "-o");
    if (!link || !output) {
        return link;
    }
    link->object = resolve(r, output);
    for (size_t i = 0; link->object && i < links->count; i++) {
        if (strcmp(links->items[i]->object, link->object) == 0) {
            links->items[i] = link;
            return true;
        }
    }
    return link->object && fl_vec_push(links, link);
}

static bool read_c(reading *r, const char *source) {
    if (has(r, "-E") || has(r, "-M") || has(r, "-MM") || has(r, "-fsyntax-only") ||
        has(r, "-cc1") || has(r, "--analyze")) {
        return true;
    }
    if (has(r, "-c")) {
        r->command.object = resolve(r, fl_flag_value(r->expanded, "-o"));
    } else if (!put_link(r)) {
        return false;
    }
    r->command.dependency_file = resolve(r, fl_flag_value(r->expanded, "-MF"));
    return source ? put_source(r, resolve(r, source)) : put_sources(r);
}

static bool add_module_source(reading *r, fl_str path) {
    const char *resolved = fl_resolve_path(&r->table->arena, r->command.directory, path);
    return resolved && fl_vec_push(&r->command.invocation->module_sources, resolved);
}

/* A file list has a path on each line, with no quoting. */
static bool add_file_list(reading *r, const char *name) {
    const char *path = resolve(r, name);
    fl_text_file file = {0};
    bool ok = path;
    if (ok && fl_text_file_read(&file, path, NULL)) {
        for (fl_str rest = file.text; ok && rest.len;) {
            fl_str line = fl_str_next_part(&rest, '\n');
            ok = !line.len || add_module_source(r, line);
        }
    }
    fl_text_file_free(&file);
    return ok;
}

/* A frontend job whose list is gone knows too few of the module's files to be of use. */
static bool read_swift(reading *r) {
    const fl_build_paths *sources = &r->command.invocation->module_sources;
    const char *list = fl_flag_value(r->expanded, "-filelist");
    bool links = has(r, "-emit-executable") || has(r, "-emit-library");
    bool compiles =
        has(r, "-c") || has(r, "-emit-object") ||
        !(fl_is_swift_frontend(r->expanded) || has(r, "-emit-module") || has(r, "-typecheck"));
    bool ok = (!links || put_link(r)) && (!list || add_file_list(r, list));
    if (!ok || !(compiles || links) || (list && !sources->count)) {
        return ok;
    }
    for (size_t i = 1; ok && !list && i < r->expanded.count;
         i += fl_argument_span(r->expanded, i)) {
        const char *argument = r->expanded.items[i];
        ok = !fl_argument_is_source(argument) || add_module_source(r, fl_str_of(argument));
    }
    const char *module = fl_flag_value(r->expanded, "-module-name");
    r->command.module = module ? fl_arena_str(&r->table->arena, fl_str_of(module)).ptr : NULL;
    for (size_t i = 0; ok && i < sources->count; i++) {
        ok = put_source(r, sources->items[i]);
    }
    return ok;
}

static bool read_signing(reading *r) {
    fl_str target = fl_str_of(r->expanded.items[r->expanded.count - 1]);
    if (!has(r, "--sign") || (r->table->signing && !fl_str_ends(target, ".app"))) {
        return true;
    }
    r->command.object = resolve(r, target.ptr);
    r->table->signing = fl_arena_copy(&r->table->arena, &r->command, 1, sizeof r->command);
    return r->table->signing;
}

static bool read_invocation(reading *r, const char *source) {
    switch (fl_tool_of(fl_str_of(r->expanded.items[0]))) {
    case FL_TOOL_SWIFT:
        return read_swift(r);
    case FL_TOOL_IBTOOL:
        return !(has(r, "--compile") || has(r, "--compilation-directory")) || put_sources(r);
    case FL_TOOL_CODESIGN:
        return read_signing(r);
    default:
        return read_c(r, source);
    }
}

bool fl_table_add(fl_command_table *table, const char *directory, fl_arguments arguments,
                  const char *source, fl_error *error) {
    arguments = fl_without_launchers(arguments);
    if (!arguments.count) {
        return true;
    }
    /* The path of each of its files repeats it. */
    if (fl_str_of(directory).len >= PATH_MAX) {
        return fl_fail(error, "a command's folder has a path longer than the system allows");
    }
    fl_invocation *invocation = fl_arena_zeroed(&table->arena, 1, sizeof *invocation);
    if (!invocation || !directory || !fl_vec_push(&table->invocations, invocation)) {
        return fl_fail_memory(error);
    }
    *invocation = (fl_invocation){.directory = directory, .arguments = arguments};
    reading r = {
        .table = table,
        .command = {.directory = directory, .arguments = arguments, .invocation = invocation}};
    fl_words words = {.arena = &r.scratch};
    bool is_swift = fl_tool_of(fl_str_of(arguments.items[0])) == FL_TOOL_SWIFT;
    bool is_expanded =
        fl_words_expand(&words, arguments, directory, is_swift ? &table->unlisted : NULL);
    bool ok = fl_words_finish(&words, &r.expanded, error);
    if (!is_expanded || !r.expanded.count) {
        r.expanded = arguments;
    }
    ok = ok && (read_invocation(&r, source) || fl_fail_memory(error));
    fl_arena_free(&r.scratch);
    return ok;
}

/* Shared folders count most; then a file in just that folder beats one below it. */
static size_t nearness(const char *source, const char *other) {
    size_t shared = 0;
    for (size_t i = 0; source[i] && source[i] == other[i]; i++) {
        shared = source[i] == '/' ? i + 1 : shared;
    }
    return 2 * shared + !strchr(other + shared, '/');
}

static bool is_same_language(const char *source, const char *other) {
    fl_source_kind kind = fl_source_kind_of(source);
    return kind == fl_source_kind_of(other) &&
           (kind != FL_SOURCE_INTERFACE || strcmp(strrchr(source, '.'), strrchr(other, '.')) == 0);
}

bool fl_table_borrow(fl_command_table *table, const char *source, fl_error *error) {
    if (fl_source_kind_of(source) == FL_SOURCE_SWIFT && table->unlisted.message[0]) {
        return fl_fail(error, "%s: its module is unknown: %s", source, table->unlisted.message);
    }
    const fl_build_command *nearest = NULL;
    for (size_t i = 0; i < table->commands.count; i++) {
        const fl_build_command *other = table->commands.items[i];
        if (other->kind != FL_SOURCE_OTHER && is_same_language(source, other->source) &&
            (!nearest || nearness(source, other->source) > nearness(source, nearest->source))) {
            nearest = other;
        }
    }
    if (!nearest) {
        return fl_fail(error, "%s: the build compiles no file of this kind", source);
    }
    fl_build_command command = *nearest;
    command.source = fl_arena_str(&table->arena, fl_str_of(source)).ptr;
    command.object = command.dependency_file = NULL;
    command.is_borrowed = true;
    return (put(table, &command) &&
            (command.kind != FL_SOURCE_SWIFT ||
             fl_vec_push(&command.invocation->module_sources, command.source))) ||
           fl_fail_memory(error);
}
