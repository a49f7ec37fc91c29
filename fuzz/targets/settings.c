/* The server's settings file, and the paths at which its sources would be asked. */
#include "server/settings_reader.h"
#include "support/checks.h"
#include "support/target.h"

/* `request` is a path as a debugger would ask the proxy for it. */
static void make_paths(const fl_source *source, fl_str request) {
    fl_remote_image image = {0};
    fl_file_type type;
    fl_buffer paths = {0};
    if (fl_parse_symstore_path(request, &type, &image)) {
        fl_put_layout_paths(&paths, source->layout, source->casing, type, &image);
    }
    assert(fl_str_find(fl_buffer_str(&paths), "/../") == FL_NOT_FOUND);
    assert(!fl_str_starts(fl_buffer_str(&paths), "../"));
    fl_buffer_free(&paths);
}

void fuzz(fl_bytes input) {
    char *arguments[] = {"--config", (char *)fuzz_file(input), "--log-level", "off"};
    fl_settings settings;
    fl_sources sources = {0};
    fl_error error = {{0}};
    bool ok =
        fl_settings_read(&settings, FL_COUNT(arguments), arguments, &error) == FL_SETTINGS_READ &&
        fl_sources_add_json(&sources, settings.sources, FL_OPERATORS_SOURCE, &error);
    if (fuzz_check_outcome(ok, &error) && settings.store) {
        fl_sources_add_url(&sources, settings.store, NULL);
    }
    for (size_t i = 0; i < sources.list.count; i++) {
        make_paths(&sources.list.items[i], fl_str_of(settings.data));
    }
    fl_sources_free(&sources);
    fl_settings_free(&settings);
}
