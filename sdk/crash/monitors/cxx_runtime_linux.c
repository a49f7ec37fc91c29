#include "crash/monitors/cxx_runtime.h"

#include "crash/images/memory.h"
#include "crash/monitors/imports.h"
#include "crash/monitors/throw_sites.h"

#include <unwind.h>

/* Weak, so that they are found in a runtime that is linked statically too. */
#define WEAK __attribute__((weak))
WEAK fl_terminate_handler *
set_terminate(fl_terminate_handler *) __asm__("_ZSt13set_terminatePFvvE");
WEAK const fl_cxx_type *__cxa_current_exception_type(void);
WEAK char *__cxa_demangle(const char *name, char *buffer, size_t *size, int *status);
WEAK void *__cxa_current_primary_exception(void); /* libc++abi's */

/* What both runtimes put before a thrown object. */
typedef struct {
    void *type_or_object; /* the object, in libstdc++'s header for std::rethrow_exception */
    fl_cxx_destructor *destructor;
    uint64_t handling[8];
    struct _Unwind_Exception unwinding;
} exception_header;

/* Its first member is the header of the exception being handled. */
WEAK exception_header **__cxa_get_globals(void);

/* "GNUCC++" and "CLNGC++", then 0 for the header that owns the object. */
#define GNU_CLASS UINT64_C(0x474e5543432b2b00)
#define LLVM_CLASS UINT64_C(0x434c4e47432b2b00)

static void *current_object(void) {
    exception_header *header = *__cxa_get_globals();
    uint64_t class = 0;
    if (!header || !fl_safe_read((uintptr_t)&header->unwinding, &class, sizeof class)) {
        return NULL;
    }
    if (class == GNU_CLASS) {
        return header + 1;
    }
    if (class == GNU_CLASS + 1) {
        return header->type_or_object;
    }
    return __cxa_current_primary_exception ? __cxa_current_primary_exception() : NULL;
}

bool fl_cxx_runtime_find(fl_cxx_runtime *runtime) {
    *runtime = (fl_cxx_runtime){.set_terminate = set_terminate,
                                .current_object = current_object,
                                .current_type = __cxa_current_exception_type,
                                .demangle = __cxa_demangle};
    return set_terminate && __cxa_current_exception_type && __cxa_get_globals;
}

const char *fl_cxx_call(uint64_t method, const void *object) {
    const char *(*function)(const void *) = NULL;
    memcpy(&function, &method, sizeof method);
    return function(object);
}

typedef _Unwind_Reason_Code raise_function(struct _Unwind_Exception *);
static raise_function *raise_exception;

static _Unwind_Reason_Code note_and_raise(struct _Unwind_Exception *unwinding) {
    if (unwinding->exception_class == GNU_CLASS || unwinding->exception_class == LLVM_CLASS) {
        exception_header *header = (exception_header *)(unwinding + 1) - 1;
        /* The frame to skip is __cxa_throw. */
        header->destructor =
            fl_throw_site_note(header + 1, header->destructor, __builtin_return_address(0), 1);
    }
    return raise_exception(unwinding);
}

/* Every throw, from any library loaded now or later, passes through the runtime's one import of the
 * unwinder. */
void fl_cxx_watch_throws(void) {
    fl_elf_replace_import((uintptr_t)set_terminate, "_Unwind_RaiseException",
                          (uintptr_t)note_and_raise, &raise_exception);
}
