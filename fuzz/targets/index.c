/* The index and the names-only index. The parts are the offsets to look up, and the file. */
#include "base/cursor.h"
#include "index/names_index.h"
#include "support/debug_files.h"
#include "support/field_mutator.h"
#include "support/parts.h"
#include "support/target.h"

FUZZ_MUTATE_FIELDS

enum { MAX_OFFSETS = 32, AT_NAMES_ID = 16 };

static void look_up(const fl_index *index, uint64_t offset) {
    uint64_t state = offset;
    for (fl_fetch_step step = 0; step < FL_FETCH_STEP_COUNT; step++) {
        fl_index_prefetch(index, step, &state);
    }
    fl_index_has_function_at(index, offset);
    fuzz_read_index_at(index, offset);
}

static bool open_names(fl_bytes file, fl_names_index *names) {
    fl_uuid id = {{0}};
    fl_cursor cursor = fl_cursor_at(file, AT_NAMES_ID, false);
    fl_read_into(&cursor, &id, sizeof id);
    return fl_names_index_open(file, id, names);
}

void fuzz(fl_bytes input) {
    fl_arena arena = {0};
    fl_cursor offsets = fl_cursor_of(fuzz_next_part(&input, &arena));
    fl_index index = {0};
    fl_names_index names;
    bool is_index = fl_index_open(input, &index, NULL) && fl_index_text_reserve(&index.text);
    bool is_names = open_names(input, &names);
    fl_buffer name = {0};
    for (size_t i = 0; i < MAX_OFFSETS && fl_cursor_left(&offsets); i++) {
        uint64_t offset = fl_read_uleb(&offsets);
        if (is_index) {
            fuzz_touch(index.identity.name);
            look_up(&index, offset);
        } else if (is_names) {
            fl_names_index_find(&names, offset, &(uint64_t){0}, &name);
        }
    }
    fl_index_text_release(&index.text);
    fl_buffer_free(&name);
    fl_arena_free(&arena);
}
