#include "store/unwind_tables.h"

#include "debuginfo/breakpad/unwind_table.h"
#include "debuginfo/pdb/frames.h"
#include "debuginfo/pe/unwind_table.h"
#include "indexer/frame_tables.h"

static void put_tables(fl_buffer tables[FL_UNWIND_KIND_COUNT], const fl_debug_file *file) {
    fl_put_frame_tables(tables, &file->object);
    if (file->object.format == FL_OBJECT_PE) {
        fl_pe_put_unwind_table(&tables[FL_UNWIND_PE], &file->object);
    }
    if (file->object.format == FL_OBJECT_BREAKPAD) {
        fl_breakpad_put_unwind_table(&tables[FL_UNWIND_BREAKPAD], file->object.contents);
    }
    if (file->object.format == FL_OBJECT_PDB) {
        fl_pdb_put_unwind_table(&tables[FL_UNWIND_PDB], file->object.contents);
    }
}

bool fl_tables_make(fl_made_tables *made, const fl_debug_file *file, fl_error *error) {
    *made = (fl_made_tables){0};
    put_tables(made->buffers, file);
    bool ok = true;
    for (size_t kind = 0; kind < FL_UNWIND_KIND_COUNT; kind++) {
        const fl_buffer *buffer = &made->buffers[kind];
        made->tables.of[kind] =
            (fl_bytes){(const uint8_t *)buffer->data, buffer->failed ? 0 : buffer->len};
        ok = ok && !buffer->failed;
    }
    return ok || fl_fail_memory(error);
}

void fl_made_tables_free(fl_made_tables *made) {
    for (size_t kind = 0; kind < FL_UNWIND_KIND_COUNT; kind++) {
        fl_buffer_free(&made->buffers[kind]);
    }
}
