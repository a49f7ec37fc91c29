/* What compilers write, as a debug map and hot reload read it. The parts are an image, and an
 * object file or a static library that went into it. */
#include "object/archive.h"
#include "object/object.h"
#include "reload/binaries/macho_object.h"
#include "reload/elf/object_file.h"
#include "reload/layout/layouts.h"
#include "support/debug_files.h"
#include "support/field_mutator.h"
#include "support/parts.h"
#include "support/target.h"

FUZZ_MUTATE_FIELDS

/* Every object of the map is looked for in `file`, and nowhere else. */
static void follow_debug_map(const fl_object *image, fl_bytes file, fl_arena *arena) {
    fl_archive archive;
    bool is_archive = fl_archive_open(&archive, file);
    fl_plan plan;
    if (fl_plan_open(&plan, &(fl_plan_inputs){.debug = image, .name = FL_STR("input")}, NULL) &&
        !(is_archive && archive.holds_only_paths)) {
        fl_str path =
            fl_arena_printf(arena, "%s%s", fuzz_file(file), is_archive ? "(stock.o)" : "");
        for (size_t i = 0; i < plan.debug_map.objects.count; i++) {
            plan.debug_map.objects.items[i].path = path;
            plan.debug_map.objects.items[i].modified = 0;
        }
        fuzz_index_plan(&plan);
    }
    fl_plan_close(&plan);
}

static void check_layouts(fl_bytes image, fl_arch arch, fl_bytes file) {
    fl_layouts *layouts = fl_layouts_create();
    if (fl_layouts_add_image(layouts, fuzz_other_file(image), arch, NULL)) {
        fl_layout_check check = {.object = fuzz_file(file), .is_optimised = true};
        fl_layouts_settle(layouts, fl_layouts_check(layouts, &check, NULL));
        fl_buffer_free(&check.warnings);
    }
    fl_layouts_destroy(layouts);
}

static void rewrite(fl_bytes file, fl_arena *arena) {
    fl_elf_object elf;
    if (fl_elf_object_open(&elf, file, arena, NULL)) {
        fl_elf_object_write(&elf, "/dev/null", NULL);
    }
    fl_elf_object_close(&elf);
    fl_macho_object macho;
    if (fl_macho_object_read(file, &macho, NULL)) {
        fl_macho_object_write(&macho, "/dev/null", NULL);
    }
    fl_macho_object_free(&macho);
}

void fuzz(fl_bytes input) {
    fl_arena arena = {0};
    fl_bytes linked = fuzz_next_part(&input, &arena);
    fl_object image;
    if (!fl_object_open(linked, &image, NULL)) {
        rewrite(input, &arena);
    } else if (fl_object_has_dwarf(&image)) {
        check_layouts(linked, image.arch, input);
    } else {
        follow_debug_map(&image, input, &arena);
    }
    fl_object_close(&image);
    fl_arena_free(&arena);
}
