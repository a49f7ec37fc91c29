#include "reload/session/checked_link.h"

#include "base/path.h"
#include "io/parallel.h"

enum { LINK, CHECK, JOB_COUNT };

typedef struct {
    fl_patch *patch;
    fl_patch_stage *link;
    fl_layouts *layouts;
    fl_patch checked; /* the check's own units and remarks, as the link may change the patch's */
    FL_VEC(const char *) unchecked; /* sources */
    bool is_ok[JOB_COUNT];
    fl_error errors[JOB_COUNT];
} jobs;

static bool check_layouts(jobs *all, fl_error *error) {
    fl_patch *patch = &all->checked;
    for (size_t i = 0; i < patch->units.count; i++) {
        const fl_patch_unit *unit = &patch->units.items[i];
        if (unit->kind == FL_UNIT_SWIFT) {
            continue;
        }
        fl_layout_check check = {.object = unit->object,
                                 .is_optimised = fl_unit_is_optimised(unit),
                                 .omits_types = fl_unit_omits_types(unit)};
        bool is_safe = fl_layouts_check(all->layouts, &check, error);
        for (fl_str lines = fl_buffer_str(&check.warnings); is_safe && lines.len;) {
            fl_str line = fl_str_next_part(&lines, '\n');
            fl_patch_remark(patch, "%.*s", FL_STR_ARG(line));
        }
        fl_buffer_free(&check.warnings);
        if (!is_safe) {
            return false;
        }
        if (!check.is_checked && !fl_vec_push(&all->unchecked, unit->source)) {
            return fl_fail_memory(error);
        }
    }
    return true;
}

/* A file that is new to the app has nothing to be compared with. */
static void warn_if_in_app(fl_patch *patch, const char *source) {
    for (size_t i = 0; i < patch->units.count; i++) {
        const fl_patch_unit *unit = &patch->units.items[i];
        if (unit->source == source && unit->built_object && !unit->is_unlinked) {
            fl_patch_remark(patch, "warning: the types of %.*s were not checked: build with -g",
                            FL_STR_ARG(fl_path_basename(fl_str_of(source))));
        }
    }
}

static void run_job(void *context, unsigned worker, size_t index) {
    (void)worker;
    jobs *all = context;
    fl_error *error = &all->errors[index];
    all->is_ok[index] = index == LINK ? all->link(all->patch, error) : check_layouts(all, error);
}

bool fl_link_checked(fl_patch *patch, fl_patch_stage *link, fl_layouts *layouts, fl_error *error) {
    jobs all = {.patch = patch, .link = link, .layouts = layouts};
    all.checked.units.count = patch->units.count;
    all.checked.units.items =
        fl_arena_copy(&patch->arena, patch->units.items, patch->units.count, sizeof(fl_patch_unit));
    if (!all.checked.units.items) {
        return fl_fail_memory(error);
    }
    size_t before_link = patch->remarks.len;
    fl_parallel_for(JOB_COUNT, fl_thread_count(0, JOB_COUNT), run_job, &all);
    if (!all.is_ok[CHECK]) {
        patch->remarks.len = before_link;
    }
    fl_put_str(&patch->remarks, fl_buffer_str(&all.checked.remarks));
    fl_buffer_free(&all.checked.remarks);
    for (size_t i = 0; i < all.unchecked.count; i++) {
        warn_if_in_app(patch, all.unchecked.items[i]);
    }
    fl_vec_free(&all.unchecked);
    size_t decisive = all.is_ok[CHECK] ? LINK : CHECK;
    return all.is_ok[decisive] || fl_fail(error, "%s", all.errors[decisive].message);
}
