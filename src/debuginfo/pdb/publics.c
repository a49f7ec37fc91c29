#include "debuginfo/pdb/publics.h"

/* A C name carries its calling convention: `f@@8` anywhere, and `_f`, `_f@8` or `@f@8` on x86. */
static fl_str undecorate(fl_str name, fl_arch arch) {
    if (fl_str_starts(name, "?")) {
        return name;
    }
    fl_str stem = name;
    while (stem.len && fl_is_digit(stem.ptr[stem.len - 1])) {
        stem.len--;
    }
    bool has_size = stem.len < name.len && fl_str_ends(stem, "@");
    if (has_size && fl_str_ends(stem, "@@")) {
        return fl_str_drop_last(stem, 2);
    }
    if (arch != FL_ARCH_X86 || !(fl_str_starts(name, "_") || fl_str_starts(name, "@"))) {
        return name;
    }
    return fl_str_drop(has_size ? fl_str_drop_last(stem, 1) : name, 1);
}

/* Each extent's value is the offset of its name. */
static bool add_public(fl_pdb_file *pdb, fl_cursor body, fl_buffer *names, fl_ranges *extents) {
    fl_skip(&body, 4); /* flags, which do not mark assembly as code */
    uint64_t address = fl_pdb_read_address(&pdb->addresses, &body);
    if (address == FL_PDB_NOWHERE) {
        return true;
    }
    fl_str name = undecorate(fl_read_cstring(&body), pdb->headers.arch);
    fl_put_char(names, FL_ORIGIN_SYMBOL_TABLE);
    fl_range extent = {address, address + FL_MAX_SYMBOL_SIZE, names->len};
    fl_put_str(names, name);
    fl_put_char(names, '\0');
    return !names->failed && fl_vec_push(extents, extent) &&
           (!fl_str_starts(name, "?") || fl_map_put(&pdb->cpp_publics, address, 1));
}

static void end_at_next(fl_ranges *extents) {
    for (size_t i = extents->count; i-- > 1;) {
        fl_range next = extents->items[i];
        fl_range *extent = &extents->items[i - 1];
        extent->end = extent->start == next.start ? next.end : fl_min(extent->end, next.start);
    }
}

bool fl_pdb_read_publics(fl_pdb_file *pdb, fl_symbol_table *table) {
    fl_arena scratch = {0};
    fl_ranges extents = {0};
    fl_bytes stream;
    bool ok = fl_msf_read(&pdb->headers.msf, pdb->headers.symbol_stream, &scratch, &stream);
    for (fl_cursor records = fl_cursor_of(stream); ok && fl_cursor_left(&records);) {
        fl_cv_record record = fl_cv_read_record(&records);
        ok = record.kind != S_PUB32 ||
             add_public(pdb, record.body, &table->recovered_names, &extents);
    }
    ok = ok && fl_vec_sort(&extents);
    end_at_next(&extents);
    ok = ok && fl_pdb_place(&pdb->addresses, &extents);
    for (size_t i = 0; ok && i < extents.count; i++) {
        fl_range extent = extents.items[i];
        ok = fl_vec_push(&table->symbols,
                         (fl_symbol){.address = extent.start,
                                     .name_offset = (uint32_t)extent.value,
                                     .size = (extent.end - extent.start) & FL_MAX_SYMBOL_SIZE,
                                     .is_recovered = true});
    }
    fl_vec_free(&extents);
    fl_arena_free(&scratch);
    return ok && fl_vec_sort(&table->symbols);
}
