#include "server/shared/catalog.h"

#include "base/path.h"
#include "server/shared/loose.h"
#include "store/layout.h"

#include <stdio.h>

#define SELECT_FILES "SELECT path, digest, size, contents, serial FROM shared_files "

void fl_shared_files_free(fl_shared_files *files) {
    fl_vec_free(&files->list);
    fl_arena_free(&files->arena);
    *files = (fl_shared_files){0};
}

bool fl_is_note(const char *path) {
    fl_str name = fl_path_basename(fl_str_of(path));
    bool is_in_id_folder = fl_str_find_char(fl_str_of(path), '/') == 2;
    return !is_in_id_folder || fl_str_is(name, FL_HOLDING_FILE) ||
           fl_str_is(name, fl_original_name(FL_ORIGINAL_PROGUARD_LINK));
}

/* Both become parts of paths on this node. */
static bool is_sound(fl_str path, fl_str digest) {
    uint8_t bytes[32];
    return path.len && fl_str_find(path, "..") == FL_NOT_FOUND &&
           2 * fl_decode_hex(digest, bytes, sizeof bytes).len == digest.len;
}

static bool take_row(void *context, const fl_sql_value *columns) {
    fl_shared_files *files = context;
    if (!is_sound(columns[0].text, columns[1].text)) {
        return true;
    }
    fl_shared_file file = {.path = fl_arena_str(&files->arena, columns[0].text).ptr,
                           .size = columns[2].number,
                           .contents = fl_arena_str(&files->arena, columns[3].text),
                           .serial = columns[4].number};
    snprintf(file.digest.text, sizeof file.digest.text, "%.*s", FL_STR_ARG(columns[1].text));
    return file.path && file.contents.ptr && fl_vec_push(&files->list, file);
}

static bool read_files(fl_registry *registry, fl_sql_statement query, fl_shared_files *files,
                       fl_error *error) {
    fl_sql *sql = fl_sql_begin(registry, FL_SQL_READ, error);
    fl_sql_each(sql, query, take_row, files);
    return fl_sql_end(sql, error);
}

bool fl_shared_changes(fl_registry *registry, uint64_t after_serial, size_t limit,
                       fl_shared_files *files, fl_error *error) {
    return read_files(registry,
                      FL_SQL(SELECT_FILES "WHERE serial > $1 ORDER BY serial LIMIT $2",
                             fl_sql_number(after_serial), fl_sql_number(limit)),
                      files, error);
}

bool fl_shared_newest_indexes(fl_registry *registry, size_t limit, fl_shared_files *files,
                              fl_error *error) {
    return read_files(registry,
                      FL_SQL(SELECT_FILES "WHERE path LIKE $1 AND size > 0 "
                                          "ORDER BY serial DESC LIMIT $2",
                             fl_sql_text(FL_STR("%/" FL_STORE_INDEX_NAME)), fl_sql_number(limit)),
                      files, error);
}

bool fl_shared_folder(fl_registry *registry, fl_folder_version *folder, fl_shared_files *files,
                      fl_error *error) {
    size_t first = files->list.count;
    bool ok = read_files(
        registry, FL_SQL(SELECT_FILES "WHERE folder = $1", fl_sql_text(fl_str_of(folder->path))),
        files, error);
    folder->serial = 0;
    for (size_t i = first; i < files->list.count; i++) {
        folder->serial = fl_max(folder->serial, files->list.items[i].serial);
    }
    return ok;
}

static bool has_changed(fl_sql *sql, const fl_folder_version *folder) {
    return fl_sql_first_number(
        sql, FL_SQL("SELECT count(*) FROM shared_files WHERE folder = $1 AND serial > $2",
                    fl_sql_text(fl_str_of(folder->path)), fl_sql_number(folder->serial)));
}

/* Writers take turns, so serials become visible in their order. */
static uint64_t write_file(fl_sql *sql, const fl_shared_file *file) {
    fl_str path = fl_str_of(file->path);
    if (!fl_is_note(file->path)) {
        fl_loose_note_replaced(sql, path);
    }
    return fl_sql_run(
        sql,
        FL_SQL("INSERT INTO shared_files (path, folder, digest, size, contents, serial) "
               "VALUES ($1, $2, $3, $4, $5,"
               "  (SELECT coalesce(max(serial), 0) + 1 FROM shared_files)) "
               "ON CONFLICT (path) DO UPDATE SET digest = excluded.digest,"
               "  size = excluded.size, contents = excluded.contents, serial = excluded.serial "
               "WHERE shared_files.digest <> excluded.digest",
               fl_sql_text(path), fl_sql_text(fl_path_dirname(path)),
               fl_sql_text(fl_str_of(file->digest.text)), fl_sql_number(file->size),
               fl_sql_text(fl_str_or(file->contents, FL_NO_STR))));
}

bool fl_shared_write(fl_registry *registry, fl_shared_commit *commit, fl_error *error) {
    fl_sql *sql = fl_sql_begin(registry, FL_SQL_WRITE, error);
    for (size_t i = 0; i < commit->read_count && !commit->is_outdated; i++) {
        commit->is_outdated = has_changed(sql, &commit->read[i]);
    }
    for (size_t i = 0; i < commit->files->list.count && !commit->is_outdated; i++) {
        commit->changed_count += write_file(sql, &commit->files->list.items[i]);
    }
    return fl_sql_end(sql, error);
}
