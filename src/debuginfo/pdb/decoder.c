#include "debuginfo/pdb/decoder.h"

#include "debuginfo/pdb/signature.h"

enum { C13_SIGNATURE = 4, LANGUAGE_C = 0, MAX_INLINE_DEPTH = 1024 };

typedef struct {
    fl_pdb_decoder *decoder;
    const fl_pdb_file *pdb;
    fl_arena *arena;
    fl_unit_info *info;
    bool is_c;

    /* The procedure that is being read, if the decoder has `chunks`. */
    fl_str name;
    uint32_t type;
    uint32_t depth; /* of the inline sites that are open */
} reader;

/* Moves the decoder's name to the arena. The pointer is NULL when out of memory. */
static fl_str keep_name(reader *r) {
    fl_buffer *name = &r->decoder->name;
    fl_str kept = name->failed ? (fl_str){0} : fl_arena_str(r->arena, fl_buffer_str(name));
    name->len = 0;
    return kept;
}

static bool add_string(reader *r, fl_str text, uint32_t *place) {
    *place = (uint32_t)r->info->strings.count;
    return text.ptr && fl_vec_push(&r->info->strings, text);
}

static const fl_str *inlinee_name(reader *r, uint32_t id) {
    fl_pdb_decoder *decoder = r->decoder;
    uint64_t key = (uint64_t)r->is_c << 32 | id;
    const fl_str *known = fl_map_get_pointer(&decoder->inlinee_names, key);
    if (known) {
        return known;
    }
    fl_pdb_put_function_id(&decoder->name, &r->pdb->types, id, !r->is_c);
    fl_str name = keep_name(r);
    known = fl_arena_copy(r->arena, &name, 1, sizeof name);
    return known && fl_map_put(&decoder->inlinee_names, key, (uintptr_t)known) ? known : NULL;
}

static bool name_inlinee(reader *r, uint32_t inlinee, uint32_t *place) {
    fl_pdb_decoder *decoder = r->decoder;
    uint32_t id = inlinee;
    *place = (uint32_t)fl_map_get(&decoder->inlinee_places, inlinee);
    if (*place) {
        return true;
    }
    const fl_str *name =
        fl_pdb_imports_resolve(&decoder->imports, r->pdb, &id) ? inlinee_name(r, id) : NULL;
    return name && add_string(r, *name, place) &&
           fl_map_put(&decoder->inlinee_places, inlinee, *place);
}

/* Parameters are shown where they tell overloads apart, so `main` stays `main`. */
static bool name_procedure(reader *r, uint32_t *place) {
    bool is_cpp = memchr(r->name.ptr, ':', r->name.len) || memchr(r->name.ptr, '<', r->name.len) ||
                  fl_map_get(&r->pdb->cpp_publics, r->decoder->chunks.items[0].start);
    fl_pdb_put_procedure(&r->decoder->name, &r->pdb->types, r->name,
                         is_cpp && !r->is_c ? r->type : 0);
    return add_string(r, keep_name(r), place);
}

static bool lay_site(reader *r, fl_pdb_site site) {
    fl_pdb_decoder *d = r->decoder;
    fl_pdb_layer layer = {0};
    uint32_t name = 0;
    d->callers.count = site.depth + 1;
    return fl_pdb_read_site_lines(&d->lines, site.inlinee, site.annotations, &d->chunks,
                                  &d->site_lines) &&
           name_inlinee(r, site.inlinee, &name) &&
           fl_pdb_lay_site(&d->layers, name, *fl_vec_last(&d->callers), &d->site_lines, &layer) &&
           fl_vec_push(&d->callers, layer);
}

/* Sites know the chunks by number, so those must keep their order. */
static bool sort_chunks(fl_pdb_decoder *d) {
    bool ok = true;
    d->spare.count = 0;
    for (size_t i = 0; ok && i < d->chunks.count; i++) {
        ok = fl_vec_push(&d->spare, d->chunks.items[i]);
    }
    return ok && fl_ranges_flatten(&d->spare, &d->code);
}

/* A procedure's separated code is listed after its sites, which may refer to it. */
static bool finish_procedure(reader *r) {
    fl_pdb_decoder *d = r->decoder;
    if (!d->chunks.count) {
        return true;
    }
    fl_pdb_layer layer = {0};
    uint32_t name = 0;
    d->callers.count = 0;
    bool ok = sort_chunks(d) && name_procedure(r, &name) &&
              fl_pdb_lay_procedure(&d->layers, name, &d->code, &d->lines.lines, &layer) &&
              fl_vec_push(&d->callers, layer);
    for (size_t i = 0; ok && i < d->sites.count; i++) {
        ok = lay_site(r, d->sites.items[i]);
    }
    d->chunks.count = d->sites.count = 0;
    return ok;
}

