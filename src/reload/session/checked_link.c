#include "reload/session/checked_link.h"

#include "base/path.h"
#include "io/parallel.h"

enum { LINK, CHECK, JOB_COUNT };

typedef struct {
    fl_patch *patch;
    fl_patch_stage *link;
    fl_layouts *layouts;
    fl_patch checked; /* the check's own units and remarks, as the link may change the patch's */
    bool is_ok[JOB_COUNT];
    fl_error errors[JOB_COUNT];
} jobs;

static bool check_layouts(fl_layouts *layouts, fl_patch *patch, fl_error *error) {
    for (size_t i = 0; i < patch->units.count; i++) {
        const fl_patch_unit *unit = &patch->units.items[i];
        if (unit->kind == FL_UNIT_SWIFT) {
            continue;
        }
        fl_layout_check check = {.object = unit->object,
                                 .is_optimised = fl_unit_is_optimised(unit),
                                 .omits_types = fl_unit_omits_types(unit)};
        bool is_safe = fl_layouts_check(layouts, &check, error);
        for (fl_str lines = fl_buffer_str(&check.warnings); is_safe && lines.len;) {
            fl_str line = fl_str_next_part(&lines, '\n');
            fl_patch_remark(patch, "%.*s", FL_STR_ARG(line));
        }
        fl_buffer_free(&check.warnings);
        if (!is_safe) {
            return false;
        }
        /* A new file has nothing to be compared with. */
        if (!check.is_checked && unit->built_object) {
            fl_patch_remark(patch, "warning: the types of %.*s were not checked: build with -g",
                            FL_STR_ARG(fl_path_basename(fl_str_of(unit->source))));
        }
    }
    return true;
}

static void run_job(void *context, unsigned worker, size_t index) {
    (void)worker;
    jobs *all = context;
    fl_error *error = &all->errors[index];
    all->is_ok[index] = index == LINK ? all->link(all->patch, error)
                                      : check_layouts(all->layouts, &all->checked, error);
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
    size_t decisive = all.is_ok[CHECK] ? LINK : CHECK;
    return all.is_ok[decisive] || fl_fail(error, "%s", all.errors[decisive].message);
}
