#include "reload/swift/swift.h"

#include "base/file.h"
#include "base/path.h"
#include "reload/swift/closures.h"
#include "reload/swift/frames.h"
#include "reload/swift/leftovers.h"
#include "reload/swift/protocols.h"
#include "reload/swift/symbols.h"
#include "reload/swift/types.h"
#include "reload/swift/variables.h"
#include "reload/swift/xctest.h"

const char *const fl_swift_compile_flags[] = {"-function-sections", NULL};

static fl_symbol_fate fate(void *context, const fl_patch_symbol *symbol) {
    (void)context;
    if (symbol->kind == FL_APP_CONSTANT && fl_swift_is_variable(symbol->name)) {
        return FL_FATE_KEEP; /* a `let` with a literal value, which an edit may change */
    }
    switch (fl_swift_role_of(symbol->name, symbol->kind == FL_APP_FUNCTION)) {
    case FL_SWIFT_SHARED:
        return FL_FATE_BIND;
    case FL_SWIFT_REPLACED:
        return FL_FATE_REDIRECT;
    default:
        return FL_FATE_KEEP;
    }
}

const fl_symbol_rules fl_swift_rules = {.fate = fate};

static const char *swift_compiler(const fl_patch *patch) {
    for (size_t i = 0; i < patch->units.count; i++) {
        if (patch->units.items[i].kind == FL_UNIT_SWIFT) {
            return patch->units.items[i].arguments[0];
        }
    }
    return NULL;
}

bool fl_swift_find_start_file(fl_patch *patch, const char **path, fl_error *error) {
    const char *compiler = swift_compiler(patch);
    if (!compiler) {
        return true;
    }
    const fl_app_image *program = patch->app->images.items[0];
    bool is_arm = fl_arch_traits_of(program->object.arch)->family == FL_ARCH_ARM64;
    /* It stands beside the runtime that the app loaded, or else with the compiler's own. */
    const fl_app_symbol *runtime = fl_app_find_exported(patch->app, FL_STR("swift_addNewDSOImage"));
    char *resolved = realpath(compiler, NULL);
    fl_str folders[] = {fl_path_dirname(fl_str_of(runtime ? runtime->image->path : NULL)),
                        fl_arena_printf(&patch->arena, "%.*s/../lib/swift/linux",
                                        FL_STR_ARG(fl_path_dirname(fl_str_of(resolved))))};
    free(resolved);
    for (size_t i = 0; i < FL_COUNT(folders); i++) {
        *path = fl_arena_printf(&patch->arena, "%.*s/%s/swiftrt.o", FL_STR_ARG(folders[i]),
                                is_arm ? "aarch64" : "x86_64")
                    .ptr;
        if (*path && fl_is_file(*path)) {
            return true;
        }
    }
    return fl_fail(error, "the toolchain of %s has no swiftrt.o", compiler);
}

static bool review_edit(fl_swift_review *review, const char *source, fl_error *error) {
    fl_swift_edit edit;
    bool ok = fl_swift_edit_open(&edit, review, source, error) &&
              fl_swift_check_protocols(review, &edit, error) &&
              (!review->patch->may_write_code || fl_swift_redirect_closures(review, &edit) ||
               fl_fail_memory(error));
    if (ok) {
        fl_swift_list_leftovers(review, &edit);
    }
    fl_swift_edit_close(&edit);
    return ok;
}

static bool review_edits(fl_swift_review *review, fl_error *error) {
    bool ok = true;
    for (size_t i = 0; i < review->patch->units.count && ok; i++) {
        const fl_patch_unit *unit = &review->patch->units.items[i];
        ok = unit->kind != FL_UNIT_SWIFT || review_edit(review, unit->source, error);
    }
    return ok;
}

bool fl_swift_finish(fl_patch *patch, fl_error *error) {
    if (!fl_patch_has(patch, FL_UNIT_SWIFT)) {
        return true;
    }
    fl_swift_review review;
    bool ok = fl_swift_review_open(&review, patch, error) && fl_swift_check_types(&review, error) &&
              fl_swift_check_variables(&review, error) && review_edits(&review, error) &&
              fl_swift_enlarge_frames(&review, error) &&
              ((fl_swift_plan_tests(&review) && !review.is_out_of_memory) || fl_fail_memory(error));
    fl_swift_review_close(&review);
    return ok;
}
