#include "reload/commands/rewrite.h"

#include "base/file.h"
#include "reload/commands/files.h"
#include "reload/commands/flags.h"
#include "reload/commands/rewrite_swift.h"
#include "reload/commands/words.h"

static bool is_for_linker(const char *argument) {
    static const char *const flags[] = {"-l*",     "-L*",        "-Wl,*",      "-Xlinker",
                                        "-shared", "-rdynamic",  "-framework", "-weak_framework",
                                        "-pie",    "-no-pie",    "-fuse-ld=*", "-dynamiclib",
                                        "-static", "-static-l*", "-rpath",     NULL};
    static const char *const inputs[] = {".o", ".a", ".so", ".dylib", ".tbd", ".s", ".S"};
    for (size_t i = 0; argument[0] != '-' && i < FL_COUNT(inputs); i++) {
        if (fl_str_ends(fl_str_of(argument), inputs[i])) {
            return true;
        }
    }
    return fl_word_matches(argument, flags) || (argument[0] != '-' && strstr(argument, ".so."));
}

static bool is_dropped_from_c(const char *argument) {
    // clang-format off
    static const char *const flags[] = {
        "-c", "--", "-o", "-MD", "-MMD", "-MP", "-MF*", "-MT*", "-MQ*", "-MJ*", "-Wp,-MD,*",
        "-Wp,-MMD,*", "--serialize-diagnostics", "-index-store-path", "-index-unit-output-path",
        "-flto*", "-ffat-lto-objects", "-fwhole-program-vtables", "-fembed-bitcode*",
        "-gsplit-dwarf*", "-save-temps*", "--save-temps*", "-ftime-trace*", "-fstack-usage",
        "-fmodules-validate-once-per-build-session", "-fbuild-session-file=*", NULL};
    // clang-format on
    bool is_joined_output =
        argument[0] == '-' && argument[1] == 'o' && fl_str_ends(fl_str_of(argument), ".o");
    return fl_word_matches(argument, flags) || is_joined_output || is_for_linker(argument);
}

static bool is_the_source(const fl_build_command *command, const char *argument, fl_arena *arena) {
    const char *path = fl_resolve_path(arena, command->directory, fl_str_of(argument));
    return path && strcmp(path, command->source) == 0;
}

static bool uses_clang_pch(const fl_build_command *command, fl_arguments old, fl_arena *arena) {
    for (size_t i = 1; i + 1 < old.count; i++) {
        if (strcmp(old.items[i], "-include-pch") == 0) {
            return true;
        }
        if (strcmp(old.items[i], "-include") == 0) {
            fl_str beside = fl_arena_printf(arena, "%s.pch", old.items[i + 1]);
            const char *path = fl_resolve_path(arena, command->directory, beside);
            if (path && fl_is_file(path)) {
                return true;
            }
        }
    }
    return false;
}

/* The source keeps its spelling, which shows in __FILE__, and its place after any -x. */
static void rewrite_c(const fl_build_command *command, fl_arguments old, const fl_rewrite *rewrite,
                      fl_words *out) {
    bool has_source = false;
    fl_words_add(out, old.items[0]);
    for (size_t i = 1, span = 0; i < old.count; i += span) {
        const char *argument = old.items[i];
        span = fl_argument_span(old, i);
        bool keep = !is_dropped_from_c(argument);
        if (fl_argument_is_source(argument)) {
            keep = !has_source && is_the_source(command, argument, out->arena);
            has_source |= keep;
        }
        for (size_t j = 0; keep && j < span; j++) {
            fl_words_add(out, old.items[i + j]);
        }
    }
    if (!has_source) {
        fl_words_add(out, command->source);
    }
    /* Clang would reject the header for being made without the extra flags, such as -fPIC. */
    if (rewrite->extra && uses_clang_pch(command, old, out->arena)) {
        fl_words_add_all(out, (const char *[]){"-Xclang", "-fno-validate-pch", NULL});
    }
    fl_words_add_all(out, (const char *[]){"-c", "-o", rewrite->object, NULL});
    if (rewrite->dependency_file) {
        fl_words_add_all(out, (const char *[]){"-MD", "-MF", rewrite->dependency_file, NULL});
    }
}

static void rewrite_interface(const fl_build_command *command, fl_arguments old,
                              const fl_rewrite *rewrite, fl_words *out) {
    static const char *const outputs[] = {"--compile", "--compilation-directory",
                                          "--output-partial-info-plist", NULL};
    for (size_t i = 0, span = 0; i < old.count; i += span) {
        span = fl_argument_span(old, i);
        bool keep = !fl_word_matches(old.items[i], outputs) && !fl_argument_is_source(old.items[i]);
        for (size_t j = 0; keep && j < span; j++) {
            fl_words_add(out, old.items[i + j]);
        }
    }
    fl_str name = fl_str_of(strrchr(command->source, '/') + 1);
    fl_str stem = fl_str_take(name, fl_str_find_last_char(name, '.'));
    const char *extension = fl_str_ends(name, ".xib") ? "nib" : "storyboardc";
    fl_words_add(out, "--compile");
    fl_words_add(
        out, fl_arena_printf(out->arena, "%s/%.*s.%s", rewrite->object, FL_STR_ARG(stem), extension)
                 .ptr);
    fl_words_add(out, command->source);
}

bool fl_command_rewrite(const fl_build_command *command, const fl_rewrite *rewrite, fl_arena *arena,
                        fl_arguments *arguments, fl_error *error) {
    fl_words words = {.arena = arena};
    fl_arguments old;
    bool ok = fl_words_expand(&words, command->arguments, command->directory, error);
    if (!fl_words_finish(&words, &old, error) || !ok) {
        return false;
    }
    if (!old.count) {
        return fl_fail(error, "%s: its command is empty", command->source);
    }
    if (command->kind == FL_SOURCE_SWIFT) {
        ok = fl_rewrite_swift(command, old, rewrite, &words, error);
    } else if (command->kind == FL_SOURCE_INTERFACE) {
        rewrite_interface(command, old, rewrite, &words);
    } else {
        rewrite_c(command, old, rewrite, &words);
    }
    fl_words_add_all(&words, rewrite->extra);
    return fl_words_finish(&words, arguments, error) && ok;
}
