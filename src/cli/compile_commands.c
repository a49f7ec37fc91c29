#include "base/json_writer.h"
#include "base/path.h"
#include "cli/commands.h"
#include "cli/common_options.h"
#include "reload/commands/build.h"
#include "reload/commands/cache.h"
#include "reload/commands/rewrite.h"

typedef struct {
    const char *build_path;
    const char *output; /* the folder for which commands are rewritten, or NULL */
    fl_arena arena;
    fl_buffer text;
} listing;

static bool rewrite(listing *l, const fl_build_command *command, fl_arguments *arguments,
                    fl_error *error) {
    fl_str name = fl_path_basename(fl_str_of(command->source));
    fl_arena_reset(&l->arena);
    const char *object = command->kind == FL_SOURCE_INTERFACE
                             ? l->output
                             : fl_arena_printf(&l->arena, "%s/%s.o", l->output, name.ptr).ptr;
    return fl_command_rewrite(command, &(fl_rewrite){.object = object}, &l->arena, arguments,
                              error);
}

static bool put_command(listing *l, const fl_build_command *command, fl_error *error) {
    fl_arguments arguments = command->arguments;
    if (l->output && !rewrite(l, command, &arguments, error)) {
        return false;
    }
    fl_put(&l->text, l->text.len ? ",\n{\"file\":" : "[\n{\"file\":");
    fl_put_json_string(&l->text, fl_str_of(command->source));
    fl_put_char(&l->text, ',');
    fl_put_invocation(&l->text, command->directory, arguments);
    fl_put_char(&l->text, '}');
    return true;
}

static bool choose(fl_build *build, char **files, fl_build_commands *chosen, fl_error *error) {
    for (size_t i = 0; !files[0] && fl_build_command_at(build, i); i++) {
        if (!fl_vec_push(chosen, fl_build_command_at(build, i))) {
            return fl_fail_memory(error);
        }
    }
    for (; *files; files++) {
        fl_build_commands own = {0};
        bool ok = fl_build_affected(build, *files, &own, error) &&
                  (own.count || fl_fail(error, "%s: %s neither compiles nor includes it", *files,
                                        fl_build_origin(build))) &&
                  fl_build_affected(build, *files, chosen, error);
        fl_vec_free(&own);
        if (!ok) {
            return false;
        }
    }
    return true;
}

static bool list(listing *l, char **files, fl_error *error) {
    fl_build *build = fl_build_open(l->build_path, NULL, error);
    fl_build_commands chosen = {0};
    bool ok = build && choose(build, files, &chosen, error);
    for (size_t i = 0; ok && i < chosen.count; i++) {
        ok = put_command(l, chosen.items[i], error);
    }
    fl_put(&l->text, "\n]\n");
    ok = ok && fl_flush_to_stdout(&l->text, error);
    fl_vec_free(&chosen);
    fl_build_close(build);
    fl_buffer_free(&l->text);
    fl_arena_free(&l->arena);
    return ok;
}

static const fl_option into_option = {"--into", 0, "DIR",
                                      "rewrite each command to compile its file alone, into DIR"};

static int run(const fl_call *call) {
    listing l = {.build_path = fl_value_of(call, &fl_build_option),
                 .output = fl_value_of(call, &into_option)};
    fl_error error;
    return list(&l, call->operands, &error) ? FL_EXIT_DONE : fl_bad_input(&error);
}

const fl_command fl_compile_commands_command = {
    .name = "compile-commands",
    .summary = "Show how hot reload would compile a file",
    .usage = "[-p PATH] [--into DIR] [FILE]...",
    .about = "Prints, as a compile_commands.json, what saving each FILE would compile; with no "
             "FILE, all that the build compiles.",
    .examples = FL_LIST(char, "faultline compile-commands -p build src/cart.c"),
    .options = FL_LIST(fl_option, &fl_build_option, &into_option),
    .operand = "FILE",
    .run = run};
