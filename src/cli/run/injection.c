#include "cli/run/injection.h"

#include "base/file.h"
#include "base/path.h"
#include "cli/own_path.h"
#include "cli/run/platform.h"
#include "console/messages.h"
#include "wire/reload_pairing.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* The file that execvp will run. */
static const char *find_program(fl_buffer *path, const char *name) {
    for (fl_str folders = fl_str_of(getenv("PATH")); !strchr(name, '/') && folders.len;) {
        fl_str folder = fl_str_or(fl_str_next_part(&folders, ':'), FL_STR("."));
        path->len = 0;
        fl_printf(path, "%.*s/%s", FL_STR_ARG(folder), name);
        const char *candidate = fl_buffer_cstring(path);
        if (fl_is_file(candidate) && access(candidate, X_OK) == 0) {
            return candidate;
        }
    }
    return name;
}

static bool changes_identity(const char *program) {
    struct stat status;
    return stat(program, &status) == 0 &&
           ((status.st_mode & S_ISUID && status.st_uid != getuid()) ||
            (status.st_mode & S_ISGID && status.st_gid != getgid()));
}

void fl_warn_if_not_injectable(const char *name, const char *library, bool reloads) {
    fl_buffer path = {0};
    const char *program = find_program(&path, name);
    const char *obstacle =
        changes_identity(program) ? "it is setuid or setgid" : fl_loader_obstacle(program, library);
    if (obstacle) {
        fl_warn("crashes of %s cannot be caught, because %s: link it with the SDK", name, obstacle);
    }
    if (obstacle && reloads) {
        fl_warn("for the same reason, no save will be reloaded into it");
    }
    fl_buffer_free(&path);
}

bool fl_set_variable(const char *name, const char *value, fl_error *error) {
    return setenv(name, value, 1) == 0 || fl_fail_errno(error, name);
}

/* Sets a variable to two lists with a colon between them. Either may be NULL. */
static bool set_joined(const char *name, const char *first, const char *second, fl_error *error) {
    fl_buffer list = {0};
    fl_put_str(&list, fl_str_of(first));
    fl_put(&list, list.len && second && *second ? ":" : "");
    fl_put_str(&list, fl_str_of(second));
    const char *value = fl_buffer_cstring(&list);
    bool ok = list.failed ? fl_fail_memory(error) : fl_set_variable(name, value, error);
    fl_buffer_free(&list);
    return ok;
}

bool fl_preload(const char *library, const char *scratch, fl_error *error) {
    const fl_preloading *system = &fl_system_preloading;
    fl_buffer link = {0};
    bool ok = true;
    if (strpbrk(library, system->separators)) {
        fl_printf(&link, "%s/%s", scratch, fl_path_basename(fl_str_of(library)).ptr);
        const char *plain = fl_buffer_cstring(&link);
        ok = strpbrk(plain, system->separators)
                 ? fl_fail(error,
                           "%s: the loader cannot take this path: set $TMPDIR to one "
                           "with no space or colon",
                           plain)
                 : symlink(library, plain) == 0 || fl_fail_errno(error, plain);
        library = plain;
    }
    /* AddressSanitizer would refuse to start behind another library. */
    ok = ok && set_joined(system->variable, getenv(system->variable), library, error) &&
         set_joined("ASAN_OPTIONS", "verify_asan_link_order=0", getenv("ASAN_OPTIONS"), error);
    fl_buffer_free(&link);
    return ok;
}

const char *fl_find_library(fl_buffer *path, const char *name, fl_error *error) {
    char *command = fl_own_path();
    if (!command) {
        fl_error_set_errno(error, "the command's own path");
        return NULL;
    }
    const char *library = fl_helper_path(path, command, name);
    free(command);
    return access(library, R_OK) == 0 || fl_fail_errno(error, library) ? library : NULL;
}

const char *fl_find_injected_library(fl_buffer *path, fl_error *error) {
    return fl_find_library(path, fl_system_preloading.library_name, error);
}

bool fl_inject_agent(const char *scratch, const char *pairing_folder, bool never_writes_code,
                     fl_error *error) {
    fl_buffer path = {0};
    const char *library = fl_find_library(&path, fl_system_preloading.agent_name, error);
    bool ok = library && fl_preload(library, scratch, error) &&
              fl_set_variable(FL_RELOAD_START_VARIABLE, "1", error) &&
              fl_set_variable(FL_PAIRING_FOLDER_VARIABLE, pairing_folder, error) &&
              (!never_writes_code || fl_set_variable(FL_RELOAD_NO_CODE_VARIABLE, "1", error));
    fl_buffer_free(&path);
    return ok;
}
