#include "symbolicate/source_context.h"

#include "symbolicate/nearest_line.h"
#include "symbolicate/notes.h"

enum { LINES_EACH_SIDE = 5, MAX_BUNDLED_BYTES = 64 << 20 };

typedef struct {
    fl_report *report;
    fl_map bundled_files; /* by bundle and path */
    size_t bundled_bytes;
} library;

static const fl_source_file *bundled_file(library *files, fl_source_bundle *bundle, fl_str path) {
    uint64_t key = fl_str_hash(path) ^ (uintptr_t)bundle;
    const fl_source_file *file = fl_map_get_pointer(&files->bundled_files, key);
    if (!file && files->bundled_bytes < MAX_BUNDLED_BYTES) {
        fl_arena *arena = &files->report->arena;
        fl_str text = fl_str_or(fl_source_bundle_text(bundle, path, arena), FL_NO_STR);
        files->bundled_bytes += text.len;
        file = fl_source_file_split(arena, text);
        fl_report_stored(files->report,
                         file && fl_map_put(&files->bundled_files, key, (uintptr_t)file));
    }
    return file && file->line_count ? file : NULL;
}

/* Lines count from 0 here, and `end` is not among them. */
static fl_str lines_of(const fl_source_file *file, size_t first, size_t end) {
    return fl_str_between(file->text.ptr + file->line_starts[first],
                          file->text.ptr + file->line_starts[fl_min(end, file->line_count)]);
}

void fl_note_source_lines(fl_place_notes *notes, const fl_source_file *file, uint32_t line) {
    notes->source_before = lines_of(file, line - 1 - fl_min(line - 1, LINES_EACH_SIDE), line - 1);
    notes->source_line = lines_of(file, line - 1, line);
    notes->source_after = lines_of(file, line, (size_t)line + LINES_EACH_SIDE);
    notes->has_source = true;
}

static void add_to_level(library *files, fl_place *place, fl_source_bundle *bundle,
                         fl_source_tree *tree) {
    bool is_guess = place->notes && place->notes->is_guess;
    fl_str path = is_guess ? place->notes->near_path : place->path;
    uint32_t line = is_guess ? place->notes->near_line : place->line;
    if (!fl_is_real_location(path, line)) {
        return;
    }
    const fl_source_file *file = bundle ? bundled_file(files, bundle, path) : NULL;
    file = file || !tree ? file : fl_source_tree_find(tree, path);
    fl_place_notes *notes =
        file && line <= file->line_count ? fl_notes_of(files->report, place) : NULL;
    if (notes) {
        fl_note_source_lines(notes, file, line);
    }
}

void fl_add_source_context(const fl_image_map *map, fl_source_tree *tree) {
    const fl_report *report = map->report;
    library files = {.report = map->report};
    for (size_t i = 0; i < report->frames.count; i++) {
        const fl_frame *frame = &report->frames.items[i];
        const fl_image *image = frame->place_count ? fl_frame_image(report, frame) : NULL;
        if (!image || (!tree && !image->has_sources)) {
            continue;
        }
        fl_source_bundle *bundle = map->states[frame->image_number - 1].finding.bundle;
        bool is_own = image->status == FL_DEBUG_FOUND || !fl_image_is_system(image);
        for (uint32_t level = 0; level < frame->place_count; level++) {
            add_to_level(&files, &frame->places[level], bundle, is_own ? tree : NULL);
        }
    }
    fl_map_free(&files.bundled_files);
}