/* Of procedures that the linker folded together, the first counts. */
static bool start_procedure(reader *r, fl_cv_record record) {
    fl_pdb_decoder *d = r->decoder;
    fl_skip(&record.body, 12); /* links to other records */
    uint32_t size = fl_read_u32(&record.body);
    fl_skip(&record.body, 8); /* its prologue and epilogue */
    r->type = fl_read_u32(&record.body);
    uint64_t start = fl_pdb_read_address(&r->pdb->addresses, &record.body);
    fl_skip(&record.body, 1); /* flags */
    r->name = fl_read_cstring(&record.body);
    r->depth = 0;
    if (record.kind == S_GPROC32_ID || record.kind == S_LPROC32_ID) {
        fl_cursor id = fl_pdb_record(&r->pdb->types.ids, r->type).body;
        fl_skip(&id, 4); /* its scope */
        r->type = fl_read_u32(&id);
    }
    if (start == FL_PDB_NOWHERE || !size || fl_map_get(&d->procedure_starts, start)) {
        return true;
    }
    return fl_map_put(&d->procedure_starts, start, 1) &&
           fl_vec_push(&d->chunks, (fl_range){start, start + size, 0});
}

static bool add_separated_code(reader *r, fl_cursor body) {
    const fl_pdb_addresses *addresses = &r->pdb->addresses;
    fl_ranges *chunks = &r->decoder->chunks;
    fl_skip(&body, 8); /* links to other records */
    uint32_t size = fl_read_u32(&body);
    fl_skip(&body, 4); /* flags */
    uint32_t offset = fl_read_u32(&body);
    uint32_t parent_offset = fl_read_u32(&body);
    uint64_t start = fl_pdb_code_address(addresses, fl_read_u16(&body), offset);
    uint64_t parent = fl_pdb_code_address(addresses, fl_read_u16(&body), parent_offset);
    return start == FL_PDB_NOWHERE || !chunks->count || parent != chunks->items[0].start ||
           fl_vec_push(chunks, (fl_range){start, start + size, 0});
}

static bool open_site(reader *r, fl_cv_record record) {
    fl_skip(&record.body, 8); /* links to other records */
    fl_pdb_site site = {.inlinee = fl_read_u32(&record.body), .depth = r->depth++};
    fl_skip(&record.body, record.kind == S_INLINESITE2 ? 4 : 0); /* how often it ran */
    site.annotations = fl_cv_rest(&record.body);
    return !r->decoder->chunks.count || site.depth >= MAX_INLINE_DEPTH ||
           fl_vec_push(&r->decoder->sites, site);
}

static bool read_symbol(reader *r, fl_cv_record record) {
    switch (record.kind) {
    case S_COMPILE3:
        r->is_c = fl_read_u8(&record.body) == LANGUAGE_C;
        return true;
    case S_GPROC32:
    case S_LPROC32:
    case S_GPROC32_ID:
    case S_LPROC32_ID:
        return finish_procedure(r) && start_procedure(r, record);
    case S_SEPCODE:
        return add_separated_code(r, record.body);
    case S_INLINESITE:
    case S_INLINESITE2:
        return open_site(r, record);
    case S_INLINESITE_END:
        r->depth -= r->depth > 0;
        return true;
    default:
        return true;
    }
}

static bool read_symbols(reader *r, fl_bytes symbols) {
    fl_cursor records = fl_cursor_of(symbols);
    if (fl_read_u32(&records) != C13_SIGNATURE) {
        fl_cursor_fail(&records);
    }
    bool ok = true;
    while (ok && fl_cursor_left(&records)) {
        ok = read_symbol(r, fl_cv_read_record(&records));
    }
    r->info->is_damaged |= records.failed;
    return ok && finish_procedure(r);
}

bool fl_pdb_decode(fl_pdb_decoder *decoder, const fl_pdb_file *pdb, size_t module_number,
                   fl_arena *arena, fl_unit_info *info) {
    const fl_pdb_module *module = &pdb->modules.items[module_number];
    reader r = {.decoder = decoder, .pdb = pdb, .arena = arena, .info = info, .name = FL_NO_STR};
    fl_bytes symbols;
    fl_bytes tables;
    fl_arena_reset(&decoder->module_memory);
    fl_map_free(&decoder->inlinee_places);
    fl_map_free(&decoder->procedure_starts);
    decoder->chunks.count = decoder->sites.count = 0;
    /* Real modules take many bytes for each piece. */
    fl_pdb_layers_start(&decoder->layers, info, fl_msf_size(&pdb->headers.msf, module->stream));
    return fl_msf_read_part(&pdb->headers.msf, module->stream, 0, module->symbols_size,
                            &decoder->module_memory, &symbols) &&
           fl_pdb_read_tables(pdb, module, &decoder->module_memory, &tables) &&
           fl_pdb_lines_read(&decoder->lines, pdb, tables, info) &&
           fl_pdb_imports_start(&decoder->imports, decoder->lines.imports) &&
           read_symbols(&r, symbols) && fl_pdb_layers_finish(&decoder->layers, &pdb->addresses);
}

void fl_pdb_decoder_free(fl_pdb_decoder *decoder) {
    fl_arena_free(&decoder->module_memory);
    fl_pdb_lines_free(&decoder->lines);
    fl_pdb_layers_free(&decoder->layers);
    fl_pdb_imports_free(&decoder->imports);
    fl_buffer_free(&decoder->name);
    fl_map_free(&decoder->inlinee_names);
    fl_map_free(&decoder->inlinee_places);
    fl_map_free(&decoder->procedure_starts);
    fl_vec_free(&decoder->chunks);
    fl_vec_free(&decoder->spare);
    fl_vec_free(&decoder->code);
    fl_vec_free(&decoder->site_lines);
    fl_vec_free(&decoder->sites);
    fl_vec_free(&decoder->callers);
}
