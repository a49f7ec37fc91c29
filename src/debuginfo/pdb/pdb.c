#include "debuginfo/pdb/pdb.h"

#include "debuginfo/pdb/decoder.h"
#include "debuginfo/pdb/publics.h"
#include "index/format.h"

#define LONG_CONTRIBUTIONS (0xeffe0000U + 20140516U)

enum { CONTRIBUTION_SIZE = 28, MAX_PADDING = 15 };

static unsigned features_of(const fl_pdb_headers *headers) {
    const fl_msf *msf = &headers->msf;
    bool has_frames = fl_msf_size(msf, headers->extra_streams[FL_PDB_FPO]) ||
                      fl_msf_size(msf, headers->extra_streams[FL_PDB_FRAME_DATA]);
    return (!headers->is_stripped && headers->modules_size ? FL_HAS_DEBUG_INFO : 0) |
           (fl_msf_size(msf, headers->symbol_stream) ? FL_HAS_SYMBOLS : 0) |
           (has_frames ? FL_HAS_UNWIND_INFO : 0);
}

static bool identify(fl_object *object, fl_error *error) {
    fl_pdb_headers headers;
    fl_ranges code = {0};
    bool ok = fl_pdb_headers_open(&headers, object->contents, error);
    if (ok) {
        object->id = headers.guid;
        object->age = headers.age;
        object->arch = headers.arch;
        object->is_64_bit = fl_arch_traits_of(headers.arch)->pointer_size == 8;
        object->features = features_of(&headers);
        fl_segment image = {.name = FL_NO_STR};
        ok = (fl_pdb_read_layout(&headers, &code, &image.size) &&
              fl_vec_push(&object->segments, image)) ||
             fl_fail_memory(error);
    }
    fl_vec_free(&code);
    fl_pdb_headers_close(&headers);
    return ok;
}

static bool add_claim(fl_ranges *claims, fl_range claim) {
    if (claims->count) {
        fl_range *last = fl_vec_last(claims);
        if (last->value == claim.value && claim.start - last->end <= MAX_PADDING) {
            last->end = claim.end;
            return true;
        }
    }
    return fl_vec_push(claims, claim);
}

/* The linker lists what each module contributed to each section. */
static bool read_claims(const fl_pdb_file *pdb, fl_ranges *claims) {
    const fl_pdb_headers *headers = &pdb->headers;
    fl_arena scratch = {0};
    fl_bytes table;
    bool ok = fl_msf_read_part(&headers->msf, FL_PDB_DBI_STREAM,
                               (uint64_t)FL_PDB_DBI_HEADER_SIZE + headers->modules_size,
                               headers->contributions_size, &scratch, &table);
    fl_cursor cursor = fl_cursor_of(table);
    size_t entry_size = CONTRIBUTION_SIZE + (fl_read_u32(&cursor) == LONG_CONTRIBUTIONS ? 4 : 0);
    while (ok && fl_cursor_left(&cursor) >= entry_size) {
        fl_cursor entry = fl_read_cursor(&cursor, entry_size);
        uint16_t section = (uint16_t)fl_read_u32(&entry);
        uint64_t start = fl_pdb_code_address(&pdb->addresses, section, fl_read_u32(&entry));
        uint32_t size = fl_read_u32(&entry);
        fl_skip(&entry, 4); /* the section's flags */
        uint16_t module = fl_read_u16(&entry);
        ok = start == FL_PDB_NOWHERE || !size || module >= pdb->modules.count ||
             !pdb->modules.items[module].symbols_size ||
             add_claim(claims, (fl_range){start, start + size, fl_claim(0, module)});
    }
    fl_arena_free(&scratch);
    return ok && fl_pdb_place(&pdb->addresses, claims);
}

static bool index_modules(fl_pdb_file *pdb) {
    bool ok = true;
    for (size_t i = 0; ok && i < pdb->modules.count; i++) {
        ok =
            fl_map_put(&pdb->modules_by_name, fl_pdb_module_key(pdb->modules.items[i].name), i + 1);
    }
    return ok;
}

static bool open_pdb(const fl_object *object, fl_outline *outline, fl_error *error) {
    fl_pdb_file *pdb = calloc(1, sizeof *pdb);
    if (!pdb) {
        return fl_fail_memory(error);
    }
    fl_pdb_headers *headers = &pdb->headers;
    outline->state = pdb;
    if (!fl_pdb_headers_open(headers, object->contents, error) ||
        !fl_pdb_read_modules(headers, &headers->arena, &pdb->modules, error)) {
        return false;
    }
    uint64_t image_size = 0;
    outline->unit_count = pdb->modules.count;
    outline->has_full_names = true;
    if (!fl_pdb_read_layout(headers, &outline->code, &image_size) ||
        !fl_pdb_addresses_read(&pdb->addresses, headers) ||
        !fl_pdb_read_strings(headers, &headers->arena, &pdb->strings) ||
        !fl_pdb_types_read(&pdb->types, headers, &headers->arena) || !index_modules(pdb) ||
        !fl_pdb_read_publics(pdb, &outline->symbols) || !read_claims(pdb, &outline->claims)) {
        return fl_fail_memory(error);
    }
    return image_size || fl_fail(error, "the PDB lists no sections, so its code has no addresses");
}

static void close_pdb(void *state) {
    fl_pdb_file *pdb = state;
    fl_pdb_addresses_free(&pdb->addresses);
    fl_pdb_types_free(&pdb->types);
    fl_vec_free(&pdb->modules);
    fl_map_free(&pdb->modules_by_name);
    fl_map_free(&pdb->cpp_publics);
    fl_pdb_headers_close(&pdb->headers);
    free(pdb);
}

static bool decode(const fl_unit_request *request, fl_unit_info *info) {
    return fl_pdb_decode(request->scratch, request->state, request->unit_number, request->arena,
                         info);
}

static void free_decoder(void *decoder) {
    fl_pdb_decoder_free(decoder);
}

const fl_debug_format fl_pdb_format = {.format = FL_OBJECT_PDB,
                                       .has_magic = fl_msf_has_magic,
                                       .identify = identify,
                                       .open = open_pdb,
                                       .close = close_pdb,
                                       .decode = decode,
                                       .scratch_size = sizeof(fl_pdb_decoder),
                                       .free_scratch = free_decoder};
