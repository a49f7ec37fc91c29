#include "reload/binaries/macho_symbols.h"

#include "base/cursor.h"
#include "base/path.h"
#include "base/sort.h"
#include "reload/binaries/macho_object.h"

enum { N_FUN = 0x24, N_STSYM = 0x26, N_SO = 0x64 };

typedef struct {
    fl_app_image *image;
    fl_arena *arena;
    FL_VEC(uint64_t) starts;
    FL_VEC(fl_app_symbol) locals; /* until the debug map has placed them */
    fl_map local_by_key;
} reader;

static bool next_entry(fl_cursor *entries, const fl_object *object, fl_macho_symbol *entry) {
    entry->name = fl_bytes_string_at(object->symbol_names, fl_read_u32(entries));
    entry->type = fl_read_u8(entries);
    entry->section = fl_read_u8(entries);
    entry->description = fl_read_u16(entries);
    entry->value = fl_read_u64(entries);
    return !entries->failed;
}

static bool is_definition(const fl_object *object, const fl_macho_symbol *entry) {
    return (entry->type & (FL_N_STAB | FL_N_TYPE)) == FL_N_SECT && entry->section &&
           entry->section <= object->sections.count;
}

static uint64_t key_of(const fl_macho_symbol *entry) {
    return fl_str_hash(entry->name) ^ entry->value;
}

static fl_app_kind kind_in(const fl_section *section) {
    if (section->is_code) {
        return FL_APP_FUNCTION;
    }
    if (fl_str_is(section->name, "__thread_vars")) {
        return FL_APP_THREAD_LOCAL;
    }
    bool is_writable =
        fl_str_is(section->segment_name, "__DATA") && !fl_str_is(section->name, "__const");
    return is_writable ? FL_APP_VARIABLE : FL_APP_CONSTANT;
}

static bool add_definition(reader *r, const fl_macho_symbol *entry) {
    fl_app_image *image = r->image;
    const fl_section *section = &image->object.sections.items[entry->section - 1];
    size_t next = fl_vec_count_up_to(&r->starts, entry->value);
    uint64_t end = fl_min(next < r->starts.count ? r->starts.items[next] : UINT64_MAX,
                          section->address + section->size);
    fl_app_symbol symbol = {.name = fl_str_drop(entry->name, fl_str_starts(entry->name, "_")),
                            .address = entry->value + image->slide,
                            .size = fl_max(end, entry->value) - entry->value,
                            .image = image,
                            .kind = kind_in(section),
                            .is_weak = entry->description & FL_N_WEAK_DEF};
    if (entry->type & (FL_N_EXT | FL_N_PEXT)) {
        symbol.scope = entry->type & FL_N_PEXT ? FL_APP_HIDDEN : FL_APP_EXPORTED;
        return fl_vec_push(&image->symbols, symbol);
    }
    return fl_vec_push(&r->locals, symbol) &&
           fl_map_put(&r->local_by_key, key_of(entry), r->locals.count);
}

static bool read_definitions(reader *r) {
    const fl_object *object = &r->image->object;
    fl_macho_symbol entry;
    bool ok = true;
    for (fl_cursor at = fl_cursor_of(object->symbol_entries);
         ok && next_entry(&at, object, &entry);) {
        ok = !is_definition(object, &entry) || fl_vec_push(&r->starts, entry.value);
    }
    ok = ok && fl_vec_sort(&r->starts);
    for (fl_cursor at = fl_cursor_of(object->symbol_entries);
         ok && next_entry(&at, object, &entry);) {
        ok = !is_definition(object, &entry) || add_definition(r, &entry);
    }
    return ok;
}

/* A path that leads nowhere on this machine, as after -fdebug-prefix-map, keeps only its last part.
 */
static bool begin_file(reader *r, fl_str folder, fl_str name) {
    fl_buffer joined = {0};
    fl_path_join_source(&joined, (fl_str[]){folder, name}, 2);
    char *real = realpath(fl_buffer_cstring(&joined), NULL);
    fl_app_file file = {.name =
                            real ? fl_arena_str(r->arena, fl_str_of(real)) : fl_path_basename(name),
                        .image = r->image,
                        .first_symbol = (uint32_t)r->image->symbols.count};
    free(real);
    fl_buffer_free(&joined);
    return file.name.ptr && fl_vec_push(&r->image->files, file);
}

static bool place_local(reader *r, const fl_macho_symbol *entry) {
    fl_app_image *image = r->image;
    uint64_t number = fl_map_get(&r->local_by_key, key_of(entry));
    if (!number || !image->files.count || r->locals.items[number - 1].file) {
        return true;
    }
    r->locals.items[number - 1].file = (uint32_t)image->files.count;
    fl_vec_last(&image->files)->symbol_count++;
    return fl_vec_push(&image->symbols, r->locals.items[number - 1]);
}

/* Apple's linker names a source's folder, with a slash at its end, in an entry of its own. */
static bool read_debug_map(reader *r) {
    const fl_object *object = &r->image->object;
    fl_macho_symbol entry;
    fl_str folder = FL_NO_STR;
    bool ok = true;
    for (fl_cursor at = fl_cursor_of(object->symbol_entries);
         ok && next_entry(&at, object, &entry);) {
        if (entry.type == N_SO && (!entry.name.len || fl_str_ends(entry.name, "/"))) {
            folder = entry.name;
        } else if (entry.type == N_SO) {
            ok = begin_file(r, folder, entry.name);
        } else if (entry.type == N_FUN || entry.type == N_STSYM) {
            ok = place_local(r, &entry);
        }
    }
    return ok;
}

bool fl_macho_image_symbols(fl_app_image *image, fl_arena *arena, fl_error *error) {
    if (!image->object.is_64_bit) {
        return fl_fail(error, "only 64-bit apps can be reloaded");
    }
    reader r = {.image = image, .arena = arena};
    bool ok = read_definitions(&r) && read_debug_map(&r);
    for (size_t i = 0; ok && i < r.locals.count; i++) {
        ok = r.locals.items[i].file || fl_vec_push(&image->symbols, r.locals.items[i]);
    }
    fl_vec_free(&r.starts);
    fl_vec_free(&r.locals);
    fl_map_free(&r.local_by_key);
    return ok || fl_fail_memory(error);
}
