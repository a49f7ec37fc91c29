#include "reload/swift/modules.h"

#include "base/file.h"
#include "base/path.h"
#include "io/folder.h"
#include "reload/commands/files.h"
#include "reload/commands/rewrite.h"
#include "reload/commands/table.h"
#include "reload/commands/words.h"
#include "reload/swift/copies.h"
#include "reload/swift/text.h"
#include "reload/tool.h"
#include "store/layout.h"

typedef struct {
    const fl_build_command *command; /* of one of its files */
    const char *path;                /* where it is emitted */
    bool is_reloaded, is_visited;
} module;

typedef struct {
    fl_patch *patch;
    const char *folder;
    FL_VEC(module) modules;
    fl_error *error;
} importer;

static module *module_named(const importer *all, fl_str name) {
    for (size_t i = all->modules.count; i > 0; i--) {
        if (fl_str_is(name, all->modules.items[i - 1].command->module)) {
            return &all->modules.items[i - 1];
        }
    }
    return NULL;
}

static bool is_in_patch(const fl_patch *patch, const char *source) {
    for (size_t i = 0; i < patch->units.count; i++) {
        if (strcmp(patch->units.items[i].source, source) == 0) {
            return true;
        }
    }
    return false;
}

static bool note_source(importer *all, const fl_build_command *command, const fl_map *reloaded) {
    module *known = module_named(all, fl_str_of(command->module));
    if (!known) {
        const char *path =
            fl_arena_printf(&all->patch->arena, "%s/%s.swiftmodule", all->folder, command->module)
                .ptr;
        /* One that was emitted for an earlier launch still hides the build's. */
        if (!path ||
            !fl_vec_push(&all->modules, (module){command, path, fl_is_file(path), false})) {
            return fl_fail_memory(all->error);
        }
        known = fl_vec_last(&all->modules);
    }
    if (fl_map_get(reloaded, fl_str_hash(fl_str_of(command->source))) ||
        is_in_patch(all->patch, command->source)) {
        known->is_reloaded = true;
        known->command = command;
    }
    return true;
}

static bool is_stale(const module *m) {
    const fl_build_paths *sources = &m->command->invocation->module_sources;
    uint64_t emitted_at = fl_modified_at(m->path);
    for (size_t i = 0; m->is_reloaded && i < sources->count; i++) {
        if (fl_modified_at(sources->items[i]) >= emitted_at) {
            return true;
        }
    }
    return false;
}

/* The first folder that has a module wins. */
static void add_search_path(const importer *all, fl_words *words, fl_arguments *rest) {
    size_t count = rest->count > 1 && strcmp(rest->items[1], "-frontend") == 0 ? 2 : 1;
    for (size_t i = 0; i < count; i++) {
        fl_words_add(words, rest->items[i]);
    }
    fl_words_add_all(words, (const char *[]){"-I", all->folder, NULL});
    *rest = (fl_arguments){rest->items + count, rest->count - count};
}

static bool emit(const importer *all, const module *m) {
    static const char *const dropped[] = {"-c", "-primary-file", NULL};
    static const char *const extra[] = {
        "-emit-module", "-experimental-skip-non-inlinable-function-bodies-without-types", NULL};
    fl_words words = {.arena = &all->patch->arena};
    fl_arguments arguments;
    if (!fl_command_rewrite(m->command, &(fl_rewrite){.object = m->path, .extra = extra},
                            words.arena, &arguments, all->error)) {
        return false;
    }
    add_search_path(all, &words, &arguments);
    for (size_t i = 0; i < arguments.count; i++) {
        if (!fl_word_matches(arguments.items[i], dropped)) {
            fl_words_add(&words, arguments.items[i]);
        }
    }
    if (!fl_words_finish(&words, &arguments, all->error)) {
        return false;
    }
    /* The compiler would leave an equal file, and so its date, alone. */
    fl_remove_tree(m->path);
    fl_buffer said = {0};
    bool ok = fl_tool_run(arguments.items, m->command->directory, &said, all->error);
    if (!ok && said.len) {
        fl_put_str(&all->patch->remarks, fl_buffer_str(&said));
        fl_error_set(all->error, "the module %s does not compile", m->command->module);
    }
    fl_buffer_free(&said);
    return ok;
}

/* Emits what is stale among all that a module imports, directly or not, the innermost first. */
// NOLINTNEXTLINE(misc-no-recursion): each module is entered once
static bool refresh_imports(const importer *all, module *m) {
    m->is_visited = true;
    const fl_build_paths *sources = &m->command->invocation->module_sources;
    bool ok = true;
    for (size_t i = 0; i < sources->count && ok; i++) {
        fl_buffer source = {0};
        fl_swift_text text = {0};
        fl_error deleted;
        ok = !fl_file_read(sources->items[i], FL_MAX_SWIFT_SOURCE, &source, &deleted) ||
             fl_swift_tokenise(fl_buffer_str(&source), &text) || fl_fail_memory(all->error);
        for (size_t at = 0; at < text.count && ok; at++) {
            if (fl_str_is(fl_swift_word(&text, at), "import")) {
                bool has_kind = fl_str_is(fl_swift_word(&text, at + 3), "."); /* struct A.B */
                module *other = module_named(all, fl_swift_word(&text, at + 1 + has_kind));
                ok = !other || other->is_visited ||
                     (refresh_imports(all, other) && (!is_stale(other) || emit(all, other)));
            }
        }
        fl_vec_free(&text);
        fl_buffer_free(&source);
    }
    return ok;
}

static bool refresh(const importer *all, const char *name) {
    module *own = module_named(all, fl_str_of(name));
    for (size_t i = 0; own && i < all->modules.count; i++) {
        if (&all->modules.items[i] != own && is_stale(&all->modules.items[i])) {
            return fl_make_folders(all->folder, all->error) && refresh_imports(all, own);
        }
    }
    return true;
}

bool fl_swift_import_reloaded(fl_patch *patch, const fl_map *reloaded,
                              const fl_build_command *command, fl_arguments *arguments,
                              fl_error *error) {
    fl_str work_folder = fl_path_dirname(fl_str_of(patch->folder));
    importer all = {.patch = patch,
                    .folder =
                        fl_arena_printf(&patch->arena, "%.*s/modules", FL_STR_ARG(work_folder)).ptr,
                    .error = error};
    bool ok = all.folder || fl_fail_memory(error);
    const fl_build_command *other = NULL;
    for (size_t i = 0; ok && (other = fl_build_command_at(patch->build, i)); i++) {
        ok = !other->module || note_source(&all, other, reloaded);
    }
    ok = ok && refresh(&all, command->module);
    fl_vec_free(&all.modules);
    if (!ok || !fl_is_folder(all.folder)) {
        return ok;
    }
    fl_words words = {.arena = &patch->arena};
    add_search_path(&all, &words, arguments);
    fl_words_add_all(&words, arguments->items);
    return fl_words_finish(&words, arguments, error);
}
