#include "cli/run/simulator.h"

#include "cli/run/injection.h"
#include "cli/run/platform.h"
#include "reload/tool.h"
#include "wire/injection.h"
#include "wire/reload_pairing.h"
#include <stdlib.h>

#define FOR_APP(variable) "SIMCTL_CHILD_" variable

static fl_str last_line(fl_str text) {
    text = fl_str_trim(text);
    return fl_str_drop(text, fl_str_find_last_char(text, '\n') + 1);
}

const char *fl_simulator_find_app(const char *device, const char *bundle_id, fl_arena *arena,
                                  fl_error *error) {
    const char *command[] = {"xcrun", "simctl", "get_app_container", device, bundle_id,
                             "app",   NULL};
    fl_buffer output = {0};
    const char *path = NULL;
    if (fl_tool_run(command, NULL, &output, error)) {
        path = fl_arena_str(arena, last_line(fl_buffer_str(&output))).ptr;
        if (!path) {
            fl_fail_memory(error);
        }
    } else if (output.len) {
        fl_str cause = last_line(fl_buffer_str(&output));
        fl_error_set(error, "%s is not installed on a booted simulator %s: %.*s", bundle_id, device,
                     FL_STR_ARG(cause));
    }
    fl_buffer_free(&output);
    return path;
}

static bool add_library(fl_buffer *list, const char *name, fl_error *error) {
    fl_buffer path = {0};
    const char *library = fl_find_library(&path, name, error);
    if (library) {
        fl_printf(list, "%s%s", list->len ? ":" : "", library);
    }
    fl_buffer_free(&path);
    return library != NULL;
}

static bool insert_libraries(const fl_simulator_run *run, fl_error *error) {
    static const char variable[] = FOR_APP("DYLD_INSERT_LIBRARIES");
    const fl_preloading *system = &fl_system_preloading;
    fl_buffer list = {0};
    fl_put_str(&list, fl_str_of(getenv(variable)));
    bool ok = add_library(&list, system->simulator_library_name, error) &&
              (!run->pairing_folder || add_library(&list, system->simulator_agent_name, error)) &&
              fl_set_variable(variable, fl_buffer_cstring(&list), error) &&
              (!list.failed || fl_fail_memory(error));
    fl_buffer_free(&list);
    return ok;
}

static bool set_variables(const fl_simulator_run *run, fl_error *error) {
    const char *settings[][2] = {
        {FOR_APP(FL_INJECTED_FOLDER_VARIABLE), run->sdk_folder},
        {FOR_APP(FL_INJECTED_VERSION_VARIABLE), run->app_version},
        {FOR_APP(FL_INJECTED_GUARD_VARIABLE), run->is_guarded ? "1" : NULL},
        {FOR_APP(FL_PAIRING_FOLDER_VARIABLE), run->pairing_folder},
        {FOR_APP(FL_RELOAD_START_VARIABLE), run->pairing_folder ? "1" : NULL},
        {FOR_APP(FL_RELOAD_NO_CODE_VARIABLE), run->never_writes_code ? "1" : NULL}};
    for (size_t i = 0; i < FL_COUNT(settings); i++) {
        if (settings[i][1] && !fl_set_variable(settings[i][0], settings[i][1], error)) {
            return false;
        }
    }
    return true;
}

char *const *fl_simulator_prepare(const fl_simulator_run *run, char *const *app, fl_arena *arena,
                                  fl_error *error) {
    /* A copy that is running already would not take the libraries. */
    const char *launch[] = {
        "xcrun", "simctl", "launch", "--console", "--terminate-running-process", run->device};
    size_t count = 0;
    while (app[count]) {
        count++;
    }
    char **command = (char **)fl_arena_zeroed(arena, FL_COUNT(launch) + count + 1, sizeof *command);
    if (!command) {
        fl_fail_memory(error);
        return NULL;
    }
    memcpy((void *)command, (const void *)launch, sizeof launch);
    memcpy((void *)(command + FL_COUNT(launch)), (const void *)app, count * sizeof *app);
    return insert_libraries(run, error) && set_variables(run, error) ? command : NULL;
}
