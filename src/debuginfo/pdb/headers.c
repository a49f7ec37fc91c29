#include "debuginfo/pdb/headers.h"

#include "base/cursor.h"
#include "base/map.h"
#include "debuginfo/pe/headers.h"

#define NO_STREAM UINT32_MAX

enum { FLAG_STRIPPED = 2 };

static uint32_t read_stream_number(fl_cursor *cursor) {
    uint16_t number = fl_read_u16(cursor);
    return cursor->failed || number == UINT16_MAX ? NO_STREAM : number;
}

/* `cursor` stands at a hash table from names to streams. */
static uint32_t find_named_stream(fl_cursor cursor, const char *name) {
    fl_bytes names = fl_read_bytes(&cursor, fl_read_u32(&cursor));
    uint32_t count = fl_read_u32(&cursor);
    fl_skip(&cursor, sizeof(uint32_t));                                  /* capacity */
    fl_skip(&cursor, (uint64_t)fl_read_u32(&cursor) * sizeof(uint32_t)); /* slots in use */
    fl_skip(&cursor, (uint64_t)fl_read_u32(&cursor) * sizeof(uint32_t)); /* deleted slots */
    for (uint32_t i = 0; i < count && !cursor.failed; i++) {
        fl_cursor key = fl_cursor_at(names, fl_read_u32(&cursor), false);
        uint32_t stream = fl_read_u32(&cursor);
        size_t size = fl_min(strlen(name) + 1, fl_cursor_left(&key));
        if (fl_str_is(fl_read_padded_string(&key, size), name)) {
            return stream;
        }
    }
    return NO_STREAM;
}

static bool read_info(fl_pdb_headers *headers, fl_error *error) {
    fl_bytes stream;
    if (!fl_msf_read(&headers->msf, FL_PDB_INFO_STREAM, &headers->arena, &stream)) {
        return fl_fail_memory(error);
    }
    fl_cursor cursor = fl_cursor_at(stream, 8, false); /* past the version and the time */
    headers->age = fl_read_u32(&cursor);
    /* A GUID has the byte order that Breakpad assumes of a build id. */
    headers->guid = fl_uuid_from_build_id(fl_read_bytes(&cursor, sizeof(fl_uuid)), false);
    headers->string_stream = find_named_stream(cursor, "/names");
    return !cursor.failed || fl_fail(error, "the PDB has no GUID");
}

static bool read_dbi_part(const fl_pdb_headers *headers, uint64_t offset, uint64_t size,
                          fl_arena *arena, fl_cursor *cursor, fl_error *error) {
    fl_bytes part;
    if (!fl_msf_read_part(&headers->msf, FL_PDB_DBI_STREAM, offset, size, arena, &part)) {
        return fl_fail_memory(error);
    }
    *cursor = fl_cursor_of(part);
    return part.len == size || fl_fail(error, "the PDB's DBI stream is cut short");
}

static bool read_dbi(fl_pdb_headers *headers, fl_error *error) {
    fl_cursor cursor;
    if (!fl_msf_size(&headers->msf, FL_PDB_DBI_STREAM)) {
        return fl_fail(error, "a compiler's PDB, which holds only types: give the linker's");
    }
    if (!read_dbi_part(headers, 0, FL_PDB_DBI_HEADER_SIZE, &headers->arena, &cursor, error)) {
        return false;
    }
    fl_skip(&cursor, 8); /* signature and version */
    /* Tools that edit a PDB raise the other age. This one stays that of the program. */
    uint32_t age = fl_read_u32(&cursor);
    headers->age = age ? age : headers->age;
    fl_skip(&cursor, 8); /* hash tables of symbols, and the linker's version */
    headers->symbol_stream = read_stream_number(&cursor);
    fl_skip(&cursor, 2);
    headers->modules_size = fl_read_u32(&cursor);
    headers->contributions_size = fl_read_u32(&cursor);
    uint64_t extras_offset =
        (uint64_t)FL_PDB_DBI_HEADER_SIZE + headers->modules_size + headers->contributions_size;
    for (int i = 0; i < 3; i++) { /* section map, source files, type servers */
        extras_offset += fl_read_u32(&cursor);
    }
    fl_skip(&cursor, 4);
    uint32_t extras_size = fl_read_u32(&cursor);
    extras_offset += fl_read_u32(&cursor); /* Edit and Continue */
    headers->is_stripped = fl_read_u16(&cursor) & FLAG_STRIPPED;
    headers->arch = fl_arch_from_coff(fl_read_u16(&cursor));
    if (!read_dbi_part(headers, extras_offset, extras_size, &headers->arena, &cursor, error)) {
        return false;
    }
    for (size_t i = 0; i < FL_PDB_EXTRA_COUNT; i++) {
        headers->extra_streams[i] = read_stream_number(&cursor);
    }
    return true;
}

bool fl_pdb_headers_open(fl_pdb_headers *headers, fl_bytes file, fl_error *error) {
    *headers = (fl_pdb_headers){0};
    return fl_msf_open(&headers->msf, file, &headers->arena, error) && read_info(headers, error) &&
           read_dbi(headers, error);
}

void fl_pdb_headers_close(fl_pdb_headers *headers) {
    fl_arena_free(&headers->arena);
}

bool fl_pdb_read_strings(const fl_pdb_headers *headers, fl_arena *arena, fl_bytes *strings) {
    bool ok = fl_msf_read(&headers->msf, headers->string_stream, arena, strings);
    fl_cursor cursor = fl_cursor_at(*strings, 8, false); /* past the signature and the version */
    *strings = fl_read_bytes(&cursor, fl_read_u32(&cursor));
    return ok;
}

static fl_pdb_module read_module(fl_cursor *cursor) {
    size_t before = fl_cursor_left(cursor);
    fl_skip(cursor, 34); /* its first contribution, and flags */
    fl_pdb_module module = {.stream = read_stream_number(cursor)};
    module.symbols_size = fl_read_u32(cursor);
    module.tables_offset = (uint64_t)module.symbols_size + fl_read_u32(cursor); /* C11 lines */
    module.tables_size = fl_read_u32(cursor);
    fl_skip(cursor, 16); /* about its source files */
    module.name = fl_read_cstring(cursor);
    fl_read_cstring(cursor); /* its library */
    fl_skip(cursor, fl_min((fl_cursor_left(cursor) - before) % 4, fl_cursor_left(cursor)));
    return module;
}

bool fl_pdb_read_modules(const fl_pdb_headers *headers, fl_arena *arena, fl_pdb_modules *modules,
                         fl_error *error) {
    fl_cursor cursor;
    fl_map taken = {0};
    bool ok = read_dbi_part(headers, FL_PDB_DBI_HEADER_SIZE, headers->modules_size, arena, &cursor,
                            error);
    while (ok && fl_cursor_left(&cursor)) {
        fl_pdb_module module = read_module(&cursor);
        if (cursor.failed || (module.stream != NO_STREAM && fl_map_get(&taken, module.stream))) {
            ok = fl_fail(error, "the PDB's list of modules is damaged");
        } else if (!fl_map_put(&taken, module.stream, 1) || !fl_vec_push(modules, module)) {
            ok = fl_fail_memory(error);
        }
    }
    fl_map_free(&taken);
    return ok;
}
