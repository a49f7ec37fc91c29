#include "reload/requests.h"

#include "base/arena.h"
#include "crash/images/memory.h"
#include "crash/stack/registers.h"
#include "faultline/reload.h"
#include "reload/apply.h"
#include "reload/library.h"
#include "reload/patching/space.h"
#include "reload/platform.h"
#include "wire/reload_fields.h"
#include "wire/reload_process.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <unistd.h>

typedef struct {
    fl_arena paths;
    fl_process process;
    bool is_whole;
} description;

static bool add_image(void *context, const fl_loaded_image *image) {
    description *made = context;
    char path[FL_IMAGE_PATH_CAPACITY];
    fl_process_image item = {.path = fl_arena_str(&made->paths, fl_loaded_image_path(image, path)),
                             .id = image->id,
                             .start = image->start,
                             .size = image->size,
                             .slide = image->slide,
                             .is_main = image->is_main,
                             .is_system = fl_loaded_image_is_system(image),
                             .is_patch = fl_is_patch(image)};
    made->is_whole = item.path.ptr && fl_vec_push(&made->process.images, item);
    return made->is_whole;
}

static bool describe(const fl_agent *agent, fl_buffer *answer, fl_error *error) {
    description made = {.is_whole = true,
                        .process = {.pid = (uint64_t)getpid(),
                                    .launch = agent->launch,
                                    .arch = FL_NATIVE_ARCH,
                                    .page_size = (uint64_t)sysconf(_SC_PAGESIZE),
                                    .is_darwin = fl_is_darwin,
                                    .can_write_code = agent->may_write_code,
                                    .reload_count = faultline_reload_count()}};
    fl_images_each(add_image, &made);
    fl_process_encode(&made.process, answer);
    fl_process_free(&made.process);
    fl_arena_free(&made.paths);
    return made.is_whole || fl_fail_memory(error);
}

static bool reserve(fl_cursor *in, fl_buffer *answer, fl_error *error) {
    uint64_t near = fl_read_uleb(in);
    uint64_t start = 0;
    bool ok = fl_space_reserve(near, fl_read_uleb(in), &start, error);
    fl_put_uleb(answer, start);
    return ok;
}

static bool read_memory(fl_cursor *in, fl_buffer *answer, fl_error *error) {
    uint64_t address = fl_read_uleb(in);
    uint64_t size = fl_read_uleb(in);
    if (size > FL_MAX_MESSAGE_SIZE || !fl_buffer_reserve(answer, size)) {
        return fl_fail_memory(error);
    }
    answer->len = size;
    return fl_safe_read(address, answer->data, size) ||
           fl_fail(error, "the app has nothing to read at 0x%" PRIx64, address);
}

static bool look_up(fl_cursor *in, fl_buffer *answer) {
    FL_FOR_EACH_ITEM (in) {
        fl_put_uleb(answer, (uintptr_t)dlsym(RTLD_DEFAULT, fl_read_text_field(in).ptr));
    }
    return true;
}

static bool apply(const fl_agent *agent, fl_bytes request, fl_buffer *answer, fl_error *error) {
    fl_plan plan = {0};
    fl_reloading reloading = {.plan = &plan};
    bool ok = fl_plan_decode(request, &plan, error) &&
              fl_apply_plan(&reloading, agent->may_write_code, error);
    fl_put_uleb(answer, reloading.slide);
    fl_put_text_field(answer, fl_buffer_str(&reloading.remarks));
    fl_buffer_free(&reloading.remarks);
    fl_plan_free(&plan);
    return ok;
}

static bool carry_out(const fl_agent *agent, uint32_t kind, fl_bytes request, fl_buffer *answer,
                      fl_error *error) {
    fl_cursor in = fl_cursor_of(request);
    switch (kind) {
    case FL_MESSAGE_DESCRIBE:
        return describe(agent, answer, error);
    case FL_MESSAGE_RESERVE:
        return reserve(&in, answer, error);
    case FL_MESSAGE_READ:
        return read_memory(&in, answer, error);
    case FL_MESSAGE_LOOK_UP:
        return look_up(&in, answer);
    case FL_MESSAGE_APPLY:
        return apply(agent, request, answer, error);
    default:
        return fl_fail(error, "the app's agent is too old for request %" PRIu32, kind);
    }
}

bool fl_answer_request(const fl_agent *agent, fl_channel *channel) {
    fl_buffer request = {0};
    fl_buffer answer = {0};
    fl_error error;
    uint32_t kind = 0;
    bool goes_on = fl_channel_receive(channel, &kind, &request, NULL);
    if (goes_on) {
        bool ok =
            carry_out(agent, kind, fl_str_as_bytes(fl_buffer_str(&request)), &answer, &error) &&
            (!answer.failed || fl_fail_memory(&error));
        goes_on = fl_channel_send(channel, ok ? FL_MESSAGE_DONE : FL_MESSAGE_REFUSED,
                                  ok ? fl_buffer_str(&answer) : fl_str_of(error.message), NULL);
    }
    fl_buffer_free(&answer);
    fl_buffer_free(&request);
    return goes_on;
}
