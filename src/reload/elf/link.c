#include "reload/elf/link.h"

#include "base/file.h"
#include "reload/app_images.h"
#include "reload/elf/job.h"

const char *const fl_elf_compile_flags[] = {
    "-g",
    "-fPIC",
    "-Wno-invalid-pch", /* gcc reads the header itself instead */
    "-ffunction-sections",
    "-fdata-sections",
    "-fno-common",
    "-ftls-model=initial-exec",
    NULL};

static bool bind_units(fl_elf_job *job, fl_error *error) {
    bool is_bound = true;
    for (size_t i = 0; is_bound && i < job->units.count; i++) {
        is_bound = fl_elf_decide_fates(job, job->units.items[i], error);
        if (is_bound) {
            fl_elf_list_unused_initial_values(job, job->units.items[i]);
        }
    }
    is_bound = is_bound && fl_elf_supply_missing(job, error) && fl_elf_choose_base(job, error);
    for (size_t i = 0; is_bound && i < job->units.count; i++) {
        fl_elf_unit *unit = job->units.items[i];
        is_bound = fl_elf_choose_initialisers(job, unit, error) &&
                   fl_elf_bind(job, unit, job->base + FL_ELF_ANCHOR_OFFSET + i, error);
    }
    return is_bound;
}

static bool plan(fl_elf_job *job, fl_error *error) {
    fl_app linked = {0};
    bool is_planned = fl_app_add_patch(&linked, job->library, 0, job->home, error) &&
                      fl_elf_fill_plan(job, linked.images.items[0], error);
    fl_app_free(&linked);
    return is_planned;
}

static void free_job(fl_elf_job *job) {
    for (size_t i = 0; i < job->units.count; i++) {
        fl_elf_unit *unit = job->units.items[i];
        fl_elf_object_close(&unit->object);
        fl_vec_free(&unit->definitions);
        fl_vec_free(&unit->initialisers);
    }
    fl_vec_free(&job->units);
    fl_map_free(&job->defined);
    fl_vec_free(&job->libraries);
    fl_vec_free(&job->thread_locals);
}

static const fl_elf_unit *add_source(fl_elf_job *job, const fl_patch_unit *source,
                                     fl_error *error) {
    fl_bytes object = {0};
    const fl_elf_unit *unit = fl_file_map(source->object, &object, error)
                                  ? fl_elf_add_unit(job, source, source->source, object, error)
                                  : NULL;
    fl_file_unmap(&object);
    return unit;
}

/* The patch's own home is the first of them to be loaded. New files go there too. */
static bool find_homes(fl_patch *patch, const fl_elf_options *options, const fl_app_image **homes,
                       fl_error *error) {
    const fl_app *app = patch->app;
    size_t first = app->images.count;
    bool is_read = true;
    for (size_t i = 0; is_read && i < patch->units.count; i++) {
        fl_elf_job job = {.patch = patch, .app = app, .options = options};
        const fl_elf_unit *unit = add_source(&job, &patch->units.items[i], error);
        is_read = unit != NULL;
        homes[i] = unit ? fl_elf_home_of(patch, unit) : NULL;
        if (unit && !homes[i] && unit->source->built_object && unit->definitions.count) {
            patch->units.items[i].is_unlinked = true;
            fl_patch_remark(patch,
                            "warning: no image of the app has symbols of %s, so only code that is "
                            "saved later will use it",
                            unit->label);
        }
        for (size_t j = 0; j < first; j++) {
            first = app->images.items[j] == homes[i] ? j : first;
        }
        free_job(&job);
    }
    patch->home = app->images.items[first < app->images.count ? first : 0];
    for (size_t i = 0; i < patch->units.count; i++) {
        homes[i] = homes[i] ? homes[i] : patch->home;
    }
    return is_read &&
           (patch->home->has_symbol_table ||
            fl_fail(error, "%s has no symbol table: run it unstripped", patch->home->path));
}

