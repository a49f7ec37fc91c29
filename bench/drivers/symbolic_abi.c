#include "symbolic_abi.h"

#include <dlfcn.h>
#include <string.h>

#include "support.h"

static void *find(void *library, const char *name) {
    void *function = dlsym(library, name);
    if (!function) {
        fail("symbolic", dlerror());
    }
    return function;
}

symbolic_abi symbolic_load(void) {
    void *library = dlopen("_lowlevel__lib.so", RTLD_NOW);
    if (!library) {
        fail("symbolic", dlerror());
    }
    symbolic_abi symbolic = {
        .init = find(library, "symbolic_init"),
        .err_get_last_code = find(library, "symbolic_err_get_last_code"),
        .err_get_last_message = find(library, "symbolic_err_get_last_message"),
        .archive_open = find(library, "symbolic_archive_open"),
        .archive_get_object = find(library, "symbolic_archive_get_object"),
        .symcache_from_object = find(library, "symbolic_symcache_from_object"),
        .symcache_get_bytes = find(library, "symbolic_symcache_get_bytes"),
        .symcache_get_size = find(library, "symbolic_symcache_get_size"),
        .symcache_open = find(library, "symbolic_symcache_open"),
        .symcache_lookup = find(library, "symbolic_symcache_lookup"),
        .lookup_result_free = find(library, "symbolic_lookup_result_free"),
        .sourcemap_open = find(library, "symbolic_sourcemapcache_from_bytes"),
        .sourcemap_free = find(library, "symbolic_sourcemapcache_free"),
        .sourcemap_lookup = find(library, "symbolic_sourcemapcache_lookup_token"),
        .token_free = find(library, "symbolic_sourcemapcache_token_match_free"),
        .mapping_open = find(library, "symbolic_proguardmapper_open"),
        .mapping_retrace = find(library, "symbolic_proguardmapper_remap_frame"),
        .java_frames_free = find(library, "symbolic_proguardmapper_result_free"),
    };
    symbolic.init();
    return symbolic;
}

void *symbolic_checked(const symbolic_abi *symbolic, void *handle) {
    if (symbolic->err_get_last_code() != 0) {
        symbolic_string message = symbolic->err_get_last_message();
        fail("symbolic", strndup(message.data, message.length));
    }
    return handle;
}
