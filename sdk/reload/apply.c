#include "reload/apply.h"

#include "reload/announce.h"
#include "reload/library.h"
#include "reload/patching/redirect.h"

#include <inttypes.h>

static bool check_images(const fl_plan *plan, fl_error *error) {
    for (size_t i = 0; i < plan->images.count; i++) {
        const fl_plan_image *wanted = &plan->images.items[i];
        fl_loaded_image image;
        if (!fl_images_find(wanted->start, &image) || image.start != wanted->start ||
            !fl_uuid_eq(image.id, wanted->id)) {
            return fl_fail(error,
                           "the patch was made for another build or launch: the app has no image "
                           "%s at 0x%" PRIx64,
                           fl_uuid_format(wanted->id, FL_UUID_DASHED).text, wanted->start);
        }
    }
    return true;
}

typedef enum { BEFORE_LOAD, CHECK, INTRODUCE, WITHDRAW, COMMIT, FINISH } task_step;

static bool run_task(fl_reloading *reloading, const fl_plan_task *task, task_step step,
                     fl_error *error) {
    const fl_task_handler *handler = fl_task_handler_of(task->kind);
    if (!handler) {
        return fl_fail(error, "the app's agent cannot do work of kind %d", (int)task->kind);
    }
    if (step == INTRODUCE && handler->introduce) {
        handler->introduce(reloading, task);
    } else if (step == WITHDRAW && handler->withdraw) {
        handler->withdraw(reloading, task);
    } else if (step == COMMIT && handler->commit) {
        handler->commit(reloading, task);
    } else if (step == FINISH && handler->finish) {
        handler->finish(reloading, task);
    } else if (step == BEFORE_LOAD && handler->before_load) {
        return handler->before_load(reloading, task, error);
    } else if (step == CHECK && handler->check) {
        return handler->check(reloading, task, error);
    }
    return true;
}

static bool run_tasks(fl_reloading *reloading, task_step step, fl_error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < reloading->plan->tasks.count; i++) {
        ok = run_task(reloading, &reloading->plan->tasks.items[i], step, error);
    }
    return ok;
}

static bool add_pointer(const fl_reloading *reloading, const fl_plan_pointer *pointer,
                        fl_edits *edits, fl_error *error) {
    uint64_t slot = fl_live_address(reloading, pointer->slot);
    uint64_t target = fl_live_address(reloading, pointer->target);
    if (pointer->kind == FL_SLOT_POINTER) {
        return fl_edits_add(edits, slot, &target, sizeof target, error);
    }
    int32_t distance = (int32_t)(target - slot);
    return distance == (int64_t)(target - slot)
               ? fl_edits_add(edits, slot, &distance, sizeof distance, error)
               : fl_fail(error, "the patch was loaded more than 2 GB from what it refers to");
}

static bool bind_patch(const fl_reloading *reloading, bool may_write_code, fl_error *error) {
    const fl_plan *plan = reloading->plan;
    fl_edits edits = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < plan->bindings.count; i++) {
        ok = add_pointer(reloading, &plan->bindings.items[i], &edits, error);
    }
    ok = ok && fl_edits_check(&edits, may_write_code, error) && fl_edits_make(&edits, error);
    fl_vec_free(&edits);
    return ok;
}

static bool prepare_edits(const fl_reloading *reloading, fl_edits *edits, fl_error *error) {
    const fl_plan *plan = reloading->plan;
    bool ok = true;
    for (size_t i = 0; ok && i < plan->replacements.count; i++) {
        ok = add_pointer(reloading, &plan->replacements.items[i], edits, error);
    }
    for (size_t i = 0; ok && i < plan->redirects.count; i++) {
        const fl_plan_redirect *redirect = &plan->redirects.items[i];
        ok = fl_add_redirect(edits, redirect->from, redirect->size,
                             fl_live_address(reloading, redirect->to), error) ||
             fl_fail_in(error, redirect->name.ptr);
    }
    return ok;
}

static void run_initialisers(const fl_reloading *reloading) {
    for (size_t i = 0; i < reloading->plan->initialisers.count; i++) {
        uint64_t address = fl_live_address(reloading, reloading->plan->initialisers.items[i]);
        ((void (*)(void))fl_at_address(address))();
    }
}

/* Whatever can be foreseen to fail does so before any of the patch's code runs. */
static bool switch_over(fl_reloading *reloading, bool may_write_code, fl_error *error) {
    fl_edits edits = {0};
    bool has_prelude = reloading->plan->tasks.count || reloading->plan->initialisers.count;
    bool ok = prepare_edits(reloading, &edits, error) &&
              fl_edits_check(&edits, may_write_code, error) && run_tasks(reloading, CHECK, error) &&
              (!has_prelude || fl_edits_rehearse(&edits, error));
    if (ok) {
        run_tasks(reloading, INTRODUCE, error);
        run_initialisers(reloading);
        ok = fl_edits_make_paused(&edits, error);
        if (!ok) {
            run_tasks(reloading, WITHDRAW, error);
        }
    }
    fl_vec_free(&edits);
    return ok;
}

bool fl_apply_plan(fl_reloading *reloading, bool may_write_code, fl_error *error) {
    const fl_plan *plan = reloading->plan;
    if (plan->redirects.count && !may_write_code) {
        return fl_fail(error, "the patch redirects functions, and this app may not write to code");
    }
    reloading->folder = plan->tasks.count ? fl_agent_folder(error) : "";
    if (!reloading->folder || !check_images(plan, error) ||
        !run_tasks(reloading, BEFORE_LOAD, error) || !fl_load_patch(reloading, error) ||
        !bind_patch(reloading, may_write_code, error) ||
        !switch_over(reloading, may_write_code, error)) {
        return false;
    }
    run_tasks(reloading, COMMIT, error);
    /* A plan that only loads a library prepares for the next one. */
    if (plan->sources.count || plan->redirects.count || plan->replacements.count ||
        plan->tasks.count) {
        fl_announce_reload(plan);
    }
    return run_tasks(reloading, FINISH, error);
}