/* Links the units whose home is the job's, and frees the job. */
static bool run_job(fl_elf_job *job, const fl_app_image *const *homes, fl_error *error) {
    bool is_linked = true;
    for (size_t i = 0; is_linked && i < job->patch->units.count; i++) {
        is_linked = homes[i] != job->home || add_source(job, &job->patch->units.items[i], error);
    }
    is_linked = is_linked && bind_units(job, error) && fl_elf_run_linker(job, error) &&
                fl_elf_fix_thread_locals(job, error) && plan(job, error);
    free_job(job);
    return is_linked;
}

/* Hands the changes of a helper library over to the patch's own plan. */
static bool take_changes(fl_plan *to, fl_plan *from) {
    bool has_memory = true;
    for (size_t i = 0; has_memory && i < from->redirects.count; i++) {
        from->redirects.items[i].to.is_in_patch = false;
        has_memory = fl_vec_push(&to->redirects, from->redirects.items[i]);
    }
    for (size_t i = 0; has_memory && i < from->replacements.count; i++) {
        from->replacements.items[i].target.is_in_patch = false;
        has_memory = fl_vec_push(&to->replacements, from->replacements.items[i]);
    }
    for (size_t i = 0; has_memory && i < from->initialisers.count; i++) {
        has_memory = fl_vec_push(&to->initialisers, fl_in_app(from->initialisers.items[i].value));
    }
    from->redirects.count = from->replacements.count = from->initialisers.count = 0;
    return has_memory;
}

/* A library can lie near only one image. So when a header's change reaches several, the others get
 * helper libraries, none of whose code runs until the patch itself is applied. */
static bool add_helper(fl_patch *patch, const fl_elf_options *options, const fl_app_image *home,
                       const fl_app_image *const *homes, fl_error *error) {
    bool has_runtime = fl_patch_has(patch, FL_UNIT_OBJC) || fl_patch_has(patch, FL_UNIT_OBJCXX) ||
                       fl_patch_has(patch, FL_UNIT_SWIFT);
    if (!patch->connection || !patch->may_write_code || has_runtime) {
        return fl_fail(error, "the change spans %s and %s, and this kind of patch belongs to one",
                       patch->home->path, home->path);
    }
    fl_str path = fl_arena_printf(&patch->arena, "%s/patch-%u-%zu.so", patch->folder, patch->number,
                                  patch->helpers.count + 1);
    fl_plan *helper = fl_arena_zeroed(&patch->arena, 1, sizeof *helper);
    if (!path.ptr || !helper || !fl_vec_push(&patch->helpers, helper)) {
        return fl_fail_memory(error);
    }
    helper->library_path = path;
    fl_elf_job job = {.patch = patch,
                      .app = patch->app,
                      .options = options,
                      .home = home,
                      .library = path.ptr,
                      .plan = helper};
    return run_job(&job, homes, error) &&
           (take_changes(patch->plan, helper) || fl_fail_memory(error)) &&
           fl_app_add_patch(patch->app, path.ptr, 0, home, error);
}

static bool is_among(const fl_app_image *image, const fl_app_image *const *homes, size_t count) {
    while (count && homes[count - 1] != image) {
        count--;
    }
    return count != 0;
}

bool fl_elf_link_patch(fl_patch *patch, const fl_elf_options *options, fl_error *error) {
    size_t count = patch->units.count;
    if (!count || !patch->app->images.count) {
        return fl_fail(error, "there is no code to link");
    }
    const fl_app_image **homes =
        (const fl_app_image **)fl_arena_zeroed(&patch->arena, count, sizeof *homes);
    bool is_ready = homes ? find_homes(patch, options, homes, error) : fl_fail_memory(error);
    /* Backwards, since an image comes before the libraries that it needs. */
    for (size_t i = patch->app->images.count; is_ready && i; i--) {
        const fl_app_image *image = patch->app->images.items[i - 1];
        is_ready = image == patch->home || !is_among(image, homes, count) ||
                   add_helper(patch, options, image, homes, error);
    }
    fl_elf_job job = {.patch = patch,
                      .app = patch->app,
                      .options = options,
                      .home = patch->home,
                      .library = patch->library,
                      .plan = patch->plan};
    return is_ready && run_job(&job, homes, error);
}
