/* Hot reload's stages, from a compiled object to a plan. No tool is run: the parts are a byte of
 * choices and the source, then the app, the object, and the library that the linker gives. */
#include "base/cursor.h"
#include "base/output_file.h"
#include "reload/session/stages.h"
#include "support/field_mutator.h"
#include "support/parts.h"
#include "support/scratch.h"
#include "support/target.h"

FUZZ_MUTATE_FIELDS

enum { KIND_MASK = 7, FORBIDS_CODE_WRITES = 8, IS_OPTIMISED = 16 };

static fl_bytes source, library;

// NOLINTNEXTLINE(*-reserved-identifier,cert-dcl*,*-identifier-naming)
bool __wrap_fl_tool_run(const char *const *arguments, const char *folder, fl_buffer *output,
                        fl_error *error) {
    (void)folder, (void)output;
    fl_bytes result = fl_str_starts(fl_str_of(arguments[0]), "cc") ? source : library;
    for (; *arguments; arguments++) {
        if (strcmp(*arguments, "-o") == 0) {
            return fl_output_file_put(arguments[1], fl_bytes_as_str(result), error);
        }
    }
    return fl_fail(error, "there is no such tool here");
}

static fl_build *open_build(const fl_patch_unit *unit, fl_arena *arena) {
    fl_str commands = fl_arena_printf(
        arena, "[{\"directory\": \"%s\", \"file\": \"%s\", \"command\": \"%s -c %s\"}]",
        unit->folder, unit->source, unit->kind == FL_UNIT_SWIFT ? "swiftc" : "cc", unit->source);
    const char *path = fuzz_scratch_put(arena, "compile_commands.json", fl_str_as_bytes(commands));
    fl_build *build = fl_build_open(path, NULL, NULL);
    assert(build);
    return build;
}

static void make_patch(fl_target *target, fl_patch_unit unit, bool may_write_code) {
    fl_plan plan = {0};
    fl_patch patch = {.app = &target->app,
                      .number = 1,
                      .folder = unit.folder,
                      .may_write_code = may_write_code,
                      .units = {.items = &unit, .count = 1},
                      .plan = &plan};
    patch.build = open_build(&unit, &patch.arena);
    patch.library = fuzz_scratch_path(&patch.arena, "library");
    fl_error error = {{0}};
    bool ok = fl_stages_make(target, &patch, &error) && fl_stages_commit(target, &patch, &error);
    assert(ok || error.message[0]);
    fl_stages_release(target, &patch);
    fl_build_close(patch.build);
    fl_plan_free(&plan);
    fl_buffer_free(&patch.remarks);
    fl_arena_free(&patch.arena);
}

void fuzz(fl_bytes input) {
    static const char *const names[] = {"cart.c", "shapes.cpp", "Cart.m", "Cart.mm", "home.swift"};
    fl_arena arena = {0};
    fl_cursor first = fl_cursor_of(fuzz_next_part(&input, &arena));
    uint8_t choices = fl_read_u8(&first);
    source = fl_read_bytes(&first, fl_cursor_left(&first));
    const char *app = fuzz_scratch_put(&arena, "app", fuzz_next_part(&input, &arena));
    fl_patch_unit unit = {.kind = (choices & KIND_MASK) % FL_COUNT(names),
                          .folder = fuzz_scratch_path(&arena, ".")};
    unit.source = fuzz_scratch_put(&arena, names[unit.kind], source);
    unit.object = fuzz_scratch_put(&arena, "object", fuzz_next_part(&input, &arena));
    unit.arguments =
        (const char *[]){"cc", choices & IS_OPTIMISED ? "-O2" : "-O0", "-c", unit.source, NULL};
    library = input;
    fl_target target = {0};
    if (fl_target_read(&target, app, 0, NULL)) {
        make_patch(&target, unit, !(choices & FORBIDS_CODE_WRITES));
    }
    fl_target_free(&target);
    fuzz_scratch_remove(&arena);
    fl_arena_free(&arena);
}
