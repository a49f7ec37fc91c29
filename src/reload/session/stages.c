#include "reload/session/stages.h"

#include "reload/app_images.h"
#include "reload/elf/link.h"
#include "reload/macho/link.h"
#include "reload/objc/classes.h"
#include "reload/objc/rules.h"
#include "reload/session/checked_link.h"
#include "reload/swift/swift.h"
#include "reload/swift/xctest.h"

typedef struct {
    const char *const *compile_flags; /* for all but Swift */
    fl_patch_stage *link;
} object_format;

static bool link_elf(fl_patch *patch, fl_error *error) {
    const char *start_files[2] = {0};
    fl_elf_options options = {.rules[FL_UNIT_OBJC] = &fl_objc_symbol_rules,
                              .rules[FL_UNIT_OBJCXX] = &fl_objc_symbol_rules,
                              .rules[FL_UNIT_SWIFT] = &fl_swift_rules,
                              .start_files = start_files};
    return fl_swift_find_start_file(patch, &start_files[0], error) &&
           fl_elf_link_patch(patch, &options, error);
}

static const object_format *format_of(const fl_target *target) {
    static const object_format elf = {fl_elf_compile_flags, link_elf};
    static const object_format macho = {NULL, fl_macho_link_patch};
    return target->format == FL_OBJECT_ELF ? &elf : &macho;
}

const char *const *fl_compile_flags(const fl_target *target, fl_unit_kind kind) {
    return kind == FL_UNIT_SWIFT ? fl_swift_compile_flags : format_of(target)->compile_flags;
}

bool fl_stages_make(fl_target *target, fl_patch *patch, fl_error *error) {
    if (!patch->units.count) {
        patch->library = NULL; /* it has only resources */
        return true;
    }
    bool needs_slots = target->format == FL_OBJECT_ELF && !patch->may_write_code;
    return fl_swift_list_tests(patch, error) &&
           fl_link_checked(patch, format_of(target)->link, target->layouts, error) &&
           fl_swift_finish(patch, error) && fl_objc_plan_classes(patch, error) &&
           (!needs_slots ||
            fl_elf_replace_pointers(patch, &target->routes, target->layouts, error));
}

bool fl_stages_commit(fl_target *target, fl_patch *patch, fl_error *error) {
    bool ok = fl_layouts_settle(target->layouts, true);
    for (size_t i = 0; ok && i < patch->units.count; i++) {
        const fl_patch_unit *unit = &patch->units.items[i];
        ok = fl_target_note_object(target, unit->source, unit->object);
    }
    if (!ok) {
        return fl_fail_memory(error);
    }
    return !patch->library ||
           fl_app_add_patch(patch->app, patch->library, patch->slide, patch->home, error);
}

void fl_stages_release(fl_target *target, fl_patch *patch) {
    (void)patch;
    fl_layouts_settle(target->layouts, false);
}
