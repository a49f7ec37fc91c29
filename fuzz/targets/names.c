/* Mangled names: Swift's and MSVC's, and the bounds around libiberty's C++ and Rust. */
#include "demangle/demangle.h"
#include "support/target.h"

void fuzz(fl_bytes input) {
    fl_buffer name = {0};
    for (fl_name_style style = 0; style < FL_NAME_STYLE_COUNT; style++) {
        name.len = 0;
        if (!fl_demangle_any_version(fl_bytes_as_str(input), style, &name)) {
            assert(!name.len);
            break;
        }
        assert(!name.failed && name.len <= FL_MAX_DEMANGLED_SIZE + input.len + 64);
    }
    fl_buffer_free(&name);
}
