#include "cli/run/record_watch.h"

#include "base/file.h"
#include "base/output_file.h"
#include "base/path.h"
#include "console/colour.h"
#include "console/messages.h"
#include "io/folder.h"
#include "wire/record_file.h"
#include "wire/record_reader.h"

#include <signal.h>
#include <unistd.h>

/* True the first time that it is asked of a key. */
static bool is_news(fl_map *seen, uint64_t key) {
    return !fl_map_get(seen, key) && fl_map_put(seen, key, 1);
}

/* The program ran here, so its files are where it says. One that has been rebuilt since has another
 * id, and is not used. */
static void offer_images(fl_record_watch *watch, const fl_record *record) {
    fl_buffer path = {0};
    for (size_t i = 0; i < record->image_count; i++) {
        const fl_record_image *image = &record->images[i];
        path.len = 0;
        fl_put_str(&path, image->path);
        if (is_news(&watch->seen_images, fl_str_hash(image->path) ^ fl_uuid_hash(image->uuid)) &&
            fl_is_file(fl_buffer_cstring(&path))) {
            fl_error unusable;
            fl_finder_add_path(watch->finder, fl_buffer_cstring(&path), &unusable);
        }
    }
    fl_buffer_free(&path);
}

static void print_outcome(fl_record_watch *watch, const fl_outcome *outcome) {
    fl_write_report(STDERR_FILENO, fl_buffer_str(&outcome->output));
    for (fl_str rest = fl_buffer_str(&outcome->warnings); rest.len;) {
        fl_str line = fl_str_next_part(&rest, '\n');
        /* Few machines have their C library's debug file, and each run would say so. */
        if (!fl_str_starts(line, "no symbols for the system's ") &&
            is_news(&watch->said_warnings, fl_str_hash(line))) {
            fl_warn("%.*s", FL_STR_ARG(line));
        }
    }
}

static void copy_record(const char *folder, fl_str name, fl_str contents) {
    fl_buffer path = {0};
    fl_error error;
    fl_printf(&path, "%s/%.*s", folder, FL_STR_ARG(name));
    if (!fl_output_file_put(fl_buffer_cstring(&path), contents, &error)) {
        fl_warn("%s", error.message);
    }
    fl_buffer_free(&path);
}

static bool report(fl_record_watch *watch, fl_str name, fl_str contents, fl_error *error) {
    watch->record_count++;
    for (size_t i = 0; i < FL_COUNT(watch->copy_folders); i++) {
        if (watch->copy_folders[i]) {
            copy_record(watch->copy_folders[i], name, contents);
        }
    }
    fl_outcome outcome;
    bool ok = fl_symbolicate(&watch->finder->provider, contents, &watch->options, &outcome, error);
    if (ok) {
        print_outcome(watch, &outcome);
    }
    fl_outcome_free(&outcome);
    return ok;
}

static void take(fl_record_watch *watch, fl_str name, fl_str contents) {
    fl_arena arena = {0};
    fl_record record;
    fl_error error;
    bool ok = fl_record_read(fl_str_as_bytes(contents), &arena, &record, &error);
    /* SIGPIPE is a crash in an app, but the usual end of a command in a pipeline. */
    if (ok && record.event.signal != SIGPIPE) {
        watch->crash_count += record.event.is_fatal;
        offer_images(watch, &record);
        ok = report(watch, name, contents, &error);
        if (watch->upload) {
            fl_symbol_upload_for(watch->upload, &record);
        }
    }
    if (!ok) {
        fl_complain("%.*s: %s", FL_STR_ARG(name), error.message);
    }
    fl_arena_free(&arena);
}

static bool take_if_finished(void *watch, const char *path) {
    fl_buffer contents = {0};
    fl_error error;
    if (fl_str_ends(fl_str_of(path), FL_RECORD_SUFFIX) && fl_record_file_is_settled(path) &&
        fl_file_read(path, FL_RECORD_MAX_SIZE, &contents, &error) && unlink(path) == 0) {
        take(watch, fl_path_basename(fl_str_of(path)), fl_buffer_str(&contents));
    }
    fl_buffer_free(&contents);
    return true;
}

void fl_record_watch_take(fl_record_watch *watch) {
    fl_folder_visit(watch->folder, take_if_finished, watch, NULL);
}

void fl_record_watch_free(fl_record_watch *watch) {
    fl_map_free(&watch->seen_images);
    fl_map_free(&watch->said_warnings);
}
