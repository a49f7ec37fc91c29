#include "demangle/demangle.h"

#include "demangle/cpp_and_rust.h"
#include "demangle/gnu_objc.h"
#include "demangle/msvc/msvc.h"
#include "demangle/swift/swift.h"

static bool demangle(fl_str symbol, fl_name_style style, fl_buffer *out) {
    if (symbol.ptr[0] == '?') {
        return fl_demangle_msvc(symbol, style, out);
    }
    if (fl_is_gnu_objc_symbol(symbol)) {
        return fl_demangle_gnu_objc(symbol, out);
    }
    return fl_is_swift_symbol(symbol) ? fl_demangle_swift(symbol, style, out)
                                      : fl_demangle_cpp_or_rust(symbol, style, out);
}

bool fl_demangle(fl_str symbol, fl_name_style style, fl_buffer *out) {
    size_t start = out->len;
    bool ok = fl_may_be_mangled(symbol) && demangle(symbol, style, out);
    out->len = ok ? out->len : start;
    return ok;
}

/* Where "Tgm5" or "Tgmq5" has its `m`, which said that metatype parameters were removed. */
static size_t find_retired_flag(fl_str symbol) {
    for (size_t at = symbol.len; at > 2; at--) {
        fl_str rest = fl_str_drop(symbol, at - 3);
        if (fl_str_starts(rest, "Tgm5") || fl_str_starts(rest, "Tgmq5")) {
            return at - 1;
        }
    }
    return FL_NOT_FOUND;
}

bool fl_demangle_any_version(fl_str symbol, fl_name_style style, fl_buffer *out) {
    enum { MAX_RETIRED_FLAGS = 4 };
    bool ok = fl_demangle(symbol, style, out);
    fl_buffer newer = {0};
    for (int tries = 0; !ok && tries < MAX_RETIRED_FLAGS && fl_may_be_mangled(symbol); tries++) {
        size_t flag = find_retired_flag(symbol);
        if (tries == 0 && flag != FL_NOT_FOUND) {
            fl_put_str(&newer, symbol);
        }
        if (flag == FL_NOT_FOUND || newer.failed) {
            break;
        }
        memmove(newer.data + flag, newer.data + flag + 1, --newer.len - flag);
        symbol = fl_buffer_str(&newer);
        ok = fl_demangle(symbol, style, out);
    }
    fl_buffer_free(&newer);
    return ok;
}
