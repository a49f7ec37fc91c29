/* Loads a ProGuard or R8 mapping and retraces frames with it, with Faultline or with symbolic.
 *
 * Usage: mapping faultline|symbolic answers|time MAPPING FIRST_FRAMES FRAMES
 *
 * A frame is a line of "class method line". `time` prints the processor's seconds for the load, for
 * the load and the first frames, and for one of the other frames. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "base/file.h"
#include "remap/proguard/mapping.h"
#include "support.h"
#include "symbolic_abi.h"

typedef struct tool {
    void *(*open)(const char *path);
    void (*retrace)(void *mapping, const fl_jvm_frame *frame);
} tool;

typedef struct frame_list {
    fl_jvm_frame *items;
    size_t count;
} frame_list;

static symbolic_abi symbolic;
static bool prints;

static void print_level(fl_str class_name, fl_str method, size_t line) {
    printf("%.*s.%.*s:%zu ", FL_STR_ARG(class_name), FL_STR_ARG(method), line);
}

static void *open_ours(const char *path) {
    fl_error error;
    fl_bytes text;
    fl_mapping *mapping =
        fl_file_map(path, &text, &error) ? fl_mapping_open(fl_bytes_as_str(text), &error) : NULL;
    if (!mapping) {
        fail("faultline", error.message);
    }
    return mapping;
}

static void retrace_ours(void *mapping, const fl_jvm_frame *frame) {
    fl_retraced found;
    fl_retrace(mapping, frame, &(fl_retrace_context){0}, &found);
    for (size_t i = 0; prints && i < found.count; i++) {
        print_level(found.levels[i].class_name, found.levels[i].method, found.levels[i].line);
    }
}

static void *open_theirs(const char *path) {
    return symbolic_checked(&symbolic, symbolic.mapping_open(path, false));
}

static void retrace_theirs(void *mapping, const fl_jvm_frame *frame) {
    symbolic_string class_name = {frame->class_name.ptr, frame->class_name.len, false};
    symbolic_string method = {frame->method.ptr, frame->method.len, false};
    symbolic_java_frames found = symbolic.mapping_retrace(
        mapping, &class_name, &method, frame->line, &(symbolic_string){"", 0, false}, false);
    for (size_t i = 0; prints && i < found.count; i++) {
        const symbolic_java_frame *level = &found.items[i];
        print_level((fl_str){level->class_name.data, level->class_name.length},
                    (fl_str){level->method.data, level->method.length}, level->line);
    }
    symbolic.java_frames_free(&found);
}

static frame_list read_frames(const char *path) {
    file_contents file = read_file(path);
    frame_list frames = {calloc(file.size / strlen("a a 1\n") + 1, sizeof(fl_jvm_frame)), 0};
    for (fl_str rest = {file.data, file.size}; frames.items && rest.len;) {
        fl_jvm_frame *frame = &frames.items[frames.count++];
        uint64_t line = 0;
        frame->class_name = fl_str_next_part(&rest, ' ');
        frame->method = fl_str_next_part(&rest, ' ');
        frame->has_line = fl_str_to_number(fl_str_next_part(&rest, '\n'), &line);
        frame->line = (uint32_t)line;
    }
    return frames;
}

/* Gives the processor's seconds. */
static double retrace_all(tool chosen, void *mapping, frame_list frames) {
    clock_t start = clock();
    for (size_t i = 0; i < frames.count; i++) {
        chosen.retrace(mapping, &frames.items[i]);
        if (prints) {
            putchar('\n');
        }
    }
    return (double)(clock() - start) / CLOCKS_PER_SEC;
}

int main(int argc, char **argv) {
    if (argc != 6) {
        fail("usage", "mapping faultline|symbolic answers|time MAPPING FIRST_FRAMES FRAMES");
    }
    symbolic = symbolic_load();
    tool chosen = strcmp(argv[1], "symbolic") == 0 ? (tool){open_theirs, retrace_theirs}
                                                   : (tool){open_ours, retrace_ours};
    prints = strcmp(argv[2], "time") != 0;
    frame_list firsts = read_frames(argv[4]);
    frame_list frames = read_frames(argv[5]);

    clock_t start = clock();
    void *mapping = chosen.open(argv[3]);
    double loading = (double)(clock() - start) / CLOCKS_PER_SEC;
    double reading = retrace_all(chosen, mapping, firsts);
    double retracing = retrace_all(chosen, mapping, frames);
    if (!prints) {
        printf("%g %g %g\n", loading, loading + reading, retracing / (double)frames.count);
    }
    free(firsts.items);
    free(frames.items);
    return 0;
}
