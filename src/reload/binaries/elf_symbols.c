#include "reload/binaries/elf_symbols.h"

#include "base/cursor.h"
#include "base/sort.h"
#include "reload/binaries/elf_tables.h"

enum { FUNCTION_ALIGNMENT = 16 };

typedef struct {
    fl_app_image *image;
    fl_elf_tables tables;
    fl_map exports; /* by the hash of the name */
    uint32_t file;  /* of the local symbols that are being read, or 0 */
} reader;

/* GNU ld lists the hidden symbols that it made local under a file with no name. */
static bool begin_file(reader *self, fl_str name) {
    fl_app_image *image = self->image;
    self->file = name.len ? (uint32_t)image->files.count + 1 : 0;
    fl_app_file file = {name, image, (uint32_t)image->symbols.count, 0};
    return !name.len || fl_vec_push(&image->files, file);
}

static bool add_symbol(reader *self, const fl_elf_symbol *entry, fl_str name, bool is_dynamic) {
    fl_app_image *image = self->image;
    bool is_local = entry->binding == STB_LOCAL;
    fl_app_symbol symbol = {
        .name = fl_str_take(name, fl_str_find_char(name, '@')),
        .address = entry->value + (entry->type == STT_TLS ? 0 : image->slide),
        .size = entry->size,
        .image = image,
        .file = is_local && !fl_elf_is_hidden(entry) ? self->file : 0,
        .kind = fl_elf_kind_of(&self->tables, entry),
        .is_weak = entry->binding == STB_WEAK || entry->binding == STB_GNU_UNIQUE,
    };
    symbol.scope = is_dynamic ? FL_APP_EXPORTED : symbol.file ? FL_APP_FILE_LOCAL : FL_APP_HIDDEN;
    uint64_t hash = fl_str_hash(symbol.name);
    if (is_dynamic && !fl_map_put(&self->exports, hash, 1)) {
        return false;
    }
    if (!is_dynamic && !is_local && fl_map_get(&self->exports, hash)) {
        return true;
    }
    if (symbol.file) {
        fl_app_file *file = fl_vec_last(&image->files);
        file->symbol_count = (uint32_t)image->symbols.count + 1 - file->first_symbol;
    }
    return fl_vec_push(&image->symbols, symbol);
}

static bool read_table(reader *self, uint32_t type) {
    const fl_elf_tables *tables = &self->tables;
    size_t table = fl_elf_find_section(tables, type);
    if (!table) {
        return true;
    }
    fl_bytes names = fl_elf_section_bytes(tables, tables->sections.items[table].link);
    fl_cursor cursor = fl_cursor_of(fl_elf_section_bytes(tables, table));
    bool is_dynamic = type == SHT_DYNSYM;
    bool has_memory = true;
    while (has_memory && fl_cursor_left(&cursor)) {
        fl_elf_symbol entry = {0};
        fl_read_into(&cursor, &entry, sizeof entry);
        fl_str name = fl_bytes_string_at(names, entry.name);
        /* Only the loader can tell where an indirect function leads. */
        bool is_usable = is_dynamic || entry.type != STT_GNU_IFUNC;
        /* Linkers define such names as __start_SECTION with no type, and may make them local. */
        if (entry.type == STT_NOTYPE && (!self->file || fl_elf_is_hidden(&entry)) &&
            !fl_str_starts(name, "$")) {
            entry.binding = entry.binding == STB_LOCAL ? STB_GLOBAL : entry.binding;
        }
        if (entry.type == STT_FILE) {
            has_memory = begin_file(self, name);
        } else if (is_usable && fl_elf_is_definition(tables, &entry) &&
                   !fl_str_starts(name, FL_ELF_OWN_PREFIX)) {
            has_memory = add_symbol(self, &entry, name, is_dynamic);
        }
    }
    return has_memory;
}

/* What lies between a function and an aligned one just after it is padding. */
static bool include_padding(fl_app_image *image) {
    FL_VEC(uint64_t) starts = {0};
    bool has_memory = fl_vec_reserve(&starts, image->symbols.count);
    for (size_t i = 0; has_memory && i < image->symbols.count; i++) {
        if (image->symbols.items[i].kind == FL_APP_FUNCTION) {
            starts.items[starts.count++] = image->symbols.items[i].address;
        }
    }
    has_memory = has_memory && fl_vec_sort(&starts);
    for (size_t i = 0; has_memory && i < image->symbols.count; i++) {
        fl_app_symbol *symbol = &image->symbols.items[i];
        if (symbol->kind == FL_APP_FUNCTION && symbol->size < FUNCTION_ALIGNMENT) {
            size_t next = fl_vec_count_up_to(&starts, symbol->address);
            uint64_t room = next < starts.count ? starts.items[next] - symbol->address : 0;
            symbol->size = room <= FUNCTION_ALIGNMENT ? fl_max(room, symbol->size) : symbol->size;
        }
    }
    fl_vec_free(&starts);
    return has_memory;
}

bool fl_elf_image_symbols(fl_app_image *image, fl_error *error) {
    reader self = {.image = image};
    bool is_read = fl_elf_tables_read(&self.tables, image->contents, error) &&
                   ((read_table(&self, SHT_DYNSYM) && read_table(&self, SHT_SYMTAB) &&
                     include_padding(image)) ||
                    fl_fail_memory(error));
    image->has_symbol_table = fl_elf_find_section(&self.tables, SHT_SYMTAB) != 0;
    fl_vec_free(&self.tables.sections);
    fl_map_free(&self.exports);
    return is_read;
}
