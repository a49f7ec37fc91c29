#include "reload/objc/ivars.h"

#include "base/buffer.h"
#include "base/cursor.h"

/* clang defines PREFIX + "Class.ivar" for each ivar; gcc has only a table for each class. */
static const char *const ivar_prefixes[] = {"OBJC_IVAR_$_", "__objc_ivar_offset_value_"};
static const char *const class_prefixes[] = {"OBJC_CLASS_$_", "__objc_class_name_"};
static const char table_prefix[] = "_OBJC_InstanceIvars_";

enum { TABLE_HEADER_SIZE = 8, TABLE_ENTRY_SIZE = 24, RELA_SIZE = 24 };

typedef struct {
    const fl_app *app;
    fl_added_ivars *added;
    fl_map seen;
    fl_buffer name;
} search;

/* lld leaves a pointer zero in the file, and gives its value only in the relocation. */
static uint64_t pointer_at(const fl_app_image *image, uint64_t address) {
    fl_cursor in_place = fl_cursor_of(fl_app_image_bytes(image, address, sizeof(uint64_t)));
    uint64_t linked = fl_read_u64(&in_place);
    const fl_section *relocations = fl_object_section(&image->object, ".rela.dyn");
    fl_cursor cursor = fl_cursor_of(relocations ? relocations->data : (fl_bytes){0});
    while (!linked && fl_cursor_left(&cursor) >= RELA_SIZE) {
        uint64_t place = fl_read_u64(&cursor);
        fl_read_u64(&cursor);
        uint64_t addend = fl_read_u64(&cursor);
        linked = place + image->slide == address ? addend : 0;
    }
    return linked + image->slide;
}

static size_t table_count(const fl_app_symbol *table) {
    return table ? table->size / TABLE_ENTRY_SIZE : 0;
}

static fl_str table_name(const fl_app_symbol *table, size_t index) {
    const fl_app_image *image = table->image;
    uint64_t name =
        pointer_at(image, table->address + TABLE_HEADER_SIZE + index * TABLE_ENTRY_SIZE);
    for (uint64_t size = 1;; size++) {
        fl_bytes text = fl_app_image_bytes(image, name, size);
        if (text.len < size || !text.ptr[size - 1]) {
            return fl_str_drop_last(fl_bytes_as_str(text), 1);
        }
    }
}

static const fl_app_symbol *find(search *s, const fl_app_image *image, const char *prefix,
                                 fl_str owner, fl_str member) {
    s->name.len = 0;
    fl_printf(&s->name, "%s%.*s%s%.*s", prefix, FL_STR_ARG(owner), member.len ? "." : "",
              FL_STR_ARG(member));
    return fl_app_image_next(image, fl_buffer_str(&s->name), NULL);
}

static bool has_class(search *s, const fl_app_image *image, fl_str owner) {
    return find(s, image, class_prefixes[0], owner, FL_NO_STR) ||
           find(s, image, class_prefixes[1], owner, FL_NO_STR);
}

static bool has_ivar(search *s, const fl_app_image *image, fl_added_ivar ivar) {
    const fl_app_symbol *table = find(s, image, table_prefix, ivar.owner, FL_NO_STR);
    for (size_t i = 0; i < table_count(table); i++) {
        if (fl_str_eq(table_name(table, i), ivar.name)) {
            return true;
        }
    }
    return find(s, image, ivar_prefixes[0], ivar.owner, ivar.name) ||
           find(s, image, ivar_prefixes[1], ivar.owner, ivar.name);
}

/* Only a class's first definition is ever registered. */
static bool is_added(search *s, fl_added_ivar ivar) {
    for (size_t i = 0; i < s->app->images.count; i++) {
        const fl_app_image *image = s->app->images.items[i];
        if (has_class(s, image, ivar.owner)) {
            return !has_ivar(s, image, ivar);
        }
    }
    return false;
}

static bool consider(search *s, fl_added_ivar ivar) {
    uint64_t key = fl_objc_member_key(ivar.owner, ivar.name);
    if (!ivar.name.len || fl_map_get(&s->seen, key)) {
        return true;
    }
    return fl_map_put(&s->seen, key, true) && (!is_added(s, ivar) || fl_vec_push(s->added, ivar));
}

static bool read_symbol(search *s, const fl_app_symbol *symbol, bool is_in_library) {
    bool ok = true;
    for (size_t i = 0; ok && i < FL_COUNT(ivar_prefixes); i++) {
        if (fl_str_starts(symbol->name, ivar_prefixes[i])) {
            fl_str rest = fl_str_drop(symbol->name, strlen(ivar_prefixes[i]));
            fl_str owner = fl_str_next_part(&rest, '.');
            ok = consider(s, (fl_added_ivar){owner, rest, is_in_library});
        }
    }
    if (fl_str_starts(symbol->name, table_prefix)) {
        fl_str owner = fl_str_drop(symbol->name, strlen(table_prefix));
        for (size_t i = 0; ok && i < table_count(symbol); i++) {
            ok = consider(s, (fl_added_ivar){owner, table_name(symbol, i), is_in_library});
        }
    }
    return ok;
}

static bool read_image(search *s, const fl_app_image *image, bool is_library) {
    bool ok = true;
    for (size_t i = 0; ok && i < image->symbols.count; i++) {
        ok = read_symbol(s, &image->symbols.items[i], is_library);
    }
    return ok;
}

bool fl_objc_find_added_ivars(const fl_app *app, const fl_app_image *library,
                              fl_added_ivars *added) {
    search s = {.app = app, .added = added};
    bool ok = read_image(&s, library, true);
    for (size_t i = 0; ok && i < app->images.count; i++) {
        ok = !fl_app_is_patch(app->images.items[i]) || read_image(&s, app->images.items[i], false);
    }
    ok = ok && !s.name.failed;
    fl_map_free(&s.seen);
    fl_buffer_free(&s.name);
    return ok;
}
